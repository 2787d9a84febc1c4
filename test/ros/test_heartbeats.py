"""Hearing heartbeats, over DDS."""

import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.robot.heartbeats import HeartbeatMonitor
from industrynav_ros.ros.executables import Wiring
from industrynav_ros.ros.graph import Graph, Row
from industrynav_ros.ros.wheels import ros_environment
from support.publishers import in_ros_process
from support.runs import PATIENCE, wait_until

rclpy = pytest.importorskip("rclpy")
from rclpy.duration import Duration

from industrynav_ros.navigation.topics import HEARTBEAT
from industrynav_ros.ros.drivers.clock import instant_of
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.heartbeats import HeartbeatSender, monitor_heartbeats
from industrynav_ros.ros.robot.watchdog_node import Watchdog


def node(name):
    return closing(NodeIO(rclpy.create_node(name, namespace="/beating"), name, Wiring(), print))


@in_ros_process(ros_environment)
def test_a_node_that_was_busy_hears_all_the_others_in_one_spin():
    graph = Graph({"greedy": Row(is_external=False, top_down=False)}, on_a_robot=True)
    if not rclpy.ok():
        rclpy.init()
    with node("watchdog_node") as watchdog, node("base_node") as base:
        busy, others = GraphIO(watchdog, graph), GraphIO(base, graph)
        heartbeats, publisher = monitor_heartbeats(busy, Safety()), others._publishers[HEARTBEAT]
        wait_until(lambda: publisher.get_subscription_count() == 2)
        began = time.monotonic()
        names = heartbeats.silent(began)
        for name in names:
            HeartbeatSender(others, Safety(), name).beat()
        assert publisher.wait_for_all_acked(Duration(seconds=PATIENCE))
        busy.spin_once(0)
        assert (len(names), heartbeats.silent(began)) == (8, [])


def test_a_message_counts_from_when_it_was_sent_and_never_from_the_future():
    before = time.monotonic()
    late, early = (instant_of(time.time_ns() + shift * 10**9) for shift in (-1000, 1000))
    assert late < before - 900
    assert before <= early <= time.monotonic()


@pytest.mark.parametrize("lack", [None, Stop.NO_BASE])
def test_the_base_is_told_to_wait_for_a_brake_that_cannot_reach_the_motors(lack):
    motors = SimpleNamespace(lack=lambda: lack)
    heartbeats = HeartbeatMonitor([], "run", Safety(), time.monotonic())
    assert Watchdog(motors, heartbeats, Safety(patience=600)).watch() is lack
