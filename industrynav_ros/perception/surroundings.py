"""Obstacles near a robot, remembered after they slip under its camera or inside its minimum range."""

import math

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose

Points = NDArray[np.float64]
"""3 x N, in metres."""

_CELL, _LAYER, _COLUMN = 0.025, 0.05, 0.1
_LEEWAY = np.linspace(-0.03, 0.03, 8)
_BEYOND = 0.05
"""Depth must show something this much farther away to prove that a point is gone."""


class Surroundings:
    """A point is kept until the camera sees through it, or the robot has left it behind. It never ages."""

    def __init__(self, reach: float, min_range: float) -> None:
        self._reach, self._min_range = reach, min_range
        self._points: Points = np.empty((3, 0))

    def around(self, pose: Pose) -> Points:
        """Ahead of the body, to its left, and above the floor."""
        return _rotation(-pose.yaw) @ (self._points - _column(pose))

    def forget_within(self, pose: Pose, radius: float) -> None:
        self._points = self._points[:, np.hypot(*self.around(pose)[:2]) > radius]

    def update(self, pose: Pose, seen: Points, depth: Depth, intrinsics: Intrinsics, mount: Mount) -> None:
        """`seen` are this frame's obstacles, around the body."""
        old = self._points
        gone = self._seen_through(depth, intrinsics, mount.optical_to_map(pose))
        new = self._thinned(_rotation(pose.yaw) @ seen + _column(pose), pose)
        # A person who walks off takes along the feet, which may be out of view by now.
        tall = old[2] > 0.75 * mount.z
        staying = np.concatenate([_columns(new), _columns(old[:, tall & ~gone & (old[2] < mount.z)])])
        gone |= np.isin(_columns(old), np.setdiff1d(_columns(old[:, tall & gone]), staying))
        self._points = self._thinned(np.hstack([old[:, ~gone], new]), pose)

    def _seen_through(self, depth: Depth, lens: Intrinsics, camera: NDArray[np.float64]) -> NDArray[np.bool_]:
        optical = camera[:3, :3].T @ (self._points - camera[:3, 3:])
        gone = _is_beyond(depth, lens, optical)
        # What is too near to measure is not added again if a slight error of pose makes us miss it.
        if len(near := np.flatnonzero(gone & (optical[2] < self._min_range + _BEYOND))):
            for shift in _LEEWAY:
                gone[near] &= _is_beyond(depth, lens, optical[:, near] + [[shift], [0], [0]])
        return gone

    def _thinned(self, points: Points, pose: Pose) -> Points:
        """The last point of each cell within reach. A table of the cells is quicker than sorting."""
        half = math.ceil(self._reach / _CELL)
        x, y = (
            np.floor(points[axis] / _CELL).astype(np.intp) - round(pose[axis] / _CELL) + half
            for axis in (0, 1)
        )
        near = np.flatnonzero((x >= 0) & (x < 2 * half) & (y >= 0) & (y < 2 * half))
        cells = ((points[2] / _LAYER).astype(np.intp) * 4 * half * half + x * 2 * half + y)[near]
        owners = np.empty(cells.max(initial=0) + 1, np.intp)
        owners[cells] = near
        return points[:, near[owners[cells] == near]]


def _is_beyond(depth: Depth, lens: Intrinsics, optical: Points) -> NDArray[np.bool_]:
    """Whether each point is in view, and its pixel shows something farther away."""
    right, down, ahead = optical
    distance = np.maximum(ahead, 1e-3)
    columns = np.rint(lens.fx * right / distance + lens.cx).astype(np.intp)
    rows = np.rint(lens.fy * down / distance + lens.cy).astype(np.intp)
    seen: NDArray[np.bool_] = (
        (ahead > 0) & (columns >= 0) & (columns < lens.width) & (rows >= 0) & (rows < lens.height)
    )
    seen[seen] = depth[rows[seen], columns[seen]] > ahead[seen] + _BEYOND
    return seen


def _rotation(yaw: float) -> NDArray[np.float64]:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def _column(pose: Pose) -> NDArray[np.float64]:
    return np.array([[pose.x], [pose.y], [0.0]])


def _columns(points: Points) -> NDArray[np.int64]:
    x, y = np.floor(points[:2] / _COLUMN).astype(np.int64)
    keys: NDArray[np.int64] = (x << 32) + y
    return keys
