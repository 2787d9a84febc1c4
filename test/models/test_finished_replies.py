"""Only a finished answer becomes a step, a flight's action or a submitted value."""

import json

import pytest

from industrynav_ros.core.errors import InputError, OutageError
from support.model_runs import EPISODE, EVERY_ENGINE, FORWARD, LEFT, answer, as_first_release, drive, fly
from support.model_server import calls, says, send, streams
from support.planners import named
from support.runs import lines, stored
from support.small_questions import submitted

pytestmark = pytest.mark.usefixtures("models")
DRAFT = 'I could say {"action": "forward"} here, although the'
UNFINISHED = {
    "empty": says(""),
    "null": says(None, None),
    "only a marker": says("<|im_end|>"),
    "aborted": says(DRAFT, "abort"),
    "aborted after a whole draft": says(FORWARD, "abort"),
    "out of resources": says(DRAFT, "insufficient_system_resource"),
    "a word that nobody knows": says(DRAFT, "zzz"),
    "half an object under that word": says('{"action": "forward", "reasoning": "It', "zzz"),
    "an apology under that word": says("Sorry, that is all.", "zzz"),
    "no reason": says(DRAFT, None),
    "thinking that stops": says(f"<think>{DRAFT}"),
    "behind a router's stop": send(
        {
            "choices": [
                {"message": {"content": DRAFT}, "finish_reason": "stop", "native_finish_reason": "abort"}
            ]
        }
    ),
    "a stream that stops": streams(FORWARD, finish_reason=None),
}
FINISHED = {
    "end_turn": says(LEFT, "end_turn"),
    "a word that nobody knows": says(LEFT, "zzz"),
    "a field under that word": says("Action: turn left", "zzz"),
    "no reason": says(f"```json\n{LEFT}\n```", None),
    "a tool's arguments": calls(("move", {"action": "turn_left"})),
    "a tool's name": calls(("turn_left", {})),
    "prose after it": says("## Turn left\nA crate is ahead."),
    "prose before it": says("A crate is ahead.\n\n**turn_left**"),
    "markers inside the value": says('{"action": "<|begin_of_box|>turn_left<|end_of_box|>"}'),
    "markers round the value": says('{"action": <|begin_of_box|>"turn_left"<|end_of_box|>}'),
    "a box": says('{"action": "\\\\boxed{turn_left}"}'),
    "a stream": streams(LEFT[:9], LEFT[9:]),
}


def actions(out):
    return [step["action"] for step in lines(out, EPISODE)]


@pytest.mark.slow
@pytest.mark.parametrize("kind", UNFINISHED)
def test_an_unfinished_reply_is_asked_for_again_and_never_stored(yard, tmp_path, server, kind):
    server.script = [UNFINISHED[kind]] * 2 + [says(LEFT)]
    drive(yard, tmp_path, server)
    assert actions(tmp_path) == ["turn_left"]
    assert [call["reply"] for call in lines(tmp_path, EPISODE, "calls")] == [LEFT]


@pytest.mark.slow
@pytest.mark.parametrize("kind", FINISHED)
def test_a_finished_answer_is_read_from_one_request(yard, tmp_path, server, kind):
    server.script = [FINISHED[kind]]
    drive(yard, tmp_path, server)
    assert (actions(tmp_path), len(server.requests)) == (["turn_left"], 1)


def test_actions_that_head_a_list_of_options_are_no_answer(yard, tmp_path, server):
    server.script = [says("**Forward**\nA crate.\n**Turn right**\nA wall."), says(LEFT)]
    drive(yard, tmp_path, server)
    assert actions(tmp_path) == ["turn_left"]


@pytest.mark.parametrize("reason", ["content_filter", "SAFETY", "sensitive", "guardrail_intervened"])
def test_a_filtered_reply_is_an_outage_whatever_text_came(yard, tmp_path, server, reason):
    server.otherwise = says(FORWARD, reason)
    summary = drive(yard, tmp_path, server).summary
    assert (summary.episodes, actions(tmp_path)) == (0, [])
    assert "content filter" in summary.unscored[EPISODE]


@pytest.mark.slow
@pytest.mark.parametrize("engine", EVERY_ENGINE)
def test_replies_that_stay_broken_leave_the_episode_for_the_next_start(yard, tmp_path, server, engine):
    server.otherwise = says(DRAFT, "abort")
    assert drive(yard, tmp_path, server, retries=1, engine=engine).summary.episodes == 0
    server.otherwise = says(LEFT)
    assert drive(yard, tmp_path, server).summary.episodes == 1
    assert actions(tmp_path) == ["turn_left"]


def test_a_reply_that_is_empty_again_is_asked_for_with_another_seed(server, models):
    def empty_for_one_seed(handler):
        says("" if handler.received.body["seed"] == server.requests[0].body["seed"] else "Here.")(handler)

    server.otherwise = empty_for_one_seed
    assert models.open().ask("Hello").text == "Here."


