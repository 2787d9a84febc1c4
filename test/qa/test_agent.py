"""The agent against a real server on loopback."""

import json

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.commands import answer_questions
from industrynav_ros.qa.records import Record, write_records
from support.model_server import ModelServer, calls, error, says
from support.small_questions import block, explained, submitted

QUESTION = "Among the pallets <mask> <mask> <mask>, which is the rightmost?"
RIGHTMOST = ("rightmost", {"regions": [0, 1, 2]})
FINAL = says("In short, the normalized answer is 1.")


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def ask(server, tmp_path):
    """Gives the one record's entry in the steps file. There are no pictures."""
    write_records(tmp_path / "q.json", [Record("q", "q.png", QUESTION, (block(40), block(80), block(5)))])

    def run(*script, **settings):
        server.script = list(script)
        model = {"solver": "agent", "model": "acme/mind", "base_url": server.url}
        answer_questions(tmp_path / "q.json", tmp_path / "p.json", **model, **settings)
        return explained(tmp_path / "p.json")["q"]

    return run


def results(request):
    return [turn["content"] for turn in request.body["messages"] if turn["role"] == "tool"]


def test_the_model_gets_each_tools_result_and_a_second_start_buys_nothing(server, ask, tmp_path):
    signed = [{"type": "reasoning.encrypted", "data": "abc"}]
    entry = ask(calls(RIGHTMOST, ("side", {"a": "2", "b": "Region 0"}), reasoning_details=signed), FINAL)
    first, second = server.requests
    assert "Region 0 Region 1 Region 2" in first.text
    assert {"distance", "inside", "nearest"} <= {tool["function"]["name"] for tool in first.body["tools"]}
    assert results(second) == ["1", '"left"']
    assert second.body["messages"][1]["reasoning_details"] == signed
    assert [turn.get("tool_call_id") for turn in second.body["messages"][2:]] == ["id0", "id1"]
    assert submitted(tmp_path / "p.json") == [("q", 1)]
    assert entry["steps"][0] == 'rightmost({"regions": [0, 1, 2]}) gave 1'
    assert (ask(), len(server.requests)) == (entry, 2)


def test_every_declared_tool_runs(server, ask):
    ask(FINAL)
    tools = [tool["function"] for tool in server.requests[0].body["tools"]]
    values = {"integer": [0, 1], "array": [[0, 2], [1, 2]]}
    every = [
        (
            t["name"],
            {k: values[p["type"]][at] for at, (k, p) in enumerate(t["parameters"]["properties"].items())},
        )
        for t in tools
    ]
    ask(calls(*every), FINAL, temperature=0)
    given = dict(zip((name for name, _ in every), map(json.loads, results(server.requests[-1])), strict=True))
    assert (given["leftmost"], given["side"], given["inside"]) == (2, "left", [])
    assert given["distance"] > 0


def test_malformed_calls_are_explained_to_the_model_in_a_history_that_stays_valid(server, ask):
    wrong = calls(
        ("right most", {"regions": [0]}),
        ("rightmost", '{"regions": [0, 1'),
        ("rightmost", "[" * 100_000),
        ("rightmost", {"regions": [0, 99]}),
        ("rightmost", {"regions": []}),
        ("rightmost", {"regions": "all"}),
        ("side", {"a": -1, "b": True}),
        ("side", {"a": 0}),
        ("__class__", {}),
    )
    shapeless = [
        None,
        {"function": 7},
        {"id": 3, "function": {"name": "side", "arguments": {"a": 2, "b": 1}}},
    ]
    entry = ask(wrong, says(None, tool_calls=shapeless), says(None, tool_calls="side"), FINAL)
    told = results(server.requests[-1])
    assert [result.startswith("Error: ") for result in told] == [True] * 11 + [False, True]
    assert "Did you mean 'rightmost'?" in told[0]
    assert "from 0 to 2" in told[3]
    sent = [call for turn in server.requests[-1].body["messages"] for call in turn.get("tool_calls", ())]
    assert all(call["id"] and isinstance(json.loads(call["function"]["arguments"]), dict) for call in sent)
    assert (entry["normalized_answer"], entry["review"]) == (1, False)


def test_endless_calls_end_at_the_limit_with_a_flag(server, ask, tmp_path):
    server.otherwise = calls(*[RIGHTMOST] * 1000)
    entry = ask(max_turns=4)
    assert len(server.requests) == 4
    assert len(results(server.requests[-1])) == 3 * 64
    assert "Answer now" in server.requests[-1].text
    assert entry["review"]
    assert "after 4 turns" in entry["steps"][-1]
    assert submitted(tmp_path / "p.json") == []


def test_a_reply_with_no_answer_gets_one_reminder(server, ask):
    server.otherwise = says("Hmm.")
    assert ask()["review"]
    assert len(server.requests) == 2


@pytest.mark.parametrize("native", [True, False])
def test_calls_written_as_text_are_served_too(server, ask, native):
    written = says('<tool_call>{"name": "leftmost", "arguments": {"regions": [0, 1, 2]}}</tool_call>')
    assert ask(written, FINAL, native_tools=native)["normalized_answer"] == 1
    assert server.requests[1].text.endswith("Result: 2")
    assert ("tools" in server.requests[0].body) == native
    assert ("leftmost(regions: [int])" in server.requests[0].text) != native


def test_a_model_that_takes_no_tools_is_named_with_the_way_out(ask):
    with pytest.raises(InputError, match="native_tools=false"):
        ask(error(400, "registry.ollama.ai/library/gemma3:4b does not support tools"))


def test_a_key_that_a_call_repeats_is_not_stored(ask, tmp_path, monkeypatch):
    monkeypatch.setenv("TEST_KEY", "made-up-key-0123456789")
    ask(calls(("side", {"a": "made-up-key-0123456789"})), FINAL, api_key_env="TEST_KEY")
    stored = (tmp_path / "p.calls.jsonl").read_text() + (tmp_path / "p.steps.json").read_text()
    assert "[key]" in stored
    assert "made-up" not in stored
