"""The watchdog: zero velocity when a node's heartbeat ceases. Some bases have no time-out."""

import time
from contextlib import closing

from industrynav_ros.control.stops import Stop
from industrynav_ros.robot.controller import PERIOD, ZERO
from industrynav_ros.robot.heartbeats import SUPERVISOR, HeartbeatMonitor
from industrynav_ros.robot.mission import Mission, node_lost
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.robot.heartbeats import HeartbeatSender, beating, monitor_heartbeats, motors_of


class Watchdog:
    """Stops the robot in base_node's place, and ends the run if a node stays silent."""

    def __init__(self, motors: Motors, heartbeats: HeartbeatMonitor) -> None:
        self._motors, self._heartbeats, self._sent = motors, heartbeats, 0.0

    def watch(self) -> Stop | None:
        """Returns what the heartbeat must say, or base_node would drive on against the brake."""
        now, self._motors.skew = time.monotonic(), self._heartbeats.base.skew
        is_braking = self._heartbeats.calls_for_brake(now)
        if is_braking and now - self._sent >= PERIOD:
            self._motors.send(ZERO)
            self._sent = now
        if lost := self._heartbeats.given_up(now):
            raise node_lost(f"{' and '.join(lost)} fell silent.")
        return Stop.NODE_LOST if is_braking else None


def run(ros: GraphIO, mission: Mission) -> None:
    with closing(motors_of(ros)) as motors, beating(ros, SUPERVISOR, ping=mission.camera):
        heartbeat, watchdog = HeartbeatSender(ros), Watchdog(motors, monitor_heartbeats(ros))
        while True:
            ros.spin_once(PERIOD)
            lack = motors.lack()  # The base waits until we too can reach the motors.
            heartbeat.beat(stop=watchdog.watch() or lack)
