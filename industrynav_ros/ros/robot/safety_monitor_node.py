"""Checks every depth frame, scan and switch, and takes the frame that each step is decided on."""

import logging
import math
from contextlib import closing
from functools import partial

from industrynav_ros.control.actions import Result
from industrynav_ros.control.floor import agree
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Mount
from industrynav_ros.messages.topic import Post
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionResult, Clearance, EpisodeState, Reset, Sight, Stamps
from industrynav_ros.robot.gate import PERIOD
from industrynav_ros.robot.localization import pose_in
from industrynav_ros.robot.orders import STEP_SCAN, VIEW_DEPTH, VIEW_FACTS, ViewFacts
from industrynav_ros.robot.own_monitor import OwnMonitor
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.drivers.sensors import STREAMS, Sensors
from industrynav_ros.ros.graph import CAMERA, VERDICT
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.heartbeats import (
    HeartbeatSender,
    join_as_guard,
    monitor_heartbeats,
    show_stop,
)
from industrynav_ros.ros.robot.monitoring import Monitoring
from industrynav_ros.ros.robot.watchdog_node import Watchdog

log = logging.getLogger(__name__)
_QUIET_FAULT = 2.0


def serve_resets(ros: GraphIO, sensors: Sensors, is_dry: bool) -> None:
    """For as long as the node is spun. A dry run heeds no emergency stop, and leaves the base's own alone."""
    switches = sensors.switches
    assert switches

    def answer(stamp: int, refusal: str) -> None:
        ros.publish(stamp, [(topics.RESET_RESULT, Reset(refusal))])

    def reset(stamp: int, _request: Reset) -> None:
        if is_dry:
            answer(stamp, "")
        else:
            switches.reset(stamp, partial(answer, stamp))

    if not is_dry:
        switches.arm()
    ros.listen(topics.RESET, reset)


def run(io: NodeIO, settings: RobotSettings) -> None:
    ros, robot = join_as_guard(io, settings)
    # It brakes as the watchdog does, for the day when that and base_node are lost together.
    with closing(Motors(io.node, robot.drivers.base, robot.dry_run)) as motors:
        monitor = _MonitorNode(ros, robot, motors)
        monitor.await_drivers()
        while True:
            monitor.take_frame(*monitor.await_result())


