"""Polygons and segments from outlines that anyone may have drawn."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from industrynav_ros.core.arrays import Flags, Floats

MAX_CROSSINGS = 2_000
"""Of one shape's lines with each other. A scribble has millions, and each would become a corner."""
_BATCH = 100
_SUBPIXEL_BITS = 8


class ShapeError(ValueError):
    """Nothing can be built of this shape."""


def polygons_of(shape: shapely.Geometry) -> NDArray[np.object_]:
    parts = shapely.get_parts(shapely.get_parts(shape))
    return np.asarray(parts[(shapely.get_type_id(parts) == 3) & ~shapely.is_empty(parts)])


def rasterised(shapes: ArrayLike, size: Sequence[int], to_cells: Callable[[Floats], Floats]) -> Flags:
    """The cells that the polygons touch. `to_cells` turns rows of x and y into columns and rows."""
    cells = np.zeros(size, np.uint8)
    for polygon in polygons_of(shapes):
        rings = [to_cells(shapely.get_coordinates(ring)) for ring in shapely.get_rings(polygon)]
        fixed = [np.rint(ring * 2**_SUBPIXEL_BITS).astype(np.int32) for ring in rings]
        cv2.fillPoly(cells, fixed, (1,), shift=_SUBPIXEL_BITS)
    return cells.astype(bool)


def segments_of(lines: Sequence[ArrayLike]) -> tuple[Floats, Floats]:
    """The starts and ends of all the segments that have a length."""
    arrays = [np.asarray(line, dtype=float) for line in lines]
    starts, ends = np.concatenate([a[:-1] for a in arrays]), np.concatenate([a[1:] for a in arrays])
    real = np.abs(ends - starts).max(axis=1) > 1e-100
    return starts[real], ends[real]


def mended(outline: ArrayLike, holes: Sequence[ArrayLike] = ()) -> shapely.Geometry:
    """A valid polygon or several, even if the rings cross. It may be empty."""
    polygon = shapely.Polygon(outline, holes)
    if polygon.is_valid:
        return polygon
    require_untangled([outline, *holes])
    return shapely.union_all(polygons_of(shapely.make_valid(polygon)))


def require_untangled(lines: Sequence[ArrayLike]) -> None:
    segments = shapely.linestrings(np.stack(segments_of(lines), axis=1))
    tree, meetings = shapely.STRtree(segments), 0
    for first in range(0, len(segments), _BATCH):
        meetings += tree.query(segments[first : first + _BATCH], "crosses").shape[1]
        if meetings > 2 * MAX_CROSSINGS:
            raise ShapeError(f"Its lines are past the limit of {MAX_CROSSINGS:,} crossings. Untangle them.")
