"""`industrynav robot` on real DDS, beside a stand-in that never stops by itself."""

import json
import math
import os
import re
import signal
import threading
import time
from contextlib import contextmanager

import pytest

from industrynav_ros import score
from industrynav_ros.ros.environment import without_type_lookup
from support.docs import ROOT, save_example
from support.model_server import ModelServer, normal, silence
from support.robots import FORBEARING, PATIENT, Session, StandIn, beside, robot_run, stand_in
from support.room import box_ahead
from support.runs import (
    FORCES_SHARED_MEMORY,
    PATIENCE,
    arguments,
    command,
    is_gone,
    kill_outright,
    lines,
    needs_ros,
    nodes_of,
    shared_memory_of,
    stored,
    wait_until,
)

pytestmark = [pytest.mark.slow, needs_ros]
LONG_STRIDES = ("--planner", "greedy", "--set", "stride=3", "--no-record")


def test_a_model_drives_the_stand_in_to_its_goal_and_a_second_start_replays_nothing(tmp_path):
    let_go, out = threading.Event(), tmp_path / "out"

    def when_let_go(handler):
        let_go.wait(PATIENCE)
        normal(handler)

    with (
        stand_in(namespace="tb4", pose=[0, 0, math.radians(37)], clock=-9e6) as robot,
        ModelServer(script=[normal, silence], otherwise=when_let_go) as server,
    ):
        words = ("--namespace", "tb4", "--goal", "0.5,1.0", "--model", "m", "--base-url", server.url)
        words += ("--set", f"prompt={ROOT / 'config' / 'prompt.j2'}")
        with robot_run(tmp_path, *words, *PATIENT, drivers=FORBEARING) as run:
            wait_until(lambda: len(server.requests) == 2 or run.process.poll())
            run.process.send_signal(signal.SIGINT)
            assert run.wait() == 130
        left = robot.until_standing()
        with robot_run(tmp_path, *words, *PATIENT, drivers=FORBEARING) as run:
            wait_until(lambda: len(server.requests) == 3 or run.process.poll())
            forward = {"step": 0, "proposed": "forward", "action": "forward", "cause": "planner"}
            # It answers no frame of this run.
            order = {"command": forward, "target": {"point": [9, 0], "lapse": 9}, "stamp": time.time_ns()}
            idle = robot(command=json.dumps(order))
            later = robot.after_frames(30)
            assert (later["pose"], later["commands"]) == (left["pose"], idle["commands"])
            let_go.set()
            assert run.wait() == 0
        end = robot.until_standing()
    assert left["pose"][:2] == pytest.approx([0.399, 0.301], abs=0.03)
    assert "At heading 143: forward changes x by +0.4 and y by +0.3" in server.requests[0].text
    assert "Step: 1 of at most 357" in server.requests[2].text
    assert "104.2 days behind" in run.said
    assert math.dist(end["pose"][:2], (0.5, 1.0)) <= 0.375
    assert end["fastest"] == [0.3, 1.5]
    episodes = [stored(out / "episodes" / f"robot-g{number}-r1" / "episode.json") for number in (1, 2)]
    assert [episode["outcome"] for episode in episodes] == ["cut", "success"]
    assert lines(out, "robot-g2-r1")[-1]["pose_after"] == pytest.approx(end["pose"], abs=0.01)
    assert score(out).metrics == score(out / "episodes" / "robot-g2-r1").metrics == episodes[1]["metrics"]
    assert [episodes[1]["metrics"][name] for name in ("SR", "contacts", "WR", "contacts_person")] == [
        100,
        0,
        0,
        None,
    ]
    assert "Poses are the robot" in (out / "report.html").read_text()
    assert len(list((out / "report").glob("*.frames.js"))) == 2