class _MonitorNode:
    def __init__(self, ros: GraphIO, robot: Robot, motors: Motors) -> None:
        self._ros, self._robot = ros, robot
        self._monitoring = Monitoring(ros.io, robot, STREAMS)
        self._monitor, self._sensors = self._monitoring.monitor, self._monitoring.sensors
        self._heartbeat = HeartbeatSender(ros, robot.safety)
        self._heartbeats = monitor_heartbeats(ros, robot.safety)
        self._watchdog = Watchdog(motors, self._heartbeats, robot.safety)
        self._said: Clearance | None = None
        self._said_at = -math.inf
        self._mount: Mount | None = None
        """As episode_node was last told, once the drivers are ready."""
        self._frame: str | None = None
        self._results: list[tuple[int, ActionResult]] = []
        serve_resets(ros, self._sensors, robot.dry_run)
        self._own = None if ros.graph.monitor else OwnMonitor(robot.protocol, robot.safety)
        if own := self._own:
            ros.listen(VERDICT, lambda _, verdict: own.hear(verdict, clock.now()))
        ros.listen(topics.EPISODE, self._on_episode)
        ros.listen(topics.ACTION_RESULT, lambda *result: self._results.append(result))

    def await_drivers(self) -> None:
        self._monitoring.await_drivers(self._spin)
        self._note_mount()

    def await_result(self) -> tuple[int, ActionResult]:
        while not (self._results and self._frame):
            self._spin()
        return self._results.pop()

    def take_frame(self, stamp: int, done: ActionResult) -> None:
        """Wait for any fault to pass, and for a new frame. Failing that, the last frame serves."""
        began, told = clock.now(), {done.stop}
        while True:
            said = self._spin()
            stop = done.stop if done.ends_episode else self._stop_cause(said, done, began)
            if done.goes_on and stop not in (None, Stop.STALE_COLOR):
                stop = None  # It has come under way. The next step reports it, with any contact, at rest.
            is_over = done.ends_episode or (stop is not None and stop.is_final)
            if not stop or is_over or clock.now() > began + self._robot.safety.patience:
                break
            if stop not in told and clock.now() > began + _QUIET_FAULT:
                log.warning("Stopped by %s", stop.explained())
                told.add(stop)
        status = SafetyStatus(said.warning, said.nearest, done.result is Result.BLOCKED, said.corridor_clear)
        self._publish_frame(stamp, status, stop, bool(done.goes_on))

    def _stop_cause(self, said: Clearance, done: ActionResult, since: float) -> Stop | None:
        if stop := said.stop or self._heartbeats.stop(clock.now()):
            return stop
        if self._heartbeats.base.moving and not done.goes_on:
            return Stop.STALE_ODOMETRY
        return None if self._sensors.frame(after=since) else Stop.STALE_COLOR

    def _publish_frame(self, stamp: int, status: SafetyStatus, stop: Stop | None, is_under_way: bool) -> None:
        # On a busy computer, the base's result can overtake the odometry that shows where it came to rest.
        self._sensors.inputs["odom"].catch_up()
        odom, depth, color = self._sensors.odom(), self._sensors.depth(), self._sensors.color()
        assert odom and depth and color and self._frame  # noqa: PT018
        pose = self._monitoring.pose_at(depth).rounded() if is_under_way else odom.value.pose
        scan = self._monitoring.scan_from(pose)
        lidar = scan.pose if scan else None
        posts: list[Post] = [
            (topics.ODOM, pose_in(self._frame, self._sensors.tree, odom, pose)),
            (topics.CAMERA_INFO, depth.value.intrinsics),
            (topics.DEPTH, depth.value.depth),
            (topics.RGB, color.value),
            *[(STEP_SCAN, scan)] * (scan is not None),
            (topics.COLLISION, status.collision),
            (topics.SAFETY, status),
            (topics.SIGHT, Sight(Stamps(color.stamp, depth.stamp, odom.stamp), pose, stop, lidar)),
        ]
        self._ros.publish(stamp, posts)

    def _spin(self) -> Clearance:
        self._ros.spin_once(PERIOD)
        stop = self._watchdog.watch()  # Before the slow work, during which no beat is heard.
        if small := self._monitoring.check_depth(self._say):
            facts = ViewFacts(small.view.intrinsics, small.view.mount, small.hazards)
            self._ros.publish(
                clock.stamp_of(small.taken), [(VIEW_DEPTH, small.view.depth), (VIEW_FACTS, facts)]
            )
            if self._mount and not agree(self._mount, small.view.mount):
                self._note_mount()
        self._monitoring.check_scan()
        said = self._say()
        self._heartbeat.beat(stop=stop)
        show_stop(self._ros.io, said.stop)
        return said

    def _say(self, is_new: bool = False) -> Clearance:
        said, now = self._monitoring.clearance(), clock.now()
        said = self._own.applied_to(said, now) if self._own else said
        if is_new or said != self._said or now - self._said_at > self._heartbeat.period:
            self._ros.publish(
                clock.stamp(), [(topics.CLEARANCE, said), *[(topics.WARNING, said.warning)] * is_new]
            )
            self._said, self._said_at = said, now
        return said

    def _note_mount(self) -> None:
        """Planners get it from the next episode on."""
        self._mount = self._monitor.mount
        assert self._mount
        self._ros.publish(clock.stamp(), [(CAMERA, self._mount)])

    def _on_episode(self, _stamp: int, state: EpisodeState) -> None:
        self._frame = None if state.ending else state.task.frame
        if state.ending:
            self._monitor.end()
        else:
            self._monitor.begin()
