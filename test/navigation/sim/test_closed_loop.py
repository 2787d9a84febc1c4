"""Whole episodes of the preset industrial."""

import math
from itertools import pairwise

import numpy as np
import pytest

from industrynav_ros import InputError, estimate, score
from industrynav_ros.navigation.report.commands import export_report
from support import planners
from support.model_server import ModelServer, error, normal
from support.pointing_planners import named
from support.runs import lines, quick, step_files, stored

OPEN, BLOCKED = "yard-open-r1", "yard-blocked-r1"
"""10.2 m due east over open floor; and east towards a crate 8 m ahead."""


def industrial(yard, out, **settings):
    return quick(yard, out, **{"preset": "industrial", "tasks": "open", "record": False} | settings)


@pytest.fixture(scope="module")
def driven(yard, tmp_path_factory):
    return industrial(yard, tmp_path_factory.mktemp("driven"), record=True)


def test_the_navigator_is_the_default_and_takes_about_the_least_time_that_the_limits_allow(driven):
    """1.2 s to speed up over 0.72 m, 6.65 s for the other 7.98 m to the goal's circle, and 0.6 s to brake."""
    metrics = driven.summary.metrics
    assert (driven.summary.label, metrics["safe_SR"]) == ("navigator", 100)
    assert 8.45 <= metrics["time"] < 9.5
    assert metrics["path_length"] == pytest.approx(8.7 + 0.36, abs=0.2)
    assert metrics["mean_speed"] == pytest.approx(metrics["path_length"] / metrics["time"], abs=1e-5)
    assert [metrics[name] for name in ("contacts_at_fault", "field_violations", "people_delay")] == [0, 0, 0]
    assert [metrics[name] for name in ("AS", "CR", "SPL", "SoftSPL")] == [None] * 4


def test_the_body_keeps_its_limits_and_ends_standing(driven):
    trace = [line for line in lines(driven.out, OPEN, "trace") if round(line["time"] * 20) % 2 == 0]
    speeds = np.array([math.dist(a["pose"][:2], b["pose"][:2]) / 0.1 for a, b in pairwise(trace)])
    assert 1.15 < speeds.max() < 1.215
    assert np.diff(speeds).max() / 0.1 < 1 + 0.25  # Places are rounded to millimetres.
    assert np.diff(speeds).min() / 0.1 > -2 - 0.25
    assert lines(driven.out, OPEN)[-1]["drive"]["speed"] == 0


def test_the_trace_has_the_planned_path_and_the_field(driven):
    line = next(line for line in lines(driven.out, OPEN, "trace") if line["velocity"][0] == 1.2)
    assert math.dist(line["pose"][:2], line["field"][-1]) == pytest.approx(0.48, abs=0.005)
    assert line["path"][-1][0] > line["pose"][0] + 2


def test_the_folder_the_bag_and_the_exports_agree(driven):
    assert score(driven.out).metrics == driven.summary.metrics
    assert score(driven.out / "episodes" / OPEN / "bag").metrics == driven.summary.metrics
    head, _, row = export_report([driven.out], "markdown").splitlines()[:3]
    cells = dict(zip(head.split(" | "), row.split(" | "), strict=True))
    assert cells["Time (s) ↓"] == f"{driven.summary.metrics['time']:.1f}"
    assert cells["Field violations ↓"] == "0.00"
    assert "decision" in export_report([driven.out], "methods")


def test_a_folder_of_one_preset_is_not_resumed_under_the_other(driven, yard):
    with pytest.raises(InputError, match="preset"):
        quick(yard, driven.out, tasks="open", planner="greedy")


@pytest.mark.slow
def test_a_model_that_points_and_thinks_for_two_seconds_is_driven_without_a_stop(yard, tmp_path):
    with ModelServer() as server:
        run = industrial(yard, tmp_path, tasks=(), start="1,9,0", goal="17,9", model="m", base_url=server.url)
    steps, trace = (lines(tmp_path, "yard-custom-r1", name) for name in ("steps", "trace"))
    assert run.summary.metrics["safe_SR"] == 100
    assert len(steps) >= 7
    assert {(step["thinking"], step["drive"]["duration"], *step["action"]) for step in steps[:-2]} == {
        (2, 2, "pixel")
    }
    assert {line["velocity"][0] for line in trace if line["time"] <= 2} == {0}
    assert min(line["velocity"][0] for line in trace if 3.5 < line["time"] < trace[-1]["time"] - 0.6) > 0.6
    for fact in ("field of view of 90 degrees", "0.6 m wide", "The robot is on its way there."):
        assert fact in server.requests[1].text


