"""All that the controller has made of its sensors and its map, in odometry's frame."""

import numpy as np

from industrynav_ros.control.sensing.depth import DepthSweep
from industrynav_ros.control.sensing.lanes import Lanes
from industrynav_ros.control.sensing.obstacles import PlacedMap, SeenObstacles
from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.sensing.track import Track
from industrynav_ros.control.sensing.tracker import Tracker
from industrynav_ros.core.arrays import Flags
from industrynav_ros.world.geometry import Points

_REMEMBERED = 11.0
"""Metres around the robot."""
_AROUND_MOVERS = 0.1
_SKIN = 0.3
"""A place that is hidden, and so near to a surface, is taken to be inside the thing."""


class Surroundings:
    """Moving things are tracked in the scan, and in depth where there is none."""

    def __init__(self) -> None:
        self.map: PlacedMap | None = None
        self.scan: Sweep | None = None
        self.depth: Sweep | None = None
        self.obstacles, self.lanes = SeenObstacles(_REMEMBERED), Lanes()
        self.kept_out: Points = np.empty(0, complex)
        self._tracker = Tracker()

    @property
    def tracks(self) -> list[Track]:
        return self._tracker.tracks

    def add_scan(self, sweep: Sweep) -> None:
        if self.scan is None:
            self._tracker = Tracker()  # The camera's sweeps do not compare with a scan's.
        self.scan = sweep
        self.obstacles.add_scan(sweep, ~self._track(sweep))

    def add_depth(self, sweep: DepthSweep) -> None:
        self.depth = sweep
        if self.scan is None:
            self.obstacles.add_depth(sweep, ~self._track(sweep))
            return
        # The scan forgets a thing as soon as it leaves, which the camera does only if it still looks there.
        is_scanned = self.scan.hits(sweep.points) | self.scan.hides(sweep.points)
        is_scanned |= self._is_on_mover(sweep.points, sweep.time, 3 * _AROUND_MOVERS)
        self.obstacles.add_depth(sweep, ~is_scanned)

    def standing(self, south_west: complex, north_east: complex) -> Points:
        """Points on all that stands in a box. Those that were measured come last."""
        mapped = self.map.edges(south_west, north_east) if self.map else np.empty(0, complex)
        return np.concatenate([mapped, self.kept_out, self.obstacles.points])

    def is_inside_obstacle(self, point: complex) -> bool:
        """By the map if there is one, so that a person who stands on a place does not rule it out."""
        points = np.array([point])
        if self.map:
            return bool(self.map.is_occupied(points)[0])
        is_hidden = any(sweep.hides(points)[0] for sweep in (self.scan, self.depth) if sweep)
        return is_hidden and bool(np.any(np.abs(self.obstacles.points - point) < _SKIN))

    def forget_under(self, centre: complex, radius: float) -> None:
        """Nothing stands where the body is."""
        self.obstacles.forget(np.abs(self.obstacles.points - centre) < radius)

    def _track(self, sweep: Sweep) -> Flags:
        is_mapped = self.map.explains(sweep.points) if self.map else np.zeros(len(sweep.points), bool)
        is_moving = self._tracker.update(sweep, is_mapped)
        self.lanes.note(sweep.time, self.tracks)
        # Until a thing is known to move, its points are remembered like any others.
        young = [track for track in self.tracks if track.is_moving and track.seen == sweep.time]
        if young:
            points = self.obstacles.points
            gone = np.zeros(len(points), bool)
            for track in young:
                near = np.flatnonzero(np.abs(points - track.centre) < abs(track.half_size) + _AROUND_MOVERS)
                gone[near] |= track.distances(points[near]) < _AROUND_MOVERS
            self.obstacles.forget(gone)
        return is_moving

    def _is_on_mover(self, points: Points, time: float, margin: float) -> Flags:
        found = np.zeros(len(points), bool)
        for track in self.tracks:
            if track.is_moving:
                found |= track.distances(points - track.velocity * (time - track.time)) < margin
        return found
