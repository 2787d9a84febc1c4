import base64
import io
import json

import numpy as np
import pytest
from openai.types.chat import ChatCompletionMessage, ChatCompletionMessageParam, ChatCompletionToolParam
from PIL import Image
from pydantic import TypeAdapter

from industrynav_ros.core.errors import InputError
from industrynav_ros.models.conversation import read_conversation
from industrynav_ros.models.written_tools import in_plain_turns, written_calls
from support.model_server import calls, says

RED, BLUE = np.full((64, 64, 3), (255, 0, 0), np.uint8), np.full((64, 64, 3), (0, 0, 255), np.uint8)
MEASURE = {"type": "function", "function": {"name": "measure"}}
CALL = {"id": "id0", "type": "function", "function": {"name": "measure", "arguments": "{}"}}
CALLING = {"role": "assistant", "content": None, "tool_calls": [CALL]}
RESULT = {"role": "tool", "tool_call_id": "id0", "content": "3 m"}


def user(*content):
    return {"role": "user", "content": content[0] if len(content) == 1 else list(content)}


def colour_of(part):
    picture = Image.open(io.BytesIO(base64.b64decode(part["image_url"]["url"].split(",")[1])))
    return "RGB"[int(np.argmax(picture.getpixel((5, 5))))]


def talk(model, image=RED):
    messages = [{"role": "system", "content": "Be brief."}, user("How far is this?", image)]
    reply = model.chat(messages, [MEASURE])
    results = [RESULT | {"tool_call_id": call["id"]} for call in reply.tool_calls]
    return model.chat([*messages, reply.message, *results], [MEASURE])


def test_a_conversation_with_a_tool_is_sent_in_the_forms_of_the_sdk(server, models):
    server.script = [calls(("measure", {"side": "left"})), says("Three metres.")]
    assert talk(models.open()).message == {"role": "assistant", "content": "Three metres."}
    sent = server.requests[1].body
    assert [message["role"] for message in sent["messages"]] == ["system", "user", "assistant", "tool"]
    assert json.loads(sent["messages"][2]["tool_calls"][0]["function"]["arguments"]) == {"side": "left"}
    assert TypeAdapter(list[ChatCompletionToolParam]).validate_python(sent["tools"]) == [MEASURE]
    adapter = TypeAdapter(list[ChatCompletionMessageParam])
    for ours, read in zip(sent["messages"], adapter.validate_python(sent["messages"]), strict=True):
        lazy = [key for key, value in ours.items() if isinstance(value, list)]
        assert read | {key: list(read[key]) for key in lazy} == ours


def test_images_keep_their_places_and_their_detail(server, models):
    server.keep_images = True
    first = {"type": "image_url", "image_url": {"url": RED, "detail": "low"}}
    models.open().chat(
        [user("Before:", first), {"role": "assistant", "content": "Seen."}, user(BLUE, "Now?")]
    )
    (_, before), _, (now, _) = (
        m["content"] if m["role"] == "user" else 0 for m in server.requests[0].body["messages"]
    )
    assert (colour_of(before), before["image_url"]["detail"], colour_of(now)) == ("R", "low", "B")


def test_a_conversation_is_replayed_free_until_anything_in_it_differs(server, models):
    server.script = [calls(("measure", {})), says("Three metres.")]
    first = talk(models.open())
    assert talk(models.open(earlier=models.lines)) == first
    assert (len(server.requests), [line["cost"] for line in models.lines]) == (2, [0.001, 0.001])
    assert [line["prompt"] for line in models.lines] == ["Be brief.\n\nHow far is this?", "Be brief.\n\n3 m"]
    talk(models.open(earlier=models.lines), BLUE)
    assert len(server.requests) == 4


def test_an_earlier_message_or_a_tool_is_part_of_the_fingerprint(models):
    for earlier, tools in (("Left.", None), ("Right.", None), ("Right.", [MEASURE])):
        models.open().chat([user("Where?"), {"role": "assistant", "content": earlier}, user("Sure?")], tools)
    assert len({line["fingerprint"] for line in models.lines}) == 3


def test_one_question_is_the_same_call_as_ask(server, models):
    models.open().ask("What is this?", [RED])
    models.open(earlier=models.lines).chat([user(RED, "What is this?")])
    assert len(server.requests) == 1


def test_a_conversation_keeps_the_fingerprint_that_stored_journals_have(models):
    models.open().chat([user("How far?"), CALLING, RESULT], [MEASURE])
    assert models.lines[0]["fingerprint"] == "448b1ff07ae263bbfe9cf33e2a82c3a8-0"


def test_a_message_of_the_sdk_is_taken_as_it_is_dumped():
    dumped = ChatCompletionMessage(role="assistant", tool_calls=[CALL]).model_dump()
    assert read_conversation([user("How far?"), dumped, RESULT]).messages[1] == CALLING


def test_arguments_that_are_no_object_do_not_go_back_to_the_service(server, models):
    server.script = [calls(("measure", '{"side": '))]
    assert models.open().chat([user("How far?")], [MEASURE]).message == CALLING


