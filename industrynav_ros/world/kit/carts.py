"""Cargo robots, and what people push."""

from functools import cache
from typing import Literal

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Seed, block
from industrynav_ros.world.kit.loads import carton
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLACK,
    BLUE,
    DISTANT,
    HAZARD,
    IRON,
    ORANGE,
    RED,
    STEEL,
    YELLOW,
    enamel,
    painted,
)
from industrynav_ros.world.kit.shapes import ALL, SIDES, bar, box, cylinder, plate, prism, slab
from industrynav_ros.world.kit.trucks import wheel
from industrynav_ros.world.rng import Rng

_DECK = 0.42


class CargoRobot(Blueprint):
    load: Literal["totes", "cartons", "none"] = "totes"
    color: Rgb | None = None
    seed: Seed = 0

    def build(self) -> Asset:
        dice = Rng(self.seed)
        mesh = _robot(self.color or dice.pick((ORANGE, (0.92, 0.93, 0.95)))) + self._cargo(dice).at(
            -0.1, 0, _DECK
        )
        return Asset("cargo_robot", mesh.surfaces(), (block(1.1, 0.8, 1.2),), gait="robot")

    def _cargo(self, dice: Rng) -> Mesh:
        if self.load == "totes":
            tote = box(0.62, 0.56, (0, 0.3), Look("tote", dice.pick((BLUE, YELLOW))))
            return tote + tote.at(z=0.3)
        if self.load == "cartons":
            return carton(0.66, 0.58, (0, 0.42)) + carton(0.45, 0.4, (0.42, 0.72), 1).yawed(
                dice.between(-20, 20)
            )
        return Mesh()


def _chamfered(x: float, y: float) -> list[tuple[float, float]]:
    right = [(x - 0.11, -y), (x, 0.11 - y), (x, y - 0.11), (x - 0.11, y)]
    return right + [(-a, -b) for a, b in right]


@cache
def _robot(color: Color) -> Mesh:
    glow = Look(color=(0.2, 0.8, 1.0), glows=True)
    mesh = prism(_chamfered(0.55, 0.38), (0.05, 0.14), HAZARD, 0.3) + prism(
        _chamfered(0.53, 0.365), (0.14, 0.33), Look(color=color)
    )
    mesh += prism(_chamfered(0.52, 0.355), (0.33, 0.37), glow) + prism(
        _chamfered(0.53, 0.365), (0.37, _DECK), enamel(IRON.color)
    )
    details = wheel(0.13, 0.06).at(y=0.4).paired() + box((0.5, 0.545), 0.3, (0.19, 0.28), BLACK)
    head = box((0.38, 0.48), 0.34, (0.88, 1.1), BLACK, "xyYzZ") + plate(
        "X", 0.48, 0.34, (0.88, 1.1), Look("robot_face", glows=True)
    )
    mast = box((0.39, 0.46), 0.12, (_DECK, 0.88), painted(color), SIDES)
    details += cylinder(0.045, (1.1, 1.2), glow, 6).at(0.43)
    far = box(1.06, 0.76, (0.05, _DECK), painted(color))
    return (mesh.until(DISTANT, far) + mast + head + details.within(DISTANT)).merged()


class HandTruck(Blueprint):
    loaded: bool = True

    def build(self) -> Asset:
        paint = painted(RED)
        rail = bar((-0.1, 0.18, 0.02), (-0.1, 0.18, 1.05), 0.03, 0.03, paint) + bar(
            (-0.1, 0.18, 1.04), (-0.27, 0.18, 1.23), 0.035, 0.035, BLACK, ALL
        )
        rungs = join(box(0.02, 0.34, (z, z + 0.04), paint, "xXzZ").at(-0.1) for z in (0.12, 0.4, 0.68, 0.96))
        mesh = (
            (rail + wheel(0.125, 0.06).at(-0.175, 0.275)).paired()
            + rungs
            + box((-0.1, 0.3), 0.42, (0, 0.015), STEEL)
        )
        if self.loaded:
            mesh += join(
                carton((-0.08, 0.29 - 0.02 * i), 0.42, (0.015, 0.315), i).at(z=0.3 * i) for i in range(3)
            )
        return Asset("hand_truck", mesh.surfaces(), (block(0.6, 0.55, 1.25),))


class PalletJack(Blueprint):
    color: Rgb = RED

    def build(self) -> Asset:
        paint = enamel(self.color)
        fork = slab(
            [(-0.42, 0.03), (0.8, 0.03), (0.8, 0.05), (0.68, 0.09), (-0.42, 0.09)], (0.11, 0.28), paint
        )
        head = slab(
            [(-0.27, 0.04), (0.27, 0.04), (0.27, 0.18), (0.08, 0.4), (-0.08, 0.4), (-0.27, 0.18)], 0.12, paint
        )
        grip = bar((0, 0, 0.96), (0, 0.16, 1.08), 0.03, 0.03, BLACK) + bar(
            (0, 0.16, 1.07), (0, 0.13, 1.19), 0.03, 0.03, BLACK
        )
        tiller = (
            box(0.04, 0.04, (0.38, 1.0), BLACK) + grip.paired() + box(0.034, 0.29, (1.17, 1.2), BLACK, ALL)
        )
        pump = cylinder(0.06, (0.1, 0.42), STEEL, 8) + wheel(0.1, 0.06).at(-0.04, 0.12).paired()
        mesh = fork.paired() + head.yawed(90).at(-0.48) + tiller.at(-0.66) + pump.at(-0.66).within(DISTANT)
        colliders = (block((-0.8, -0.42), 0.56, 1.2), block((-0.42, 0.8), 0.56, 0.09))
        return Asset("pallet_jack", mesh.surfaces(), colliders)
