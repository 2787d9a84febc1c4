"""Which floor a planner has looked at, and how much more it would see from a pose."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from industrynav_ros.control.planning.costmap import Grid
from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.navigation.planners.mapper_grid import RANGE, DepthScan
from industrynav_ros.world.geometry import Points, rows

Interest = Callable[[Points], Floats]
"""How much a look at each of these places is worth, from 0 to 1."""

_CELL = 0.5
_SPARE = 10.0
"""Metres by which the grid grows beyond need, so that it seldom has to."""
_SCREENS = (1.0, 2.3)
"""The heights between which a thing hides what is behind it. A wall shows there above low goods."""
_OUTDOORS = 0.02
"""What floor is worth that lies beyond every wall and all of the roof that has been seen."""
_SCRAP = 3.0
"""Square metres of new floor for which no view is worth going to."""
_RAYS = np.exp(1j * math.tau * (np.arange(64) + 0.5) / 64)


class Coverage:
    """For each cell of floor, the least distance from which it has been seen. It grows with the travels."""

    def __init__(self) -> None:
        self._grid = Grid(0j, 0, 0, _CELL)
        self._centres: Points = np.empty((0, 0), complex)
        self._seen_from: Floats = np.empty((0, 0))
        self._is_screen: Flags = np.empty((0, 0), bool)
        self._hull: Points = np.empty(0, complex)
        self._quarters_faced: set[int] = set()

    def add(self, scan: DepthScan, yaw: float) -> None:
        self._grow_round(scan.origin)
        row, column = self._cell_of(scan.origin)
        reach = round(RANGE / _CELL)
        window = np.s_[row - reach : row + reach, column - reach : column + reach]
        centres = self._centres[window]
        distances = np.where(scan.sees_past(centres, 0.0), np.abs(centres - scan.origin), np.inf)
        np.minimum(self._seen_from[window], distances, out=self._seen_from[window])
        x, y, z = scan.cloud
        points = scan.origin + x + 1j * y
        self._is_screen[window] &= distances == np.inf
        is_screen = (z > _SCREENS[0]) & (z < _SCREENS[1]) & (x * x + y * y < RANGE**2)
        self._is_screen.flat[self._grid.cells_of(points[is_screen])] = True
        points = np.concatenate([self._hull, points[::7], [scan.origin]])
        corners = cv2.convexHull(rows(points).astype(np.float32), returnPoints=False)
        self._hull = points[corners.ravel().astype(np.intp)]
        self._quarters_faced.add(round(yaw / (math.pi / 2)) % 4)

    def has_seen_round(self, position: complex) -> bool:
        """Whether the floor there, or right beside it, has been seen from any distance."""
        row, column = self._cell_of(position)
        return bool(self._seen_from[row - 1 : row + 2, column - 1 : column + 2].min() < math.inf)

    def outlook(self, obstacles: Points, sight: float, interest: Interest | None) -> "Outlook":
        """What is left to see, where floor counts as seen only from within `sight` metres."""
        unseen = (self._seen_from > sight).ravel().astype(float)
        indoors = np.zeros(self._grid.shape, np.uint8)
        cv2.fillConvexPoly(indoors, rows((self._hull - self._grid.corner) / _CELL).astype(np.int32), (1,))
        is_indoors = indoors.ravel() > 0
        if len(self._quarters_faced) == 4:
            unseen[~is_indoors] *= _OUTDOORS
        weights = np.ones(len(unseen))
        if interest:
            weights[is_indoors] = interest(self._centres.ravel()[is_indoors])
            weights[~is_indoors] = weights[is_indoors].mean()
        is_blocked = self._is_screen.flatten()
        is_blocked[self._grid.cells_of(obstacles)] = True
        # What lies right behind a surface is taken for the inside of a thing, so no ray slips through a gap.
        is_beside = cv2.dilate(
            is_blocked.reshape(self._grid.shape).astype(np.uint8), np.ones((3, 3), np.uint8)
        )
        is_blocked |= ((is_beside > 0) & (self._seen_from == np.inf)).ravel()
        return Outlook(self._grid, np.stack([unseen, unseen * weights]), is_blocked, sight)

    def _cell_of(self, position: complex) -> tuple[int, int]:
        cell = (position - self._grid.corner) / _CELL
        return int(cell.imag), int(cell.real)

    def _grow_round(self, position: complex) -> None:
        """Rays from the farthest floor that was seen must still end inside the grid."""
        old, needed = self._grid, 2 * RANGE + 2 * _CELL
        low, high = position - old.corner, old.far_corner - position
        if min(low.real, low.imag, high.real, high.imag) > needed:
            return
        margin = (needed + _SPARE) * (1 + 1j)
        corners = np.array([position - margin, position + margin])
        if self._seen_from.size:
            corners = np.append(corners, [old.corner, old.far_corner])
        south_west = complex(corners.real.min(), corners.imag.min())
        north_east = complex(corners.real.max(), corners.imag.max())
        self._grid = Grid.over(south_west, north_east - south_west + 2 * _CELL * (1 + 1j), _CELL)
        self._centres = self._grid.centres().reshape(self._grid.shape)
        seen_from, is_screen = np.full(self._grid.shape, np.inf), np.zeros(self._grid.shape, bool)
        if self._seen_from.size:
            row, column = self._cell_of(old.corner + _CELL * (0.5 + 0.5j))
            kept = np.s_[row : row + old.shape[0], column : column + old.shape[1]]
            seen_from[kept], is_screen[kept] = self._seen_from, self._is_screen
        self._seen_from, self._is_screen = seen_from, is_screen


class Outlook:
    """Casts rays over the grid. They pass through floor that was never seen, and end at known obstacles."""

    def __init__(self, grid: Grid, worth: Floats, is_blocked: Flags, sight: float) -> None:
        """`worth` has two rows: how far each cell is unseen, and the same weighted by its interest."""
        self._grid, self._worth, self._is_blocked = grid, worth, is_blocked
        distances = np.arange(_CELL, min(sight, RANGE), _CELL)
        cells = _RAYS[:, None] * distances / _CELL
        self._offsets = (np.rint(cells.imag) * grid.shape[1] + np.rint(cells.real)).astype(np.intp)
        self._areas = distances * _CELL * math.tau / len(_RAYS)

    def gains(self, positions: Points, headings: Floats, field_of_view: float) -> Floats:
        """The square metres of new floor that each pose would show, weighted by their interest."""
        origins, origin_of = np.unique(self._grid.cells_of(positions), return_inverse=True)
        cells = origins[:, None, None] + self._offsets
        is_hidden = np.logical_or.accumulate(self._is_blocked.take(cells, mode="clip"), axis=-1)
        along_rays = (self._worth.take(cells, axis=1, mode="clip") * ~is_hidden) @ self._areas
        is_in_view = (_RAYS * np.exp(-1j * headings)[:, None]).real > math.cos(field_of_view / 2)
        area, weighted = (along_rays[:, origin_of] * is_in_view).sum(axis=-1)
        return np.asarray(weighted * (1 - _SCRAP / np.maximum(area, _SCRAP)))
