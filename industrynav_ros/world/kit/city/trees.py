"""Trees: lumps of leaves round a core, and loose sprigs that break up the outline from nearby."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Asset, Collider, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Seed, pillar
from industrynav_ros.world.kit.city.faces import normals_of, outdoor
from industrynav_ros.world.kit.mesh import Look, Mesh, Patch, join
from industrynav_ros.world.kit.shapes import lathe
from industrynav_ros.world.rng import Rng

_GREENS: tuple[Color, ...] = ((0.54, 0.74, 0.36), (0.46, 0.69, 0.36), (0.62, 0.76, 0.36), (0.44, 0.63, 0.36))
_HEADROOM = 3.3
"""A bus passes under a crown."""
_LEAF_TILE = 3.2
_CLOSE, _MIDDLE, _FAR, _SEEN = 60.0, 120.0, 350.0, 1_000.0


class Tree(Blueprint):
    kind: Literal["broadleaf", "conifer"] = "broadleaf"
    height: float = Field(9.0, ge=5, le=40)
    seed: Seed = 0

    def build(self) -> Asset:
        rng, conifer = Rng(self.seed), self.kind == "conifer"
        radius, depth = self.height * (0.22 if conifer else rng.between(0.28, 0.36)), self.height - _HEADROOM
        crown = (_cone if conifer else _crown)(radius, depth, rng).at(z=_HEADROOM)
        girth = 0.08 + self.height / 70
        trunk = lathe([(girth, 0), (girth * 0.6, _HEADROOM + depth / 4)], Look("bark"), 5).within(2 * _MIDDLE)
        leaves = Collider(pillar(radius * 0.8, 0, 8).outline, _HEADROOM, self.height)
        return outdoor(
            "tree", (trunk + crown).within(_SEEN), (pillar(girth, _HEADROOM, 6), leaves), {"kind": self.kind}
        )


def _crown(radius: float, depth: float, rng: Rng) -> Mesh:
    look, size = Look("leaves", rng.pick(_GREENS)), np.array([radius, radius, depth / 2])
    lumps = [
        _lump(spot * size * 0.6, size * rng.between(0.38, 0.5), 11, look, rng) for spot in _sphere(9, rng)
    ]
    near = join(lumps) + _lump(np.zeros(3), size * 0.75, 14, look, rng) + _sprigs(size, look, rng)
    middle, far = (
        _lump(np.zeros(3), size * scale, count, look, rng) for scale, count in ((1.02, 18), (1.2, 7))
    )
    return near.until(_MIDDLE, middle.until(_FAR, far)).at(z=depth / 2)


def _cone(radius: float, depth: float, _: Rng) -> Mesh:
    look = Look("leaves", (0.26, 0.46, 0.3))
    tiers = [
        lathe(
            [(0, depth * low + 0.3), (radius * (1 - low), depth * low), (0, depth * min(low + 0.45, 1))],
            look,
            7,
        )
        for low in (0, 0.2, 0.4, 0.62)
    ]
    return join(tiers).tiled(4, 1.5).until(_MIDDLE, lathe([(radius, 0), (0, depth)], look, 5))


def _sphere(count: int, rng: Rng) -> Floats:
    """Points spread evenly over a unit sphere, by the golden angle."""
    z, turns = 1 - (2 * np.arange(count) + 1) / count, 2.39996 * np.arange(count) + rng.between(0, 6.3)
    return np.asarray(np.c_[np.sqrt(1 - z**2) * np.cos(turns), np.sqrt(1 - z**2) * np.sin(turns), z])


def _lump(centre: Floats, size: Floats, count: int, look: Look, rng: Rng) -> Mesh:
    from scipy.spatial import ConvexHull  # A warehouse would load it for nothing.

    spots = _sphere(count, rng)
    faces = ConvexHull(spots).simplices
    inward = (normals_of(spots[faces]) * spots[faces[:, 0]]).sum(axis=1) < 0
    faces[inward] = faces[inward, ::-1]
    points = centre + spots * size * np.array([[rng.between(0.88, 1.12)] for _ in spots])
    uvs = _unwrapped(spots, centre / size + (0, 0, 0.01)) * size.mean() / _LEAF_TILE
    return _leafy(points, spots + centre / size / 2, uvs, faces, look)


def _unwrapped(spots: Floats, pole: Floats) -> Floats:
    """A map of a sphere that tears only opposite `pole`, which is inside the crown or under it."""
    pole = pole / np.linalg.norm(pole)
    across = spots @ np.linalg.svd(pole[None])[2][1:].T
    return np.asarray(across * (np.arccos(spots @ pole) / np.hypot(*across.T))[:, None])


def _sprigs(size: Floats, look: Look, rng: Rng) -> Mesh:
    spots = _sphere(36, rng).repeat(3, axis=0)
    scatter = np.array([rng.between(-0.17, 0.17) for _ in range(spots.size)]).reshape(-1, 3)
    faces = np.arange(len(spots)).reshape(-1, 3)
    points, uvs = (spots * 0.92 + scatter) * size, np.tile([(0, 0), (0.25, 0), (0.1, 0.25)], (len(faces), 1))
    return _leafy(points, spots, uvs, np.r_[faces, faces[:, ::-1]], look).within(_CLOSE)


def _leafy(points: Floats, outward: Floats, uvs: Floats, faces: NDArray[np.integer[Any]], look: Look) -> Mesh:
    normals = outward / np.linalg.norm(outward, axis=1, keepdims=True)
    return Mesh((Patch(look, np.hstack([points, normals, uvs]), faces.astype(np.int32)),))
