"""An asset that moves, ready to draw."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices
from industrynav_ros.render.mesh import POSITION, SWING, MeshArrays
from industrynav_ros.render.patches import GROUND_HEIGHT
from industrynav_ros.world.asset import Asset

SHADOW_BLUR, SHADOW_DEPTH = 0.3, 0.55
"""How many metres a contact shadow reaches beyond the footprint, and how much light it takes."""
SHADOW_LIFT = 0.02
"""Clear of floor markings. A mover that is this far off the ground has no shadow."""


class Level(NamedTuple):
    """A run of faces, and the distances between which it is drawn."""

    near: float
    far: float
    first: int
    length: int


@dataclass(frozen=True, eq=False)
class Figure:
    vertices: Floats
    """With a mesh's columns."""
    faces: Indices
    levels: tuple[Level, ...]
    footprint: tuple[float, ...]
    """Its centre, and half its length and width."""
    box: tuple[float, ...]
    """A centre and half the size, which hold it and its shadow at any heading and stride."""
    casts_shadow: bool

    @classmethod
    def of(cls, asset: Asset, layers: Mapping[str, int]) -> "Figure":
        mesh = MeshArrays.of(asset, layers)
        spans, members, counts = np.unique(mesh.spans, axis=0, return_inverse=True, return_counts=True)
        runs = zip(spans.tolist(), (np.cumsum(counts) - counts).tolist(), counts.tolist(), strict=True)
        return cls(
            mesh.vertices,
            mesh.faces[np.argsort(members.ravel(), kind="stable")],
            tuple(Level(near, far, first, length) for (near, far), first, length in runs),
            _footprint(mesh),
            _box(mesh),
            casts_shadow=bool(asset.colliders) or not asset.outdoor,  # A signal's lamp has none.
        )

    @property
    def reach(self) -> float:
        """The distance beyond which nothing of it is drawn."""
        return max(level.far for level in self.levels)


def _footprint(mesh: MeshArrays) -> tuple[float, ...]:
    outline = mesh.vertices[:, POSITION][:, :2]
    low, high = outline.min(axis=0), outline.max(axis=0)
    return (*((low + high) / 2).tolist(), *((high - low) / 2).tolist())


def _box(mesh: MeshArrays) -> tuple[float, ...]:
    points, (x, z, amplitude, _) = mesh.vertices[:, POSITION], mesh.vertices[:, SWING].T
    sway = float((np.hypot(points[:, 0] - x, points[:, 2] - z) * np.abs(amplitude)).max())
    reach = math.hypot(*np.abs(points[:, :2]).max(axis=0)) + max(sway, 1.5 * SHADOW_BLUR)
    low, high = min(float(points[:, 2].min()), 0) - sway, max(float(points[:, 2].max()), GROUND_HEIGHT) + sway
    return 0, 0, (low + high) / 2, reach, reach, (high - low) / 2
