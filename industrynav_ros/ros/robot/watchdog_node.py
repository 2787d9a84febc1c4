"""The watchdog: zero velocity when a node's heartbeat ceases. Some bases have no time-out."""

import time
from contextlib import closing
from typing import NoReturn

from industrynav_ros.control.motion import STILL
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.robot.gate import PERIOD
from industrynav_ros.robot.heartbeats import LAUNCHER, HeartbeatMonitor, node_lost
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.messaging.node_io import NodeIO, countdown
from industrynav_ros.ros.process import is_launcher_stopped
from industrynav_ros.ros.robot.heartbeats import (
    HeartbeatSender,
    beating,
    join_as_guard,
    monitor_heartbeats,
    show_stop,
)

_REDISCOVERY = 6.0
"""Seconds for DDS to connect a base again that has given us up. It announces itself every three."""


class Watchdog:
    """Stops the robot in base_node's place, and ends the run if a node stays silent."""

    def __init__(self, motors: Motors, heartbeats: HeartbeatMonitor, safety: Safety) -> None:
        self._motors, self._heartbeats, self._sent = motors, heartbeats, 0.0
        self._longest_pause, self._watched = max(safety.patience, safety.node_timeout), clock.now()

    def watch(self) -> Stop | None:
        """Returns what the heartbeat must say. The base then waits while we brake, or could not."""
        now, self._motors.skew = clock.now(), self._heartbeats.base.skew
        if now - self._watched > self._longest_pause:
            self._brake_after_pause(now - self._watched)
        self._watched = now
        is_braking = self._heartbeats.calls_for_brake(now)
        if is_braking and now - self._sent >= PERIOD:
            self._motors.send(STILL)
            self._sent = now
        if lost := self._heartbeats.given_up(now):
            raise node_lost(f"{' and '.join(lost)} fell silent.")
        lack = self._motors.lack()
        return Stop.NODE_LOST if is_braking else lack

    def _brake_after_pause(self, seconds: float) -> NoReturn:
        """Our own process stood still, as on a computer that slept. Anything may have happened since."""
        for _ in countdown(_REDISCOVERY):
            self._motors.send(STILL)
            time.sleep(PERIOD)
        raise node_lost(f"The nodes stood still for {seconds:.0f} s.")


def run(io: NodeIO, settings: RobotSettings) -> None:
    ros, robot = join_as_guard(io, settings)
    with (
        closing(Motors(io.node, robot.drivers.base, robot.dry_run)) as motors,
        beating(ros, robot.safety, LAUNCHER, is_silent=is_launcher_stopped),
    ):
        heartbeat = HeartbeatSender(ros, robot.safety)
        watchdog = Watchdog(motors, monitor_heartbeats(ros, robot.safety), robot.safety)
        while True:
            ros.spin_once(PERIOD)
            heartbeat.beat(stop=(stop := watchdog.watch()))
            show_stop(io, stop)
