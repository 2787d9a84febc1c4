"""The solids that assets are made of. A texture's `tile` is the metres that one repeat covers."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.kit.mesh import Look, Mesh, Patch

Span = float | tuple[float, float]
"""From and to, or a width that is centred on zero."""
Vector = tuple[float, float, float]
Outline = Sequence[tuple[float, float]]
Window = tuple[float, float, float, float]
"""The part of a texture that a face shows: left, bottom, right, top."""

WHOLE: Window = (0.0, 0.0, 1.0, 1.0)
SIDES = "xXyY"
"""A box's faces go by their axis, with a capital for the positive end."""
STANDING = SIDES + "Z"
ALL = STANDING + "z"

# Each face's bottom left corner on the unit cube, and the ways right and up as seen from outside.
_FACES = {
    "x": ((0, 1, 0), (0, -1, 0), (0, 0, 1)),
    "X": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "y": ((0, 0, 0), (1, 0, 0), (0, 0, 1)),
    "Y": ((1, 1, 0), (-1, 0, 0), (0, 0, 1)),
    "z": ((0, 1, 0), (1, 0, 0), (0, -1, 0)),
    "Z": ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
}
_CORNERS = ((0, 0), (1, 0), (1, 1), (0, 1))


def ends(span: Span) -> tuple[float, float]:
    return span if isinstance(span, tuple) else (-span / 2, span / 2)


def box(
    x: Span,
    y: Span,
    z: Span,
    look: Look,
    faces: str = STANDING,
    tile: float | tuple[float, float] | None = None,
    window: Window = WHOLE,
) -> Mesh:
    """Each face shows `window` once, unless a `tile` repeats it. A tile's side of 0 spans the face."""
    (x0, x1), (y0, y1), (z0, z1) = ends(x), ends(y), ends(z)
    size = (x1 - x0, y1 - y0, z1 - z0)
    unit, axes, triangles = _unit_box(faces)
    left, bottom, right, top = window
    vertices = unit * (*size, 1, 1, 1, right - left, top - bottom) + (x0, y0, z0, 0, 0, 0, left, bottom)
    if tile:
        for column, metres in enumerate(tile if isinstance(tile, tuple) else (tile, tile)):
            if metres:
                vertices[:, 6 + column] *= np.take(size, axes[column]) / metres
    return Mesh((Patch(look, vertices, triangles),))


def plate(face: str, at: float, across: Span, up: Span, look: Look, window: Window = WHOLE) -> Mesh:
    """One face, `at` along its own axis. The two spans are the other axes, in the order x, y, z."""
    spans = [across, up]
    spans.insert("xyz".index(face.lower()), (at, at))
    return box(spans[0], spans[1], spans[2], look, face, window=window)


def bar(start: Vector, end: Vector, width: float, depth: float, look: Look, faces: str = SIDES) -> Mesh:
    """A box between two points. `depth` is its level thickness, along y when it is upright."""
    dx, dy, dz = (b - a for a, b in zip(start, end, strict=True))
    upright = box(width, depth, (0, math.hypot(dx, dy, dz)), look, faces)
    leaning = upright.pitched(math.degrees(math.atan2(math.hypot(dx, dy), dz)))
    return leaning.yawed(math.degrees(math.atan2(dy, dx))).at(*start)


def lathe(profile: Outline, look: Look, sides: int = 10) -> Mesh:
    """A smooth solid of revolution about z, from (radius, z) pairs that climb its outside."""
    return loft([(0.0, z, radius, radius) for radius, z in profile], look, sides)


def loft(rings: Sequence[tuple[float, float, float, float]], look: Look, sides: int = 8) -> Mesh:
    """A smooth skin over level ellipses (x, z, radius along x, radius along y).

    The texture wraps it once, with its middle facing +x.
    """
    x, z, rx, ry = np.array(rings, dtype=float).T[:, :, None]
    u = np.linspace(0, 1, sides + 1)
    cos, sin = -np.cos(2 * np.pi * u), -np.sin(2 * np.pi * u)
    points = np.stack(np.broadcast_arrays(x + rx * cos, ry * sin, z), axis=-1)
    around = np.stack(np.broadcast_arrays(-(rx + 1e-6) * sin, (ry + 1e-6) * cos, 0.0), axis=-1)
    steps = _unit(np.diff(points, axis=0))
    along = np.concatenate([steps[:1], steps[:-1] + steps[1:], steps[-1:]])
    v = (z - z.min()) / (np.ptp(z) or 1.0)
    uvs = np.stack(np.broadcast_arrays(u, v), axis=-1)
    vertices = np.concatenate([points, _unit(np.cross(around, along)), uvs], axis=-1).reshape(-1, 8)
    return Mesh((Patch(look, vertices, _skin(tuple(ring[2] > 0 for ring in rings), sides)),))


