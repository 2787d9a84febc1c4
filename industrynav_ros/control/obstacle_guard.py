"""Free space ahead of a robot, from a real depth camera with its noise, holes and minimum range."""

import math
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from industrynav_ros.control.depth_grid import DepthGrid
from industrynav_ros.control.drops import EDGE_RANGE, DropDetector
from industrynav_ros.control.footprint import Outline, from_body, outline_of
from industrynav_ros.control.obstacle_memory import Cloud, ObstacleMemory
from industrynav_ros.control.stops import Safety
from industrynav_ros.control.warning import FLOOR_SLOPE
from industrynav_ros.core.arrays import Flags, Indices
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView
from industrynav_ros.world.geometry import Points

_SAMPLED_COLUMNS = 320
_BANDS = 60
_SAME_SURFACE = 0.1
_NEIGHBOURS = 4
"""Of the nine sampled pixels around a point, itself included. Fewer are speckle."""
_LAST_SIGHT, _LONGEST_REACH = 0.4, 4.0
"""Metres. A low thing is noted so far before it slips under the view, even if that is out of reach."""
_FAR_FLOOR = (2.0, 3.0)
"""Metres. A camera that measures the floor there has nothing before its lens."""
_CLOSE, _HAZARD_CELL = 0.2, 0.08
"""Metres beyond the gap within which an obstacle is passed on, and between two of its points."""
_EVERYWHERE = Outline(math.inf)


@dataclass(frozen=True)
class FreeSpace:
    free: float
    """Metres that the body can drive straight ahead before it touches something."""
    free_turn: tuple[float, float]
    """Radians that it can turn on the spot, to the left and to the right, up to a whole turn."""
    blind: bool
    """Depth ahead is mostly invalid, and nothing that is known to be there explains it."""
    at_drop: bool = False
    """It is missing floor that ends `free`."""

    @property
    def can_turn(self) -> bool:
        """Nothing is inside the circle that the body sweeps on the spot."""
        return min(self.free_turn) >= math.tau


def room_to_turn(outline: Outline, points: Points, safety: Safety) -> tuple[float, float]:
    """`FreeSpace.free_turn` among these points of the body's frame."""
    left, right = outline.free_turn(points, safety.side_gap)
    return min(round(left, 3), math.tau), min(round(right, 3), math.tau)


class ObstacleGuard:
    """Combines each depth frame with the remembered obstacles and drops. `body` may be a `Footprint`."""

    def __init__(self, body: Body, safety: Safety, stride: float, min_range: float) -> None:
        self._body, self._safety, self._min_range = body, safety, min_range
        self._outline = outline_of(body)
        self._horizon = max(stride + safety.gap, min_range) + 0.5
        self._reach = body.radius + self._horizon
        self._near = ObstacleMemory(self._reach, min_range)
        self._drops = DropDetector(self._reach, safety.floor)

    def forget(self, pose: Pose, everything: bool) -> None:
        """Clear the memories under the body, where a person may have put the robot, or everywhere."""
        for memory in (self._near, self._drops):
            memory.forget_within(pose, _EVERYWHERE if everything else self._outline)

    def copy(self) -> "ObstacleGuard":
        """A snapshot. Shallow copies do, as neither memory changes an array in place."""
        twin = copy(self)
        twin._near, twin._drops = copy(self._near), copy(self._drops)
        return twin

    def look_for_drops(self, pose: Pose, grid: DepthGrid) -> bool:
        """Returns whether any is known. They count from the next `look`, so no obstacle waits for this."""
        self._drops.update(pose, grid)
        return len(self._drops.around(pose)) > 0

    def hazards(self, pose: Pose) -> Points:
        """Every drop, and the obstacles that could stop the body where it is, in odometry's frame."""
        near = _on_floor(self._near.around(pose))
        near = near[np.abs(near) < self._outline.radius + self._safety.gap + _CLOSE]
        points = np.concatenate([near, self._drops.around(pose)])
        points = points[np.argsort(np.abs(points))]
        return from_body(pose, points[np.unique(np.round(points / _HAZARD_CELL), return_index=True)[1]])

    def look(
        self,
        pose: Pose,
        frame: DepthView,
        taken_at: Pose | None = None,
        at_once: Callable[[float], object] = lambda free: None,
    ) -> FreeSpace:
        """The free space around `pose`. `taken_at` is where the frame was taken, if that was elsewhere.

        `at_once` gets the metres that this frame alone leaves free, before the slower work on the memory.
        """
        view = _view(frame.intrinsics, frame.mount, self._body, self._safety)
        sampled = view.sample(frame.depth)
        self._near.reach = max(self._reach, min(view.nearest_floor + _LAST_SIGHT, _LONGEST_REACH))
        seen = view.obstacles(sampled, self._near.reach)
        if taken_at in (None, pose):
            at_once(self._free(_on_floor(seen)))
        is_blind = view.is_blind(sampled)
        self._near.update(taken_at or pose, seen, frame, is_blind)
        obstacles, drops = _on_floor(self._near.around(pose)), self._drops.around(pose)
        turn = room_to_turn(self._outline, obstacles, self._safety)
        if view.is_too_close(sampled):
            return FreeSpace(0.0, turn, blind=False)
        if is_blind:
            # Facing a void, or a wall that is too near to measure, a robot must still be able to turn away.
            if self._drops.has_edge_in_view or _is_any_ahead(drops, EDGE_RANGE):
                return FreeSpace(0.0, turn, blind=False, at_drop=True)
            from_lens = obstacles - complex(frame.mount.x, frame.mount.y)
            return FreeSpace(0.0, turn, blind=not _is_any_ahead(from_lens, self._min_range + 0.05))
        to_obstacle, to_drop = self._free(obstacles), self._free(drops)
        if self._drops.may_be_underfoot(max(self._outline.left, self._outline.right)):
            to_drop = 0.0
        return FreeSpace(min(to_obstacle, to_drop), turn, blind=False, at_drop=to_drop < to_obstacle)

    def _free(self, points: Points) -> float:
        free = self._outline.free_travel(points, self._safety.side_gap)
        return round(min(free, self._horizon), 3)


