"""A fan of ranges in odometry's frame: the one form in which the controller reads scans and depth."""

import math
from functools import cached_property

import numpy as np

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Scan
from industrynav_ros.world.geometry import Points, place

FARTHEST = 20.0
"""Metres. A forklift that is farther away is more than five seconds off."""
_MOST_BEAMS = 1100
_LEAST_ERROR = 0.1
"""Metres by which two sweeps of one surface may differ, with odometry's error between them."""
_WIDEST_HOLE = math.radians(8)
_ONE_SURFACE = 1.0
"""Neighbouring beams that differ by more metres ended on different things."""
_OPENING = 1.5
_HIDING_WIDTHS = np.array([0.3, 0.6, 0.9])
"""Metres from an edge at which a thing must go on. A column hides nobody for long."""


class Sweep:
    """Evenly spaced beams that run counter-clockwise from `first`, in radians, about `origin`."""

    def __init__(
        self,
        time: float,
        origin: complex,
        first: float,
        spacing: float,
        free: Floats,
        is_hit: Flags,
        noise: float = 0.0,
    ) -> None:
        """`free` is how far each beam saw no obstacle, and 0 where it measured nothing.

        `is_hit` says that an obstacle ended it. A range of r metres may be wrong by `noise` * r * r.
        """
        self.time, self.origin, self.first, self.spacing = time, origin, first, spacing
        self.free, self.noise = free, noise
        self.is_all_round = len(free) * spacing > math.tau - spacing / 2
        self.beams: Indices = np.flatnonzero(is_hit)
        """Those that hit something, in the order of `points`."""
        self.ranges: Floats = free[self.beams]
        self.points: Points = np.asarray(origin + self.ranges * np.exp(1j * (first + spacing * self.beams)))
        self._is_hit = is_hit

    @classmethod
    def of_scan(cls, time: float, pose: Pose, scan: Scan) -> "Sweep":
        """A scan that was taken with the body at `pose`."""
        ranges, first, spacing = scan.ranges.astype(float), scan.angle_min, scan.angle_increment
        if spacing < 0:
            ranges, first, spacing = ranges[::-1], first + spacing * (len(ranges) - 1), -spacing
        ranges[ranges == -np.inf] = scan.range_min
        if (group := math.ceil(len(ranges) / _MOST_BEAMS)) > 1:
            ranges = np.fmin.reduceat(ranges, np.arange(0, len(ranges), group))
            first, spacing = first + spacing * (group - 1) / 2, spacing * group
        farthest = min(scan.range_max, FARTHEST)
        free = np.where(ranges > 0, np.minimum(ranges, farthest), 0.0)
        origin = place(pose.carried(scan.pose.point))
        return cls(
            time, origin, pose.yaw + scan.pose.yaw + first, spacing, free, (free > 0) & (free < farthest)
        )

    def error(self, ranges: Floats) -> Floats:
        """Metres by which things at these ranges may seem to move while they stand."""
        return np.asarray(_LEAST_ERROR + self.noise * ranges**2)

    def sees_through(self, points: Points) -> Flags:
        """Whether the beams on both sides of each point went on well beyond it."""
        before, ranges = self._polar(points)
        return np.asarray(self._free_around[before] > ranges + self.error(ranges))

    def hits(self, points: Points) -> Flags:
        """Whether each point lies on a surface that this sweep saw."""
        before, ranges = self._polar(points)
        near, far = self._surfaces
        error = self.error(ranges)
        return np.asarray((near[before] - error < ranges) & (ranges < far[before] + error))

    def hides(self, points: Points) -> Flags:
        """Whether each point lies behind a surface that this sweep saw."""
        before, ranges = self._polar(points)
        return np.asarray(ranges > self._ends[before])

    def covers(self, points: Points) -> Flags:
        """Whether each point was looked at: it is free, or the obstacle before it is among `points`."""
        before, ranges = self._polar(points)
        return np.asarray(self._known[before] > ranges)

    def is_cut_off(self, beam: int, side: int) -> bool:
        """Whether what this beam hit may go on unseen, to the left if `side` is 1 and to the right if -1."""
        return bool(self._padded_free[beam + 2 + side] < self.free[beam])

    def blind_corners(self, within: float) -> Points:
        """The edges of things that are wide enough to hide somebody, beside an opening."""
        corners = []
        for side in (-1, 1):
            is_edge = self._padded_free[self.beams + 2 + side] > self.ranges + _OPENING
            for edge in np.flatnonzero(is_edge & (self.ranges < within)).tolist():
                across = np.arctan(_HIDING_WIDTHS / self.ranges[edge]) / self.spacing
                inwards = self.free.take(self.beams[edge] - side * across.astype(np.intp), mode="wrap")
                if np.all(inwards < math.hypot(self.ranges[edge], 1) + 0.3):
                    corners.append(self.points[edge])
        return np.array(corners, complex)

    def _polar(self, points: Points) -> tuple[Indices, Floats]:
        """The beam just clockwise of each point, or one past the last if it is outside the fan; its range."""
        offsets = points - self.origin
        turns = (np.arctan2(offsets.imag, offsets.real) - self.first) % math.tau
        return np.minimum((turns / self.spacing).astype(np.intp), len(self.free)), np.abs(offsets)

    def _padded(self, values: Floats, outside: float) -> Floats:
        """With two more beams before the first, and three after the last."""
        if self.is_all_round:
            return np.concatenate([values[-2:], values, values[:3]])
        return np.concatenate([[outside] * 2, values, [outside] * 3])

    @cached_property
    def _padded_free(self) -> Floats:
        return self._padded(self.free, 0.0)

    @cached_property
    def _free_around(self) -> Floats:
        """The least of four beams, as an edge may be off by one."""
        pairs = np.minimum(self._padded_free[1:-1], self._padded_free[2:])
        return np.asarray(np.minimum(pairs[:-2], pairs[2:]))

    @cached_property
    def _padded_hits(self) -> Floats:
        return self._padded(np.where(self._is_hit, self.free, np.inf), np.inf)

    @cached_property
    def _ends(self) -> Floats:
        return np.asarray(np.maximum(self._padded_hits[2:-2], self._padded_hits[3:-1]))

    @cached_property
    def _surfaces(self) -> tuple[Floats, Floats]:
        """The nearest and farthest range of the surface between each beam and the next."""
        near = np.minimum(self._padded_hits[2:-2], self._padded_hits[3:-1])
        return near, np.where(self._ends < near + _ONE_SURFACE, self._ends, near)

    @cached_property
    def _known(self) -> Floats:
        """A narrow run of invalid beams is taken to be like the beams on both sides of it."""
        known = np.where(self._is_hit, np.inf, self.free)
        valid = np.flatnonzero(known)
        if 0 < len(valid) < len(known):
            holes = np.flatnonzero(known == 0)
            following = np.searchsorted(valid, holes)
            before, after = valid[following - 1], valid[following % len(valid)]
            is_narrow = (after - before) % len(known) * self.spacing < _WIDEST_HOLE
            is_narrow &= (before < after) | (self.is_all_round and len(valid) > 1)
            known[holes] = np.where(is_narrow, np.minimum(known[before], known[after]), 0.0)
        return self._padded(known, 0.0)[2:-2]
