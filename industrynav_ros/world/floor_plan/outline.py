"""From cells to shapes: the open floor, the hall around it, and what stands in the hall."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Polygon, affinity
from shapely.geometry.polygon import orient

from industrynav_ros.core.arrays import Flags
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.floor_plan.grid import MapGrid
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.polygons import polygons_of

MAX_OBSTACLES, MAX_RUNS = 5_000, 200_000
_FINEST_CELL, _COARSEST_CELL = 0.05, 0.15
_MOST_CELLS = 2000
_NARROWEST = 0.45
"""Gaps under this are closed. No body passes them, and most are a scanner's rays into a load."""
_WALL_NOISE = 0.12
_SLIVER = 0.02
_DEEPEST_BUMP = 0.6
_WIDEST_PENINSULA = 4.0


class TracedFloor(NamedTuple):
    shape: Polygon
    """The largest connected floor, in the map's frame."""
    apart: float = 0.0
    """Square metres of floor that are cut off from it."""
    blur: float = 0.0
    """Metres by which its sides may lie within the plan's, where a large plan was read in larger cells."""
    smoothing: float = 0.0
    """Metres by which they may lie to either side, besides."""


def open_floor(grid: MapGrid, path: Path) -> TracedFloor:
    free, cell = _coarsened(grid)
    if not free.any():
        return TracedFloor(Polygon())
    count, labels, stats, _ = cv2.connectedComponentsWithStats(_roomy(free, cell), connectivity=4)
    if count == 1:
        return TracedFloor(Polygon())
    areas = stats[1:, cv2.CC_STAT_AREA] * cell**2
    cells = labels == 1 + areas.argmax()
    _require_traceable(cells, path)
    smoothing, blur = min(cell, 0.1) * 0.9, (cell - grid.resolution) * math.sqrt(2)
    shape = _traced(cells, cell).simplify(smoothing)
    turned = affinity.rotate(shape, grid.origin.yaw, origin=(0, 0), use_radians=True)
    placed = affinity.translate(turned, *grid.origin.point)
    return TracedFloor(placed, float(areas.sum() - areas.max()), blur, smoothing)


def _roomy(free: Flags, cell: float) -> NDArray[np.uint8]:
    """Where a small square fits, which keeps corners, or a disc, which keeps passages that run askew."""
    side = max(1, round(_NARROWEST / cell))
    disc = np.hypot(*(np.indices((side, side)) - (side - 1) / 2)) <= side / 2
    padded = np.pad(free, 1).astype(np.uint8)
    roomy = np.zeros_like(padded)
    for kernel in (np.ones((side, side), np.uint8), disc.astype(np.uint8)):
        fits = cv2.erode(padded, kernel, anchor=(0, 0), borderValue=(0,))
        roomy[cv2.dilate(fits, kernel, anchor=(side - 1, side - 1)) > 0] = 1
    return roomy[1:-1, 1:-1]


