"""Goods that stand on the floor."""

from typing import Annotated

from pydantic import Field

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit import loads
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Seed, block, pillar
from industrynav_ros.world.kit.loads import PALLET_HEIGHT, LoadKind
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import BLUE, DISTANT, GREEN, ORANGE, STEEL, painted
from industrynav_ros.world.kit.shapes import box, plate
from industrynav_ros.world.rng import Rng

Side = Annotated[float, Field(ge=0.1, le=6)]
Stack = Annotated[int, Field(ge=1, le=20)]


class Pallet(Blueprint):
    load: LoadKind = "cartons"
    stack: Stack = 1
    seed: Seed = 0

    def build(self) -> Asset:
        mesh, height = self._empties() if self.load == "empty" else self._loaded()
        return Asset("pallet", mesh.surfaces(), (block(1.2, 1.0, height),))

    def _loaded(self) -> tuple[Mesh, float]:
        dice, mesh, height = Rng(self.seed), Mesh(), 0.0
        for above in reversed(range(self.stack)):
            load = loads.pick_load(self.load, dice, flat=above > 0)
            mesh += load.on_pallet().at(z=height)
            height += PALLET_HEIGHT + load.height
        return mesh, height

    def _empties(self) -> tuple[Mesh, float]:
        below = (self.stack - 1) * PALLET_HEIGHT
        pile = loads.pallet_pile(self.stack - 1) + plate("Z", below, 1.2, 1.0, Look("pallet_deck"))
        return (pile if below else Mesh()) + loads.bare_pallet().at(z=below), below + PALLET_HEIGHT


class Carton(Blueprint):
    size: tuple[Side, Side, Side] = (0.6, 0.4, 0.4)
    stack: Stack = 1
    seed: Seed = 0

    def build(self) -> Asset:
        (length, width, height), dice, mesh = self.size, Rng(self.seed), Mesh()
        for i in range(self.stack):
            scale = dice.between(0.84, 0.94) if i else 1.0
            z, shift = (i * height, (i + 1) * height), dice.between(-0.5, 0.5) * (1 - scale)
            one = loads.carton(length * scale, width * scale, z, self.seed + i, dice.pick(loads.CARD_TINTS))
            mesh += one.at(shift * length, -shift * width)
        return Asset("carton", mesh.surfaces(), (block(length, width, height * self.stack),))


class Barrel(Blueprint):
    hazardous: bool = False
    color: Rgb | None = None
    seed: Seed = 0

    def build(self) -> Asset:
        color = self.color or Rng(self.seed).pick(
            loads.HAZARD_COLORS if self.hazardous else loads.DRUM_COLORS
        )
        return Asset("barrel", loads.drum(color, self.hazardous).surfaces(), (pillar(0.3, 0.88),))


class Ibc(Blueprint):
    def build(self) -> Asset:
        mesh = loads.pick_load("ibc", Rng(0)).on_pallet()
        return Asset("ibc", mesh.surfaces(), (block(1.2, 1.0, 1.16),))


class Crate(Blueprint):
    size: tuple[Side, Side, Side] = (1.2, 1.0, 1.0)

    def build(self) -> Asset:
        return Asset("crate", loads.crate(*self.size).surfaces(), (block(*self.size),))


class Container(Blueprint):
    length: Annotated[float, Field(ge=2, le=14)] = 6.06
    color: Rgb | None = None
    seed: Seed = 0

    def build(self) -> Asset:
        color = self.color or Rng(self.seed).pick(((0.62, 0.2, 0.14), BLUE, GREEN, ORANGE))
        end, paint, z = self.length / 2, painted(color), (0.16, 2.47)
        mesh = box(self.length - 0.12, 2.36, (0.16, 2.55), Look("container", color), "xyYZ", (2.2, 0))
        mesh += plate("X", end - 0.06, 2.36, z, Look("container_doors", color))
        rails = join(box(self.length - 0.3, (1.1, 1.21), h, paint, "yYzZ") for h in ((0, 0.16), (2.47, 2.58)))
        posts = join(box(x, (1.06, 1.22), (0, 2.59), paint) for x in ((-end, 0.16 - end), (end - 0.16, end)))
        sills = join(box(self.length - 0.02, 2.12, h, paint, "xXz") for h in ((0.02, 0.16), (2.47, 2.57)))
        rods = join(box((end - 0.06, end - 0.02), 0.04, z, STEEL, "XyY").at(y=y) for y in (0.25, 0.8))
        mesh += sills + (rails + posts + rods.within(DISTANT)).paired()
        name = Look("container_name")
        mesh += plate("y", -1.2, 1.6, (1.5, 2.1), name) + plate("Y", 1.2, 1.6, (1.5, 2.1), name)
        return Asset("container", mesh.surfaces(), (block(self.length, 2.44, 2.59),))
