"""Meshes of many faces at once, such as a building's walls. A city has too many to add one by one."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Asset, Collider, Gait
from industrynav_ros.world.kit.mesh import Look, Mesh, Patch
from industrynav_ros.world.polygons import polygons_of, segments_of

UP = np.array([0.0, 0.0, 1.0])
SQUARE = np.array([(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)])

BAY = 3.2
"""The usual width of a window with its share of wall."""
_MOST_PANELS = 32


def outdoor(
    label: str,
    mesh: Mesh,
    colliders: Sequence[Collider] = (),
    traits: Mapping[str, str] | None = None,
    gait: Gait | None = None,
) -> Asset:
    return Asset(label, mesh.surfaces(), tuple(colliders), gait=gait, outdoor=True, traits=traits or {})


def facets(corners: ArrayLike, look: Look, uvs: ArrayLike = SQUARE, normal: Floats | None = None) -> Mesh:
    """Flat faces, each given by three or four corners, counter-clockwise from its bottom left."""
    points = np.asarray(corners, dtype=float)
    if not points.size:
        return Mesh()
    count, sides, _ = points.shape
    vertices = np.empty((count, sides, 8))
    vertices[..., :3], vertices[..., 6:] = points, uvs
    vertices[..., 3:6] = normals_of(points)[:, None] if normal is None else normal
    fan = np.array([0, 1, 2, 0, 2, 3][: 3 * sides - 6], np.int32)
    faces = fan + sides * np.arange(count, dtype=np.int32)[:, None]
    return Mesh((Patch(look, vertices.reshape(-1, 8), faces.reshape(-1, 3)),))


def normals_of(corners: Floats) -> Floats:
    u, v = corners[:, 2] - corners[:, 0], corners[:, -1] - corners[:, 1]
    normals = u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]
    return np.asarray(normals / np.sqrt((normals**2).sum(axis=1, keepdims=True) + 1e-18))


def spanned(starts: Floats, ends: Floats, low: tuple[float, float], high: tuple[float, float]) -> Floats:
    """The corners of a quad along each segment. `low` and `high` are a shift to its right, and a z."""
    edges = ends - starts
    right = edges[:, ::-1] * (1, -1) / (np.hypot(*edges.T)[:, None] + 1e-12)
    corners = np.empty((len(starts), 4, 3))
    for index, (point, (shift, z)) in enumerate(((starts, low), (ends, low), (ends, high), (starts, high))):
        corners[:, index, :2], corners[:, index, 2] = point + right * shift, z
    return corners


def triangles_of(shape: shapely.Geometry) -> Floats:
    """Triangles x 3 corners x 2 coordinates that fill any polygons, each counter-clockwise."""
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(shape)).reshape(-1, 4, 2)[:, :3]
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    turns_left = u[:, 0] * v[:, 1] > u[:, 1] * v[:, 0]
    return np.asarray(np.where(turns_left[:, None, None], corners, corners[:, ::-1]))


def level(shape: shapely.Geometry, z: float, look: Look, tile: float) -> Mesh:
    """Any polygons, facing up."""
    corners = triangles_of(shape).reshape(-1, 2)
    points, faces = np.unique(corners[:, 0] + 1j * corners[:, 1], return_inverse=True)
    vertices = np.zeros((len(points), 8))
    vertices[:, 0], vertices[:, 1], vertices[:, 2], vertices[:, 5] = points.real, points.imag, z, 1
    vertices[:, 6:] = vertices[:, :2] / tile
    return Mesh((Patch(look, vertices, faces.reshape(-1, 3).astype(np.int32)),))


def prisms(shape: shapely.Geometry, bottom: float, top: float) -> list[Collider]:
    """A collider has no holes, so a polygon with some is cut through each."""
    colliders = []
    for polygon in polygons_of(shape):
        if holes := polygon.interiors:
            west, south, east, north = polygon.bounds
            cut = shapely.Polygon(holes[len(holes) // 2]).representative_point().x
            for half in (shapely.box(west, south, cut, north), shapely.box(cut, south, east, north)):
                colliders += prisms(polygon & half, bottom, top)
        else:
            corners = shapely.get_coordinates(shapely.orient_polygons(polygon))[:-1].tolist()
            colliders.append(Collider(tuple(map(tuple, corners)), bottom, top))
    return colliders


@dataclass(frozen=True, eq=False)
class Walls:
    """The walls round a footprint. Each runs from its start to its end, with the outside on its right."""

    starts: Floats
    ends: Floats

    @classmethod
    def round(cls, shape: shapely.Geometry) -> "Walls":
        rings = shapely.get_rings(shapely.orient_polygons(polygons_of(shape)))
        return cls(*segments_of([shapely.get_coordinates(ring) for ring in rings]))

    @property
    def lengths(self) -> Floats:
        return np.asarray(np.hypot(*(self.ends - self.starts).T))

    @property
    def normals(self) -> Floats:
        return np.asarray((self.ends - self.starts)[:, ::-1] * (1, -1) / self.lengths[:, None])

    def where(self, chosen: NDArray[np.bool_]) -> "Walls":
        return Walls(self.starts[chosen], self.ends[chosen])

    def band(self, bottom: float, top: float, look: Look, repeats: float, panel: float) -> Mesh:
        """The texture spans two bays, and `repeats` times the height. No window is cut by a corner."""
        if not len(self.starts) or top <= bottom:
            return Mesh()
        lengths = self.lengths
        counts = np.clip(np.rint(lengths / panel), 1, _MOST_PANELS).astype(np.int32) + 1
        wall, column = enumerated(counts)
        share = column / (counts[wall] - 1)
        up = np.linspace(0, 1, min(math.ceil((top - bottom) / panel), _MOST_PANELS) + 1)
        vertices = np.zeros((len(wall), len(up), 8))
        feet = self.starts[wall] * (1 - share[:, None]) + self.ends[wall] * share[:, None]
        vertices[..., :2] = feet[:, None]
        vertices[..., 2], vertices[..., 3:5] = bottom + up * (top - bottom), self.normals[wall, None]
        vertices[..., 6] = (share * np.maximum(np.rint(lengths / BAY), 1)[wall] / 2)[:, None]
        vertices[..., 7] = up * repeats
        rows = len(up)
        firsts = (np.flatnonzero(share < 1)[:, None] * rows + np.arange(rows - 1)).reshape(-1, 1)
        faces = firsts + np.array([0, rows, rows + 1, 0, rows + 1, 1])
        return Mesh((Patch(look, vertices.reshape(-1, 8), faces.reshape(-1, 3).astype(np.int32)),))


def enumerated(counts: NDArray[np.integer[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For groups of these sizes laid end to end: each member's group, and its place in that group."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]
