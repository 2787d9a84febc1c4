import itertools
import json

import numpy as np
import pytest

from industrynav_ros.core.errors import IndustryNavError, InputError, OutageError
from industrynav_ros.core.json_files import append_line, read_lines
from industrynav_ros.models.client import Model
from industrynav_ros.models.journal import Journal
from support.model_server import calls, error, says

IMAGE = np.zeros((4, 6, 3), np.uint8)
ONE_PIXEL_OFF = IMAGE.copy()
ONE_PIXEL_OFF[3, 5, 2] = 1


@pytest.fixture(autouse=True)
def never_the_same_reply(server):
    numbers = itertools.count()
    server.policy = lambda _: str(next(numbers))


def from_disk(lines):
    return json.loads(json.dumps(lines, allow_nan=False))


def test_a_line_holds_the_request_the_reply_and_its_price(server, models):
    server.delay = 0.02
    model = models.open(temperature=0.5)
    model.step = 7
    model.ask("Four", [IMAGE])
    (line,) = models.lines
    expected = {
        "step": 7,
        "prompt": "Four",
        "images": 1,
        "reply": "0",
        "finish_reason": "stop",
        "cost": 0.001,
    }
    assert expected.items() <= line.items()
    assert (line["prompt_tokens"], line["reply_tokens"], line["options"]["temperature"]) == (767, 20, 0.5)
    assert line["latency"] >= 0.02


@pytest.mark.parametrize("stored", range(6))
def test_a_start_after_any_stored_reply_buys_only_the_rest(server, models, stored):
    script = [says("a"), says("", "length"), says("b"), says("c"), says("d")]

    def episode(earlier):
        server.script, server.requests, models.lines = script[len(earlier) :], [], []
        model = models.open(earlier)
        assert [model.ask(text, [IMAGE]).text for text in ("Same", "Hard", "Same", "Same")] == list("abcd")
        return model.calls, from_disk(models.lines), [request.body for request in server.requests]

    calls, lines, requests = episode([])
    resumed_calls, new_lines, new_requests = episode(lines[:stored])
    assert resumed_calls[:stored] == calls[:stored]
    assert (new_requests, len(new_lines)) == (requests[stored:], 5 - stored)


@pytest.mark.parametrize(
    ("text", "image", "settings", "reply"),
    [
        ("Look", IMAGE, {"timeout": 9, "retries": 1, "concurrency": 2, "input_price": 1}, "0"),
        ("Look!", IMAGE, {}, "1"),
        ("Look", ONE_PIXEL_OFF, {}, "1"),
        ("Look", IMAGE.reshape(6, 4, 3), {}, "1"),
        ("Look", IMAGE, {"model": "acme/eye-2"}, "1"),
        ("Look", IMAGE, {"temperature": 0}, "1"),
        ("Look", IMAGE, {"max_tokens": 99}, "1"),
        ("Look", IMAGE, {"extra_body": {"top_k": 3}}, "1"),
    ],
)
def test_a_reply_is_replayed_only_if_nothing_that_shapes_it_changed(models, text, image, settings, reply):
    models.open().ask("Look", [IMAGE])
    assert models.open(from_disk(models.lines), **settings).ask(text, [image]).text == reply


def test_a_failed_call_does_not_shift_the_replay(server, models):
    server.script = [error(503, "Down")]
    model = models.open(retries=0)
    with pytest.raises(OutageError):
        model.ask("Hello")
    model.ask("Hello")
    assert models.open(from_disk(models.lines)).ask("Hello").text == "0"


def test_a_reply_that_cannot_be_stored_is_not_used(models):
    def full_disk(_):
        raise IndustryNavError("No space left")

    model = Model(models.backend(), Journal([], full_disk), 0)
    with pytest.raises(IndustryNavError, match="No space"):
        model.ask("Hello")
    assert model.calls == []


@pytest.mark.parametrize(
    "damage",
    [
        {"reply": None},
        {"reply": 3},
        {"latency": "soon"},
        {"latency": 1e300},
        {"cost": -1},
        {"turn": 3},
        {"options": []},
    ],
    ids=str,
)
def test_a_line_that_was_edited_wrongly_is_named_and_nothing_is_bought(server, models, damage):
    models.open().ask("Hello")
    [line] = from_disk(models.lines)
    with pytest.raises(InputError, match=rf"calls\.jsonl, .*{line['fingerprint']}"):
        models.open(earlier=[{"fingerprint": []}, line | damage]).ask("Hello")
    assert len(server.requests) == 1


@pytest.mark.parametrize("odd", ["1" * 50, "[" * 70 + "]" * 70, "NaN"], ids=["digits", "levels", "nan"])
def test_whatever_comes_with_a_call_of_a_tool_can_be_read_back(server, models, tmp_path, odd):
    server.script = [calls(("look", {}), reasoning_details=[json.loads(odd)])]
    first = models.open().ask("Hello")
    append_line(tmp_path / "calls.jsonl", models.lines[0])
    assert models.open(earlier=read_lines(tmp_path / "calls.jsonl")).ask("Hello") == first
