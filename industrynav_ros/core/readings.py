"""Sensor readings: odometry, depth, planar scans, contact switches and whole camera frames."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Pose

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Sample(Generic[T]):
    """One message of a sensor, with its timing."""

    value: T
    stamp: int
    """The header's stamp, in nanoseconds of the driver's clock."""
    frame: str
    arrived: float
    """When it was received, by `time.monotonic` or by a simulator's clock."""
    lag: float = 0.0
    """Its delay beyond that of the quickest recent message on its topic, in seconds."""
    skew: float = 0.0
    """This computer's clock at arrival minus the stamp, in seconds: latency, plus the clocks' offset."""


@dataclass(frozen=True)
class Odometry:
    """The base's pose, and its speeds in m/s and rad/s."""

    pose: Pose
    speed: float
    turn_speed: float
    body_frame: str = "base_link"
    height: float = 0.0


@dataclass(frozen=True, eq=False)
class DepthView:
    """A depth image, with intrinsics of its own size. NaN is invalid, -Inf too close, +Inf too far."""

    depth: Depth
    intrinsics: Intrinsics
    mount: Mount


@dataclass(frozen=True, eq=False)
class Scan:
    """One sweep of a planar lidar. Treat `ranges` as read-only."""

    ranges: NDArray[np.float32]
    """In metres from the sensor. NaN is invalid, -Inf too close, +Inf nothing in range (REP-117)."""
    angle_min: float
    """Of the first beam, counter-clockwise from the sensor's heading, as seen from above."""
    angle_increment: float
    """Negative where the beams run clockwise, as those of a lidar that is upside down do."""
    range_min: float
    range_max: float
    pose: Pose = Pose(0.0, 0.0, 0.0)  # noqa: RUF009
    """Of the sensor, in the body's frame."""

    @property
    def bearings(self) -> Floats:
        """The direction of each beam in the body's frame."""
        return (
            self.pose.yaw + self.angle_min + self.angle_increment * np.arange(len(self.ranges), dtype=float)
        )

    def points(self) -> NDArray[np.complex128]:
        """Where the beams that hit something ended, in the body's frame, as ahead + 1j * left."""
        ends = self.ends()
        return np.asarray(ends[~np.isnan(ends)])

    def ends(self) -> NDArray[np.complex128]:
        """The same for every beam, with NaN for no hit. What is too close is put at `range_min`."""
        ranges = np.where(self.ranges < np.inf, np.maximum(self.ranges, self.range_min), np.nan)
        return np.asarray(complex(*self.pose.point) + ranges * np.exp(1j * self.bearings))


@dataclass(frozen=True)
class Contacts:
    """The state of the base's bumper, emergency stop, hazard sensors and dock."""

    bumper: bool = False
    estop: bool = False
    hazard: str | None = None
    """`stall`, `cliff` or `wheel_drop`."""
    docked: bool = False
    silent: bool = False
    """A switch that was publishing regularly has stopped."""
    has_bumper: bool = True


@dataclass(frozen=True, eq=False)
class Frame:
    """Every sensor at one instant. Treat the arrays as read-only."""

    pose: Pose
    rgb: Rgb
    depth: Depth
    intrinsics: Intrinsics
    top_down: Rgb | None = None
    scan: Scan | None = None
    map: OccupancyMap | None = None
