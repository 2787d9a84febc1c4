"""Cutting broad quads, such as walls, into panels, so that light baked at vertices can vary across them."""

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, Mask
from industrynav_ros.render.mesh import POSITION, Mesh, require_drawable

_BROAD = 1.7
"""A quad this wide shows how coarse its light is. A bar or a load does not, however long it is."""
_MOST_PANELS = 64
"""Along one side, so that a wall of any length stays cheap."""


def panelled(mesh: Mesh, spacing: float, exempt: Mask) -> Mesh:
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


def _with_panels(mesh: Mesh, firsts: Indices, quads: Indices, pieces: Indices) -> Mesh:
    kept = np.ones(len(mesh.faces), bool)
    kept[firsts] = kept[firsts + 1] = False
    vertices, faces, spans = [mesh.vertices], [mesh.faces[kept]], [mesh.spans[kept]]
    for shape in np.unique(pieces, axis=0):
        alike = (pieces == shape).all(axis=1)
        added, panels = _grids(mesh.vertices[quads[alike]], *shape)
        faces.append(panels + sum(map(len, vertices)))
        spans.append(mesh.spans[firsts[alike]].repeat(2 * shape.prod(), axis=0))
        vertices.append(added)
    return Mesh(np.concatenate(vertices), np.concatenate(faces), np.concatenate(spans))


def _grids(corners: Floats, columns: int, rows: int) -> tuple[Floats, Indices]:
    """The vertices and faces of quads cut alike. Working in 64 bits makes shared vertices equal in 32."""
    u, v = (each.ravel() for each in np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
    vertices = np.einsum("kn,qkc->qnc", [(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], corners)
    ids = np.arange(len(corners) * len(u), dtype=np.int32).reshape(-1, rows + 1, columns + 1)
    a, b, c, d = ids[:, :-1, :-1], ids[:, :-1, 1:], ids[:, 1:, 1:], ids[:, 1:, :-1]
    return np.vstack(vertices, dtype=np.float32), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
