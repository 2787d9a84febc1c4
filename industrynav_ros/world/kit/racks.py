"""Pallet racks and shelves."""

from functools import cache
from itertools import pairwise
from typing import Annotated

from pydantic import Field, model_validator

from industrynav_ros.world.asset import Asset, Collider, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Seed, Share, block, spread
from industrynav_ros.world.kit.goods import (
    CARD_TINTS,
    PALLET_HEIGHT,
    Load,
    LoadKind,
    carton,
    pallet_pile,
    pick_load,
)
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import BLUE, CLOSE, DISTANT, GREY, RED, REMOTE, SAFETY, STEEL, YELLOW
from industrynav_ros.world.kit.shapes import ALL, SIDES, bar, box, plate
from industrynav_ros.world.rng import Rng

_BAY, _LEVEL, _DEPTH = 2.8, 1.6, 1.1
_SHELF_BAY = 1.2
_SHELF_BOARDS = (0.12, 0.6, 1.08, 1.56, 2.08)


class PalletRack(Blueprint):
    bays: Annotated[int, Field(ge=1, le=40)] = 3
    levels: Annotated[int, Field(ge=2, le=8)] = 4
    fill: Share = 0.8
    load: LoadKind = "mixed"
    tunnel: Annotated[int, Field(ge=0)] | None = None
    color: Rgb = BLUE
    seed: Seed = 0

    @model_validator(mode="after")
    def _has_its_tunnel(self) -> "PalletRack":
        if self.tunnel is not None and self.tunnel >= self.bays:
            raise ValueError(f"tunnel: The bays are numbered from 0 to {self.bays - 1}. Choose one of them.")
        return self

    def build(self) -> Asset:
        frames = spread(self.bays * _BAY, _BAY)
        mesh = join(_frame(self.levels, self.color).at(x) for x in frames) + self._beams(frames)
        rng = Rng(self.seed)
        for bay, x in enumerate(frames[:-1]):
            for level in range(2 * (bay == self.tunnel), self.levels):
                mesh += self._stock(level, rng).at(x + _BAY / 2, 0, level * _LEVEL)
        return Asset("pallet_rack", mesh.surfaces(), self._colliders(frames, mesh.top))

    def _beams(self, frames: list[float]) -> Mesh:
        whole = [(frames[0], frames[-1])]
        lowest = whole if self.tunnel is None else self._beside_tunnel(frames, 0.0)
        mesh = Mesh()
        for level in range(1, self.levels):
            for start, end in lowest if level == 1 else whole:
                if start < end:
                    mesh += _beam_pair(round((end - start) / _BAY)).at(start, 0, level * _LEVEL)
        return mesh

    def _stock(self, level: int, rng: Rng) -> Mesh:
        """The floor level is always full, since a gap there would look like a way through."""
        kind = "cartons" if level == 0 and self.load == "empty" else self.load
        slots = [x for x in (-0.66, 0.66) if level == 0 or rng.chance(self.fill)]
        if not slots:
            return Mesh()
        first = pick_load(kind, rng)
        second = first if rng.chance(0.5) else pick_load(kind, rng)
        loads = zip(slots, (first, second), strict=False)
        mesh = join(_racked(load, level > 0).at(x + rng.between(-0.03, 0.03)) for x, load in loads)
        x, z = (slots[0] - 0.58, slots[-1] + 0.58), (0, PALLET_HEIGHT + first.height)
        far = box(x, 0.96, z, first.look, SIDES + "zZ"[level == 0 :]).tiled(len(slots), 1)
        return mesh + far.beyond(REMOTE)

    def _beside_tunnel(self, frames: list[float], margin: float) -> list[tuple[float, float]]:
        tunnel = self.tunnel or 0
        sides = ((frames[0], frames[tunnel]), (frames[tunnel + 1], frames[-1]))
        return [(start - margin, end + margin) for start, end in sides]

    def _colliders(self, frames: list[float], height: float) -> tuple[Collider, ...]:
        length = self.bays * _BAY + 0.1
        if self.tunnel is None:
            return (block(length, _DEPTH, height),)
        sides = tuple(block(x, _DEPTH, height) for x in self._beside_tunnel(frames, 0.05))
        bridge = block((frames[self.tunnel], frames[self.tunnel + 1]), _DEPTH, height, 2 * _LEVEL - 0.13)
        return (*sides, bridge) if self.levels > 2 else sides


