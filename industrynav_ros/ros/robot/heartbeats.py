"""What the nodes of a robot's graph share: its settings, its motors, and heartbeats in both directions."""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from industrynav_ros.control.stops import Stop
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import Heartbeat
from industrynav_ros.robot.heartbeats import SUPERVISOR, HeartbeatMonitor
from industrynav_ros.robot.settings import Robot
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.messaging.graph_io import GraphIO

_BEATS_IN_A_TIMEOUT = 5


def robot_of(ros: GraphIO) -> Robot:
    assert ros.graph.robot
    return ros.graph.robot


def motors_of(ros: GraphIO) -> Motors:
    robot = robot_of(ros)
    return Motors(ros.node, robot.drivers.base, robot.dry_run)


class HeartbeatSender:
    """Publishes a node's heartbeat. Call `beat` from the main loop, so that a loop which hangs is noticed."""

    def __init__(self, ros: GraphIO, name: str | None = None) -> None:
        self._ros, self._name = ros, name or ros.name
        self.period = robot_of(ros).safety.node_timeout / _BEATS_IN_A_TIMEOUT
        self._sent = -math.inf
        self._said: tuple[bool, Stop | None] = (False, None)

    def beat(self, moving: bool = False, stop: Stop | None = None, skew: float = 0.0) -> None:
        """Sends one if it is due, or if there is news."""
        if time.monotonic() - self._sent >= self.period or (moving, stop) != self._said:
            graph = self._ros.graph
            self._ros.publish(
                graph.now(), [(topics.HEARTBEAT, Heartbeat(self._name, graph.epoch, moving, stop, skew))]
            )
            self._sent, self._said = time.monotonic(), (moving, stop)


@contextmanager
def beating(
    ros: GraphIO, name: str | None = None, ping: Callable[[], object] = lambda: None
) -> Iterator[None]:
    """Send heartbeats from a thread, each after `ping` has returned. A planner may think for minutes."""
    heartbeat, leaving, publishing = HeartbeatSender(ros, name), threading.Event(), threading.Lock()

    def go_on() -> None:
        while not leaving.is_set():
            ping()
            with publishing:
                if not leaving.is_set():
                    heartbeat.beat()
            leaving.wait(heartbeat.period)

    threading.Thread(target=go_on, daemon=True).start()
    try:
        yield
    finally:
        with publishing:
            leaving.set()


def monitor_heartbeats(ros: GraphIO) -> HeartbeatMonitor:
    """Track every other node's heartbeat, for as long as this node is spun."""
    graph, others = ros.graph, [name for name in (*ros.graph.nodes, SUPERVISOR) if name != ros.name]
    monitor = HeartbeatMonitor(others, graph.epoch, robot_of(ros).safety, time.monotonic())
    ros.listen(
        topics.HEARTBEAT, lambda stamp, beat: monitor.hear(graph.instant(stamp), beat, time.monotonic())
    )
    return monitor