def test_a_dry_run_has_the_manuals_node_decide_in_the_odometrys_frame_and_never_touches_cmd_vel(tmp_path):
    """On the map the goal lies ahead. In odometry's numbers, taken as they are, it would lie to the left."""
    words = (
        "--dry-run",
        "--planner",
        "external",
        "--goal",
        "0,3",
        "--goal-frame",
        "map",
        "--set",
        "max_steps=2",
    )
    with (
        stand_in(map=[0, 0, math.pi / 2], docked=True, reliable=True) as robot,
        # Two strangers with the stock lookup of types can crash each other.
        beside(save_example("planners.md", "homing.py", tmp_path), without_type_lookup()),
    ):
        # It answers only once it has the odometry of a frame, so it must not miss the first.
        robot.until(lambda state: state["odom_readers"], "the planner's subscription")
        with robot_run(tmp_path, *words) as run:
            run.until_said("Step 1")
            assert robot()["drivers"] == 0
            assert (run.wait(), robot()["commands"]) == (0, 0)
    steps = lines(tmp_path / "out", "robot-g1-r1")
    assert [(s["action"], s["stop"], s["collision"]) for s in steps] == [("forward", "dry_run", False)] * 2
    assert "dry run" in stored(tmp_path / "out" / "summary.json")["tags"]


@pytest.fixture
def corridor():
    """A new one each time: once several of its peers had been killed, later starts no longer heard it."""
    with stand_in(namespace="doomed", pose=[-6.5, 0, 0], map=[0, 0, 0], clock=-2) as robot:
        yield robot


class TestKilling:
    @pytest.mark.parametrize(
        "victims",
        [
            "planner_node",
            "safety_monitor_node",
            "episode_node",
            "base_node",
            "base_node watchdog_node",
            "controller_node",
            "metrics_node",
            "command",
        ],
    )
    def test_sigkill_leaves_the_robot_standing_and_no_process_behind(self, corridor, tmp_path, victims):
        with robot_run(tmp_path, "--namespace", "doomed", "--goal", "60,0", *LONG_STRIDES) as run:
            before, nodes = corridor.until_under_way(), nodes_of(run.process)
            off_shared_memory = {name for name, node in nodes.items() if not shared_memory_of(node)}
            assert off_shared_memory == {"base_node", "watchdog_node"} or FORCES_SHARED_MEMORY
            for victim in victims.split():
                kill_outright(nodes[victim]) if victim in nodes else run.process.kill()
            status = run.wait()
            wait_until(lambda: all(map(is_gone, nodes.values())), "the end of every node")
        assert corridor.until_standing()["pose"][0] - before["pose"][0] < 1
        if victims != "command":
            assert status == 1
            assert re.search(f"node_lost: ({victims.replace(' ', '|')}) was killed by SIGKILL", run.said)
            assert stored(tmp_path / "out" / "summary.json")["status"] == "failed"
        assert stored(tmp_path / "out" / "episodes" / "robot-g1-r1" / "episode.json")["outcome"] == "cut"

    def test_ctrl_c_in_a_stride_leaves_the_robot_standing(self, corridor, tmp_path):
        with robot_run(tmp_path, "--namespace", "doomed", "--goal", "60,0", *LONG_STRIDES) as run:
            before = corridor.until_under_way()
            os.killpg(run.process.pid, signal.SIGINT)
            assert run.wait() == 130
        assert corridor.until_standing()["pose"][0] - before["pose"][0] < 1


@pytest.fixture(scope="class")
def session(tmp_path_factory):
    folder = tmp_path_factory.mktemp("robot")
    with (
        stand_in(pose=[-25, 0, 0], map=[100, 0, 0], stamped=False, estop=True) as robot,
        robot_run(folder, *LONG_STRIDES, *PATIENT, drivers=FORBEARING) as run,
    ):
        yield Session(robot, run, folder / "out")