@cache
def _frame(levels: int, color: Color) -> Mesh:
    height, paint = levels * _LEVEL - 0.5, Look("paint", color)
    upright = box(0.09, (0.43, 0.52), (0, height), Look("upright", color), SIDES, (0, 0.3))
    guard = box(0.1, (0.41, 0.55), (0, 0.4), SAFETY).within(CLOSE)
    nodes = [(0, 0.44 * (-1) ** i, z + height / 2) for i, z in enumerate(spread(height - 0.5, 0.8))]
    braces = join(bar(a, b, 0.04, 0.035, paint) for a, b in pairwise(nodes))
    near = (upright + guard).paired() + braces.merged().within(DISTANT)
    return near.until(REMOTE, box(0.1, (0.42, 0.52), (0, height), paint, "xXY").paired()).merged()


@cache
def _beam_pair(bays: int) -> Mesh:
    x, z, look = (0, bays * _BAY), (-0.13, 0), Look("beam")
    near, far = (box(x, (0.435, 0.485), z, look, faces) for faces in ("yYzZ", "Y"))
    return near.until(REMOTE, far).tiled(2 * bays, 1 / 8).paired().merged()


@cache
def _racked(load: Load, raised: bool) -> Mesh:
    deck = Look("pallet_deck")
    pallet = pallet_pile(1) + plate("Z", PALLET_HEIGHT, 1.2, 1.0, deck).within(CLOSE)
    underside = plate("z", 0, 1.2, 1.0, deck) if raised else Mesh()
    return (pallet + underside + load.mesh.at(z=PALLET_HEIGHT)).within(REMOTE).merged()


class Shelf(Blueprint):
    bays: Annotated[int, Field(ge=1, le=40)] = 2
    fill: Share = 0.85
    seed: Seed = 0

    def build(self) -> Asset:
        length, rng = self.bays * _SHELF_BAY, Rng(self.seed)
        post = box(0.04, (0.26, 0.3), (0, 2.1), Look("upright", GREY), SIDES, (0, 0.15)).paired().merged()
        mesh = join(post.at(x) for x in spread(length - 0.04, _SHELF_BAY))
        mesh += join(box(length - 0.02, 0.58, (z - 0.04, z), STEEL, ALL) for z in _SHELF_BOARDS)
        mesh += join(
            _shelf_goods(rng.pick(range(16))).at(x + _SHELF_BAY / 2, 0, z)
            for x in spread(length, _SHELF_BAY)[:-1]
            for z in _SHELF_BOARDS[:-1]
            if rng.chance(self.fill)
        )
        if self.fill >= 0.5:
            z, picture = (0.08, 2.1), Look("shelving")
            far = box(length, 0.58, z, picture, "yY").tiled(self.bays / 2, 1)
            far += box(length, 0.58, z, picture, "xX").tiled(0.5, 1) + box(length, 0.58, z, STEEL, "Z")
            mesh = mesh.until(DISTANT, far)
        return Asset("shelf", mesh.surfaces(), (block(length, 0.6, 2.1),))


@cache
def _shelf_goods(variant: int) -> Mesh:
    """What one bay's board holds: a row of bins, or of cartons."""
    rng = Rng(variant)
    if variant % 3 == 0:
        look = Look("tote", rng.pick((BLUE, BLUE, RED, YELLOW)))
        near = join(box(0.34, 0.52, (0, 0.26), look).at(x) for x in (-0.37, 0, 0.37))
        far = box(1.08, 0.52, (0, 0.26), look, tile=(0.36, 0))
    else:
        tint, gaps = rng.pick(CARD_TINTS), pairwise(spread(1.1, rng.pick((0.37, 0.55))))
        near = Mesh()
        for print_, (start, end) in enumerate(gaps, variant):
            depth, height = rng.between(0.4, 0.54), rng.between(0.24, 0.4)
            near += carton((start + 0.02, end - 0.02), depth, (0, height), print_, tint)
        far = box(1.06, 0.5, (0, 0.32), Look("cartons", tint), window=(0, 0, 0.75, 0.25))
    return near.until(CLOSE, far).merged()
