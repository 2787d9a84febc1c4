"""Replies without end, or made to cost us dear."""

import gzip
import json
from functools import partial

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from industrynav_ros.core.json_files import parse_json
from industrynav_ros.models.completions import read_completion
from industrynav_ros.models.errors import RequestError
from support.capped import refusals
from support.fuzzing import may_refuse
from support.model_server import flood, keep_alive, send
from support.model_setup import ask_once

WHOLE = json.dumps({"choices": [{"message": {"content": "whole"}}]}).encode()


@pytest.mark.slow
def test_endless_inflating_and_nested_replies_are_refused_under_a_cap(server):
    twice = gzip.compress(gzip.compress(b" " * 2**24) * 256)  # 4 GB
    thoughts = [{"type": "thinking", "text": str(number)} for number in range(90_000)]
    causes = {
        flood: "limit of 4 MB",
        send(gzip.compress(b" " * 2**24), headers={"Content-Encoding": "gzip"}): "limit of 4 MB",
        send(twice, headers={"Content-Encoding": "gzip, gzip"}): "broken reply",
        send(b'{"error":' + b"[" * 900 + b"]" * 900 + b"}"): "broken reply",
        send({"choices": [{"message": {"content": thoughts}, "finish_reason": "content_filter"}]}): "filter",
    }
    server.script = [*causes, keep_alive]
    calls = [partial(ask_once, server.url)] * len(causes) + [partial(ask_once, server.url, timeout=1)]
    for cause, said in zip([*causes.values(), "timeout of 1 s"], refusals(calls), strict=True):
        assert cause in said


def test_a_compressed_reply_is_read(server, models):
    server.script = [send(gzip.compress(WHOLE), headers={"Content-Encoding": "gzip"})]
    assert models.open(retries=0).ask("Hello").text == "whole"


NAMES = (
    "content text type thinking tool_calls function name arguments id reasoning_details error code message"
)
VALUES = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.sampled_from(["thinking", "length", "\ud800", "<think>", "", "429"]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=3)
    ),
    max_leaves=6,
)


@partial(may_refuse, error=RequestError)
@example(200, {"content": "forward"}, None)
@given(st.sampled_from([200, 200, 400, 503]), VALUES, VALUES)
def test_any_reply_is_a_fault_or_can_be_stored(status, message, other):
    usage = dict.fromkeys(("prompt_tokens", "completion_tokens", "cost"), other)
    body = {"choices": [{"message": message, "finish_reason": other}], "usage": usage, "model": other}
    reply = read_completion(status, {}, json.dumps(body).encode())
    assert parse_json(json.dumps(vars(reply)), "line")["text"].encode().decode() == reply.text