class _View:
    """Where each sampled pixel of one camera looks."""

    def __init__(self, intrinsics: Intrinsics, mount: Mount, body: Body, safety: Safety) -> None:
        self._body, self._safety = body, safety
        self._skip = math.ceil(intrinsics.width / _SAMPLED_COLUMNS)
        rows, columns = np.mgrid[: intrinsics.height : self._skip, : intrinsics.width : self._skip]
        camera = mount.optical_to_map(Pose(0.0, 0.0, 0.0))
        self._origin = camera[:3, 3:]
        self._rays = (camera[:3, :3] @ intrinsics.rays(columns, rows).reshape(-1, 3).T).astype(np.float32)
        self._ahead, self._parts = self._regions()
        self._floor = self._floor_regions()
        x, _, z = self._rays[:, self._rays[2].argmin()]
        self.nearest_floor = float(mount.x + mount.z * x / -z) if z < 0 else math.inf
        """Metres ahead of the body at which the floor comes into view."""

    def sample(self, depth: Depth) -> Depth:
        return np.ascontiguousarray(depth[:: self._skip, :: self._skip])

    def obstacles(self, sampled: Depth, reach: float) -> Cloud:
        flat, top = sampled.ravel(), self._body.height + self._safety.side_gap
        with np.errstate(invalid="ignore", over="ignore"):
            height = self._rays[2] * flat + np.float32(self._origin[2, 0])
            solid = (height > self._safety.floor + FLOOR_SLOPE * flat) & (height < top)
        solid &= (flat > 0) & (flat < reach + np.linalg.norm(self._origin))
        kept = _without_speckle(solid.reshape(sampled.shape) & _is_confirmed(sampled))
        pixels = _nearest_of_each_band(np.where(kept, sampled, np.inf))
        return np.asarray(self._rays.take(pixels, axis=1) * flat.take(pixels) + self._origin)

    def is_too_close(self, sampled: Depth) -> bool:
        """Whether the way ahead has pixels of -Inf, which REP-117 uses for too close to measure."""
        too_close = sampled == -np.inf
        return bool(too_close.any() and _without_speckle(too_close).take(self._ahead).any())

    def is_blind(self, sampled: Depth) -> bool:
        """A thing inside the minimum range may cover only a part of the view, but nearly all of that part."""
        valid = (sampled > 0).ravel()
        # In a hall that is larger than its range, a high camera measures nothing but the floor.
        return self._is_blank(valid, self._ahead, self._parts) and self._is_blank(valid, *self._floor)

    def _is_blank(self, valid: Flags, whole: Indices, parts: list[Indices]) -> bool:
        share = self._safety.blind_share

        def invalid_share(pixels: Indices) -> float:
            return 1 - int(np.count_nonzero(valid.take(pixels))) / len(pixels)

        if not len(whole) or invalid_share(whole) > share:
            return True
        return any(invalid_share(part) > (1 + share) / 2 for part in parts)

    def _regions(self) -> tuple[Indices, list[Indices]]:
        """The pixels that look through the body's outline one gap ahead; its thirds, whole and lower half."""
        outline, (x, y, z) = outline_of(self._body), self._origin[:, 0]
        scale = max(outline.front - x, 0.0) + self._safety.gap
        aside, up = self._rays[1:] * scale / np.maximum(self._rays[0], 1e-6) + [[y], [z]]
        in_lane = (aside < outline.left) & (aside > -outline.right)
        ahead = np.flatnonzero((self._rays[0] > 0) & in_lane & (up > 0) & (up < self._body.height))
        thirds = [part for part in np.array_split(ahead[np.argsort(aside[ahead])], 3) if len(part) > 1]
        return ahead, [*thirds, *(part[np.argsort(up[part])[: len(part) // 2]] for part in thirds)]

    def _floor_regions(self) -> tuple[Indices, list[Indices]]:
        """The pixels ahead that should show far floor; in each third, those of far and of nearer floor."""
        descent = -self._rays[2, self._ahead]
        distance = np.where(descent > 0, self._origin[2, 0] / np.maximum(descent, 1e-6), np.inf)
        start = max(_FAR_FLOOR[0], distance.min(initial=np.inf))
        far = self._ahead[(distance >= start) & (distance < max(_FAR_FLOOR[1], 1.25 * start))]
        bands = (far, self._ahead[distance < start])
        parts = (np.intersect1d(third, band) for third in self._parts[:3] for band in bands)
        return far, [part for part in parts if len(part)]


_view = lru_cache(maxsize=2)(_View)


def _on_floor(cloud: Cloud) -> Points:
    """`x + 1j * y`, in a third of the time."""
    points = np.empty(cloud.shape[1], np.complex128)
    points.real, points.imag = cloud[:2]
    return points


def _is_any_ahead(points: Points, within: float) -> bool:
    """Whether a point lies less than so many metres ahead, and less than 45 degrees to either side."""
    return bool(np.any((np.abs(points.imag) < points.real) & (points.real < within)))


def _nearest_of_each_band(depths: Depth) -> Indices:
    """In each column of a few rows, the nearest finite pixel. A wall has far more than are needed."""
    height, width = depths.shape
    rows = max(height // _BANDS, 1)
    nearest, offsets = depths[::rows].copy(), np.zeros((-(-height // rows), width), np.uint8)
    for offset in range(1, rows):
        others = depths[offset::rows]
        np.putmask(offsets[: len(others)], others < nearest[: len(others)], offset)
        np.minimum(nearest[: len(others)], others, out=nearest[: len(others)])
    found = np.flatnonzero(nearest < np.inf)
    return np.asarray(found + (found // width * (rows - 1) + offsets.take(found)) * width)


def _is_confirmed(sampled: Depth) -> Flags:
    """Whether a neighbour has much the same depth. A stereo mismatch stands alone."""
    confirmed = np.zeros(sampled.shape, bool)
    with np.errstate(invalid="ignore"):
        confirmed[:-1] = np.abs(sampled[1:] - sampled[:-1]) < _SAME_SURFACE
        confirmed[1:] |= confirmed[:-1]
        confirmed[:, :-1] |= np.abs(sampled[:, 1:] - sampled[:, :-1]) < _SAME_SURFACE
    return confirmed


def _without_speckle(mask: Flags) -> Flags:
    """An upright line of one pixel, such as a far chair leg, stays too."""
    marks = mask.view(np.uint8)
    around, upright = (cv2.boxFilter(marks, -1, size, normalize=False) for size in ((3, 3), (1, 5)))
    return np.asarray(mask & ((around >= _NEIGHBOURS) | (upright >= _NEIGHBOURS)))
