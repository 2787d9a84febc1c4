"""Conveyors and packing benches."""

from functools import cache

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Run, Seed, Share, block, spread
from industrynav_ros.world.kit.loads import CARD_TINTS, carton
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLACK,
    BLUE,
    CLOSE,
    DISTANT,
    GREY,
    IRON,
    RED,
    REMOTE,
    SAFETY,
    STEEL,
    YELLOW,
    painted,
)
from industrynav_ros.world.kit.shapes import ALL, SIDES, box, plate
from industrynav_ros.world.rng import Rng

_ROLLERS = 0.62
"""Low enough for the camera to look down on them."""


class Conveyor(Blueprint):
    length: Run = 6.0
    fill: Share = 0.5
    seed: Seed = 0

    def build(self) -> Asset:
        dice, mesh = Rng(self.seed), _conveyor(self.length)
        for x in spread(self.length, 0.8)[1:-1]:
            if dice.chance(self.fill):
                mesh += _parcel(dice.pick(range(12))).at(x + dice.between(-0.05, 0.05), 0, _ROLLERS)
        return Asset("conveyor", mesh.surfaces(), (block(self.length, 0.9, mesh.top),))


def _conveyor(length: float) -> Mesh:
    """A stringer runs along the legs, so that the space below does not look like a way through."""
    bed = box(length, 0.8, (0.46, _ROLLERS), IRON, "xXz")
    bed += box(length, 0.8, 0, Look("rollers"), "Z", (0.4, 0)).at(z=_ROLLERS)
    side = box(length, (0.4, 0.45), (0.42, 0.59), Look("conveyor_side"), "xXyYZ", (0.68, 0.68))
    side += box(length, (0.42, 0.45), (0.81, 0.85), SAFETY, ALL).within(REMOTE)
    side += box(length - 0.2, (0.38, 0.41), (0.14, 0.2), painted(BLUE), "yYZ")
    return bed + side.paired() + join(_trestle().at(x) for x in spread(length - 0.2, 2.0))


@cache
def _trestle() -> Mesh:
    frame = painted(BLUE)
    leg = box(0.07, (0.37, 0.44), (0, 0.42), frame, SIDES)
    bracket = box(0.03, (0.425, 0.445), (0.59, 0.81), IRON, SIDES).within(CLOSE)
    near = (leg + bracket).paired() + box(0.05, 0.74, (0.13, 0.19), frame, "xXZ")
    return near.until(
        DISTANT, box(0.07, (0.37, 0.44), (0, 0.42), frame, "xXY").paired().within(REMOTE)
    ).merged()


@cache
def _parcel(variant: int) -> Mesh:
    dice = Rng(variant)
    if variant % 4 == 0:
        return box(0.58, 0.4, (0, 0.3), Look("tote", dice.pick((BLUE, YELLOW))))
    size = (dice.between(0.36, 0.56), dice.between(0.3, 0.5), (0, dice.between(0.3, 0.55)))
    return carton(*size, variant, dice.pick(CARD_TINTS)).yawed(dice.between(-12, 12)).merged()


class Workbench(Blueprint):
    seed: Seed = 0

    def build(self) -> Asset:
        dice = Rng(self.seed)
        parcel = carton(0.45, 0.35, (0.9, 1.2), self.seed).yawed(dice.between(-20, 20))
        mesh = _bench(dice.pick((BLUE, GREY, RED))) + parcel.at(-0.45, -0.08)
        mesh += carton(0.6, 0.5, (0.2, 0.58), self.seed + 1).at(-0.4).within(DISTANT)
        return Asset("workbench", mesh.surfaces(), (block(1.8, 0.8, 1.8),))


@cache
def _bench(color: Color) -> Mesh:
    paint = painted(color)
    mesh = box(1.8, 0.8, (0.85, 0.9), Look("wood"), ALL) + box(1.7, 0.7, (0.16, 0.2), paint)
    mesh += join(box(0.06, (0.31, 0.37), (0, 0.85), paint, SIDES).at(x) for x in (-0.84, 0.84)).paired()
    mesh += box((0.25, 0.8), 0.68, (0.2, 0.85), paint, "xXY")
    mesh += plate("y", -0.34, (0.25, 0.8), (0.2, 0.85), Look("drawers", color))
    mesh += box(1.76, (0.35, 0.39), (0.9, 1.8), STEEL, "xXYZ")
    mesh += plate("y", 0.35, 1.76, (0.9, 1.8), Look("tools"))
    screen = box(0.46, 0.04, (1.02, 1.32), BLACK, ALL) + box(0.06, (0.021, 0.05), (0.9, 1.1), BLACK)
    screen += plate("y", -0.026, 0.42, (1.04, 1.3), Look("screen", glows=True))
    far = box(1.8, 0.8, (0.16, 0.9), paint) + box(1.76, (0.35, 0.39), (0.9, 1.8), STEEL)
    return (mesh + screen.yawed(-15).at(0.5, 0.1).within(DISTANT)).until(REMOTE, far).merged()
