"""Roofs over any footprint."""

import math
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Collider, Color
from industrynav_ros.world.kit.blueprint import block
from industrynav_ros.world.kit.city.faces import Walls, facets, level, normals_of, prisms, triangles_of
from industrynav_ros.world.kit.mesh import Look, Mesh
from industrynav_ros.world.kit.shapes import box
from industrynav_ros.world.polygons import polygons_of
from industrynav_ros.world.rng import Rng

RoofShape = Literal["flat", "pitched", "pointed", "dome"]
RoofColor = Literal["grey", "black", "red", "brown", "green", "white", "gold"]
ROOF_COLORS: dict[RoofColor, Color] = {
    "grey": (0.56, 0.57, 0.58),
    "black": (0.3, 0.31, 0.33),
    "red": (0.6, 0.34, 0.27),
    "brown": (0.47, 0.36, 0.3),
    "green": (0.45, 0.57, 0.52),
    "white": (0.82, 0.82, 0.8),
    "gold": (0.88, 0.72, 0.25),
}
_DEEPEST_SLOPE = 5.5
_PITCH = 0.58
_FAR = 300.0
_PROFILES = {
    "pointed": [(1 - share, share) for share in (0, 0.25, 0.5, 0.75, 1)],
    "dome": [(math.cos(turn), math.sin(turn)) for turn in np.linspace(0, math.pi / 2, 6).tolist()],
}


class BuiltRoof(NamedTuple):
    mesh: Mesh
    colliders: list[Collider]


def roof(
    shape: shapely.Geometry, z: float, kind: RoofShape, color: RoofColor, rise: float | None
) -> BuiltRoof:
    """`rise` is the height of a dome or a point."""
    look = Look("roof_tiles" if color in ("red", "brown") else "roof_metal", ROOF_COLORS[color])
    if kind == "flat":
        return _flat(shape, z, look._replace(texture="roof_felt"))
    if kind == "pitched":
        return _pitched(shape, z, look)
    return _tapered(shape, z, _PROFILES[kind], rise or math.sqrt(shape.area / math.pi), look)


def _flat(shape: shapely.Geometry, z: float, look: Look) -> BuiltRoof:
    """With a pale rim, and a stair head and air conditioners where there is room."""
    inner = shape.buffer(-0.5, join_style="mitre")
    mesh = level(inner, z, look, 8) + level(shape - inner, z, Look("plaster", (0.78, 0.77, 0.75)), 4)
    rng, room, colliders = Rng(round(shape.area)), shape.buffer(-3.2, join_style="mitre"), []
    west, south, east, north = shape.bounds
    for index in range(min(int(room.area / 60) + 1, 7) if room.area else 0):
        x, y = round(rng.between(west, east), 2), round(rng.between(south, north), 2)
        if shapely.contains_xy(room, x, y):
            half, top, grey = (2.2, 2.6, 0.72) if index == 0 else (rng.between(0.7, 1.4), 1.2, 0.85)
            spans = (x - half, x + half), (y - half * 0.7, y + half * 0.7)
            mesh += box(*spans, (z, z + top), Look("paint", (grey, grey, grey)))
            colliders.append(block(*spans, z + top, z))
    return BuiltRoof(mesh.until(_FAR, level(shape, z, look, 8)), colliders)


def _pitched(shape: shapely.Geometry, z: float, look: Look) -> BuiltRoof:
    """It slopes up from every wall, courtyards' too, to a level top that a narrow house hardly has."""
    depth = min(0.92 * shapely.maximum_inscribed_circle(shape, 0.1).length, _DEEPEST_SLOPE)
    top, rise = shape.buffer(-depth, join_style="mitre") & shape.buffer(-depth / 2), depth * _PITCH
    flat = triangles_of(shape - top)
    raised = shapely.distance(shapely.points(flat), shape.boundary) > depth / 4
    slopes = _covered(np.dstack([flat, z + rise * raised]), look)
    steps = []
    for share in (0, 1 / 3, 2 / 3):
        steps += prisms(shape.buffer(-depth * share, join_style="mitre"), z, z + rise * (share + 1 / 3))
    return BuiltRoof(slopes + level(top, z + rise, look, 3.5), steps)


def _tapered(
    shape: shapely.Geometry, z: float, profile: list[tuple[float, float]], rise: float, look: Look
) -> BuiltRoof:
    """The outline shrinks towards its middle as it rises."""
    solid = shapely.Polygon(max(polygons_of(shape), key=shapely.area).exterior)
    middle, walls = shapely.get_coordinates(solid.centroid)[0], Walls.round(solid)
    quads, colliders = [], []
    for (wide, low), (narrow, high) in pairwise(profile):
        rows = ((walls.starts, wide, low), (walls.ends, wide, low), (walls.ends, narrow, high))
        corners = [
            np.c_[middle + (points - middle) * scale, np.full(len(points), z + rise * share)]
            for points, scale, share in (*rows, (walls.starts, narrow, high))
        ]
        quads.append(np.stack(corners, axis=1))
        outline = middle + (walls.starts - middle) * wide
        colliders += prisms(shapely.Polygon(outline), z + rise * low, z + rise * high)
    return BuiltRoof(_covered(np.concatenate(quads), look), colliders)


def _covered(corners: Floats, look: Look) -> Mesh:
    """Seams run down each slope, and rows of tiles along it."""
    normals = normals_of(corners)
    turns = np.arctan2(normals[:, 1], normals[:, 0])[:, None]
    x, y, cos, sin = corners[..., 0], corners[..., 1], np.cos(turns), np.sin(turns)
    return facets(corners, look, np.dstack([y * cos - x * sin, -x * cos - y * sin]) / 3.5)
