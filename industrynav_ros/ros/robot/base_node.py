"""The node that holds the motors: orders and the controller's steering in, `cmd_vel` out."""

import logging
from contextlib import ExitStack, closing

from industrynav_ros.control.stops import Stop
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import EpisodeState
from industrynav_ros.robot.gate import VelocityGate
from industrynav_ros.robot.orders import ORDER, REQUEST, STEERING, Order
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.robot.steps import StepRunner
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.heartbeats import (
    HeartbeatSender,
    held_motors,
    join_as_guard,
    monitor_heartbeats,
    show_stop,
)

log = logging.getLogger(__name__)


def run(io: NodeIO, settings: RobotSettings) -> None:
    with ExitStack() as stack:
        if settings.drivers:
            stack.enter_context(held_motors(io, settings.robot()))
        ros, robot = join_as_guard(io, settings)
        motors = stack.enter_context(closing(Motors(io.node, robot.drivers.base, robot.dry_run)))
        node = _BaseNode(ros, robot, motors)
        while True:
            node.spin()


class _BaseNode:
    def __init__(self, ros: GraphIO, robot: Robot, motors: Motors) -> None:
        self._ros, self._motors, self._drivers = ros, motors, robot.drivers
        gate = self._gate = VelocityGate(robot.drivers.base, robot.safety)
        self._steps, self._requested = StepRunner(gate, robot.protocol, robot.dry_run), gate.request
        self._sensors = Sensors(ros.node, robot.drivers, {"odom"}, self._on_odometry)
        self._heartbeat = HeartbeatSender(ros, robot.safety)
        self._heartbeats = monitor_heartbeats(ros, robot.safety)
        self._stamp: int | None = None
        """Of our last result. An order must carry it, so none is obeyed twice, or from another run."""
        self._newest = 0
        """Stamps only ever rise, even if the clock is set back or stands still."""
        self._told: Stop | None = None
        ros.listen(topics.CLEARANCE, lambda stamp, said: gate.hear(clock.instant_of(stamp), said))
        ros.listen(STEERING, lambda stamp, steering: gate.steer(clock.instant_of(stamp), steering))
        ros.listen(ORDER, self._on_order)
        ros.listen(topics.EPISODE, self._on_episode)

    def spin(self) -> None:
        self._ros.spin_once(clock.time_to_wait(self._gate.time_to_wait(clock.now())))
        now, gate = clock.now(), self._gate
        is_stale = self._sensors.age("odom") > self._drivers.base.timeout
        lack = self._motors.lack()
        outside = self._heartbeats.stop(now) or lack or (Stop.STALE_ODOMETRY if is_stale else None)
        if velocity := self._steps.step(now, outside):
            self._motors.send(velocity)
        self._heartbeat.beat(gate.is_moving, stop := gate.stop_cause(now, outside), self._motors.skew)
        if gate.request is not self._requested:
            self._requested = gate.request
            self._ros.publish(clock.stamp(), [(REQUEST, gate.request)])
        show_stop(self._ros.io, stop)
        result = self._steps.take_result()
        self._tell(result.stop if result and not result.goes_on else gate.halted_by, now)
        if result:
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
            self._gate.sense(sample)
            self._motors.skew, self._motors.frame = self._sensors.offset("odom"), sample.value.body_frame

    def _on_order(self, stamp: int, order: Order) -> None:
        if not order.command:
            self._steps.obey(order, clock.now())
        elif stamp == self._stamp:
            self._stamp = None
            self._steps.obey(order, clock.now())

    def _on_episode(self, _stamp: int, state: EpisodeState) -> None:
        if state.ending:
            self._steps.end(clock.now())
        else:
            self._steps.begin(clock.now())