@pytest.mark.slow
@pytest.mark.parametrize("latency", [False, True])
def test_a_resumed_episode_repeats_exactly_and_buys_no_reply_twice(yard, tmp_path, latency):
    settings = {"model": "m", "time_limit": 6, "decision_period": 1.5, "latency": latency, "retries": 0}
    with ModelServer(script=[normal, normal, error(503, "Down")]) as server:
        assert not industrial(yard, tmp_path, base_url=server.url, **settings).summary.episodes
        begun = {name: lines(tmp_path, OPEN, name) for name in ("steps", "trace")}
        industrial(yard, tmp_path, base_url=server.url, **settings)
    for name, first in begun.items():
        assert lines(tmp_path, OPEN, name)[: len(first)] == first
    steps, calls = lines(tmp_path, OPEN), lines(tmp_path, OPEN, "calls")
    assert len(server.requests) - 1 == len(steps) == len(calls) > len(begun["steps"])
    assert [s["thinking"] for s in steps] == [round(call["latency"], 3) if latency else 2 for call in calls]


def test_the_time_limit_ends_an_episode_in_the_middle_of_a_step(yard, tmp_path):
    run = industrial(yard, tmp_path, planner=named("Ahead"), time_limit=2.5)
    assert (run.summary.metrics["time"], run.summary.metrics["SR"]) == (2.5, 0)
    assert [step["drive"]["duration"] for step in lines(tmp_path, OPEN)] == [1, 1, 0.5]
    assert stored(tmp_path / "episodes" / OPEN / "episode.json")["ending"]["reason"] == "budget"


def test_a_bad_intent_is_reported_in_the_history_and_never_driven(yard, tmp_path):
    industrial(yard, tmp_path, tasks="blocked", planner=named("Astray"), intents={"reach": 10})
    steps, episode = lines(tmp_path, BLOCKED), stored(tmp_path / "episodes" / BLOCKED / "episode.json")
    reasons = ("not_finite", "not_finite", "outside_image", "no_depth", "inside_obstacle")
    assert steps[-1]["reasoning"] == " ".join(f"{reason}/blocked" for reason in reasons)
    assert steps[0]["action"] == {"waypoint": [None, 1]}
    assert {tuple(line["pose"]) for line in lines(tmp_path, BLOCKED, "trace")} == {(2, 3, 0)}
    assert (episode["outcome"], episode["ending"]["message"][:20]) == ("early stop", "The planner gave up.")


def test_an_intent_that_ends_while_the_next_is_thought_of_is_told_a_step_later(yard, tmp_path):
    with ModelServer() as server:
        industrial(
            yard,
            tmp_path,
            planner=named("Slow"),
            model="m",
            base_url=server.url,
            thinking_time=4,
            max_steps=3,
        )
    assert [step["reasoning"] for step in lines(tmp_path, OPEN)] == ["", "driving", "arrived not_finite"]


def test_an_action_runs_to_its_end_before_the_next_frame(yard, tmp_path):
    industrial(yard, tmp_path, planner=planners.named("Ahead"), max_steps=1)
    (step,) = lines(tmp_path, OPEN)
    assert step["pose_after"][:2] == pytest.approx([4.55, 9], abs=0.15)
    assert (step["result"], step["drive"]["status"], step["drive"]["speed"]) == ("done", "arrived", 0)


def test_the_scan_and_the_map_can_be_taken_away(yard, tmp_path):
    industrial(yard, tmp_path / "all", planner=named("Witness"), max_steps=1)
    industrial(yard, tmp_path / "none", planner=named("Witness"), max_steps=1, scan=False, map=False)
    assert "None" not in lines(tmp_path / "all", OPEN)[0]["reasoning"]
    assert lines(tmp_path / "none", OPEN)[0]["reasoning"].endswith("None, None]")


def test_the_preset_paper_refuses_points_and_the_navigator(yard, tmp_path):
    assert "preset=industrial" in str(quick(yard, tmp_path, planner=named("Ahead"), record=False).problem)
    assert set(step_files(tmp_path).values()) == {""}
    with pytest.raises(InputError, match="preset=industrial"):
        estimate(worlds=[yard], planner="navigator")


def test_a_point_that_is_no_pair_of_numbers_stops_the_row(yard, tmp_path):
    assert "must hold two numbers" in str(industrial(yard, tmp_path, planner=named("Wordy")).problem)


@pytest.mark.parametrize(("settings", "calls"), [({}, 90), ({"latency": True}, 180), ({"max_steps": 7}, 7)])
def test_the_estimate_counts_the_decisions_that_fit_into_the_time(yard, settings, calls):
    assert estimate(worlds=[yard], preset="industrial", model="m", limit=1, **settings).rows[0].calls == calls
