"""An asset's mesh as one table of vertices, subdivided for lighting and sorted into patches for culling.

A patch is a run of faces that lie together and face one way.
"""

from collections.abc import Mapping
from dataclasses import astuple, dataclass

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.render.arrays import Floats, Indices, Mask, runs
from industrynav_ros.world.asset import MAX_VERTICES, Asset, Surface

POSITION, NORMAL, UV, COLOR, SWING = slice(0, 3), slice(3, 6), slice(6, 8), slice(8, 11), slice(13, 17)
LAYER, GLOWS, COLUMNS = 11, 12, 17

_STILL = (0.0, 0.0, 0.0, 1.0)
_NOTHING = Surface(
    np.zeros((1, 3), np.float32),
    np.zeros((1, 3), np.float32),
    np.zeros((1, 2), np.float32),
    np.zeros((1, 3), np.int32),
)
"""One face without area stands in for an empty mesh, so that no later step has an empty case."""

_BROAD = 1.7
"""A quad this wide shows how coarse its light is. A bar or a load does not, however long it is."""
_MOST_PANELS = 64
"""Along one side, so that a wall of any length stays cheap."""

GROUND_HEIGHT = 0.03
"""Upward faces this near to z = 0 are ground, whose light comes from a map and not from vertices."""

_LIGHT_SPACING = 3.5
_OVERHEAD_LIGHT_SPACING = 9.0
_CELL, _OUTDOOR_CELL = 1.5, 50.0
_DISTANT = 300.0
_INDOOR_GROUND, _OUTDOOR_GROUND = (-GROUND_HEIGHT, GROUND_HEIGHT), (-1.0, 0.12)
"""From and to what z. Outdoors, kerbs are ground, and so is the sheet that stands in for distant streets."""
_FACINGS = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]).astype(np.float32)
"""The first stands for every direction that is not an axis."""


@dataclass(frozen=True, eq=False)
class MeshArrays:
    vertices: Floats
    """A row each, with the columns named above."""
    faces: Indices
    spans: Floats
    """For each face, the distances `near` and `far` between which it is drawn."""

    @classmethod
    def of(cls, asset: Asset, layers: Mapping[str, int]) -> "MeshArrays":
        """`layers` gives each texture's place in the texture array."""
        surfaces = [surface for surface in asset.mesh if len(surface.faces)] or [_NOTHING]
        sizes = [len(surface.positions) for surface in surfaces]
        looks = np.empty((len(surfaces), COLUMNS - COLOR.start), np.float32)
        for look, surface in zip(looks, surfaces, strict=True):
            swing = astuple(surface.swing) if surface.swing else _STILL
            look[:] = (*surface.color, layers[surface.texture], surface.glows, *swing)
        shapes = np.concatenate([np.hstack([each.positions, each.normals, each.uvs]) for each in surfaces])
        vertices = np.hstack([shapes, np.repeat(looks, sizes, axis=0)], dtype=np.float32)
        firsts = np.cumsum([0, *sizes[:-1]])
        faces = [surface.faces + first for surface, first in zip(surfaces, firsts, strict=True)]
        spans = np.array([(surface.near, surface.far) for surface in surfaces], np.float32)
        return cls(vertices, np.concatenate(faces, dtype=np.int32), spans.repeat(list(map(len, faces)), 0))


