"""A local costmap of points: obstacles stay in it after they pass under the camera or its minimum range."""

import math

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.control.footprint import Outline
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.camera import Depth, Intrinsics
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.readings import DepthView

Cloud = Floats
"""3 x N, in metres."""
Cells = NDArray[np.complex128]
"""Places on the floor, counted in cells."""

_CELL, _LAYER, _COLUMN = 0.025, 0.05, 0.1
_LEEWAY = np.linspace(-0.03, 0.03, 8)
_BEYOND = 0.05
"""Depth must show something this much farther away to prove that a point is gone."""
_SURE_RANGE = 4.0
"""A camera that measures nothing farther than this may simply be looking into a large hall."""
_MOST_MISSES = 10
_FLANK, _LEAST_CELLS = 0.15, 4
"""Metres by which a thing can slip past the view's edge, and the cells that empty when it has left."""
_MIDDLE = 0.7
"""Of the image's width. A stereo camera measures nothing in a band along one edge."""
_STANDING = 0.01
"""Metres and radians."""


class ObstacleMemory:
    """A point is kept until the camera shows it gone, or the robot has left it behind. It never ages."""

    def __init__(self, reach: float, min_range: float) -> None:
        self.reach, self._min_range = reach, min_range
        self._points: Cloud = np.empty((3, 0))
        self._misses: Indices = np.empty(0, np.intp)
        self._standpoint = Pose(0.0, 0.0, 0.0)
        self._vacated: Cells = np.empty(0, np.complex128)
        """Since the robot came to its standpoint."""
        self._has_seen_leave = False

    def around(self, pose: Pose) -> Cloud:
        """The points in the body's frame: ahead, to the left, and above the floor."""
        return _rotation(-pose.yaw) @ (self._points - _origin(pose))

    def forget_within(self, pose: Pose, outline: Outline) -> None:
        x, y, _ = self.around(pose)
        self._keep(np.flatnonzero(~outline.contains(x + 1j * y)))

    def update(self, pose: Pose, seen: Cloud, view: DepthView, is_blind: bool) -> None:
        """`seen` are this frame's obstacles, around the body."""
        new = _rotation(pose.yaw) @ seen + _origin(pose)
        new = new[:, self._one_a_cell(new, pose)]
        camera = view.mount.optical_to_map(pose)
        optical = camera[:3, :3].T @ (self._points - camera[:3, 3:])
        gone = self._shown_gone(view, optical, is_blind)
        if self._stands(pose):
            gone |= self._beside_the_departed(gone, new, _is_aside(view.intrinsics, optical))
        self._keep(np.flatnonzero(~(gone | self._under_the_departed(gone, new, view.mount.z))))
        self._points = np.hstack([self._points, new])
        self._misses = np.concatenate([self._misses, np.zeros(new.shape[1], np.intp)])
        self._keep(self._one_a_cell(self._points, pose))

    def _keep(self, indices: Indices) -> None:
        self._points, self._misses = self._points.take(indices, axis=1), self._misses.take(indices)

    def _shown_gone(self, view: DepthView, optical: Cloud, is_blind: bool) -> Flags:
        measured, ahead = _measured(view.depth, view.intrinsics, optical), optical[2]
        gone: Flags = measured > ahead + _BEYOND
        # What is too near to measure is not added again if a slight error of pose makes us miss it.
        near = np.flatnonzero(gone & (ahead < self._min_range + _BEYOND))
        for shift in _LEEWAY if len(near) else ():
            beside = _measured(view.depth, view.intrinsics, optical[:, near] + [[shift], [0], [0]])
            gone[near] &= beside > ahead[near] + _BEYOND
        # Where no floor lies close behind a point, a thing that has left leaves only invalid depth.
        before_a_void = (view.mount.z - self._points[2]) * _SURE_RANGE < view.mount.z * ahead
        missed = np.isnan(measured) & before_a_void & (ahead > self._min_range + 2 * _BEYOND) & (not is_blind)
        self._misses = np.where(missed, self._misses + 1, 0)
        return gone | (self._misses >= _MOST_MISSES)

    def _under_the_departed(self, gone: Flags, new: Cloud, camera_height: float) -> Flags:
        """Points under a person who has walked off: the feet, which may be out of view by now."""
        columns, heights = _columns(self._points), self._points[2] / camera_height
        staying = np.concatenate([_columns(new), columns[~gone & (heights > 0.75) & (heights < 0.9)]])
        return np.isin(columns, np.setdiff1d(columns[gone & (heights > 0.75)], staying))

    def _stands(self, pose: Pose) -> bool:
        shift, turn = pose.distance_to(self._standpoint), abs(wrap(pose.yaw - self._standpoint.yaw))
        if has_moved := shift > _STANDING or turn > _STANDING:
            self._standpoint, self._vacated, self._has_seen_leave = pose, self._vacated[:0], False
        return not has_moved

    def _beside_the_departed(self, gone: Flags, new: Cloud, aside: Flags) -> Flags:
        """Likewise the flanks, which slipped past the edges of the view while the robot braked.

        Something must have left the middle of the view. At its edges, a fixed thing seems to leave too.
        """
        cells, taken, flanks = _cells(self._points), np.unique(_cells(new)), np.zeros_like(gone)
        self._vacated = np.union1d(self._vacated, cells[gone])
        self._has_seen_leave |= bool(
            (~_is_near(np.unique(cells[gone & ~aside]), taken)).sum() >= _LEAST_CELLS
        )
        if self._has_seen_leave:
            left = self._vacated[~_is_near(self._vacated, taken)]
            flanks[aside] = _is_near(cells[aside], left) & ~_is_near(cells[aside], taken)
        return flanks

    def _one_a_cell(self, points: Cloud, pose: Pose) -> Indices:
        """Voxel filter: the last point of each cell within reach. A table is quicker than sorting."""
        side = 2 * math.ceil(self.reach / _CELL)
        corner = np.rint(_origin(pose)[:2] / _CELL) - side // 2
        x, y = (np.floor(points[:2] / _CELL) - corner).astype(np.intp)
        near = np.flatnonzero((x >= 0) & (x < side) & (y >= 0) & (y < side))
        cells = (((points[2] / _LAYER).astype(np.intp) * side + x) * side + y)[near]
        owners = np.empty(cells.max(initial=0) + 1, np.intp)
        owners[cells] = near
        return np.compress(owners[cells] == near, near)


