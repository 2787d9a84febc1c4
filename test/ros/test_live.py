"""The real-time simulator on real DDS."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from support.robots import LENIENT
from support.runs import PATIENCE, command, needs_ros, nodes_of, started, stored
from support.viewing import with_viewer

pytestmark = [pytest.mark.slow, needs_ros]


@contextmanager
def simulator(yard, *more):
    with started("sim", "--world", yard, "--set=width=96", "--set=height=72", *more) as sim:
        said = []
        while not (line := sim.stderr.readline()).startswith("Ready"):
            assert line, said
            said.append(line)
        assert len(nodes_of(sim)) == 1
        yield sim


def test_a_strangers_stack_resumes_it_and_drives_with_either_twist(yard):
    from industrynav_ros.ros.wheels import ros_environment

    stack = [sys.executable, Path(__file__).parents[1] / "support" / "teleop.py"]
    with simulator(yard, "--start=8,3,0", "--paused", "--real-time-factor=2") as sim:
        report = json.loads(
            subprocess.check_output(stack, env=os.environ | ros_environment(), timeout=PATIENCE)
        )
        second = command("sim", "--world", yard)
        sim.send_signal(signal.SIGINT)
        said = sim.communicate(timeout=PATIENCE)[1]
    assert report.pop("paused") == [[1], 8, 2]
    assert report.pop("camera") == [["rgb8", 96, 72], ["32FC1", 96, 72]]
    assert set(report.pop("outside")) <= {"/rosout", "/parameter_events"}
    assert report == {"touching": 9.69, "clock_only_rises": True}
    assert (second.returncode, "Another simulator runs in /sim" in second.stderr) == (2, True)
    assert (sim.returncode, "Bumper: crate" in said, "Traceback" in said) == (130, True, False)


def test_robot_rehearses_against_it_by_the_driver_file_and_is_shown_in_the_viewer(yard, tmp_path):
    """The goal is in `map`, which only the simulator's TF links to odometry that has drifted."""
    with simulator(yard, "--noise=0.003", "--holes=0.05", "--delay=0.05", "--set=drift=0.01"):
        goal = ("--goal=3.2,9", "--goal-frame=map")
        more = ("--planner=greedy", "--rviz", "--out", tmp_path / "run", *LENIENT)
        heard = with_viewer(tmp_path, "robot", "--drivers=sim", *goal, *more)
    metrics = stored(tmp_path / "run" / "summary.json")["metrics"]
    assert (metrics["SR"], metrics["contacts"]) == (100, 0)
    assert 0.7 < metrics["path_length"] < 1.6
    assert (heard["start"][0]["goal"], heard["start"][0]["sim_time"]) == ("/goal_pose", False)
    assert {"tf", "tf_static", "map", "markers", "camera/depth", "watch/image"} <= set(heard)
    assert {"scan", "robot_description"} <= set(heard)
    assert heard["watch/markers"][-1]["goal"] == [3.2, 9]
    assert heard["watch/markers"][-1]["body"][0] > 2.7


@pytest.mark.parametrize(
    ("words", "reason"), [(["--start=10.5,3,0"], "overlaps a crate"), (["--holes=20"], "holes: Input should")]
)
def test_bad_input_gets_one_message(yard, words, reason):
    run = command("sim", "--world", yard, *words)
    assert (run.returncode, reason in run.stderr, len(run.stderr.splitlines())) == (2, True, 1), run.stderr
