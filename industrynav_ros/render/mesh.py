"""An asset's surfaces as one table of vertices, fine enough to carry baked light."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, Mask
from industrynav_ros.world.asset import Asset, Surface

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
_BROAD = 1.0
"""A triangle this wide shows how coarse its light is. A bar does not, however long it is."""
_MOST_PIECES = 64
"""No edge is cut into more, so that a wall of any length stays cheap."""


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Floats
    """A row each, with the columns named above."""
    faces: Indices
    spans: Floats
    """For each face, the distances `near` and `far` between which it is drawn."""

    @classmethod
    def of(cls, asset: Asset, layers: Mapping[str, int]) -> "Mesh":
        """`layers` gives each texture's place in the texture array."""
        surfaces = [surface for surface in asset.mesh if len(surface.faces)] or [_NOTHING]
        sizes = [len(surface.positions) for surface in surfaces]
        looks = np.array([_look(surface, layers) for surface in surfaces], np.float32)
        shapes = np.concatenate([np.hstack([each.positions, each.normals, each.uvs]) for each in surfaces])
        vertices = np.hstack([shapes, np.repeat(looks, sizes, axis=0)], dtype=np.float32)
        firsts = np.cumsum([0, *sizes[:-1]])
        faces = [surface.faces + first for surface, first in zip(surfaces, firsts, strict=True)]
        spans = np.array([(surface.near, surface.far) for surface in surfaces], np.float32)
        return cls(vertices, np.concatenate(faces, dtype=np.int32), spans.repeat(list(map(len, faces)), 0))

    @property
    def corners(self) -> Floats:
        """Faces x 3 corners x 3 coordinates."""
        return self.vertices[:, POSITION][self.faces]


def _look(surface: Surface, layers: Mapping[str, int]) -> tuple[float, ...]:
    swing = astuple(surface.swing) if surface.swing else _STILL
    return (*surface.color, layers[surface.texture], surface.glows, *swing)


def area_vectors(corners: Floats) -> Floats:
    """Each triangle's normal, as long as its area."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / np.float32(2)


def edge_lengths(corners: Floats) -> Floats:
    """Edge i runs from corner i to the next."""
    lengths: Floats = np.linalg.norm(corners[:, [1, 2, 0]] - corners, axis=2)
    return lengths


def refined(mesh: Mesh, longest: float, exempt: Mask) -> Mesh:
    """Halve edges until none is over `longest`, in the levels of detail that have a broad face.

    Whether an edge is halved depends on that edge alone, so neighbours agree and no crack opens.
    """
    corners = mesh.corners
    lengths = edge_lengths(corners).max(axis=1)
    areas = np.linalg.norm(area_vectors(corners), axis=1)
    broad = (lengths > longest) & (2 * areas > _BROAD * lengths) & ~exempt
    if not broad.any():
        return mesh
    longest = max(longest, float(lengths[broad].max()) / _MOST_PIECES)
    waiting = np.isin(mesh.spans[:, 1], mesh.spans[broad, 1]) & ~exempt
    while waiting.any():
        mesh, waiting = _halved(mesh, longest, waiting)
    return mesh


def _halved(mesh: Mesh, longest: float, waiting: Mask) -> tuple[Mesh, Mask]:
    """Cut each waiting face once across its longest edge, if that is too long. The halves wait in turn."""
    lengths = edge_lengths(mesh.corners)
    cut = waiting & (lengths.max(axis=1) > longest)
    order = (lengths[cut].argmax(axis=1)[:, None] + np.arange(3)) % 3
    a, b, c = np.take_along_axis(mesh.faces[cut], order, axis=1).T
    edges, middles = np.unique(
        np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b), return_inverse=True
    )
    added = (mesh.vertices[edges >> 32] + mesh.vertices[edges & 0xFFFFFFFF]) / np.float32(2)
    middles += len(mesh.vertices)
    faces = np.vstack([mesh.faces[~cut], np.c_[a, middles, c], np.c_[middles, b, c]]).astype(np.int32)
    spans = np.vstack([mesh.spans[~cut], mesh.spans[cut], mesh.spans[cut]])
    return Mesh(np.vstack([mesh.vertices, added]), faces, spans), np.arange(len(faces)) >= (~cut).sum()