def test_a_dropped_image_of_the_latest_message_is_noticed(server, models):
    server.script = [says("Red.", beside={"usage": {"prompt_tokens": 12, "completion_tokens": 2}})]
    with pytest.raises(InputError, match="dropped the image"):
        models.open().chat([{"role": "system", "content": "Look."}, user(np.tile(RED, (8, 8, 1)), "And?")])


def test_a_reminder_goes_after_the_last_message(server, models):
    server.script = [says("Hmm."), says("7")]
    messages = [{"role": "system", "content": "Count."}, user("How many?")]
    assert (
        models.open().ask_until(lambda r: r.text if r.text.isdigit() else None, messages, reminder="Digits!")
        == "7"
    )
    assert [request.text for request in server.requests] == ["How many?", "How many?\n\nDigits!"]


@pytest.mark.parametrize(
    ("messages", "tools", "told"),
    [
        ("Hello", None, "must be a list"),
        ([], None, "must be a list"),
        ([user("Hi"), "Hello"], None, r"messages\[1\]: Expected a dict"),
        ([{"role": "usr", "content": "Hi"}], None, r"messages\[0\]: Unknown role 'usr'. Did you mean 'user'"),
        ([{"role": ["user"], "content": "Hi"}], None, "Unknown role"),
        ([{"role": "user", "contents": "Hi"}], None, "Did you mean 'content'"),
        ([{"role": "user"}], None, "`content` must be"),
        ([user("")], None, "is empty"),
        ([user([" ", ""])], None, "is empty"),
        ([user(np.zeros((4, 4, 3), np.uint8))], None, "not a bare array"),
        ([user(RED)], None, "a list of texts and images"),
        ([user("Hi", 3)], None, "not int"),
        ([user("Hi", {"type": "text"})], None, "needs a text"),
        ([user("Hi", {"type": "file"})], None, "Unknown type of part"),
        ([user("Hi", RED / 255)], None, "type float64"),
        ([user("Hi", {"type": "image_url", "image_url": {"url": "cat.png"}})], None, "Give the array"),
        ([{"role": "system", "content": ["Hi", RED]}], None, "Only a message of the role `user`"),
        ([user("Hi"), RESULT], None, r"messages\[1\]: No open call has the id 'id0'"),
        ([user("Hi"), CALLING, RESULT, RESULT], None, r"messages\[3\]: No open call"),
        ([user("Hi"), CALLING, user("Well?")], None, r"messages\[1\]: Its call 'id0' has no result"),
        ([user("Hi"), CALLING, {"role": "tool", "content": "3"}], None, "needs `tool_call_id`"),
        ([user("Hi"), CALLING | {"tool_calls": [{"name": "measure"}]}], None, "`tool_calls` must be"),
        ([user("Hi"), CALLING | {"reasoning_details": {1}}, RESULT], None, "plain JSON"),
        ([user("Hi")] * 10_001, None, "limit of 10,000 messages"),
        ([user("x" * 2**22)] * 2, None, "limit of 8,388,608 characters"),
        ([user(RED, RED)] * 251, None, "limit of 500 images"),
        ([user("Hi", np.broadcast_to(RED[:1, :1], (30_000, 30_000, 3)))], None, "pixels"),
        ([user("Hi")], MEASURE, "`tools` must be a list"),
        ([user("Hi")], [MEASURE["function"]], r"tools\[0\]: Expected"),
        ([user("Hi")], [MEASURE, MEASURE], r"tools\[1\]: An earlier tool"),
        ([user("Hi")], [MEASURE | {"function": {"name": "how far"}}], "unlike 'how far'"),
        ([user("Hi")], [MEASURE] * 129, "limit of 128"),
    ],
)
def test_a_malformed_call_is_named_and_nothing_is_sent(server, models, messages, tools, told):
    with pytest.raises(InputError, match=told):
        models.open().chat(messages, tools)
    assert (server.requests, models.lines) == ([], [])


def test_a_local_model_is_told_of_tools_and_their_results_in_turns_that_alternate():
    messages = [
        user("How far?"),
        CALLING,
        RESULT,
        user(RED, "And now?"),
        {"role": "developer", "content": "Hush."},
    ]
    turns = in_plain_turns(read_conversation(messages).messages, [MEASURE["function"]])
    texts = ["".join(part.get("text", "<image>") for part in turn["content"]) for turn in turns]
    assert [turn["role"] for turn in turns] == ["system", "user", "assistant", "user"]
    assert texts[0].startswith('Hush.\n\nTools:\n{"name": "measure"}\n')
    assert texts[2:] == ['{"name": "measure", "arguments": {}}', "Result: 3 m\n<image>And now?"]


def test_a_written_call_counts_only_if_it_names_a_tool():
    text = '{"name": "Ada"} <tool_call>{"name": "measure", "arguments": {"side": 1}}</tool_call> {"name": '
    (call,) = written_calls(text, [MEASURE["function"]])["tool_calls"]
    assert call["function"] == {"name": "measure", "arguments": '{"side": 1}'}
    assert written_calls(text, []) is None


def test_a_written_call_keeps_arguments_that_are_named_parameters():
    turn = written_calls('{"name": "measure", "parameters": {"to": 3}}', [{"name": "measure"}])
    assert turn["tool_calls"][0]["function"] == {"name": "measure", "arguments": '{"to": 3}'}