def _measured(depth: Depth, intrinsics: Intrinsics, optical: Cloud) -> Depth:
    """What each point's pixel shows; zero for a point out of view."""
    right, down, ahead = optical
    distance = np.maximum(ahead, 1e-3)
    columns = np.rint(intrinsics.fx * right / distance + intrinsics.cx).astype(np.intp)
    rows = np.rint(intrinsics.fy * down / distance + intrinsics.cy).astype(np.intp)
    in_view = (
        (ahead > 0) & (columns >= 0) & (columns < intrinsics.width) & (rows >= 0) & (rows < intrinsics.height)
    )
    measured = np.zeros(len(ahead), np.float32)
    measured[in_view] = depth[rows[in_view], columns[in_view]]
    return measured


def _is_aside(intrinsics: Intrinsics, optical: Cloud) -> Flags:
    aside: Flags = np.abs(intrinsics.fx * optical[0]) > _MIDDLE * intrinsics.width / 2 * optical[2]
    return aside


def _cells(points: Cloud) -> Cells:
    x, y = np.rint(points[:2] / _CELL)
    return np.asarray(x + 1j * y)


def _is_near(cells: Cells, others: Cells) -> Flags:
    distinct, places = np.unique(cells, return_inverse=True)
    gaps = np.abs(distinct[:, None] - np.unique(others)).min(axis=1, initial=np.inf)
    return np.asarray(gaps[places] < _FLANK / _CELL)


def _rotation(yaw: float) -> Floats:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0.0], [sin, cos, 0.0], [0.0, 0.0, 1.0]])


def _origin(pose: Pose) -> Floats:
    return np.array([[pose.x], [pose.y], [0.0]])


def _columns(points: Cloud) -> NDArray[np.int64]:
    x, y = np.floor(points[:2] / _COLUMN).astype(np.int64)
    keys: NDArray[np.int64] = (x << 32) + y
    return keys
