"""Signs, chairs, bins and extinguishers."""

from typing import Annotated, Literal

from pydantic import Field

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.art.signs import SignKind
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, Seed, block
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLACK,
    BLUE,
    CLOSE,
    DISTANT,
    GREEN,
    GREY,
    IRON,
    RED,
    STEEL,
    enamel,
    painted,
)
from industrynav_ros.world.kit.shapes import ALL, SIDES, bar, box, lathe, plate, slab
from industrynav_ros.world.kit.trucks import wheel
from industrynav_ros.world.rng import Rng


class Sign(Blueprint):
    kind: SignKind = "forklifts"
    mount: Literal["wall", "post"] = "wall"
    size: Annotated[float, Field(ge=0.2, le=4)] = 0.8
    height: Annotated[float, Field(ge=0.3, le=20)] = 1.8

    def build(self) -> Asset:
        bottom = max(self.height - self.size / 2, 0.05)
        z, face = (bottom, bottom + self.size), Look(f"sign_{self.kind}")
        if self.mount == "wall":
            mesh = _board((0, 0.03), self.size, z, face, "X")
            return Asset("sign", mesh.surfaces(), (block((0, 0.03), self.size, z[1], bottom),))
        mesh = _board((-0.02, 0.02), self.size, z, face, "xX") + box(0.4, 0.4, (0, 0.05), BLACK)
        mesh += box(0.036, 0.07, (0.04, bottom), STEEL, SIDES)
        return Asset(
            "sign",
            mesh.surfaces(),
            (block(0.4, 0.4, 0.05), block(0.04, 0.07, bottom), block(0.04, self.size, z[1], bottom)),
        )


def _board(x: tuple[float, float], size: float, z: tuple[float, float], face: Look, printed: str) -> Mesh:
    return box(x, size, z, face, printed) + box(x, size, z, STEEL, "yYzZ").within(DISTANT)


class Chair(Blueprint):
    color: Rgb = BLUE

    def build(self) -> Asset:
        cloth = Look("cloth", self.color)
        seat = slab([(-0.2, 0.44), (0.25, 0.44), (0.26, 0.48), (0.22, 0.5), (-0.2, 0.49)], 0.48, cloth)
        back = slab([(-0.23, 0.6), (-0.18, 0.61), (-0.22, 0.93), (-0.26, 0.95)], 0.46, cloth)
        legs = bar((0.26, 0.255, 0.005), (0.2, 0.21, 0.45), 0.03, 0.03, IRON) + bar(
            (-0.26, 0.255, 0.005), (-0.19, 0.21, 0.45), 0.03, 0.03, IRON
        )
        legs += bar((-0.19, 0.21, 0.44), (-0.26, 0.21, 0.85), 0.03, 0.03, IRON)
        return Asset("chair", (seat + back + legs.paired()).surfaces(), (block(0.56, 0.56, 0.95),))


class Bin(Blueprint):
    color: Rgb | None = None
    seed: Seed = 0

    def build(self) -> Asset:
        color = self.color or Rng(self.seed).pick((GREEN, BLUE, GREY))
        body = slab([(-0.2, 0.02), (0.24, 0.02), (0.32, 0.95), (-0.28, 0.95)], 0.5, enamel(color))
        rim = box((-0.3, 0.34), 0.56, (0.92, 0.98), painted(color), ALL)
        lid = slab(
            [(-0.32, 0.985), (0.36, 0.985), (0.34, 1.03), (0.1, 1.07), (-0.3, 1.05)],
            0.58,
            enamel(BLACK.color),
        )
        badge = Look("recycling", color)
        details = plate("X", 0.246, 0.34, (0.45, 0.79), badge).pitched(4.92) + box(
            0.36, 0.512, (0.45, 0.81), badge, "yY"
        )
        details += wheel(0.11, 0.045).at(-0.25, 0.3).paired() + box(
            (-0.36, -0.32), 0.46, (0.97, 1.0), BLACK, ALL
        )
        return Asset(
            "bin", (body + rim + lid + details.within(DISTANT)).surfaces(), (block(0.72, 0.6, 1.07),)
        )


class Extinguisher(Blueprint):
    def build(self) -> Asset:
        profile = [(0, 0.7), (0.09, 0.705), (0.09, 0.73), (0.09, 1.13), (0.065, 1.2), (0.02, 1.24)]
        valve = box(0.04, 0.04, (1.22, 1.3), STEEL) + join(
            bar((0, 0.02, 1.29), (0, -0.12, z), 0.018, 0.03, BLACK, ALL) for z in (1.27, 1.36)
        )
        hose = bar((0, 0, 1.26), (0, 0.12, 1.2), 0.025, 0.025, BLACK) + bar(
            (0, 0.12, 1.21), (0, 0.125, 0.82), 0.03, 0.03, BLACK
        )
        bottle = lathe(profile, Look("extinguisher"), 10) + valve + hose
        bottle = bottle.until(CLOSE, box(0.15, 0.15, (0.7, 1.22), painted(RED), "XyYZ"))
        board = box((0, 0.03), 0.4, (0.6, 1.46), painted(RED), "XyYzZ") + plate(
            "X", 0.038, 0.32, (0.64, 1.42), Look("paint")
        )
        sign = _board((0, 0.03), 0.4, (1.5, 1.9), Look("sign_extinguisher"), "X")
        return Asset(
            "extinguisher", (bottle.at(0.145) + board + sign).surfaces(), (block((0, 0.24), 0.4, 1.9, 0.6),)
        )