def test_a_users_planner_gets_no_broken_or_cut_reply(yard, tmp_path, server):
    server.script = [says("Half a tho", "abort"), says("A longer tho", "length"), says("Whole.")]
    drive(yard, tmp_path, server, planner=named("Asking"))
    assert lines(tmp_path, EPISODE)[0]["reasoning"].startswith("Whole.")
    assert [request.body["max_tokens"] for request in server.requests] == [2048, 2048, 8192]


def test_a_users_reader_is_never_shown_a_cut_draft(server, models):
    server.script = [says("forward, unless", "length"), says("left")]
    assert models.open().ask_until(lambda reply: reply.text.split(",")[0], "Which way?") == "left"


@pytest.mark.parametrize("scored", [True, False])
def test_a_broken_reply_that_the_first_release_stored_is_bought_again_once(yard, tmp_path, server, scored):
    server.script = [says(DRAFT), says(LEFT)]
    drive(yard, tmp_path, server)
    as_first_release(tmp_path / "episodes" / EPISODE / "calls.jsonl", finish_reason="abort")
    if not scored:
        (tmp_path / "episodes" / EPISODE / "episode.json").unlink()
    for _ in range(2):
        assert drive(yard, tmp_path, server).summary.status == "complete"
        assert (actions(tmp_path), len(server.requests)) == (["turn_left"], 2)


@pytest.mark.parametrize("solver", ["vlm", "agent"])
@pytest.mark.parametrize("reason", ["abort", "length"])
def test_a_draft_is_never_submitted(tmp_path, server, solver, reason):
    server.script = [
        says("The normalized answer is right, unless", reason),
        says("The normalized answer is left."),
    ]
    answer(tmp_path, server, solver=solver)
    assert submitted(tmp_path / "p.json") == [("q0", "left")]


def test_a_draft_that_the_first_release_stored_is_not_submitted_again(tmp_path, server):
    server.script = [says("The normalized answer is right, unless"), says("The normalized answer is left.")]
    answer(tmp_path, server)
    as_first_release(tmp_path / "p.calls.jsonl", finish_reason="abort")
    answer(tmp_path, server)
    assert submitted(tmp_path / "p.json") == [("q0", "left")]


@pytest.mark.parametrize(
    "script",
    [
        [says("Action: up, or rather", "abort"), says("Action: left")],
        [says("Action: up, or rather", "length"), says("Action: left")],
        [says("**Left**\n\nThe tower is there."), says("Action: up")],
        [says("Action: <|begin_of_box|>left<|end_of_box|>"), says("Action: up")],
    ],
    ids=["aborted", "cut", "prose after it", "markers"],
)
def test_a_drone_flies_the_finished_answer(tmp_path, server, script):
    server.script = list(script)
    fly(tmp_path, server)
    flown = stored(tmp_path / "run/episodes/trip/episode.json")["flights"]["model"]
    assert [step["action"] for step in flown] == ["left"]


@pytest.fixture
def cases(test_data):
    found = json.loads((test_data / "cases" / "replies.json").read_text())
    return {name: send(case["body"], case["status"]) for name, case in found.items()}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "requests"),
    [
        ("empty", 2),
        ("aborted_draft", 2),
        ("answer_as_tool_call", 1),
        ("answer_then_prose", 1),
        ("busy_as_400", 2),
        ("budget_held_by_other_calls", 2),
        ("cap_reached_as_400", 2),
        ("streaming_only", 2),
    ],
)
def test_replies_from_public_reports_end_in_the_right_step(yard, tmp_path, server, cases, name, requests):
    server.script = [cases[name], says(LEFT)]
    drive(yard, tmp_path, server)
    assert (actions(tmp_path), len(server.requests)) == (["turn_left"], requests)
    last = server.requests[-1].body
    assert (last["max_tokens"], "stream" in last) == (
        8192 if name == "cap_reached_as_400" else 2048,
        name == "streaming_only",
    )


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("no_credit_as_429", "no credit"),
        ("no_credit_as_500", "no credit"),
        ("cap_unaffordable", "max_tokens=900"),
    ],
)
def test_errors_from_public_reports_stop_the_row(yard, tmp_path, server, cases, name, told):
    server.script = [cases[name]]
    problem = drive(yard, tmp_path, server, repeats=2).problem
    assert (type(problem), told in str(problem), len(server.requests)) == (InputError, True, 1)


def test_a_reply_that_stays_empty_is_an_outage(server, models):
    server.otherwise = says("")
    with pytest.raises(OutageError, match="an empty reply"):
        models.open(retries=2).ask("Hello")
    assert (len(server.requests), models.lines) == (3, [])


def test_a_routers_length_raises_the_cap_whatever_the_vendor_calls_it(tmp_path, server):
    choice = {"message": {"content": ""}, "finish_reason": "length", "native_finish_reason": "incomplete"}
    server.script = [send({"choices": [choice]}), says("left")]
    answer(tmp_path, server)
    assert [request.body["max_tokens"] for request in server.requests] == [2048, 8192]
