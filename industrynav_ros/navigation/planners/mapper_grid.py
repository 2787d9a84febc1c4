"""The occupancy grid that `mapper` and `spotter` build from depth and odometry."""

import cmath
import math
from collections import deque
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.navigation.planners.base import Observation
from industrynav_ros.world.geometry import Points

RANGE = 30.0
_PIXELS = 256
"""Larger images are thinned to this many rows and columns, so that every size costs the same."""
_FLOOR = 0.04
"""Lower points are floor. An empty pallet is 0.14 m high."""
_FLOOR_SLOPE = 0.002
_BEARING = math.radians(0.6)
_BEARINGS = round(math.tau / _BEARING)


class DepthScan:
    """One depth frame as obstacle `points` on the map, with the `heights` at which they were seen."""

    def __init__(self, observation: Observation, body_height: float, pixels: int = _PIXELS) -> None:
        camera = observation.mount.optical_to_map(observation.pose)
        self.origin = complex(camera[0, 3], camera[1, 3])
        self._facing = cmath.rect(1, math.atan2(camera[1, 2], camera[0, 2]))
        x, y, z = _cloud(observation, camera, pixels)
        self.cloud = x, y, z
        """Every valid pixel, east and north of the camera and above the floor."""
        ranges = np.sqrt(x * x + y * y)
        solid = (z > _FLOOR + _FLOOR_SLOPE * ranges) & (z < body_height) & (ranges < RANGE)
        self.points: Points = self.origin + x[solid] + 1j * y[solid].astype(float)
        self.heights: Floats = z[solid].astype(float)
        low = z < body_height
        self._free = self._free_ranges((x[low] + 1j * y[low]) / self._facing, ranges[low], solid[low])

    def sees_past(self, points: Points, slack: float) -> Flags:
        """Whether the floor is free up to each point, and `slack` metres beyond it."""
        relative = (points - self.origin) / self._facing
        return np.asarray(np.abs(relative) + slack < self._free[_bearings(relative)])

    @staticmethod
    def _free_ranges(relative: Points, ranges: Floats, solid: Flags) -> Floats:
        """For each bearing, up to the nearest obstacle or the farthest floor, whichever comes first."""
        bearings, ranges = _bearings(relative), ranges.astype(float)
        free = np.zeros(_BEARINGS + 1)
        np.maximum.at(free, bearings, np.minimum(ranges, RANGE))
        np.minimum.at(free, bearings[solid], ranges[solid])
        if not len(seen := np.flatnonzero(free)):
            return free
        # An edge may lie anywhere between two columns, and a small image has fewer of them than bearings.
        row = np.pad(free[seen], 1, "edge")
        cautious = np.minimum.reduce([row[:-2], row[1:-1], row[2:]])
        return np.asarray(np.interp(np.arange(len(free)), seen, cautious, left=0.0, right=0.0))


def _bearings(relative: Points) -> Indices:
    return ((np.angle(relative) + math.pi) / _BEARING).astype(np.intp)


def _cloud(observation: Observation, camera: Floats, pixels: int) -> tuple[Floats, Floats, Floats]:
    height, width = observation.depth.shape
    rows, columns = (np.linspace(0, n - 1, min(n, pixels)).round().astype(int) for n in (height, width))
    depth = observation.depth[rows][:, columns]
    valid = np.isfinite(depth) & (depth > 0)
    right = observation.intrinsics.rays(columns, np.zeros_like(columns))[:, 0]
    down = observation.intrinsics.rays(np.zeros_like(rows), rows)[:, 1, None]
    x, y, z = ((a * right + (b * down + c))[valid] * depth[valid] for a, b, c in camera[:3, :3])
    return x, y, z + camera[2, 3]


_CELL = 0.05
_SAME_THING = 0.15
"""The size of the cells in which a second sighting confirms the first."""
_JOINED = 0.4
_LONGEST_VEHICLE = 4.5
_LOW = 0.4
_LOW_IN_VIEW = (0.9, 9.0)
"""A low thing slips under the camera when nearer than this, and between its rows when farther."""
_TRUSTED_FREE = 16.0
_PASSING_STEPS = 1
_SCANS_KEPT = 24
_SIGHTINGS = 2
_SIGHTINGS_OF_A_NEWCOMER = 4
"""More frames than a mover stands still after a touch."""
_CELLS = np.dtype([("point", complex), ("height", float), ("step", int), ("streak", int), ("new", bool)])