class TestStopping:
    @pytest.fixture
    def driving(self, session):
        """An episode that the emergency stop ends afterwards."""
        session.robot(estop=False)
        session.start(160, 0, "map")
        yield session
        session.robot(estop=True)
        session.last_episode()

    def test_an_idle_robot_stands_through_a_simulated_evaluation_and_a_latched_stop(
        self, session, yard, tmp_path
    ):
        assert "Not started, because of estop" in session.give_goal(160, 0, "map")
        session.robot.until(lambda state: state["goals"], "the stand-in's own goal, which it must not obey")
        session.robot(estop=False, wheels_enabled=True, obeys_goals=True)
        evaluation = command(
            *arguments(yard, tmp_path, "--planner", "greedy", "--tasks", "open", "--no-record")
        )
        state = session.robot(obeys_goals=False)
        assert (evaluation.returncode, stored(tmp_path / "summary.json")["metrics"]["SR"]) == (0, 100)
        # The evaluation may starve a node for a second, and the watchdog then rightly sends zeros.
        assert (state["fastest"], state["pose"], state["results"]) == ([0, 0], [-25, 0, 0], [])

    def test_each_passing_fault_stops_a_forward_under_its_own_name(self, driving):
        faults = {
            "obstacle": lambda state: driving.changed(boxes=([box_ahead(state["pose"], 2.0)], [])),
            "blind": lambda _: driving.changed(covered=(True, False)),
        }
        results = [driving.stopped_by(cause, fault) for cause, fault in faults.items()]
        assert results == ["halted"] * 2
        assert driving.stopped_by("estop", lambda _: driving.changed(estop=(True, False))) == "halted"
        episode, steps = driving.last_episode()
        assert (episode["outcome"], episode["frame"]) == ("safety stop", "map")
        assert [step["stop"] for step in steps if step["collision"]] == []
        assert steps[-1]["pose_after"][0] == pytest.approx(100 + driving.robot()["pose"][0], abs=0.02)

    def test_nothing_is_decided_on_an_old_colour_image(self, driving):
        driving.robot.until_under_way()
        with driving.changed(color=(False, True)):
            with driving.changed(covered=(True, False)):  # That cuts the stride short.
                driving.robot.until_standing()
            driving.run.until_said("Stopped by stale_color")
            waiting = driving.robot.until_standing()
            later = driving.robot.after_frames(10)
            assert (later["commanded"], later["results"]) == ([0, 0], waiting["results"])
        driving.robot.until_under_way()

    def test_a_jump_in_odometry_ends_the_episode(self, driving):
        assert driving.stopped_by("odometry_jump", lambda _: driving.changed(slip=(-2.0, -2.0))) == "halted"
        assert driving.last_episode()[0]["outcome"] == "cut"


@contextmanager
def under_way(folder, *words, drivers):
    with (
        stand_in(pose=[-25, 0, 0], map=[0, 0, 0]) as robot,
        robot_run(folder, "--goal", "60,0", *LONG_STRIDES, *words, drivers=drivers) as run,
    ):
        yield Session(robot, run, folder / "out")


@pytest.mark.parametrize(
    ("part", "stream", "cause", "until"),
    [
        ("camera", "depth", "stale_depth", StandIn.until_standing),
        # Two seconds of silence would end the episode, so the stand-in itself ends this fault.
        ("base", "odom", "stale_odometry", StandIn.until_odometry_is_back),
    ],
    ids=["depth", "odometry"],
)
def test_a_stream_that_pauses_stops_a_forward_under_its_own_name(tmp_path, part, stream, cause, until):
    drivers = FORBEARING.replace(f"{part}:\n  timeout: 5", f"{part}:\n  timeout: 1")
    with under_way(tmp_path, *PATIENT, drivers=drivers) as driving:
        assert (
            driving.stopped_by(cause, lambda _: driving.changed(**{stream: (False, True)}), until) == "halted"
        )
        driving.robot.until_under_way()
    steps = lines(driving.out, "robot-g1-r1")
    assert {step["collision"] for step in steps if step["stop"] == cause} == {False}


@pytest.fixture(scope="class")
def watched(tmp_path_factory):
    with under_way(tmp_path_factory.mktemp("frozen"), drivers=FORBEARING) as session:
        yield session


class TestFreezing:
    def test_a_base_that_wakes_at_the_first_zero_does_not_drive_on(self, watched):
        """The others count its silence from its last beat, so by its own clock it may have missed nothing."""
        for _ in range(3):
            result = watched.stopped_by(
                "node_lost", lambda _: watched.frozen("base_node"), StandIn.until_braked
            )
            assert result == "halted"

    @pytest.mark.parametrize(
        "names", ["base_node", "watchdog_node", "controller_node", "command", "base_node watchdog_node"]
    )
    def test_a_frozen_process_stops_the_robot(self, watched, names):
        assert watched.stopped_by("node_lost", lambda _: watched.frozen(*names.split())) == "halted"
