"""A robot's planar lidar: where it sits, and whether a run waits for it."""

import logging
import time
from typing import Any

from industrynav_ros.control.footprint import outline_of
from industrynav_ros.control.scan_guard import without_own_parts
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.readings import Odometry, Sample, Scan
from industrynav_ros.core.transforms import Matrix, TransformTree
from industrynav_ros.messages.scans import placed_scan, read_scan
from industrynav_ros.messages.sensors import fixed_on_body
from industrynav_ros.messages.spatial import frame_of
from industrynav_ros.robot.drivers import BaseDriver, ScanDriver
from industrynav_ros.ros.drivers import clock

log = logging.getLogger(__name__)

_TF_PATIENCE = 2.0
"""Seconds from the first scan, after which `base.scan.pose` stands in for a missing transform."""
_SPIN_UP = 8.0
"""Seconds of waiting for a lidar that is not required. A TurtleBot 4's starts once it is listened to."""


class Lidar:
    """Turns the driver's messages into scans of the body's frame, without the robot's own parts."""

    def __init__(self, base: BaseDriver, driver: ScanDriver, warns: bool) -> None:
        self._body_frame, self._outline, self._driver = base.frame, outline_of(base.footprint), driver
        self._began = time.monotonic()
        self._first_scan: float | None = None
        self._warns, self._has_warned = warns, False
        self.on_body: Matrix | None = None
        """Its transform to the body, as of the last scan that could be placed."""
        self.uses_file_pose = False

    def read(self, laser: Any, tree: TransformTree, odom: Sample[Odometry] | None) -> Scan:
        """Raises InputError if the message is no scan, or the lidar cannot be placed."""
        self._first_scan = self._first_scan or clock.now()
        scan = read_scan(laser)[1]
        if not odom:
            raise InputError("The lidar cannot be placed until odometry has named the body's frame.")
        frame = frame_of(laser)
        on_body = fixed_on_body(tree, odom, frame, self._body_frame)
        if on_body is None:
            on_body = self._file_pose(frame, self._body_frame or odom.value.body_frame, self._first_scan)
        else:
            self.uses_file_pose = False
        scan, self.on_body = placed_scan(scan, on_body), on_body
        return without_own_parts(scan, self._outline)

    def is_awaited(self, is_offered: bool) -> bool:
        """Whether a run that has had no scan yet must wait for one."""
        return self._driver.required or (is_offered and time.monotonic() < self._began + _SPIN_UP)

    def warn_of_absence(self, lack: str) -> None:
        """Say once that the robot goes without it."""
        if not self._has_warned:
            log.warning("%s Until a scan comes, the robot drives by depth alone.", lack)
        self._has_warned = True

    def _file_pose(self, frame: str, body: str, first_scan: float) -> Matrix:
        gap = f"TF does not place {frame!r} on {body!r}"
        if not (self._driver.pose and clock.now() > first_scan + _TF_PATIENCE):
            raise InputError(f"{gap}. Publish that transform, or set base.scan.pose in a driver file.")
        if self._warns and not self.uses_file_pose:
            log.warning("%s, so base.scan.pose is used. Check it with `doctor`.", gap)
        self.uses_file_pose = True
        return self._driver.pose.matrix
