"""Hearing heartbeats, over DDS."""

from contextlib import closing

import pytest

from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros.graph import Graph
from industrynav_ros.ros.wheels import ros_environment
from support.publishers import in_ros_process
from support.runs import PATIENCE, wait_until

rclpy = pytest.importorskip("rclpy")
from rclpy.duration import Duration

from industrynav_ros.navigation.topics import HEARTBEAT
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.robot.heartbeats import HeartbeatSender, monitor_heartbeats


@in_ros_process(ros_environment)
def test_a_node_that_was_busy_hears_all_the_others_in_one_spin():
    drivers = ("turtlebot4", "realsense")
    robot = RobotSettings(drivers=drivers).robot(load_drivers(drivers), Protocol())
    graph = Graph("/beating", record=True, planner=True, top_down=False, action_timeout=1, robot=robot)
    if not rclpy.ok():
        rclpy.init()
    with closing(GraphIO("watchdog_node", graph)) as busy, closing(GraphIO("base_node", graph)) as others:
        heartbeats, publisher = monitor_heartbeats(busy), others._publishers[HEARTBEAT]
        wait_until(lambda: publisher.get_subscription_count() == 2)
        began = graph.instant(graph.now())
        names = heartbeats.silent(began)
        for name in names:
            HeartbeatSender(others, name).beat()
        assert publisher.wait_for_all_acked(Duration(seconds=PATIENCE))
        busy.spin_once(0)
        assert (len(names), heartbeats.silent(began)) == (7, [])
