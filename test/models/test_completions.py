import base64
import io
import json

import numpy as np
import pytest
from PIL import Image

from support.model_server import says

ANSWER = '{"action": "stop"}'
THOUGHT = {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}
HALVES = [{"type": "text", "text": ANSWER[:5]}, {"type": "text", "text": ANSWER[5:]}]


def test_images_go_first_as_jpeg_in_their_true_colours_and_shape(server, models):
    server.keep_images = True
    orange = np.full((40, 120, 3), (250, 120, 10), np.uint8)[:, ::2]
    models.open().ask("Look", [orange])
    (request,) = server.requests
    kind, data = request.images[0].split(",")
    picture = Image.open(io.BytesIO(base64.b64decode(data)))
    assert [part["type"] for part in request.parts] == ["image_url", "text"]
    assert (kind, picture.format, picture.size) == ("data:image/jpeg;base64", "JPEG", (60, 40))
    assert picture.getpixel((30, 20)) == pytest.approx((250, 120, 10), abs=3)


@pytest.mark.parametrize(
    "behaviour",
    [
        says(ANSWER, reasoning="Hmm."),
        says(ANSWER, reasoning_content="Hmm.", reasoning="Hmm."),
        says(ANSWER, reasoning_details=[{"type": "reasoning.text", "text": "Hmm."}]),
        says([THOUGHT, *HALVES]),
        says(f"<think>Hmm.</think>\n{ANSWER}"),
        says(f"Hmm.\n</think>\n\n{ANSWER}"),
        says(f"[THINK]Hmm.[/THINK]{ANSWER}"),
        says(f"{ANSWER}\n<thinking>Hmm.</thinking>"),
    ],
)
def test_thinking_is_told_from_the_text_wherever_it_comes(server, models, behaviour):
    server.script = [behaviour]
    reply = models.open().ask("Hello")
    assert (reply.reasoning, reply.text) == ("Hmm.", ANSWER)


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
@pytest.mark.parametrize("content", [None, "", " \n"])
def test_an_answer_that_came_only_as_reasoning_is_read(server, models, field, content):
    server.script = [says(content, **{field: ANSWER})]
    assert models.open().ask("Hello").answer == ANSWER
    assert len(server.requests) == 1


def test_the_model_and_provider_that_answered_are_recorded(server, models):
    server.script = [says("a", beside={"model": "acme/eye-1-0613"}), says("b", beside={"provider": None})]
    model = models.open()
    first, second = model.ask("Hello"), model.ask("Again")
    assert (first.model, first.provider, second.provider) == ("acme/eye-1-0613", "Loopback", "127.0.0.1")


def test_odd_values_in_a_reply_can_all_be_stored(server, models):
    usage = {"prompt_tokens": "many", "completion_tokens": True, "cost": float("nan"), "total_tokens": -1}
    server.script = [says("half \ud83d pair", finish_reason=7, beside={"usage": usage, "model": {}})]
    reply = models.open().ask("Hello")
    assert (reply.prompt_tokens, reply.reply_tokens, reply.cost, reply.model) == (None,) * 4
    assert b"half ? pair" in json.dumps(models.lines, ensure_ascii=False, allow_nan=False).encode()
