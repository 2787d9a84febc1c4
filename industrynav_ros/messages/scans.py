"""Planar scans as `sensor_msgs/LaserScan`, and back from what real lidars send."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose, is_near
from industrynav_ros.core.readings import Scan
from industrynav_ros.core.transforms import Matrix
from industrynav_ros.messages.spatial import LIDAR
from industrynav_ros.messages.types import header, message, stamp_of

LASER_SCAN = "sensor_msgs/LaserScan"
MAX_BEAMS = 20_000
"""The densest planar lidars have about 10,000."""
_FINEST_ANGLE = 1e-6
_MOST_TILT = math.radians(5)
"""More would bring the floor within a stride or two of a low lidar."""


def scan_message(stamp: int, scan: Scan, frame: str = LIDAR) -> Any:
    """All beams have the one stamp. The sensor's pose is not in the message: TF carries it."""
    return message(
        LASER_SCAN,
        header=header(stamp, frame),
        angle_min=scan.angle_min,
        angle_max=scan.angle_min + scan.angle_increment * (len(scan.ranges) - 1),
        angle_increment=scan.angle_increment,
        time_increment=0.0,
        scan_time=0.0,
        range_min=scan.range_min,
        range_max=scan.range_max,
        ranges=scan.ranges,
        intensities=np.zeros(0, np.float32),
    )


def read_scan(laser: Any) -> tuple[int, Scan]:
    """The stamp, and the scan in its own frame, with REP-117's values whatever the driver's habits.

    Drivers mark a beam without an echo with +Inf, NaN, 0, or a number beyond `range_max`. Only the first and
    the last say that nothing is there. A number below `range_min` is an error code, and not a measurement.
    """
    ranges = np.array(laser.ranges, np.float32)
    first, increment = float(laser.angle_min), float(laser.angle_increment)
    nearest, farthest = float(laser.range_min), float(laser.range_max)
    if not 0 < len(ranges) <= MAX_BEAMS:
        raise InputError(f"The scan has {len(ranges):,} beams, not 1 to {MAX_BEAMS:,}.")
    if not (is_near((first, increment)) and _FINEST_ANGLE < abs(increment) < 2 * math.tau / len(ranges)):
        raise InputError("The scan's angle_min and angle_increment describe no sweep, in radians.")
    if not 0 <= nearest < farthest:
        raise InputError(f"The scan's range_min and range_max, {nearest:g} and {farthest:g}, are no range.")
    ranges[np.isfinite(ranges) & ((ranges <= 0) | (ranges < nearest))] = np.nan
    ranges[ranges > farthest] = np.inf
    return stamp_of(laser), Scan(ranges, first, increment, nearest, farthest)


def placed_scan(scan: Scan, sensor_in_body: Matrix) -> Scan:
    """The scan of a lidar with this transform, which may be turned or upside down, but must be level."""
    up = float(sensor_in_body[2, 2])
    if abs(up) < math.cos(_MOST_TILT):
        tilt = math.degrees(math.acos(abs(up)))
        raise InputError(
            f"The lidar is tilted by {tilt:.0f} degrees, but only a level one shows what is around. "
            "Correct its transform, or set base.scan to null."
        )
    yaw = math.atan2(sensor_in_body[1, 0], sensor_in_body[0, 0])
    pose, sense = Pose(sensor_in_body[0, 3], sensor_in_body[1, 3], yaw).rounded(), math.copysign(1.0, up)
    return replace(
        scan, angle_min=sense * scan.angle_min, angle_increment=sense * scan.angle_increment, pose=pose
    )