def _coarsened(grid: MapGrid) -> tuple[Flags, float]:
    """Larger cells, each free only if all of it is."""
    rows, columns = np.flatnonzero(grid.free.any(axis=1)), np.flatnonzero(grid.free.any(axis=0))
    extent = max(rows[-1] - rows[0], columns[-1] - columns[0])
    least, most = (int(size / grid.resolution + 1e-9) for size in (_FINEST_CELL, _COARSEST_CELL))
    factor = max(1, least, min(math.ceil(extent / _MOST_CELLS), most))
    height, width = (side // factor for side in grid.free.shape)
    blocks = grid.free[: height * factor, : width * factor].reshape(height, factor, width, factor)
    return np.asarray(blocks.all(axis=(1, 3))), grid.resolution * factor


def _require_traceable(cells: Flags, path: Path) -> None:
    padded = np.pad(cells, 1)
    runs = np.count_nonzero(padded[:, 1:] & ~padded[:, :-1])
    islands = cv2.connectedComponents((~padded).astype(np.uint8))[0] - 2
    if islands > MAX_OBSTACLES:
        raise InputError(
            f"{path} shows {islands:,} separate obstacles, past the limit of {MAX_OBSTACLES:,}. "
            "Erase the specks of noise from the image."
        )
    if runs > MAX_RUNS:
        raise InputError(
            f"{path}: The floor is too ragged: its rows break into {runs:,} runs of free cells, past the "
            f"limit of {MAX_RUNS:,}. Check resolution, and erase the noise from the image."
        )


def _traced(cells: Flags, cell: float) -> Polygon:
    """Along the cells' edges. OpenCV's contours run through their centres, and would thicken every wall."""
    changes = np.diff(np.pad(cells, ((0, 0), (1, 1))).astype(np.int8), axis=1)
    (rows, starts), (_, ends) = np.nonzero(changes == 1), np.nonzero(changes == -1)
    return affinity.scale(
        shapely.union_all(shapely.box(starts, rows, ends, rows + 1)), cell, cell, origin=(0, 0)
    )


def enclosure(floor: Polygon) -> Polygon:
    """The inside of the outer walls, with whatever stands against them."""
    rim, reach = Polygon(floor.exterior), _WIDEST_PENINSULA / 2
    smooth = rim.simplify(_WALL_NOISE)
    # Mitres that were cut short on the way out take floor with them on the way back.
    closed = _grown(_grown(smooth, reach), -reach).union(smooth)
    return Polygon(max(parts(closed), key=lambda part: part.area).exterior).simplify(_WALL_NOISE)


def contents(floor: Polygon, hall: Polygon) -> tuple[list[Polygon], list[Polygon]]:
    """What stands in a hall, and the bumps that belong to its walls. Mere ripples in them are left out."""
    rim, core = Polygon(floor.exterior), _grown(hall, -_DEEPEST_BUMP)
    deep = _grown(hall, -1.5 * _WALL_NOISE).difference(rim)
    attached = thick_parts(_grown(deep, 2 * _WALL_NOISE).intersection(hall).difference(rim), _SLIVER)
    standing = [*map(Polygon, floor.interiors), *(part for part in attached if part.intersects(core))]
    return standing, [_grown(part, _SLIVER) for part in attached if not part.intersects(core)]


def thick_parts(shape: Polygon, thickness: float) -> list[Polygon]:
    return parts(without_necks(shape, thickness).intersection(shape))


def without_necks(shape: Polygon, thickness: float) -> Polygon:
    """The parts of a shape that are at least so thick. Their corners may stand out of the shape."""
    return _grown(_grown(shape, -thickness / 2), thickness / 2)


def _grown(shape: Polygon, distance: float) -> Polygon:
    """GEOS can leave mitres that cross, on which the next operation would fail."""
    with np.errstate(divide="ignore", invalid="ignore"):
        grown = shape.buffer(distance, join_style="mitre", mitre_limit=2)
    return grown if grown.is_valid else shapely.make_valid(grown, method="structure", keep_collapsed=False)


def parts(shape: shapely.Geometry) -> list[Polygon]:
    return [part for part in polygons_of(shape) if part.area > 4e-4]


def without_holes(shape: shapely.Geometry) -> Iterator[Polygon]:
    """Simple polygons on a millimetre grid that make up a shape, as a prism needs them."""
    for part in parts(shapely.set_precision(shape, 0.001)):
        if not part.interiors:
            yield part
            continue
        west, south, east, north = part.bounds
        hole_west, _, hole_east, _ = part.interiors[0].bounds
        cut = (hole_west + hole_east) / 2
        for half in (shapely.box(west, south, cut, north), shapely.box(cut, south, east, north)):
            yield from without_holes(part.intersection(half))


def rectangle(shape: Polygon) -> Area:
    """The smallest rectangle round a shape, with u along its longer side."""
    a, b, _, d = orient(shapely.oriented_envelope(shape)).exterior.coords[:4]
    area = Area.along(a, b, math.dist(a, d))
    return area if area.length >= area.depth else area.crosswise.from_back
