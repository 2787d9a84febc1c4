"""An asset's surfaces as one table of vertices."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.render.arrays import Floats, Indices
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


def edge_lengths(corners: Floats) -> Floats:
    """Edge i runs from corner i to the next."""
    lengths: Floats = np.linalg.norm(corners[:, [1, 2, 0]] - corners, axis=2)
    return lengths