def require_drawable(vertices: int) -> None:
    if vertices > MAX_VERTICES:
        raise InputError(
            f"The world is past the limit of {MAX_VERTICES:,} vertices once its broad faces are cut into "
            "panels for the light. Use fewer or smaller things; their sizes are in metres."
        )


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal, as long as its area."""
    u, v = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    areas: Floats = (u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]) / 2
    return areas


def _panelled(mesh: MeshArrays, spacing: float, exempt: Mask) -> MeshArrays:
    """Cut sides longer than `spacing`, in every level of detail that has a broad quad.

    How a side is cut depends on its length alone, so neighbours agree and no crack opens between them.
    """
    firsts, quads = _quads(mesh.faces, exempt)
    corners = mesh.vertices[:, POSITION][quads]
    sides = np.linalg.norm(corners[:, [1, 3]] - corners[:, :1], axis=2).round(3)
    pieces = np.clip(np.ceil(sides / spacing), 1, _MOST_PANELS).astype(int)
    long, levels = pieces.max(axis=1) > 1, mesh.spans[firsts, 1]
    broad = long & (sides.min(axis=1) > _BROAD)
    if not broad.any():
        return mesh
    cut = long & np.isin(levels, levels[broad])
    require_drawable(len(mesh.vertices) + int((pieces[cut] + 1).prod(axis=1).sum()))
    return _with_panels(mesh, firsts[cut], quads[cut], pieces[cut])


def _quads(faces: Indices, exempt: Mask) -> tuple[Indices, Indices]:
    """Where faces (a, b, c) and (a, c, d) follow each other and use their corners in no wider fan."""
    joined = np.r_[False, (faces[:-1, 0] == faces[1:, 0]) & (faces[:-1, 2] == faces[1:, 1]), False]
    firsts = np.flatnonzero(joined[1:-1] & ~joined[:-2] & ~joined[2:] & ~exempt[:-1]).astype(np.int32)
    return firsts, np.c_[faces[firsts], faces[firsts + 1, 2]]


def _with_panels(mesh: MeshArrays, firsts: Indices, quads: Indices, pieces: Indices) -> MeshArrays:
    kept = np.ones(len(mesh.faces), bool)
    kept[firsts] = kept[firsts + 1] = False
    vertices, faces, spans = [mesh.vertices], [mesh.faces[kept]], [mesh.spans[kept]]
    for shape in np.unique(pieces, axis=0):
        alike = (pieces == shape).all(axis=1)
        added, panels = _grids(mesh.vertices[quads[alike]], *shape)
        faces.append(panels + sum(map(len, vertices)))
        spans.append(mesh.spans[firsts[alike]].repeat(2 * shape.prod(), axis=0))
        vertices.append(added)
    return MeshArrays(np.concatenate(vertices), np.concatenate(faces), np.concatenate(spans))


def _grids(corners: Floats, columns: int, rows: int) -> tuple[Floats, Indices]:
    """The vertices and faces of quads cut alike. Working in 64 bits makes shared vertices equal in 32."""
    u, v = (each.ravel() for each in np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
    vertices = np.einsum("kn,qkc->qnc", [(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], corners)
    ids = np.arange(len(corners) * len(u), dtype=np.int32).reshape(-1, rows + 1, columns + 1)
    a, b, c, d = ids[:, :-1, :-1], ids[:, :-1, 1:], ids[:, 1:, 1:], ids[:, 1:, :-1]
    return np.vstack(vertices, dtype=np.float32), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


@dataclass(frozen=True, eq=False)
class Patched:
    """A mesh whose faces are sorted by level of detail and then by patch, and a row for each patch."""

    mesh: MeshArrays
    counts: Indices
    low: Floats
    high: Floats
    facings: Floats
    """The normal that its faces share, or zero."""
    spans: Floats
    ground: Mask


def patched(asset: Asset, z: float, layers: Mapping[str, int]) -> Patched:
    """The mesh of an asset that stands at height `z`."""
    mesh, outdoor = MeshArrays.of(asset, layers), asset.outdoor
    mesh.vertices[:, POSITION][:, 2] += z
    if not outdoor:
        spacing = _OVERHEAD_LIGHT_SPACING if asset.overhead else _LIGHT_SPACING
        mesh = _panelled(mesh, spacing, _is_ground(mesh, *_INDOOR_GROUND))
    corners = mesh.vertices[:, POSITION][mesh.faces]
    ground = _is_ground(mesh, *(_OUTDOOR_GROUND if outdoor else _INDOOR_GROUND))
    cell = _OUTDOOR_CELL if outdoor else _CELL
    low, high = corners.min(axis=1), corners.max(axis=1)
    facings = _facings(corners)
    cells = ((low + high) / 2 - low.min(axis=0)) // cell
    sizes = (high - low).max(axis=1) > 2 * cell
    if outdoor:  # From afar, drawing a few faces is quicker than culling them.
        distant = mesh.spans[:, 0] >= _DISTANT
        cells[distant], sizes[distant], facings[distant] = 0, False, 0
    keys = np.vstack([cells.T, sizes, facings, ground, mesh.spans.T])
    # Whoever sees a patch is in front of it, so its foremost faces are the nearest, and are drawn first.
    order = np.lexsort([-(_FACINGS[facings] * low).sum(axis=1), *keys])
    starts, counts = runs(keys[:, order])
    firsts = order[starts]
    return Patched(
        mesh=MeshArrays(mesh.vertices, mesh.faces[order], mesh.spans[order]),
        counts=counts,
        low=np.minimum.reduceat(low[order], starts),
        high=np.maximum.reduceat(high[order], starts),
        facings=_FACINGS[facings[firsts]],
        spans=mesh.spans[firsts],
        ground=ground[firsts],
    )


def _is_ground(mesh: MeshArrays, lowest: float, highest: float) -> Mask:
    heights, upness = mesh.vertices[:, POSITION][:, 2], mesh.vertices[:, NORMAL][:, 2]
    lying = (lowest <= heights) & (heights <= highest) & (upness > 0.99) & (mesh.vertices[:, GLOWS] == 0)
    ground: Mask = lying[mesh.faces].all(axis=1)
    return ground


def _facings(corners: Floats) -> Indices:
    """Each face's row of _FACINGS."""
    normals = area_vectors(corners)
    alignments = np.hstack([normals, -normals])
    aligned = alignments.max(axis=1) > (1 - 1e-5) * np.abs(normals).sum(axis=1)
    return np.where(aligned, alignments.argmax(axis=1) + 1, 0).astype(np.int32)
