"""What the nodes of a robot's graph share: its clock, its motors, and heartbeats in both directions."""

import math
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.messages.health import Level
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import Heartbeat
from industrynav_ros.robot.heartbeats import LAUNCHER, HeartbeatMonitor
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.messaging.graph_io import GraphIO, run_id
from industrynav_ros.ros.messaging.membership import join
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.namespaces import held_name


def join_as_guard(io: NodeIO, settings: RobotSettings) -> tuple[GraphIO, Robot]:
    """For a node that can stop the motors. Ctrl-Z does not stop it, or the base would keep its velocity."""
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    robot = settings.robot() if settings.drivers else None
    ros = join(io, on_a_robot=robot is not None)
    assert robot  # Only a robot's run has such a node.
    return ros, robot


class HeartbeatSender:
    """Publishes a node's heartbeat. Call `beat` from the main loop, so that a loop which hangs is noticed."""

    def __init__(self, ros: GraphIO, safety: Safety, name: str | None = None) -> None:
        self._ros, self._name = ros, name or ros.name
        self.period = safety.heartbeat_period
        self._sent = -math.inf
        self._said: tuple[bool, Stop | None] = (False, None)

    def beat(self, moving: bool = False, stop: Stop | None = None, skew: float = 0.0) -> None:
        """Sends one if it is due, or if there is news."""
        if clock.now() - self._sent >= self.period or (moving, stop) != self._said:
            beat = Heartbeat(self._name, run_id(self._ros.io), moving, stop, skew)
            self._ros.publish(clock.stamp(), [(topics.HEARTBEAT, beat)])
            self._sent, self._said = clock.now(), (moving, stop)


def show_stop(io: NodeIO, stop: Stop | None) -> None:
    """On `diagnostics`."""
    if stop:
        io.set_health(Level.ERROR if stop.is_final else Level.WARN, f"Stopped by {stop.explained()}")
    else:
        io.set_health()


def held_motors(io: NodeIO, robot: Robot) -> AbstractContextManager[None]:
    """A driver file or a remapping may lead two namespaces to one base."""
    cmd_vel = io.node.resolve_topic_name(robot.drivers.base.cmd_vel)
    return held_name(
        cmd_vel, f"Another `industrynav robot` or controller_node drives {cmd_vel}. End it first."
    )


@contextmanager
def beating(
    ros: GraphIO, safety: Safety, name: str | None = None, is_silent: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Send heartbeats from a thread, since a planner may think for minutes."""
    heartbeat, leaving, publishing = HeartbeatSender(ros, safety, name), threading.Event(), threading.Lock()

    def go_on() -> None:
        while not leaving.is_set():
            with publishing:
                if not (leaving.is_set() or is_silent()):
                    heartbeat.beat()
            leaving.wait(heartbeat.period)

    threading.Thread(target=go_on, daemon=True).start()
    try:
        yield
    finally:
        with publishing:
            leaving.set()


def monitor_heartbeats(ros: GraphIO, safety: Safety) -> HeartbeatMonitor:
    """Track every other node's heartbeat, for as long as this node is spun."""
    others = [name for name in (*ros.graph.nodes, LAUNCHER) if name != ros.name]
    monitor = HeartbeatMonitor(others, run_id(ros.io), safety, clock.now())
    ros.listen(topics.HEARTBEAT, lambda stamp, beat: monitor.hear(clock.instant_of(stamp), beat, clock.now()))
    return monitor
