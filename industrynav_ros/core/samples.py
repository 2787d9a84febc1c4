"""What a real robot's sensors say, each at its own rate and by its own clock."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.pose import Pose

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Sample(Generic[T]):
    value: T
    stamp: int
    """Of the header, in nanoseconds of the driver's clock."""
    frame: str
    arrived: float
    """By `time.monotonic`."""
    lag: float = 0.0
    """Seconds by which it came later after its stamp than this stream's quickest recent message did."""
    skew: float = 0.0
    """This computer's clock at arrival minus the stamp, in seconds: latency, plus the clocks' offset."""


@dataclass(frozen=True)
class Odometry:
    pose: Pose
    speed: float
    turn_speed: float
    body_frame: str = "base_link"
    height: float = 0.0


@dataclass(frozen=True, eq=False)
class DepthView:
    """NaN is invalid, -Inf too close and +Inf nothing in range. The intrinsics have the image's own size."""

    depth: Depth
    intrinsics: Intrinsics
    mount: Mount


@dataclass(frozen=True)
class Contacts:
    bumper: bool = False
    estop: bool = False
    hazard: str | None = None
    """`stall`, `cliff` or `wheel_drop`."""
    docked: bool = False
    silent: bool = False
    """A switch that used to repeat its state has ceased to."""
    has_bumper: bool = True


@dataclass(frozen=True, eq=False)
class Frame:
    """Every sensor at one instant. Treat the arrays as read-only."""

    pose: Pose
    rgb: Rgb
    depth: Depth
    intrinsics: Intrinsics
    top_down: Rgb | None = None
