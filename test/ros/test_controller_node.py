"""`controller_node` alone, on real DDS, beside a stand-in that never stops by itself."""

import json
import math
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest

from support.create_msgs import create_environment
from support.forked import Forked
from support.lone_nodes import command_line
from support.nav2 import action_client, needs_nav2, ros2, send_goal
from support.robots import FORBEARING, Run, stand_in
from support.runs import (
    FORCES_SHARED_MEMORY,
    PATIENCE,
    environment,
    is_gone,
    kill_outright,
    needs_ros,
    shared_memory_of,
    wait_until,
)

pytestmark = [pytest.mark.slow, needs_ros]
LENIENT = FORBEARING.replace("speed: 0.3,", "speed: 0.5,") + "base.scan: {timeout: 5}\n"
FAR = json.dumps({"waypoint": [7, 0]})


@contextmanager
def controller(folder, *rules, env=None):
    (drivers := folder / "quick.yaml").write_text(LENIENT)
    fixed = (f"drivers:=turtlebot4,realsense,{drivers}", "safety.node_timeout:=2.0", "safety.patience:=40.0")
    line = command_line("controller_node", *fixed, "start_timeout:=120.0", "intents.lapse:=60.0", *rules)
    variables = environment(create_environment() | (env or {}))
    with Forked(line, env=variables, stderr=subprocess.PIPE, text=True) as process:
        run = Run(process)
        try:
            run.until_said("Ready for goals")
            (run.brake,) = psutil.Process(process.pid).children()
            yield run
        except BaseException:
            print(run.said)
            raise
        finally:
            process.terminate()
            process.wait(PATIENCE)
        wait_until(lambda: is_gone(run.brake), "the end of the brake")


def set_off(robot):
    assert (done := result_of(robot, '{"waypoint": [3, 0]}')).get("goes_on"), done
    return robot.until_under_way()


def result_of(robot, intent):
    """The first with a newer step than any so far, since a point is answered twice."""
    known = max((done["step"] for done in robot(intent=intent)["results"]), default=-1)
    state = robot.until(lambda state: any(done["step"] > known for done in state["results"]), "a result")
    return next(done for done in state["results"] if done["step"] > known)


@pytest.fixture(scope="class")
def served(tmp_path_factory):
    with stand_in(intends=True, scan=True) as robot, controller(tmp_path_factory.mktemp("node")) as run:
        yield robot, run


@needs_nav2
class TestServing:
    def test_it_drives_a_waypoint_and_reports_an_impossible_one(self, served):
        robot, run = served
        assert result_of(robot, '{"pixel": [2, 0.5]}')["drive"]["status"] == "outside_image"
        assert result_of(robot, '{"waypoint": [NaN, 0]}')["drive"]["status"] == "not_finite"
        robot(intent='{"waypoint": [1, 0], "stamp": 5}')
        run.until_said("no depth image of the last 30 s has its stamp")
        assert robot()["fastest"] == [0, 0]
        robot(intent='{"waypoint": [0.8, 0.2]}')
        end = robot.until(lambda state: state["results"][-1]["drive"]["status"] == "arrived", "the arrival")
        assert end["pose"][:2] == pytest.approx([0.8, 0.2], abs=0.15)

    def test_ros2_action_takes_it_to_a_goal_and_its_heading(self, served):
        robot, _ = served
        said = send_goal(
            "{pose: {header: {frame_id: odom}, pose: {position: {x: 2}, orientation: {z: 1, w: 1}}}}"
        )
        assert "SUCCEEDED" in said
        x, y, yaw = robot.until_standing()["pose"]
        assert (math.dist((x, y), (2, 0)) < 0.375, yaw) == (True, pytest.approx(math.pi / 2, abs=0.1))

    def test_a_goal_can_be_replaced_and_cancelled(self, served):
        robot, _ = served
        with action_client() as client:
            client([9, 4, 0, "odom"])
            robot.until_under_way()
            client([20, 0, 0, "odom"])
            assert client.answer(-2)["status"] == "aborted"
            wait_until(lambda: client()[-1]["remaining"], "feedback")
            robot.until_under_way()
            client("cancel")
            assert (client.answer()["status"], robot()["commanded"]) == ("canceled", [0, 0])

    def test_a_stop_counts_whatever_its_stamp_and_during_a_goal(self, served):
        robot, run = served
        for start in ({"intent": FAR}, {"goal": [25, 0, "odom"]}):
            robot(**start)
            before = robot.until_under_way()
            robot(intent='{"action": "stop", "stamp": 5}')
            assert math.dist(robot.until_standing()["pose"][:2], before["pose"][:2]) < 1
        run.until_said("A `stop` came on cmd_action.")
        robot.until(lambda state: state["results"][-1]["drive"]["status"] == "cancelled", "the last result")

    def test_after_an_emergency_stop_no_intent_moves_it_until_a_person_resets_it(self, served):
        robot, run = served
        set_off(robot)
        robot(estop=True)
        run.until_said("Stopped by estop")
        stopped = robot.until_standing()
        robot(estop=False)
        assert (result_of(robot, FAR)["stop"], robot()["pose"]) == ("estop", stopped["pose"])
        assert "success=True" in ros2("service", "call", "/reset", "std_srvs/srv/Trigger")
        set_off(robot)

    def test_the_base_stands_while_the_node_hangs_and_after_it_is_killed(self, served):
        robot, run = served
        set_off(robot)
        os.kill(run.process.pid, signal.SIGSTOP)
        try:
            robot.until_standing()
        finally:
            os.kill(run.process.pid, signal.SIGCONT)
        run.until_said("Stopped by node_lost")
        before = set_off(robot)
        kill_outright(psutil.Process(run.process.pid))
        assert math.dist(robot.until_standing()["pose"][:2], before["pose"][:2]) < 1


def test_nothing_drives_a_base_whose_bumper_and_cliff_sensors_cannot_be_read(tmp_path):
    (tmp_path / "irobot_create_msgs.py").touch()  # It hides the package.
    hidden = environment({"PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"})
    robot = ["robot", "--drivers", "turtlebot4", "--goal", "1,0", "--out", str(tmp_path / "out")]
    for line in (
        command_line("controller_node", "drivers:=turtlebot4"),
        [sys.executable, "-m", "industrynav_ros", *robot],
    ):
        with Forked(line, env=hidden, forks_too=True, stderr=subprocess.PIPE, text=True) as process:
            run = Run(process)
            assert run.wait() == 2, run.said
        assert "irobot-create-msgs" in run.said


def test_without_nav2_msgs_it_says_so_and_drives_and_it_ends_at_zero_with_its_brake(tmp_path):
    (tmp_path / "nav2_msgs.py").touch()  # It hides the package, and has no action.
    hidden = {"PYTHONPATH": f"{tmp_path}{os.pathsep}{create_environment()['PYTHONPATH']}"}
    with stand_in(intends=True) as robot, controller(tmp_path, env=hidden) as run:
        assert run.said.count("navigate_to_pose is not served") == 1
        robot(goal=[9, 0, "odom"])
        robot.until_under_way()
        assert not shared_memory_of(run.brake) or FORCES_SHARED_MEMORY
        kill_outright(run.brake)
        assert run.wait() == 1
        robot.until_standing()
    assert "the process that brakes for this node has ended" in run.said
