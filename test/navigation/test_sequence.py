"""In the yard, `open` is four strides due east, and `blocked` meets a crate's face 8 m ahead."""

import math

import pytest

from industrynav_ros import InputError, score
from support.model_server import ModelServer, error
from support.planners import named
from support.runs import lines, quick, stored

OPEN, BLOCKED = "yard-open-r1", "yard-blocked-r1"


def column(out, episode, key):
    return [step[key] for step in lines(out, episode)]


def test_arrival_adds_one_stop(yard, tmp_path):
    metrics = quick(yard, tmp_path, planner=named("Ahead"), tasks="open").summary.metrics
    assert column(tmp_path, OPEN, "action") == ["forward"] * 4 + ["stop"]
    assert column(tmp_path, OPEN, "cause")[-1] == "arrival"
    assert [metrics[name] for name in ("SR", "DR", "AS", "CR", "WR", "SPL")] == [100, 100, 5, 0, 0, 100]


def test_arrival_on_the_last_step_is_a_success_within_the_budget(yard, tmp_path):
    metrics = quick(yard, tmp_path, planner=named("Ahead"), tasks="open", max_steps=4).summary.metrics
    assert (metrics["SR"], metrics["AS"]) == (100, 4)


def test_walking_into_a_crate_scores_as_worked_out_on_paper(yard, tmp_path):
    # The body touches at x = 9.7. Three strides end at 9.65, where the camera is 0.35 m from the face.
    metrics = quick(yard, tmp_path, planner=named("Ahead"), tasks="blocked", max_steps=5).summary.metrics
    assert [pose[0] for pose in column(tmp_path, BLOCKED, "pose_after")] == [4.55, 7.1, 9.65, 9.69, 9.69]
    assert column(tmp_path, BLOCKED, "collision") == [False, False, False, True, True]
    assert column(tmp_path, BLOCKED, "warning") == [False, False, False, True, True]
    expected = {"SR": 0, "DR": 100 * 7.69 / 15.3, "AS": 5, "CR": 40, "WR": 40, "path_length": 7.69}
    assert {name: metrics[name] for name in expected} == pytest.approx(expected)


def test_a_stop_away_from_the_goal_waits_a_step(yard, tmp_path):
    quick(yard, tmp_path, planner=named("Idle"), tasks="open", max_steps=3)
    assert column(tmp_path, OPEN, "pose_after") == [[2, 9, 0]] * 3


def test_where_stop_is_final_it_ends_the_episode_and_arrival_does_not(yard, tmp_path):
    settings = {"tasks": "open", "stop_is_final": True, "max_steps": 6}
    stopped = quick(yard, tmp_path / "a", planner=named("Idle"), **settings).summary.metrics
    overshot = quick(yard, tmp_path / "b", planner=named("Ahead"), **settings).summary.metrics
    passing = quick(
        yard, tmp_path / "c", planner=named("Ahead"), **settings | {"max_steps": 4}
    ).summary.metrics
    arrived = quick(yard, tmp_path / "d", planner="greedy", **settings).summary.metrics
    found = [(m["SR"], m["AS"]) for m in (stopped, overshot, passing, arrived)]
    assert found == [(0, 1), (0, 6), (0, 4), (100, 5)]


def test_an_invalid_reply_costs_a_step_and_is_counted(yard, tmp_path):
    metrics = quick(yard, tmp_path, planner=named("Mute"), tasks="open", max_steps=2).summary.metrics
    assert column(tmp_path, OPEN, "cause") == ["invalid"] * 2
    assert metrics["invalid_share"] == 100


def test_the_shield_vetoes_the_forward_that_would_collide(yard, tmp_path):
    summary = quick(yard, tmp_path, planner=named("Ahead"), tasks="blocked", max_steps=5, shield=True).summary
    assert column(tmp_path, BLOCKED, "cause") == ["planner"] * 3 + ["veto"] * 2
    assert column(tmp_path, BLOCKED, "proposed") == ["forward"] * 5
    assert (summary.metrics["CR"], summary.metrics["veto_share"], summary.tags) == (0, 40, ("shielded",))


def test_a_model_is_told_of_a_veto(yard, tmp_path):
    with ModelServer() as server:
        quick(yard, tmp_path, model="m", base_url=server.url, tasks="blocked", max_steps=5, shield=True)
    assert ["veto" in request.text for request in server.requests[-2:]] == [False, True]


def test_a_failed_call_ends_the_episode_unscored_and_is_no_action(yard, tmp_path):
    with ModelServer(otherwise=error(503, "Overloaded")) as server:
        evaluation = quick(yard, tmp_path, model="m", base_url=server.url, retries=0, tasks="open")
    assert lines(tmp_path, OPEN) == []
    assert stored(tmp_path / "episodes" / OPEN / "episode.json")["outcome"] == "outage"
    summary = evaluation.summary
    assert (summary.status, summary.episodes, summary.planned) == ("incomplete", 0, 1)
    assert summary.metrics["SR"] is None
    assert "Overloaded" in summary.unscored[OPEN]
    assert evaluation.problem.exit_status == 1


def test_a_planner_that_returns_no_action_is_told_what_to_return(yard, tmp_path):
    problem = quick(yard, tmp_path, planner=named("Misspelt")).problem
    assert isinstance(problem, InputError)
    assert "Did you mean 'forward'" in str(problem)


def test_in_latency_mode_the_world_moves_on_by_the_thinking_time_and_replays_from_the_record(yard, tmp_path):
    with ModelServer(delay=0.05) as server:
        settings = {"model": "m", "base_url": server.url, "tasks": "open", "latency": True}
        quick(yard, tmp_path, **settings)
        first = lines(tmp_path, OPEN)
        (tmp_path / "episodes" / OPEN / "episode.json").unlink()
        server.delay = 0
        summary = quick(yard, tmp_path, **settings).summary
    latencies = [round(call["latency"], 3) for call in lines(tmp_path, OPEN, "calls")]
    assert min(latencies) >= 0.05
    assert [step["truth"]["duration"] for step in first] == pytest.approx([2 + t for t in (*latencies, 0)])
    assert (lines(tmp_path, OPEN), len(server.requests)) == (first, 4)
    assert score(tmp_path / "episodes" / OPEN / "bag").metrics == summary.metrics


def test_a_start_and_goal_of_your_own_make_one_episode(yard, tmp_path):
    quick(yard, tmp_path, planner=named("Ahead"), start="5,2,90", goal="5,7")
    assert column(tmp_path, "yard-custom-r1", "pose_after")[-1] == [5, 7.1, math.pi / 2]
