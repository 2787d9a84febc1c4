"""Which goals from a topic may set a robot going, over DDS."""

import logging
from contextlib import closing
from logging.handlers import BufferingHandler

import pytest

from industrynav_ros.ros.executables import Wiring
from industrynav_ros.ros.wheels import ros_environment
from support.lone_nodes import goal
from support.publishers import in_ros_process
from support.runs import PATIENCE, wait_until

rclpy = pytest.importorskip("rclpy")
from geometry_msgs.msg import PoseStamped

from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.goals import GoalServer, log

pytestmark = pytest.mark.slow


@in_ros_process(ros_environment)
def test_neither_a_repeat_nor_a_waiting_goal_undoes_a_stop():
    if not rclpy.ok():
        rclpy.init()
    log.addHandler(said := BufferingHandler(100))
    log.setLevel(logging.INFO)
    with closing(NodeIO(rclpy.create_node("taker", namespace="/goals"), "taker", Wiring(), print)) as io:
        goals = GoalServer(io, lambda: None, lambda: True, lambda: None)
        publisher = io.node.create_publisher(PoseStamped, "goal_pose", 1)
        wait_until(publisher.get_subscription_count)

        def give(x):
            """Until it waits, or is known for a repeat."""
            said.flush()
            publisher.publish(goal(x, 0))
            io.wait_for(lambda: [] if goals.waiting or said.buffer else ["the goal"], PATIENCE)

        give(3)
        assert goals.take().place == (3, 0)
        goals.finish("Stopped by estop.")
        give(3)
        assert "A repeated goal is ignored" in said.buffer[0].getMessage()
        assert goals.take() is None

        give(4)
        goals.take()
        give(5)
        goals.withdraw_all("A `stop` came.")
        goals.finish()
        assert goals.take() is None
