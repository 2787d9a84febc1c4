"""Passing the drivers' readings to a robot's monitor, in a run and in a `controller_node` that runs alone."""

import logging
import math
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import NamedTuple

import cv2

from industrynav_ros.control.deck import deck_in_view
from industrynav_ros.control.motion import OdometryTrail
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.pose import Point, Pose, seen_from
from industrynav_ros.core.readings import DepthView, Odometry, Sample, Scan
from industrynav_ros.messages.health import Level
from industrynav_ros.navigation.payloads import Clearance
from industrynav_ros.robot.controller import VIEW_PERIOD, thinned
from industrynav_ros.robot.localization import taken_at
from industrynav_ros.robot.monitor import RobotMonitor
from industrynav_ros.robot.settings import Robot
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.sensors import Sensors, tell_offset
from industrynav_ros.ros.messaging.node_io import NodeIO

log = logging.getLogger(__name__)
_LISTENING = 1.0
"""Seconds for DDS to find an emergency stop that was set before we came."""
_QUIET_WAIT = 4.0
_COLOR_PERIOD = 0.2
"""Seconds between two looks at colour, which is otherwise decoded only for a decision."""


class SmallView(NamedTuple):
    """The arguments of `RobotController.see_view`."""

    taken: float
    view: DepthView
    hazards: tuple[Point, ...]


class Monitoring:
    """`on_odometry` gets each sample after the monitor."""

    def __init__(
        self,
        io: NodeIO,
        robot: Robot,
        streams: Collection[str],
        on_odometry: Callable[[Sample[Odometry]], None] = lambda _: None,
    ) -> None:
        cv2.setNumThreads(1)
        self._io, self._start_timeout, self._on_odometry = io, robot.start_timeout, on_odometry
        self.monitor = RobotMonitor(robot.protocol, robot.drivers, robot.safety, robot.dry_run)
        self.sensors = Sensors(io.node, robot.drivers, streams, self._on_sample)
        self._trail, self._footprint = OdometryTrail(), robot.drivers.base.footprint
        self._depth = self._color = self._scan = object()
        """The samples that were last looked at."""
        self._color_due = self._view_due = -math.inf

    def await_drivers(self, spin: Callable[[], object]) -> None:
        began, has_told = time.monotonic(), False
        while (missing := " ".join(self.sensors.missing())) or time.monotonic() < began + _LISTENING:
            if missing and time.monotonic() > began + self._start_timeout:
                raise IndustryNavError(
                    f"The drivers were not ready within {self._start_timeout:g} s. {missing} Check "
                    "--namespace and ROS_DOMAIN_ID; `industrynav doctor --drivers ...` says more."
                )
            if not has_told and (has_told := time.monotonic() > began + _QUIET_WAIT):
                log.info("Waiting for the drivers. %s", missing)
            spin()
            self._io.set_health(Level.WARN, f"Waiting for the drivers. {missing}")
        tell_offset("base", self.sensors.offset("odom"))
        tell_offset("camera", self.sensors.offset("depth"))
        if (depth := self.sensors.depth()) and (advice := deck_in_view(depth.value, self._footprint)):
            log.warning("%s", advice)
        spin()

    def check_depth(self, report: Callable[[bool], object]) -> SmallView | None:
        """Check a new frame, with `report` as for `RobotMonitor.look`. Some go on to the controller."""
        depth, odometry = self.sensors.depth(), self.sensors.odom()
        if not (depth and odometry) or depth is self._depth:
            return None
        self.monitor.look(depth.value, report, self.pose_at(depth).rounded())
        self._depth, now = depth, clock.now()
        # Now, when the next frame is farthest off.
        if now >= self._color_due and (color := self.sensors.color()) and color is not self._color:
            self.monitor.see_color(color.value)
            self._color_due, self._color = now + _COLOR_PERIOD, color
        if depth.arrived < self._view_due or not (mount := self.monitor.mount):
            return None
        self._view_due = depth.arrived + VIEW_PERIOD
        view = thinned(DepthView(depth.value.depth, depth.value.intrinsics, mount))
        return SmallView(taken_at(depth, odometry), view, self.monitor.hazards())

    def check_scan(self) -> Sample[Scan] | None:
        """Check a new scan, and return it."""
        if not (scan := self.sensors.scan()) or scan is self._scan:
            return None
        self.monitor.see_scan(scan.value, self.pose_at(scan).rounded(), self.sensors.age("scan"))
        self._scan = scan
        return scan

    def clearance(self) -> Clearance:
        sensors = self.sensors
        return self.monitor.clearance(sensors.contacts(), *map(sensors.age, ("depth", "odom", "scan")))

    def pose_at(self, sample: Sample[DepthView] | Sample[Scan]) -> Pose:
        """Where odometry had the body when a reading was taken."""
        odometry = self.sensors.odom()
        assert odometry
        return self._trail.pose_at(min(taken_at(sample, odometry), self._trail.time + VIEW_PERIOD))

    def scan_from(self, pose: Pose) -> Scan | None:
        """The newest scan, with where the lidar was for it, as seen from a body at `pose`."""
        if not (scan := self.sensors.scan()):
            return None
        lidar = scan.value.pose
        placed = self.pose_at(scan).carried(lidar.point).turned(lidar.yaw)
        return replace(scan.value, pose=seen_from(pose, placed))

    def _on_sample(self, stream: str) -> None:
        if stream == "odom" and (sample := self.sensors.odom()):
            self.monitor.sense(sample)
            self._trail.add(taken_at(sample, sample), sample.value)
            self._on_odometry(sample)
