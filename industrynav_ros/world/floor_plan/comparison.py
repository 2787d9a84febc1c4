"""The last step of an import: the finished world against the cells of its plan."""

import cmath
import math
from pathlib import Path

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.body import Body
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.floor_plan.grid import TOLERANCE, MapGrid, Mask
from industrynav_ros.world.floor_plan.outline import TracedFloor
from industrynav_ros.world.generate.shell import WALL
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles
from industrynav_ros.world.polygons import polygons_of

_CELL = 0.05
_MOST_CELLS = 9_000_000
"""Larger cells than `_CELL` are divided, while that gives no more than these."""
_SUBPIXEL_BITS = 8


def require_like_plan(world: World, grid: MapGrid, floor: TracedFloor, path: Path) -> None:
    """Raise InputError if open floor was lost or a wall was opened, beyond the tolerance."""
    plan = _Canvas(grid)
    body = obstacles(world, Body().height)
    solid = plan.drawn(body.shapes) | ~plan.drawn([shapely.box(*world.bounds).buffer(-WALL / 2)])
    room = plan.distances(~plan.free)
    # What no body can get to from the floor is filled in on purpose.
    regions = cv2.connectedComponents((room > TOLERANCE + 2 * floor.blur).astype(np.uint8), connectivity=4)[1]
    traced = plan.drawn([floor.shape])
    reached = traced | (np.isin(regions, np.unique(regions[traced])) & (regions > 0))
    is_deep, is_alone = (plan.distances(mask) > TOLERANCE for mask in (plan.free, solid))
    faults = {
        "open floor would be built over": solid & reached & (room > TOLERANCE),
        "an obstacle would be open": ~solid & ~plan.free & (is_deep | is_alone),
    }
    for fault, cells in faults.items():
        if cells.any():
            place = plan.place(*np.argwhere(cells)[0])
            raise InputError(
                f"{path} cannot be imported within {TOLERANCE:g} m: at ({place.real:.1f}, {place.imag:.1f}), "
                f"{fault}. Redraw the walls there more plainly, or crop the image."
            )


class _Canvas:
    """The part of a plan that has floor, in cells that are fine enough to compare by."""

    def __init__(self, grid: MapGrid) -> None:
        left, bottom, width, height = cv2.boundingRect(grid.free.astype(np.uint8))
        margin = math.ceil(2 * TOLERANCE / grid.resolution)
        free = np.pad(grid.free[bottom : bottom + height, left : left + width], margin)
        split = max(1, min(math.ceil(grid.resolution / _CELL), math.isqrt(_MOST_CELLS // free.size)))
        self.free = free.repeat(split, axis=0).repeat(split, axis=1)
        self._step = cmath.rect(grid.resolution / split, grid.origin.yaw)
        corner = complex(left - margin, bottom - margin) * split
        self._first = complex(*grid.origin.point) + (corner + 0.5 + 0.5j) * self._step

    def place(self, row: int, column: int) -> complex:
        """Of a cell's centre, in the map's frame."""
        return self._first + complex(column, row) * self._step

    def drawn(self, shapes: NDArray[np.object_] | list[shapely.Polygon]) -> Mask:
        """The cells that any of the shapes touches."""
        cells = np.zeros(self.free.shape, np.uint8)
        for polygon in polygons_of(shapes):
            rings = [
                (shapely.get_coordinates(ring) @ (1, 1j) - self._first) / self._step * 2**_SUBPIXEL_BITS
                for ring in shapely.get_rings(polygon)
            ]
            fixed = [np.rint(np.c_[ring.real, ring.imag]).astype(np.int32) for ring in rings]
            cv2.fillPoly(cells, fixed, (1,), shift=_SUBPIXEL_BITS)
        return cells.astype(bool)

    def distances(self, mask: Mask) -> NDArray[np.float32]:
        """The least that each cell can be from the mask, in metres."""
        between_centres = cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        return np.asarray((between_centres - np.float32(math.sqrt(2))) * np.float32(abs(self._step)))
