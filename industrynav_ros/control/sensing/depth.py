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


class DepthFrame:
    """One depth image that was taken with the body at `pose`."""

    def __init__(self, time: float, pose: Pose, view: DepthView, height: float, safety: Safety) -> None:
        """`height` is the body's: what is higher is no obstacle."""
        self._camera = camera = _camera(view.intrinsics, view.mount)
        self._view, self._yaw = view, pose.yaw
        self._depth = sampled = np.ascontiguousarray(view.depth[:: camera.skip, :: camera.skip])
        depth = np.where(sampled > 0, np.minimum(sampled, np.float32(2 * _FARTHEST)), np.float32(0))
        above_lens, ranges = camera.rise * depth, camera.run * depth
        is_solid = above_lens > np.float32(FLOOR_SLOPE) * depth + np.float32(safety.floor - view.mount.z)
        is_solid &= above_lens < height + safety.side_gap - view.mount.z
        is_solid &= (depth > 0) & (ranges < _FARTHEST)
        ranks = np.where(_without_speckle(is_solid, depth), ranges + _EYE_LEVEL * np.abs(above_lens), np.inf)

        beams = np.arange(len(camera.pixels))
        nearest = camera.pixels[beams, ranks.take(camera.pixels).argmin(axis=1)]
        is_hit = ranks.take(nearest) < np.inf
        measured = ranges.take(camera.pixels)
        valid_share = np.count_nonzero((measured > 0) & camera.expected, axis=1) / camera.expected_counts
        seen = np.where(valid_share >= 1 - safety.blind_share, np.minimum(measured.max(axis=1), _FARTHEST), 0)
        free = np.where(is_hit, ranges.take(nearest), seen).astype(float)
        if np.count_nonzero(sampled == -np.inf) > len(sampled):  # Something is too close to measure.
            free[:], is_hit[:] = 0.0, False
        origin = place(pose.carried(Pose(view.mount.x, view.mount.y, 0.0).point))
        self.sweep = Sweep(time, origin, pose.yaw + camera.first, camera.spacing, free, is_hit, _NOISE)
        self.heights: Floats = above_lens.take(nearest[is_hit]).astype(float) + view.mount.z
        """Of the sweep's points, above the floor."""

    def shows_gone(self, points: Points, heights: Floats) -> Flags:
        """Whether the image looks past each place. One that has slipped under the view is not gone."""
        lens, skip = self._view.intrinsics, self._camera.skip
        offsets = (points - self.sweep.origin) * np.exp(-1j * self._yaw)
        from_lens = np.stack([offsets.real, offsets.imag, heights - self._view.mount.z])
        right, down, ahead = self._camera.rotation.T @ from_lens
        ahead = np.maximum(ahead, 1e-6)
        columns = np.rint((lens.fx * right / ahead + lens.cx) / skip)
        rows = np.rint((lens.fy * down / ahead + lens.cy) / skip)
        height, width = self._depth.shape
        gone = (columns > 0) & (columns < width - 1) & (rows > 0) & (rows < height - 1)
        pixels, ahead = (rows[gone] * width + columns[gone]).astype(np.intp), ahead[gone]
        measured = self._depth.take(pixels + np.array([[0], [-1], [1], [-width], [width]]))
        # Where nothing is in range behind it, a thing that has left leaves only invalid depth.
        has_left = (ahead > _BEYOND_MIN_RANGE) & self.sweep.sees_through(points[gone])
        is_past = (measured > ahead + self.sweep.error(ahead)) | (np.isnan(measured) & has_left)
        gone[gone] = is_past.all(axis=0)
        return np.asarray(gone)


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
