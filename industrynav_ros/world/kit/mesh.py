"""Meshes that can be moved and added up, and merged into an asset's surfaces at the end."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Color, Surface, Swing


class Look(NamedTuple):
    """The fields of a `Surface` that follow its geometry."""

    texture: str = "plain"
    color: Color = (1.0, 1.0, 1.0)
    glows: bool = False
    near: float = 0.0
    far: float = math.inf
    swing: Swing | None = None


class Patch(NamedTuple):
    look: Look
    vertices: Floats
    """Rows of position, normal and uv."""
    faces: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Mesh:
    patches: tuple[Patch, ...] = ()

    def __add__(self, other: "Mesh") -> "Mesh":
        return Mesh(self.patches + other.patches)

    @property
    def top(self) -> float:
        return round(max(float(patch.vertices[:, 2].max()) for patch in self.patches), 3)

    def at(self, x: float = 0.0, y: float = 0.0, z: float = 0.0) -> "Mesh":
        shift = np.array([x, y, z, 0, 0, 0, 0, 0])
        return Mesh(tuple(Patch(look, vertices + shift, faces) for look, vertices, faces in self.patches))

    def yawed(self, degrees: float) -> "Mesh":
        return self._turned(0, 1, degrees)

    def pitched(self, degrees: float) -> "Mesh":
        """Turned about y, so that the top leans towards +x."""
        return self._turned(2, 0, degrees)

    def rolled(self, degrees: float) -> "Mesh":
        """Turned about x, so that the top leans towards -y."""
        return self._turned(1, 2, degrees)

    def paired(self) -> "Mesh":
        """Itself and its mirror image across y = 0."""
        flip = np.array([1, -1, 1, 1, -1, 1, 1, 1])
        return self + Mesh(tuple(Patch(look, v * flip, faces[:, ::-1]) for look, v, faces in self.patches))

    def within(self, distance: float) -> "Mesh":
        """A detail, drawn only nearer than `distance`."""
        return self._restyled(p.look._replace(far=min(p.look.far, distance)) for p in self.patches)

    def beyond(self, distance: float) -> "Mesh":
        """A stand-in, drawn only from `distance` on."""
        return self._restyled(p.look._replace(near=max(p.look.near, distance)) for p in self.patches)

    def until(self, distance: float, stand_in: "Mesh") -> "Mesh":
        return self.within(distance) + stand_in.beyond(distance)

    def tiled(self, across: float, up: float) -> "Mesh":
        """The mesh with its texture repeated this many times as often."""
        scale = np.array([1, 1, 1, 1, 1, 1, across, up])
        return Mesh(tuple(Patch(look, vertices * scale, faces) for look, vertices, faces in self.patches))

    def swinging(self, swing: Swing) -> "Mesh":
        return self._restyled(p.look._replace(swing=swing) for p in self.patches)

    def merged(self) -> "Mesh":
        """The same triangles, in one patch for each look."""
        groups = defaultdict(list)
        for patch in self.patches:
            groups[patch.look].append(patch)
        return Mesh(tuple(map(_merge, groups.values())))

    def surfaces(self) -> tuple[Surface, ...]:
        surfaces = []
        for look, vertices, faces in self.merged().patches:
            positions, normals, uvs = (vertices[:, i : i + 3].astype(np.float32) for i in (0, 3, 6))
            surfaces.append(Surface(positions, normals, uvs, np.ascontiguousarray(faces, np.int32), *look))
        return tuple(surfaces)

    def _restyled(self, looks: Iterable[Look]) -> "Mesh":
        pairs = zip(looks, self.patches, strict=True)
        return Mesh(tuple(Patch(look, p.vertices, p.faces) for look, p in pairs if look.near < look.far))

    def _turned(self, a: int, b: int, degrees: float) -> "Mesh":
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn = np.eye(8)
        for i, j in ((a, b), (a + 3, b + 3)):
            turn[i, i], turn[i, j], turn[j, i], turn[j, j] = cos, sin, -sin, cos
        return Mesh(tuple(Patch(look, vertices @ turn, faces) for look, vertices, faces in self.patches))


def join(meshes: Iterable[Mesh]) -> Mesh:
    return Mesh(tuple(patch for mesh in meshes for patch in mesh.patches))


def _merge(patches: list[Patch]) -> Patch:
    if len(patches) == 1:
        return patches[0]
    faces, start = [], 0
    for patch in patches:
        faces.append(patch.faces + start)
        start += len(patch.vertices)
    return Patch(patches[0].look, np.concatenate([p.vertices for p in patches]), np.concatenate(faces))
