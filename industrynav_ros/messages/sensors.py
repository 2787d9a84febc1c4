"""Interprets the messages of real drivers: odometry, depth, CameraInfo, camera poses and hazards.

`Stream` keeps a sensor's newest message and estimates its age, even if the driver's clock is wrong.
"""

import math
import re
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
from transforms3d.euler import mat2euler

from industrynav_ros.core.camera import OPTICAL_IN_LINK, Depth, Intrinsics, Mount, is_lens
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, is_near
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import Matrix, TransformTree
from industrynav_ros.messages.images import read_depth
from industrynav_ros.messages.spatial import UNSOUND_ODOMETRY, frame_of, read_odometry
from industrynav_ros.messages.types import stamp_of

HAZARDS, DOCK = "irobot_create_msgs/HazardDetectionVector", "irobot_create_msgs/DockStatus"
WHEELS, STOP_SERVICE = "irobot_create_msgs/WheelStatus", "irobot_create_msgs/srv/EStop"
# The others, a limit on reversing and an object nearby, are no reason to stop.
_HAZARD_NAMES = {1: "bump", 2: "cliff", 3: "stall", 4: "wheel_drop"}
_SET_DEPTH_INFO = "Set camera.depth_info to the depth image's own CameraInfo."
_SAME_SHAPE = 0.03
"""RealSense's decimation filter pads its output to a multiple of four pixels."""


def read_motion(odometry: Any) -> Odometry:
    twist = odometry.twist.twist
    if not is_near((twist.linear.x, twist.angular.z)):
        raise InputError(UNSOUND_ODOMETRY)
    body_frame = odometry.child_frame_id.lstrip("/") or "base_link"
    pose, height = read_odometry(odometry)[1], odometry.pose.pose.position.z
    return Odometry(pose, twist.linear.x, twist.angular.z, body_frame, height)


def read_measured_depth(image: Any) -> Depth:
    """Some drivers mark an invalid float with 0, as 16UC1 does."""
    depth = read_depth(image)[1]
    return depth if depth.all() else np.where(depth == 0, np.float32("nan"), depth)


def fitted_intrinsics(info: Any, width: int, height: int, remedy: str = _SET_DEPTH_INFO) -> Intrinsics:
    """Intrinsics for an image of this size, which may be a resized view of what `info` describes.

    Raises InputError if it has no lens, or with `remedy` if it describes an image of another shape.
    """
    fx, _, cx, _, fy, cy = map(float, info.k[:6] if info.k[0] else [*info.p[:3], *info.p[4:7]])
    if not (is_lens(fx, fy, cx, cy) and info.width and info.height):
        raise InputError("CameraInfo has no focal length or no size. Calibrate the camera.")
    across, down = width / (info.roi.width or info.width), height / (info.roi.height or info.height)
    if abs(across / down - 1) > _SAME_SHAPE:
        raise InputError(
            f"Depth is {width} x {height}, but its CameraInfo describes another shape, {info.width} x "
            f"{info.height}. {remedy}"
        )
    cx, cy = (cx - info.roi.x_offset + 0.5) * across - 0.5, (cy - info.roi.y_offset + 0.5) * down - 0.5
    return Intrinsics(width, height, fx * across, fy * down, cx, cy)


def place_in_odom(tree: TransformTree, odom: Sample[Odometry], frame: str, point: Point) -> Point | None:
    """Transform a point from `frame` to the odometry's frame; None if nothing links the two."""
    if (frame := frame.lstrip("/")) in ("", odom.frame):
        return point
    if placed := tree.carry(point, frame, odom.frame):
        return placed
    on_body = tree.carry(point, frame, odom.value.body_frame)  # Not every base puts its odometry in TF.
    return odom.value.pose.carried(on_body).point if on_body else None


def mount_on(
    tree: TransformTree, odom: Sample[Odometry], optical: str, body: str | None = None, height: float = 0.0
) -> Mount | None:
    """The camera's pose on the body; None if TF has it elsewhere, as a self-tracking ZED is on `odom`."""
    placed = fixed_on_body(tree, odom, optical, body)
    return None if placed is None else mount_of(placed, height)


