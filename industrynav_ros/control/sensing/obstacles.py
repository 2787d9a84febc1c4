"""What stands still: the map, placed in odometry's frame, and the points that the sensors have shown."""

import cmath
import math

import numpy as np

from industrynav_ros.control.sensing.depth import DepthSweep
from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.geometry import Points, place

_SPACING = 0.07
"""Metres between two remembered points of one surface."""
_AROUND = np.array([[0], [1 + 1j], [1 - 1j], [-1 + 1j], [-1 - 1j], [1], [-1], [1j], [-1j]])


class PlacedMap:
    """A map whose own frame has its origin at `origin`. No call costs more for a larger map."""

    def __init__(self, floor_map: OccupancyMap, origin: Pose) -> None:
        self._cells = floor_map.cells
        self._corner = place(origin.carried(floor_map.corner))
        self._cell_axis = cmath.rect(floor_map.resolution, origin.yaw)

    def is_occupied(self, points: Points) -> Flags:
        """Whether each point is in an occupied cell. Nothing outside the map is."""
        cells = (points - self._corner) / self._cell_axis
        height, width = self._cells.shape
        found = (cells.real >= 0) & (cells.real < width) & (cells.imag >= 0) & (cells.imag < height)
        inside = cells[found]
        found[found] = self._cells[inside.imag.astype(np.intp), inside.real.astype(np.intp)]
        return np.asarray(found)

    def explains(self, points: Points, margin: float = 0.08) -> Flags:
        """Whether each point is in or beside an occupied cell."""
        found = self.is_occupied(points)
        found[~found] = self.is_occupied(points[~found] + margin * _AROUND).any(axis=0)
        return found

    def edges(self, south_west: complex, north_east: complex) -> Points:
        """The centres of the occupied cells that border on free ones, in a box and maybe around it."""
        across = complex(south_west.real, north_east.imag), complex(north_east.real, south_west.imag)
        corners = (np.array([south_west, north_east, *across]) - self._corner) / self._cell_axis
        west, south = (max(math.floor(part.min()), 0) for part in (corners.real, corners.imag))
        east, north = (max(math.ceil(part.max()), 0) for part in (corners.real, corners.imag))
        window = self._cells[south:north, west:east]
        is_edge = window.copy()
        is_edge[1:-1, 1:-1] &= ~(window[2:, 1:-1] & window[:-2, 1:-1] & window[1:-1, 2:] & window[1:-1, :-2])
        rows, columns = np.divmod(np.flatnonzero(is_edge), max(window.shape[1], 1))
        return np.asarray(self._corner + (columns + west + 0.5 + 1j * (rows + south + 0.5)) * self._cell_axis)


class SeenObstacles:
    """Points are kept until the sensor that saw them sees past them, or they are `radius` metres behind.

    The two sensors are kept apart, since a scan passes over and under much that the camera sees.
    """

    def __init__(self, radius: float) -> None:
        self._radius = radius
        self._scanned: Points = np.empty(0, complex)
        self._filmed: Points = np.empty(0, complex)
        self._heights: Floats = np.empty(0)

    @property
    def points(self) -> Points:
        return np.concatenate([self._filmed, self._scanned])

    def add_scan(self, sweep: Sweep, wanted: Flags) -> None:
        """`wanted` says which of the sweep's points to remember."""
        points = np.concatenate([sweep.points[wanted], self._scanned[~sweep.sees_through(self._scanned)]])
        self._scanned = points[self._thinned(points, sweep.origin)]

    def add_depth(self, frame: DepthSweep, wanted: Flags) -> None:
        stays = ~frame.shows_gone(self._filmed, self._heights)
        points = np.concatenate([frame.points[wanted], self._filmed[stays]])
        heights = np.concatenate([frame.heights[wanted], self._heights[stays]])
        kept = self._thinned(points, frame.origin)
        self._filmed, self._heights = points[kept], heights[kept]

    def forget(self, gone: Flags) -> None:
        """Drop some of `points`."""
        stays_filmed, stays_scanned = np.split(~gone, [len(self._filmed)])
        self._filmed, self._heights = self._filmed[stays_filmed], self._heights[stays_filmed]
        self._scanned = self._scanned[stays_scanned]

    def _thinned(self, points: Points, sensor: complex) -> Indices:
        """The first point in each small cell within the radius."""
        near = np.flatnonzero(np.abs(points - sensor) < self._radius)
        cells = points[near] / _SPACING
        keys = (np.floor(cells.real).astype(np.int64) << 32) + np.floor(cells.imag).astype(np.int64)
        return np.asarray(near[np.unique(keys, return_index=True)[1]])
