"""Switches, contacts and the goal's frame, wired up on real DDS. test/robot has the rules themselves."""

import math
import threading
from itertools import groupby

import pytest

from industrynav_ros import score
from support.docs import ROOT
from support.model_server import ModelServer, normal
from support.pointing_planners import named as pointing
from support.robots import FORBEARING, OF_A_LOADED_MACHINE, PATIENT, Session, robot_run, stand_in
from support.runs import PATIENCE, lines, needs_ros, stored, wait_until

pytestmark = [pytest.mark.slow, needs_ros]
AHEAD = ("--planner", "greedy", "--set", "stride=3", "--no-record")


def stop_requests(state):
    """A request is repeated until its answer has come."""
    return [is_on for is_on, _ in groupby(state["stop_calls"])]


def test_a_latched_true_outweighs_a_repeated_false_and_sets_the_bases_own_stop(tmp_path):
    with stand_in(pose=[-25, 0, 0], pendant=False, estop=True) as robot, robot_run(tmp_path, *AHEAD) as run:
        session = Session(robot, run, tmp_path / "out")
        assert "says true on /estop" in session.give_goal(25, 0, "odom")
        robot.until(stop_requests, "a call of e_stop")
        robot(estop=False)
        idle = robot.after_frames(10)
        assert (stop_requests(idle), idle["fastest"]) == ([True], [0, 0])
        session.start(25, 0, "odom")
        assert stop_requests(robot.until_under_way()) == [True, False]


def test_the_bases_own_stop_outlasts_the_run_that_set_it_and_no_later_run_releases_it(tmp_path):
    words = ("--goal", "25,0", *AHEAD, *PATIENT)
    with stand_in() as robot:
        with robot_run(tmp_path, *words, drivers=FORBEARING) as run:
            robot.until_under_way()
            robot(estop=True)
            assert run.wait() == 1
        assert "A true on /estop is the emergency stop." in run.said
        stopped = robot(estop=False)
        assert stop_requests(stopped) == [True]
        with robot_run(tmp_path, *words, drivers=FORBEARING) as run:
            assert run.wait() == 1
        assert 'ros2 service call /e_stop irobot_create_msgs/srv/EStop "{e_stop_on: false}"' in run.said
        assert (stop_requests(robot()), robot()["pose"]) == ([True], stopped["pose"])


def test_an_emergency_stop_that_repeated_false_and_falls_silent_stops_the_robot(tmp_path):
    with stand_in(pose=[-25, 0, 0], pendant=False) as robot, robot_run(tmp_path, *AHEAD) as run:
        session = Session(robot, run, tmp_path / "out")
        session.start(25, 0, "odom")
        robot.after_frames(15)
        before = robot.until_under_way()
        robot(pendant=None)
        far = before["pose"][0] + 3
        robot.until(lambda state: "Stopped by stale_switch" in run.said or state["pose"][0] > far, "a stop")
        assert robot()["pose"][0] < far
        stood = robot.until_standing()
        run.until_said("/estop has fallen silent")
        assert robot.after_frames(20)["pose"] == stood["pose"]
        robot(pendant=False)
        robot.until_under_way()


def test_a_bump_ends_the_episode_and_a_later_start_does_not_drive_at_that_place(tmp_path):
    words, out = ("--goal", "25,0", "--set", "max_steps=3", *AHEAD, *PATIENT), tmp_path / "out"
    with stand_in() as robot:
        with robot_run(tmp_path, *words, drivers=FORBEARING) as run:
            robot.until_under_way()
            robot(hazard="BUMP")
            robot.until_standing()
            bumped = robot(hazard=None)
            assert run.wait() == 1
        assert "Stopped by bumper" in run.said
        assert f"Start again with --out {out}" in run.said
        with robot_run(tmp_path, *words, drivers=FORBEARING) as run:
            assert run.wait() == 1
        assert "Stopped by past_contact" in run.said
        assert math.dist(robot()["pose"][:2], bumped["pose"][:2]) < 0.01
    last = lines(out, "robot-g1-r1")[-1]
    assert (last["stop"], last["collision"], last["touches"]) == ("bumper", True, 0)
    assert stored(out / "episodes" / "robot-g1-r1" / "episode.json")["outcome"] == "safety stop"


def test_a_bump_while_the_planner_thinks_is_stored_even_if_the_planner_then_fails(tmp_path):
    until = tmp_path / "bumped"
    words = ("--goal", "25,0", "--planner", pointing("Failing"), "--set", f"planner_options.until={until}")
    with stand_in() as robot, robot_run(tmp_path, *words, *PATIENT, drivers=FORBEARING) as run:
        wait_until(until.with_suffix(".thinking").exists, "the planner's thinking")
        robot(hazard="BUMP")
        robot.until_standing()
        until.touch()
        assert run.wait() == 1
    last = lines(tmp_path / "out", "robot-g1-r1")[-1]
    assert (last["cause"], last["stop"]) == ("abort", "bumper")
    assert last["collision"] or last["touches"]


def test_a_touch_while_the_model_thinks_is_a_contact_and_the_robot_goes_on_by_odometry_alone(tmp_path):
    let_go, out = threading.Event(), tmp_path / "out"

    def when_let_go(handler):
        let_go.wait(PATIENCE)
        normal(handler)

    with stand_in(hears_clearance=True) as robot, ModelServer(otherwise=when_let_go) as server:
        words = ("--goal", "0.5,0", "--model", "m", "--base-url", server.url, *PATIENT)
        words += ("--set", f"prompt={ROOT / 'config' / 'prompt.j2'}")
        with robot_run(tmp_path, *words, drivers=FORBEARING) as run:
            wait_until(lambda: server.requests or run.process.poll())
            robot(hazard="BUMP")
            robot.until(lambda state: state["clearance"].get("bumper"), "the monitor's report of the touch")
            robot(hazard=None)
            robot.until(lambda state: not state["clearance"]["bumper"], "its report of the release")
            robot.after_frames(3)
            let_go.set()
            assert run.wait() == 0
    folder = out / "episodes" / "robot-g1-r1"
    steps = [step for step in lines(out, folder.name) if step["stop"] not in OF_A_LOADED_MACHINE]
    assert [(step["stop"], step["touches"]) for step in steps] == [("bumper", 1), (None, 0), (None, 0)]
    for summary in (score(out), score(folder / "bag")):
        assert [summary.metrics[name] for name in ("SR", "safe_SR", "contacts")] == [100, 0, 1]
        assert "odometry alone" in " ".join(summary.notes)
    assert stored(folder / "episode.json")["localized"] is False
    assert "success, by odometry alone" in run.said
    assert "odometry alone" in (out / "report.html").read_text()


def test_a_goal_from_the_robot_stays_on_the_map_while_odometry_drifts(tmp_path):
    """Localisation finds the robot a metre behind where odometry has it."""
    words = ("--goal", "1,0", "--goal-frame", "base_link", "--planner", "greedy", "--no-record", *PATIENT)
    with stand_in(map=[10, 0, 0]) as robot, robot_run(tmp_path, *words, drivers=FORBEARING) as run:
        robot.until_under_way()
        robot(map=[9, 0, 0])
        assert run.wait() == 0
        assert robot()["pose"][0] == pytest.approx(2, abs=0.375)
    episode = stored(tmp_path / "out" / "episodes" / "robot-g1-r1" / "episode.json")
    assert (episode["frame"], episode["goal"], episode["localized"]) == ("map", [11, 0], True)
    assert "odometry alone" not in run.said
