"""A depth image of any size, with its noise and holes, as a sweep of the nearest obstacle each way."""

import math
from functools import lru_cache

import numpy as np

from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.stops import Safety
from industrynav_ros.control.warning import FLOOR_SLOPE
from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView
from industrynav_ros.world.geometry import Points, place

_MOST_PIXELS = 160 * 120
_FARTHEST = 12.0
_NOISE = 0.008
"""A stereo camera's error grows with the square of the range."""
_WIDEST_BEARING = math.radians(80)
_NEAR_FLOOR = 4.0
"""Metres within which any depth camera measures the floor."""
_EYE_LEVEL = 0.05
"""Metres of range that a pixel loses for each metre from the camera's height, at which it stays in view."""
_BEYOND_MIN_RANGE = 1.5
_FOOT = 0.4
"""Of the camera's height. Behind a place so high, the floor is near enough to be measured."""


class _Camera:
    """Where the sampled pixels of one camera look, and which of them lie in each direction."""

    def __init__(self, lens: Intrinsics, mount: Mount) -> None:
        self.skip = math.ceil(math.sqrt(lens.width * lens.height / _MOST_PIXELS))
        rows, columns = np.mgrid[: lens.height : self.skip, : lens.width : self.skip]
        self.rotation = mount.optical_to_map(Pose(0.0, 0.0, 0.0))[:3, :3]
        ahead, left, up = np.moveaxis(lens.rays(columns, rows) @ self.rotation.T, -1, 0)
        self.rise: Depth = up.astype(np.float32)
        self.run: Depth = np.hypot(ahead, left).astype(np.float32)
        """Metres along the floor for each metre of depth."""
        bearings = np.angle((ahead + 1j * left) * np.exp(-1j * mount.yaw)).ravel()
        used = np.flatnonzero(np.abs(bearings) <= max(_WIDEST_BEARING, np.abs(bearings).min()))
        self.spacing = 1.001 * self.skip / min(lens.fx, lens.fy)
        self.first = mount.yaw + float(bearings[used].min())
        beams = np.rint((bearings[used] - bearings[used].min()) / self.spacing).astype(np.intp)
        counts = np.bincount(beams)
        order = used[np.argsort(beams, kind="stable")]
        slots = np.arange(counts.max())
        places = (np.cumsum(counts) - counts)[:, None] + slots % np.maximum(counts, 1)[:, None]
        self.pixels = order[places]
        """A row for each beam. One with fewer pixels repeats them."""
        on_floor = (-up * _NEAR_FLOOR > mount.z).ravel()[self.pixels]
        self.expected: Flags = on_floor | ~on_floor.any(axis=1, keepdims=True)
        """The pixels that must have a depth even in an empty hall."""
        self.expected_counts = self.expected.sum(axis=1)


_camera = lru_cache(maxsize=4)(_Camera)


