"""What stands beside a street: lamps, signs, benches and trees. Each faces +x."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.asset import Asset, Collider, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Seed, block, pillar
from industrynav_ros.world.kit.city.faces import normals_of, outdoor
from industrynav_ros.world.kit.city.lettering import signboard
from industrynav_ros.world.kit.mesh import Look, Mesh, Patch, join
from industrynav_ros.world.kit.palette import toned
from industrynav_ros.world.kit.shapes import ALL, SIDES, bar, box, cylinder, disc, lathe
from industrynav_ros.world.rng import Rng

Aspect = Literal["red", "amber", "green"]
_POLE = Look(color=(0.36, 0.38, 0.4))
_DARK = Look(color=(0.13, 0.14, 0.15))
_WOOD = Look("paint", (0.62, 0.42, 0.24))
_STONE = Look("plaster", (0.66, 0.64, 0.62))
_BLUE: Color = (0.7, 1.05, 1.5)
_ASPECTS: dict[Aspect, tuple[float, Color]] = {
    "red": (0.3, (1.0, 0.16, 0.12)),
    "amber": (0.0, (1.0, 0.72, 0.1)),
    "green": (-0.3, (0.15, 1.0, 0.5)),
}
_HEADS = ((0.12, 0.0, 3.75), (0.12, -3.4, 5.3))
"""One is on the pole, and one hangs over the lanes, which are to the left of a driver who faces it."""
_SMALL, _TALL = 130.0, 200.0


def _pole(radius: float, height: float) -> Mesh:
    return lathe([(radius, 0), (radius * 0.65, height)], _POLE, 5)


class StreetLamp(Blueprint):
    def build(self) -> Asset:
        arm = bar((0, 0, 7.4), (1.5, 0, 8.0), 0.08, 0.08, _POLE)
        head = box((1.3, 2.1), 0.3, (7.95, 8.1), Look(color=(0.75, 0.76, 0.78)), ALL)
        colliders = (pillar(0.11, 7.5, 4), block((0, 2.1), 0.3, 8.1, 7.4))
        return outdoor("street_lamp", (_pole(0.11, 7.5) + arm + head).within(_TALL), colliders)


class Bench(Blueprint):
    def build(self) -> Asset:
        seat, back = box(0.46, 1.8, (0.41, 0.46), _WOOD), box((-0.28, -0.23), 1.8, (0.54, 0.88), _WOOD)
        legs = box(0.42, (0.7, 0.76), (0, 0.41), _DARK, SIDES)
        legs += box((-0.32, -0.28), (0.7, 0.76), (0, 0.86), _DARK)
        mesh = seat + back + legs.paired()
        return outdoor("bench", mesh.within(_SMALL), (block((-0.32, 0.23), 1.8, 0.88),))


class LitterBin(Blueprint):
    def build(self) -> Asset:
        mesh = cylinder(0.24, (0, 0.9), Look(color=(0.16, 0.3, 0.22)), 7) + disc(0.17, 0.91, _DARK, 7)
        return outdoor("litter_bin", mesh.within(_SMALL), (pillar(0.24, 0.9, 6),))


class Monument(Blueprint):
    def build(self) -> Asset:
        bronze = Look(color=(0.25, 0.38, 0.33))
        profile = [(0.4, 2.2), (0.3, 3.2), (0.45, 3.9), (0.12, 4.1), (0.2, 4.3), (0, 4.55)]
        mesh = box(2, 2, (0, 0.4), _STONE) + box(1.1, 1.1, (0.4, 2.2), _STONE) + lathe(profile, bronze, 7)
        return outdoor("monument", mesh.within(_TALL), (block(2, 2, 0.4), block(1.1, 1.1, 4.55)))


class BusStop(Blueprint):
    def build(self) -> Asset:
        glass = Look("paint", (0.6, 0.74, 0.8))
        mesh = box((-0.65, -0.6), 3.4, (0.15, 2.3), glass) + box((-0.7, 0.7), 3.7, (2.3, 2.42), _POLE, ALL)
        mesh += box((-0.65, 0.4), (1.68, 1.74), (0, 2.3), glass).paired()
        mesh += box((-0.6, -0.2), 2.4, (0.42, 0.48), _WOOD)
        mesh += _two_sided(signboard("Bus stop", 2.2, 0.45, _BLUE)).at(0.6, 0, 2.65)
        return outdoor("bus_stop", mesh.within(_TALL), (block(1.4, 3.7, 2.85),))


class StreetSign(Blueprint):
    text: str = Field("Main Street", max_length=80)

    def build(self) -> Asset:
        mesh = _pole(0.05, 3.3) + _two_sided(signboard(self.text, 2.0, 0.36, _BLUE)).at(z=3.48)
        colliders = (pillar(0.05, 3.3, 4), block(0.1, 2.0, 3.66, 3.3))
        return outdoor("street_sign", mesh.within(_SMALL), colliders, {"text": self.text})


class TrafficLight(Blueprint):
    """Its lamps are dark. One that is lit is a `signal_lamp`, at the same place."""

    def build(self) -> Asset:
        lenses = join(_lens(aspect, 0.125, 0.22, glows=False) for aspect in _ASPECTS).within(_SMALL / 2)
        heads = join((box(0.24, 0.38, 1.0, _DARK, ALL) + lenses).at(*place) for place in _HEADS)
        mesh = _pole(0.1, 5.9) + bar((0, 0, 5.8), (0, -3.6, 5.8), 0.1, 0.1, _POLE) + heads
        colliders = (pillar(0.1, 5.9, 4), block((0, 0.24), (-3.6, 0), 5.9, 4.8))
        return outdoor("traffic_light", mesh.within(_TALL), colliders)


class SignalLamp(Blueprint):
    color: Aspect = "red"

    def build(self) -> Asset:
        mesh = join(_lens(self.color, 0.14, 1, glows=True).at(*place) for place in _HEADS)
        return outdoor("signal_lamp", mesh.within(_SMALL), traits={"color": self.color})


def _lens(aspect: Aspect, x: float, brightness: float, glows: bool) -> Mesh:
    z, color = _ASPECTS[aspect]
    look = Look(color=toned(color, brightness), glows=glows)
    return disc(0.135, x, look, 8 if glows else 6).pitched(90).at(z=z)


def _two_sided(board: Mesh) -> Mesh:
    return board.at(0.02) + board.at(0.02).yawed(180)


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
        colliders = (pillar(girth, _HEADROOM, 6), leaves)
        return outdoor("tree", (trunk + crown).within(_SEEN), colliders, {"kind": self.kind})


def _crown(radius: float, depth: float, rng: Rng) -> Mesh:
    """Lumps of leaves round a core, and loose sprigs that break up the outline from nearby."""
    look, size = Look("leaves", rng.pick(_GREENS)), np.array([radius, radius, depth / 2])
    near, centre = Mesh(), np.zeros(3)
    for spot in _sphere(9, rng):
        near += _lump(spot * size * 0.6, size * rng.between(0.38, 0.5), 11, look, rng)
    near += _lump(centre, size * 0.75, 14, look, rng) + _sprigs(size, look, rng)
    middle, far = _lump(centre, size * 1.02, 18, look, rng), _lump(centre, size * 1.2, 7, look, rng)
    return near.until(_MIDDLE, middle.until(_FAR, far)).at(z=depth / 2)


def _cone(radius: float, depth: float, _: Rng) -> Mesh:
    look, tiers = Look("leaves", (0.26, 0.46, 0.3)), Mesh()
    for low in (0, 0.2, 0.4, 0.62):
        foot, tip = depth * low, depth * min(low + 0.45, 1)
        tiers += lathe([(0, foot + 0.3), (radius * (1 - low), foot), (0, tip)], look, 7)
    return tiers.tiled(4, 1.5).until(_MIDDLE, lathe([(radius, 0), (0, depth)], look, 5))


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