class OccupancyGrid:
    """A cell is fixed once frames in a row agree on it. Until then it is passing, and soon forgotten, if it
    appeared on floor that was seen free, and unconfirmed otherwise.
    """

    def __init__(self) -> None:
        self._cells: NDArray[Any] = np.empty(0, _CELLS)
        self._scans: deque[DepthScan] = deque(maxlen=_SCANS_KEPT)

    @property
    def fixed(self) -> Points:
        return np.compress(_is_fixed(self._cells), self._cells["point"])

    @property
    def passing(self) -> Points:
        return np.compress(~_is_fixed(self._cells) & self._cells["new"], self._cells["point"])

    @property
    def unconfirmed(self) -> Points:
        return np.compress(~_is_fixed(self._cells) & ~self._cells["new"], self._cells["point"])

    def update(self, scan: DepthScan, step: int) -> None:
        old, seen = self._cells, _cells_of(scan, step)
        known = _inherit(seen, old[_is_fixed(old) | (old["step"] == step - 1)])
        seen["new"][~known] = self._was_free(seen[~known])
        stale = old["new"] & ~_is_fixed(old) & (old["step"] < step - _PASSING_STEPS)
        gone = _in_view(scan, old) & scan.sees_past(old["point"], _SAME_THING)
        replaced = np.isin(_keys(old["point"], _CELL), _keys(seen["point"], _CELL))
        self._cells = np.concatenate([old[~(stale | gone | replaced)], seen])
        self._fix_large_things(scan.origin)
        self._scans.append(scan)

    def _fix_large_things(self, here: complex) -> None:
        """What is longer than any vehicle needs no second look."""
        cells = self._cells
        near = np.flatnonzero(~cells["new"] & (np.abs(cells["point"] - here) < 2 * RANGE))
        large = near[_extents(cells["point"][near]) > _LONGEST_VEHICLE]
        cells["streak"][large] = np.maximum(cells["streak"][large], _SIGHTINGS)

    def _was_free(self, cells: NDArray[Any]) -> Flags:
        free = np.zeros(len(cells), dtype=bool)
        for scan in self._scans:
            near = np.flatnonzero(~free & (np.abs(cells["point"] - scan.origin) < _TRUSTED_FREE))
            free[near] = _in_view(scan, cells[near]) & scan.sees_past(cells["point"][near], 2 * _SAME_THING)
        return free


def _is_fixed(cells: NDArray[Any]) -> Flags:
    return np.asarray(cells["streak"] >= np.where(cells["new"], _SIGHTINGS_OF_A_NEWCOMER, _SIGHTINGS))


def _inherit(seen: NDArray[Any], earlier: NDArray[Any]) -> Flags:
    """Continue the streak of each cell that was seen again, and say which were."""
    keys, wanted = _keys(earlier["point"], _SAME_THING), _keys(seen["point"], _SAME_THING)
    order = np.lexsort((-earlier["streak"], keys))
    known = np.isin(wanted, keys)
    matches = earlier[order[np.searchsorted(keys[order], wanted[known])]]
    seen["streak"][known], seen["new"][known] = matches["streak"] + 1, matches["new"]
    return known


def _extents(points: Points) -> Floats:
    """For each point, the length in metres of the connected thing that it is part of."""
    if not len(points):
        return np.empty(0)
    x, y = (((part - part.min()) / _JOINED).astype(np.intp) for part in (points.real, points.imag))
    image = np.zeros((y.max() + 1, x.max() + 1), np.uint8)
    image[y, x] = 1
    _, labels, boxes, _ = cv2.connectedComponentsWithStats(image)
    longest = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1) * _JOINED
    return np.asarray(longest[labels[y, x].astype(np.intp)], float)


def _cells_of(scan: DepthScan, step: int) -> NDArray[Any]:
    _, first, inverse = np.unique(_keys(scan.points, _CELL), return_index=True, return_inverse=True)
    cells, heights = np.zeros(len(first), _CELLS), np.zeros(len(first))
    np.maximum.at(heights, inverse, scan.heights)
    cells["point"], cells["height"], cells["step"], cells["streak"] = scan.points[first], heights, step, 1
    return cells


def _in_view(scan: DepthScan, cells: NDArray[Any]) -> Flags:
    ranges = np.abs(cells["point"] - scan.origin)
    return np.asarray((cells["height"] > _LOW) | ((ranges > _LOW_IN_VIEW[0]) & (ranges < _LOW_IN_VIEW[1])))


def _keys(points: Points, size: float) -> NDArray[np.int64]:
    # The odd offset keeps walls at round coordinates off the borders of cells.
    x, y = (np.floor(part / size + 0.4142).astype(np.int64) for part in (points.real, points.imag))
    return (x << 32) + y