class DepthSweep(Sweep):
    """One depth image that was taken with the body at `pose`."""

    def __init__(self, time: float, pose: Pose, view: DepthView, height: float, safety: Safety) -> None:
        """`height` is the body's: what is higher is no obstacle."""
        self._camera = camera = _camera(view.intrinsics, view.mount)
        self._lens, self._lens_height, self._yaw = view.intrinsics, view.mount.z, pose.yaw
        self._depth = sampled = view.depth[:: camera.skip, :: camera.skip].copy()
        depth = np.where(sampled > 0, np.minimum(sampled, np.float32(2 * _FARTHEST)), np.float32(0))
        above_lens, ranges = camera.rise * depth, camera.run * depth
        is_solid = above_lens > np.float32(FLOOR_SLOPE) * depth + np.float32(safety.floor - view.mount.z)
        is_low = above_lens < height + safety.side_gap - view.mount.z
        is_solid &= is_low & (depth > 0) & (ranges < _FARTHEST)
        ranks = np.where(_without_speckle(is_solid, depth), ranges + _EYE_LEVEL * np.abs(above_lens), np.inf)

        beams = np.arange(len(camera.pixels))
        nearest = camera.pixels[beams, ranks.take(camera.pixels).argmin(axis=1)]
        is_hit = ranks.take(nearest) < np.inf
        measured = ranges.take(camera.pixels)
        # What is seen overhead says nothing of the way below it, where a hole may hide an obstacle.
        farthest = np.where(is_low, ranges, 0).take(camera.pixels).max(axis=1)
        valid_share = np.count_nonzero((measured > 0) & camera.expected, axis=1) / camera.expected_counts
        seen = np.where(valid_share >= 1 - safety.blind_share, np.minimum(farthest, _FARTHEST), 0)
        free = np.where(is_hit, ranges.take(nearest), seen).astype(float)
        if np.count_nonzero(sampled == -np.inf) > len(sampled):  # Something is too close to measure.
            free[:], is_hit[:] = 0.0, False
        origin = place(pose.carried(Pose(view.mount.x, view.mount.y, 0.0).point))
        super().__init__(time, origin, pose.yaw + camera.first, camera.spacing, free, is_hit, _NOISE)
        self.heights: Floats = above_lens.take(nearest[is_hit]).astype(float) + view.mount.z
        """Of the sweep's points, above the floor."""

    def sees_through(self, points: Points) -> Flags:
        """A hole or noise can lose a thing from a beam, so the pixels at its foot must look past it too."""
        is_past = super().sees_through(points)
        _, measured, needed = self._around(points[is_past], _FOOT * self._lens_height)
        is_past[is_past] = (measured > needed).all(axis=0)
        return is_past

    def shows_gone(self, points: Points, heights: Floats) -> Flags:
        """Whether the image looks past each place. One that has slipped under the view is not gone."""
        is_in_view, measured, needed = self._around(points, heights)
        is_invalid = np.isnan(measured)
        is_gone: Flags = is_in_view & ((measured > needed) | is_invalid).all(axis=0)
        # Where nothing is in range behind it, a thing that has left leaves only invalid depth.
        if (doubtful := is_gone & is_invalid.any(axis=0)).any():
            is_gone[doubtful] = (needed[doubtful] > _BEYOND_MIN_RANGE) & self.sees_through(points[doubtful])
        return is_gone

    def _around(self, points: Points, heights: Floats | float) -> tuple[Flags, Depth, Floats]:
        """Whether each place is in view, the five pixels nearest to it, and a depth well past it."""
        lens, skip, (height, width) = self._lens, self._camera.skip, self._depth.shape
        offsets = (points - self.origin) * np.exp(-1j * self._yaw)
        above_lens = np.broadcast_to(heights - self._lens_height, offsets.shape)
        right, down, ahead = self._camera.rotation.T @ np.stack([offsets.real, offsets.imag, above_lens])
        ahead = np.maximum(ahead, 1e-6)
        columns = np.rint((lens.fx * right / ahead + lens.cx) / skip)
        rows = np.rint((lens.fy * down / ahead + lens.cy) / skip)
        inner_columns, inner_rows = np.clip(columns, 1, width - 2), np.clip(rows, 1, height - 2)
        pixels = (inner_rows * width + inner_columns).astype(np.intp)
        measured = self._depth.take(pixels + np.array([[0], [-1], [1], [-width], [width]]), mode="clip")
        return (columns == inner_columns) & (rows == inner_rows), measured, ahead + self.error(ahead)


def _without_speckle(is_solid: Flags, depth: Depth) -> Flags:
    """The solid pixels with two such neighbours at much the same depth, as even a thin pole has."""
    tolerance = np.float32(0.05) + np.float32(0.04) * depth
    neighbours = np.zeros(depth.shape, np.uint8)
    below = is_solid[1:] & is_solid[:-1] & (np.abs(depth[1:] - depth[:-1]) < tolerance[1:])
    neighbours[1:] += below
    neighbours[:-1] += below
    beside = is_solid[:, 1:] & is_solid[:, :-1] & (np.abs(depth[:, 1:] - depth[:, :-1]) < tolerance[:, 1:])
    neighbours[:, 1:] += beside
    neighbours[:, :-1] += beside
    return np.asarray(neighbours >= 2)
