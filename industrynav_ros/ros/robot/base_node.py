"""The base controller's node: `step/command` in, `cmd_vel` out."""

import logging
import time
from contextlib import ExitStack, closing

from industrynav_ros.control.stops import Stop
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import Command, EpisodeState
from industrynav_ros.robot.controller import BaseController
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.namespaces import held_name
from industrynav_ros.ros.robot.heartbeats import (
    HeartbeatSender,
    instant_of,
    join_as_guard,
    monitor_heartbeats,
    show_stop,
)

log = logging.getLogger(__name__)


def run(io: NodeIO, settings: RobotSettings) -> None:
    with ExitStack() as stack:
        if settings.drivers:  # A driver file or a remapping may lead two namespaces to one base.
            cmd_vel = io.node.resolve_topic_name(settings.robot().drivers.base.cmd_vel)
            stack.enter_context(
                held_name(cmd_vel, f"Another `industrynav robot` drives {cmd_vel}. End it first.")
            )
        ros, robot = join_as_guard(io, settings)
        motors = stack.enter_context(closing(Motors(io.node, robot.drivers.base, robot.dry_run)))
        node = _BaseNode(ros, robot, motors)
        while True:
            node.spin()


class _BaseNode:
    def __init__(self, ros: GraphIO, robot: Robot, motors: Motors) -> None:
        self._ros, self._motors, self._drivers = ros, motors, robot.drivers
        self._base = BaseController(robot.protocol, robot.drivers.base.limits, robot.safety, robot.dry_run)
        self._sensors = Sensors(ros.node, robot.drivers, {"odom"}, self._on_odometry)
        self._heartbeat, self._heartbeats = (
            HeartbeatSender(ros, robot.safety),
            monitor_heartbeats(ros, robot.safety),
        )
        self._stamp: int | None = None
        """Of our last result. A command must carry it, so none is obeyed twice, or from another run."""
        self._newest = 0
        """Stamps only ever rise, even if the clock is set back or stands still."""
        self._told: Stop | None = None
        ros.listen(topics.CLEARANCE, lambda stamp, said: self._base.hear(instant_of(stamp), said))
        ros.listen(topics.COMMAND, self._on_command)
        ros.listen(topics.EPISODE, self._on_episode)

    def spin(self) -> None:
        self._ros.spin_once(self._base.time_to_wait(time.monotonic()))
        now, base = time.monotonic(), self._base
        is_stale = self._sensors.age("odom") > self._drivers.base.timeout
        lack = self._motors.lack()
        outside = self._heartbeats.stop(now) or lack or (Stop.STALE_ODOMETRY if is_stale else None)
        if velocity := base.step(now, outside):
            self._motors.send(velocity)
        self._heartbeat.beat(base.is_moving, stop := base.stop_cause(now, outside), self._motors.skew)
        show_stop(self._ros.io, stop)
        self._tell(base.stopped_by, now)
        if result := base.take_result():
            self._stamp = self._newest = max(self._ros.io.now(), self._newest + 1)
            self._ros.publish(self._stamp, [(topics.ACTION_RESULT, result)])

    def _tell(self, stop: Stop | None, now: float) -> None:
        if stop and stop not in (self._told, Stop.DRY_RUN):
            silent = ", ".join(self._heartbeats.silent(now))
            unreadable = self._sensors.streams["odom"].problem if stop is Stop.STALE_ODOMETRY else None
            details = filter(None, [silent and f"Silent: {silent}.", unreadable])
            log.warning("Stopped by %s", " ".join([stop.explained(), *details]))
        self._told = stop

    def _on_odometry(self, _stream: str) -> None:
        if sample := self._sensors.odom():
            self._base.sense(sample)
            self._motors.skew, self._motors.frame = self._sensors.offset("odom"), sample.value.body_frame

    def _on_command(self, stamp: int, command: Command) -> None:
        if stamp == self._stamp:
            self._stamp = self._told = None
            self._base.obey(command, time.monotonic())

    def _on_episode(self, _stamp: int, state: EpisodeState) -> None:
        if state.ending:
            self._base.end()
        else:
            self._base.begin()