def disc(radius: float, z: float, look: Look, sides: int = 10) -> Mesh:
    """A disc that faces up, fits a lathe of as many sides, and shows the circle inside its texture."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    vertices = np.tile([0, 0, z, 0, 0, 1.0, 0, 0], (sides, 1))
    rim = -np.c_[np.cos(angles), np.sin(angles)]
    vertices[:, :2], vertices[:, 6:] = rim * radius, (rim + 1) / 2
    fan = np.array([(0, i, i + 1) for i in range(1, sides - 1)], np.int32)
    return Mesh((Patch(look, vertices, fan),))


def cylinder(radius: float, z: Span, look: Look, sides: int = 10) -> Mesh:
    bottom, top = ends(z)
    return lathe([(radius, bottom), (radius, top)], look, sides) + disc(radius, top, look, sides)


def sheet(outline: Outline, z: float, look: Look, tile: float = 1.0) -> Mesh:
    """A simple polygon that faces up."""
    points, triangles = _triangulate(tuple(outline))
    vertices = np.tile([0, 0, z, 0, 0, 1.0, 0, 0], (len(points), 1))
    vertices[:, :2], vertices[:, 6:] = points, points / tile
    return Mesh((Patch(look, vertices, triangles),))


def prism(outline: Outline, z: Span, look: Look, tile: float = 1.0) -> Mesh:
    """The sides and top of an upright prism over a simple polygon."""
    (bottom, top), starts = ends(z), _triangulate(tuple(outline))[0]
    edges = np.roll(starts, -1, axis=0) - starts
    lengths = np.hypot(*edges.T)
    right, up = np.array(_CORNERS, dtype=float).T
    vertices = np.zeros((len(starts), 4, 8))
    vertices[..., :2] = starts[:, None] + edges[:, None] * right[:, None]
    vertices[..., 2] = bottom + up * (top - bottom)
    vertices[..., 3:5] = (edges[:, ::-1] * (1, -1) / lengths[:, None])[:, None]
    vertices[..., 6] = (np.cumsum(lengths)[:, None] - lengths[:, None] * (1 - right)) / tile
    vertices[..., 7] = vertices[..., 2] / tile
    sides = Mesh((Patch(look, vertices.reshape(-1, 8), _quads(len(starts))),))
    return sides + sheet(outline, top, look, tile)


def slab(profile: Outline, y: Span, look: Look) -> Mesh:
    """A side view, given in x and z, drawn out along y."""
    right, left = ends(y)
    underside = sheet([(x, -z) for x, z in profile], left, look).rolled(180)
    return (prism(profile, (-left, -right), look) + underside).rolled(90)


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))


def _quads(count: int) -> NDArray[np.int32]:
    faces = np.array([0, 1, 2, 0, 2, 3]) + 4 * np.arange(count)[:, None]
    return np.asarray(faces.reshape(-1, 3), np.int32)


@cache
def _unit_box(faces: str) -> tuple[Floats, NDArray[np.intp], NDArray[np.int32]]:
    rows, axes = [], []
    for face in faces:
        origin, right, up = map(np.array, _FACES[face])
        rows += [[*(origin + u * right + v * up), *np.cross(right, up), u, v] for u, v in _CORNERS]
        axes += 4 * [(abs(right).argmax(), abs(up).argmax())]
    return np.array(rows, dtype=float), np.array(axes).T, _quads(len(faces))


@cache
def _skin(is_open: tuple[bool, ...], sides: int) -> NDArray[np.int32]:
    """A ring that has closed to a point takes one triangle a side instead of two."""
    faces = []
    for ring in range(len(is_open) - 1):
        for low in range(ring * (sides + 1), ring * (sides + 1) + sides):
            high = low + sides + 1
            faces += is_open[ring] * [(low, low + 1, high + 1)] + is_open[ring + 1] * [(low, high + 1, high)]
    return np.array(faces, np.int32)


def _triangulate(outline: Outline) -> tuple[Floats, NDArray[np.int32]]:
    """The corners, counter-clockwise and none twice, and triangles over them."""
    polygon = shapely.orient_polygons(shapely.remove_repeated_points(shapely.Polygon(outline)))
    points = shapely.get_coordinates(polygon)[:-1]
    index = {(x, y): i for i, (x, y) in enumerate(points.tolist())}
    triangles = shapely.orient_polygons(shapely.constrained_delaunay_triangles(polygon))
    corners = [index[x, y] for x, y in shapely.get_coordinates(triangles).tolist()]
    return points, np.array(corners, np.int32).reshape(-1, 4)[:, :3]
