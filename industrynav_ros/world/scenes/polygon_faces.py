"""Cuts a mesh's polygons into triangles. The libraries' fans would close a door that is cut out of a wall."""

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.polygons import mended, polygons_of
from industrynav_ros.world.scenes.shapes import area_vectors

Indices = NDArray[np.intp]
MAX_CORNERS = 20_000


def triangulated(points: Floats, counts: Indices) -> Indices:
    """Triangles, as rows of `points`. The faces follow each other there, each with its count of corners."""
    triangles, owners = _fans(counts)
    recut = concave_faces(points, counts)
    return np.concatenate([triangles[~np.isin(owners, list(recut))], *recut.values()])


def concave_faces(points: Floats, counts: Indices) -> dict[int, Indices]:
    """The triangles of each face that a fan from its first corner would cover wrongly, by its number."""
    if counts.max(initial=0) > MAX_CORNERS:
        raise ValueError(f"a face is past the limit of {MAX_CORNERS:,} corners")
    triangles, owners = _fans(counts)
    areas = area_vectors(points[triangles].astype(float))
    normals = np.column_stack([np.bincount(owners, column, len(counts)) for column in areas.T])
    shares = (areas * normals[owners]).sum(axis=1)
    is_folded = shares < -1e-6 * (normals**2).sum(axis=1)[owners]
    starts = np.cumsum(counts) - counts
    recut = {}
    for face in np.unique(owners[is_folded]).tolist():
        own = _cut(points[starts[face] : starts[face] + counts[face]], normals[face])
        if own is not None:
            recut[face] = own + starts[face]
    return recut


def _fans(counts: Indices) -> tuple[Indices, Indices]:
    """The triangles, and the face of each."""
    sizes = np.maximum(counts - 2, 0)
    owners = np.repeat(np.arange(len(counts)), sizes)
    firsts = (np.cumsum(counts) - counts)[owners]
    seconds = firsts + 1 + np.arange(len(owners)) - (np.cumsum(sizes) - sizes)[owners]
    return np.column_stack([firsts, seconds, seconds + 1]), owners


def _cut(corners: Floats, normal: Floats) -> Indices | None:
    """None if the face crosses itself, so that its corners do not suffice."""
    flat = np.delete(corners, np.abs(normal).argmax(), axis=1).astype(float)
    numbers = {(x, y): number for number, (x, y) in enumerate(flat.tolist())}
    parts = polygons_of(shapely.constrained_delaunay_triangles(mended(flat)))
    found = [numbers.get((x, y)) for x, y in shapely.get_coordinates(parts).tolist()]
    if None in found:
        return None
    triangles = np.array(found, np.intp).reshape(-1, 4)[:, :3]
    is_reversed = area_vectors(corners[triangles]) @ normal < 0
    return np.where(is_reversed[:, None], triangles[:, ::-1], triangles)
