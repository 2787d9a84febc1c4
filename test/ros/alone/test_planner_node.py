"""planner_node with nothing else of ours, beside a base and a camera, over DDS."""

import math

import numpy as np
import pytest

from industrynav_ros.ros.wheels import ros_environment
from support import publishers as say
from support.lone_nodes import Stranger, goal
from support.model_server import ModelServer, says

rclpy = pytest.importorskip("rclpy")
from rosgraph_msgs.msg import Clock
from std_msgs.msg import String

pytestmark = pytest.mark.slow
OK, WARN, ERROR = range(3)


def robot(namespace):
    stranger = Stranger(namespace)
    stranger.drivers.stream("odom", say.odometry(), reliable=False)
    stranger.drivers.stream("camera/rgb", say.image(np.zeros((48, 64, 3), np.uint8), "bgr8"))
    stranger.drivers.stream("camera/depth", say.image(say.floor_and_wall(64, 48, 40, 0.4), "32FC1"))
    stranger.drivers.stream("camera/camera_info", say.camera_info(64, 48, 40))
    stranger.listen("planner/decision", String)
    return stranger


def actions(stranger, count):
    stranger.until(lambda: len(stranger.heard["cmd_action"]) >= count)
    return [{k: v for k, v in said.items() if k != "stamp"} for said in stranger.texts("cmd_action")]


@say.in_ros_process(ros_environment)
def test_it_answers_each_result_on_fresh_sensors_until_it_is_at_a_goal_in_another_frame():
    base = robot("/stepping")
    drivers, left, forward, stop = base.drivers, *({"action": a} for a in ("turn_left", "forward", "stop"))
    drivers.stream("tf", say.transforms(("map", "odom", (100, 0, 0), (0, 0, 0, 1))))
    with base.beside("planner_node", "planner:=greedy", "period:=600", "sensor_timeout:=3"):
        base.await_health(WARN, "Waiting for /stepping/goal_pose.")
        base.send_once("goal_pose", goal(100, 6, "map"))
        base.await_health(WARN, "Waiting for a subscriber to /stepping/cmd_action.")
        base.listen("cmd_action", String)
        assert actions(base, 1) == [left]

        depth = drivers.streams.pop("camera/depth")
        drivers.stream("odom", say.odometry(yaw=math.pi / 2))
        base.await_health(ERROR, "/stepping/camera/depth has ceased")
        base.send_once("action_result", String(data="done"))
        base.await_health(ERROR, "/stepping/camera/depth has ceased")
        assert actions(base, 1) == [left]
        drivers.stream("camera/depth", depth)
        assert actions(base, 2) == [left, forward]

        drivers.stream("odom", say.odometry(0.0, 5.0, math.pi / 2))
        base.await_health(OK, "Arrived.")
        base.send_once("action_result", String(data="done"))
        base.await_health(OK, "Arrived.")
    assert actions(base, 3) == [left, forward, stop]
    decisions = base.texts("planner/decision")
    assert [said["stamp"] for said in decisions] == [said["stamp"] for said in base.texts("cmd_action")[:2]]
    assert "6.0 m away" in decisions[0]["reasoning"]


@say.in_ros_process(ros_environment)
def test_a_model_points_once_in_each_period_of_simulated_time_and_no_more_than_max_steps_for_a_goal():
    base, clock = robot("/pointing"), Clock()
    base.listen("cmd_action", String)
    clock.clock.sec = 50
    base.drivers.stream("/clock", clock)
    pixel, waypoint, stop = {"pixel": [0.5, 0.7]}, {"waypoint": [2.0, 1.0]}, {"action": "stop"}
    script = [says('{"pixel": [0.5, 0.7]}'), says('{"waypoint": [2, 1]}'), says('{"pixel": [0.5, 0.7]}')]
    with ModelServer(script) as server:
        model = ("model:=m", f"base_url:={server.url}", "preset:=industrial")
        with base.beside("planner_node", *model, "use_sim_time:=true", "period:=0.5", "max_steps:=2"):
            base.await_health(WARN, "Waiting for /pointing/goal_pose.")
            base.send_once("goal_pose", goal(9, 0))
            assert actions(base, 1) == [pixel]
            base.await_health(OK, "Driving to g1.")
            base.await_health(OK, "Driving to g1.")
            assert len(server.requests) == 1
            clock.clock.sec += 1
            assert actions(base, 2) == [pixel, waypoint]
            clock.clock.sec += 1
            base.await_health(WARN, "Gave up after max_steps")
            assert len(server.requests) == 2
            base.send_once("goal_pose", goal(9, 1))
            actions(base, 4)
    assert actions(base, 5) == [pixel, waypoint, stop, pixel, stop]  # The last is that of Ctrl-C.
