"""One depth image, reduced to what stands in a body's way and where the floor is free."""

import cmath
import math

import numpy as np

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.observation import Observation
from industrynav_ros.sim.geometry import Points

RANGE = 30.0
_PIXELS = 256
"""Larger images are thinned to this many rows and columns, so that every size costs the same."""
_FLOOR = 0.04
"""Lower points are floor. An empty pallet is 0.14 m high."""
_FLOOR_SLOPE = 0.002
_BEARING = math.radians(0.6)
_BEARINGS = round(math.tau / _BEARING)


class Scan:
    """`points` are the obstacles in view, and `heights` how far above the floor each was seen."""

    def __init__(self, observation: Observation, body_height: float) -> None:
        camera = observation.mount.optical_to_map(observation.pose)
        self.origin = complex(camera[0, 3], camera[1, 3])
        self._facing = cmath.rect(1, math.atan2(camera[1, 2], camera[0, 2]))
        x, y, z = _cloud(observation, camera)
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


def _cloud(observation: Observation, camera: Floats) -> tuple[Floats, Floats, Floats]:
    """The valid pixels, east and north of the camera and above the floor."""
    height, width = observation.depth.shape
    rows, columns = (np.linspace(0, n - 1, min(n, _PIXELS)).round().astype(int) for n in (height, width))
    depth = observation.depth[rows][:, columns]
    valid = np.isfinite(depth) & (depth > 0)
    right = observation.intrinsics.rays(columns, np.zeros_like(columns))[:, 0]
    down = observation.intrinsics.rays(np.zeros_like(rows), rows)[:, 1, None]
    x, y, z = ((a * right + (b * down + c))[valid] * depth[valid] for a, b, c in camera[:3, :3])
    return x, y, z + camera[2, 3]
