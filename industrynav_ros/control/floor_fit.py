"""Fitting the floor's plane in one depth image, which gives the camera's height, pitch and roll."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.camera import OPTICAL_IN_LINK, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView

REACH = 3.0
_THICKNESS = 0.01
_LEAST_SHARE = 0.04
"""Of the image. A level camera at 0.8 m sees little floor within reach."""
_LEAST_SPREAD = 0.05
"""A slice through a wall is a line, and tells no tilt."""
_MOST_TILT = math.radians(30)
_UPRIGHT = math.radians(15)
"""A plane that is nearer to upright than this may be a wall."""
_TRIALS = 400
_HEIGHT_ERROR = 0.03
ANGLE_ERROR = math.radians(2)


def measured_mount(view: DepthView, least_share: float = _LEAST_SHARE) -> Mount | None:
    """The view's mount with the height, pitch and roll of the largest level plane; None if none is seen."""
    points, sampled = _points(view)
    if len(points) < max(_LEAST_SHARE * sampled, 3):
        return None
    up = _up(view.mount)
    floor = _largest_plane(points, lambda normals, _distances: normals @ up > math.cos(_MOST_TILT))
    seen = _above(floor, view.mount) if len(floor) >= max(least_share * sampled, 3) else None
    return seen if seen and _up(seen) @ up >= math.cos(_MOST_TILT) else None


def overturned_mount(view: DepthView, may_be_overhead: bool) -> Mount | None:
    """The mount of a camera that is tilted too far for `measured_mount`; None if nothing shows that.

    Its floor fills most of what is near, is as far away as the camera is high, and is not level or upright.
    """
    (points, sampled), up = _points(view), _up(view.mount)
    if len(points) < max(_LEAST_SHARE * sampled, 3):
        return None

    def is_floor(normals: Floats, distances: Floats) -> Flags:
        rise, least = normals @ up, math.sin(_UPRIGHT)
        is_tilted = ((rise > least) & (rise < math.cos(_MOST_TILT))) | ((rise < -least) & may_be_overhead)
        return np.asarray(is_tilted & (np.abs(distances - view.mount.z) < 2 * _HEIGHT_ERROR))

    floor = _largest_plane(points, is_floor)
    is_large = len(floor) >= max(_LEAST_SHARE * sampled, len(points) / 2, 3)
    return _above(floor, view.mount) if is_large else None


def misplacement(told: Mount, seen: Mount) -> str | None:
    """Advice on what to correct if the configured and the measured mount disagree, else None."""
    if agree(seen, told):
        return None
    return (
        f"The floor in view puts the camera at {pose_text(seen)}, not {pose_text(told)}. Correct its "
        "transform, or camera.pose where TF has none."
    )


def agree(one: Mount, other: Mount) -> bool:
    """Whether both put the floor in much the same place."""
    tilt = math.hypot(one.pitch - other.pitch, math.remainder(one.roll - other.roll, math.tau))
    return abs(one.z - other.z) <= _HEIGHT_ERROR and tilt <= ANGLE_ERROR


def pose_text(mount: Mount) -> str:
    """As `camera.pose` is written."""
    angles = {"pitch_deg": mount.pitch, "roll_deg": mount.roll, "yaw_deg": mount.yaw}
    values = {"x": round(mount.x, 2), "y": round(mount.y, 2), "z": round(mount.z, 2)}
    values |= {key: round(math.degrees(angle), 1) for key, angle in angles.items()}
    return "{" + ", ".join(f"{key}: {value:g}" for key, value in values.items() if value or key == "z") + "}"


def _points(view: DepthView) -> tuple[Floats, int]:
    """In `camera_link`, and how many pixels were looked at."""
    skip = max(1, view.intrinsics.width // 64)
    rows, columns = np.mgrid[: view.intrinsics.height : skip, : view.intrinsics.width : skip]
    depth = view.depth[::skip, ::skip]
    near = (depth > 0) & (depth < REACH)
    return view.intrinsics.rays(columns[near], rows[near]) * depth[near, None] @ OPTICAL_IN_LINK.T, depth.size


def _up(mount: Mount) -> Floats:
    """In `camera_link`."""
    return np.asarray(mount.optical_to_map(Pose(0.0, 0.0, 0.0))[2, :3] @ OPTICAL_IN_LINK.T)


def _above(floor: Floats, mount: Mount) -> Mount | None:
    """`mount` with the height, pitch and roll that make these points its floor. None if they are a line."""
    variances, axes = np.linalg.eigh(np.cov(floor.T))
    if variances[1] < _LEAST_SPREAD**2:
        return None
    offset = float(floor.mean(axis=0) @ axes[:, 0])
    normal = -math.copysign(1.0, offset) * axes[:, 0]
    return replace(mount, z=abs(offset), pitch=-math.asin(normal[0]), roll=math.atan2(normal[1], normal[2]))


def _largest_plane(points: Floats, admits: Callable[[Floats, Floats], Flags]) -> Floats:
    """RANSAC among the planes that have next to nothing behind them.

    `admits` chooses by their normals, which face the camera, and their distances from it.
    """
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, 5 * _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    offsets = np.sum(normals * a, axis=1)
    normals, distances = -np.sign(offsets)[:, None] * normals, np.abs(offsets)
    tried = np.flatnonzero(admits(normals, distances))[:_TRIALS]
    heights = points @ normals[tried].T + distances[tried]
    inside = (np.abs(heights) < _THICKNESS) & (np.mean(heights < -5 * _THICKNESS, axis=0) < 0.05)
    return points[inside[:, inside.sum(axis=0).argmax()]] if len(tried) else points[:0]