def fixed_on_body(tree: TransformTree, odom: Sample[Odometry], frame: str, body: str | None) -> Matrix | None:
    """A sensor's transform to the body; None if TF links the two only through odometry, or not at all."""
    body = body or odom.value.body_frame
    joint = tree.joint(body, frame)
    return None if joint is None or tree.joint(joint, odom.frame) == joint else tree.lookup(body, frame)


def mount_of(camera_in_body: Matrix, body_height: float) -> Mount:
    """The camera's transform as a mount. Rounded, so that a camera which stays put keeps an equal mount."""
    rotation, (x, y, z) = camera_in_body[:3, :3], camera_in_body[:3, 3]
    # No such camera looks at the ceiling. This is a body frame, with which Gazebo stamps its images.
    is_body_frame = rotation[2, 2] > 0.7
    angles = mat2euler(rotation if is_body_frame else rotation @ OPTICAL_IN_LINK.T)
    return Mount(*(round(float(value), 4) + 0.0 for value in (x, y, z + body_height, *angles)))


def read_hazards(vector: Any) -> set[str]:
    return {_HAZARD_NAMES[found.type] for found in vector.detections if found.type in _HAZARD_NAMES}


def info_beside(image_topic: str) -> str:
    """Where image_transport puts an image's CameraInfo."""
    return re.sub(r"[^/]+(/compressed(Depth)?)?$", "camera_info", image_topic, count=1)


T = TypeVar("T")

_REMEMBERED = 300
"""Offsets between arrival and stamp that are kept. A clock that was set back is accepted after that."""
OTHER_CLOCK = 10.0
"""A stamp that is off by more seconds than this comes from another clock, and is not just late."""
_CALENDAR = 10**18
"""An earlier stamp (before 2001) may be simulated time, which need not keep pace with ours."""


class Stream(Generic[T]):
    """The newest message of a topic, decoded on demand. If decoding fails, the last good one ages."""

    def __init__(self, decode: Callable[[Any], T]) -> None:
        self.problem: str | None = None
        """Why the newest message could not be read."""
        self.received: Sample[Any] | None = None
        """The newest message as it came."""
        self._decode = decode
        self._is_decoded = True
        self._newest: Sample[T] | None = None
        self._offsets: deque[float] = deque(maxlen=_REMEMBERED)

    def put(self, message: Any, arrived: float, simulated: int | None = None) -> bool:
        """Store a message and return whether it is new. A hung driver may repeat its last message.

        `simulated` is the stamp of a simulator's clock at its arrival, by which its delay is known.
        """
        stamp = stamp_of(message)
        if stamp and self.received and stamp == self.received.stamp:
            return False
        if simulated is None:
            self._offsets.append(offset := arrived - stamp / 1e9)
            skew = time.time() - stamp / 1e9
            lag = offset - min(self._offsets) if stamp > _CALENDAR else 0.0
        else:
            skew = (simulated - stamp) / 1e9
            lag = skew if stamp and 0 < skew < OTHER_CLOCK else 0.0
        self.received = Sample(message, stamp, frame_of(message), arrived, lag, skew)
        self._is_decoded = False
        return True

    def newest(self) -> Sample[T] | None:
        if self.received and not self._is_decoded:
            self._is_decoded = True
            try:
                self._newest = replace(self.received, value=self._decode(self.received.value))
                self.problem = None
            except InputError as error:
                self.problem = str(error)
        return self._newest

    def age(self, now: float) -> float:
        sample = self.newest()
        return now - sample.arrived + sample.lag if sample else math.inf


def lateness(sample: Sample[Any], odometry: Sample[Any] | None, timeout: float) -> float:
    """Seconds by which a camera lags, even if it has from the start; 0 if within `timeout`.

    It is judged by our clock, unless it agrees with the base or is far from ours. Then by the base's.
    Odometry needs no such rule, since the first motion shows whether it is late.
    """
    late = sample.skew
    if odometry and (abs(late) > OTHER_CLOCK or abs(late - odometry.skew) < timeout):
        late -= odometry.skew
    return late if sample.stamp and timeout < late < OTHER_CLOCK else 0.0
