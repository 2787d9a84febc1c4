"""The shell of the building, and its lamps."""

from functools import cache
from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from industrynav_ros.world.asset import Asset, Light
from industrynav_ros.world.kit.blueprint import Blueprint, Extent, Headroom, Rgb, Run, block, spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import BLUE, DISTANT, HAZARD, IRON, REMOTE, STEEL, WHITE, painted
from industrynav_ros.world.kit.shapes import SIDES, bar, box, disc, lathe
from industrynav_ros.world.kit.textures import TILES

_STRUCTURE = painted((0.5, 0.58, 0.68))


def _tiled(length: float, width: float, z: tuple[float, float], look: Look, faces: str = SIDES) -> Mesh:
    return box(length, width, z, look, faces, TILES[look.texture])


class Floor(Blueprint):
    length: Extent = 65.0
    width: Extent = 39.0
    color: Rgb = WHITE

    def build(self) -> Asset:
        return Asset(
            "floor", _tiled(self.length, self.width, (0, 0), Look("concrete", self.color), "Z").surfaces()
        )


class Wall(Blueprint):
    length: Extent = 10.0
    height: Annotated[float, Field(ge=0.2, le=40)] = 9.0
    thickness: Annotated[float, Field(ge=0.02, le=5)] = 0.3
    style: Literal["cladding", "block", "panel"] = "cladding"
    color: Rgb = BLUE

    def build(self) -> Asset:
        mesh = box(self.length, self.thickness, (0, self.height), IRON, "Z")
        for (bottom, look), (top, _) in pairwise([*self._courses(), (self.height, IRON)]):
            if bottom < min(top, self.height):
                z = (bottom, min(top, self.height))
                tile = (3.0, 0.0) if look.texture == "windows" else TILES[look.texture]
                mesh += box(self.length, self.thickness, z, look, SIDES, tile)
        return Asset("wall", mesh.surfaces(), (block(self.length, self.thickness, self.height),))

    def _courses(self) -> list[tuple[float, Look]]:
        """Each finish, after the height at which it starts."""
        lower = "panel" if self.style == "panel" else "block"
        courses = [
            (0.0, Look(lower, (0.62, 0.64, 0.67))),
            (1.2, Look(lower, self.color)),
            (1.6, Look(lower)),
            (2.4, Look(self.style)),
        ]
        if self.height >= 7.5:
            courses += [
                (self.height - 2.8, Look("windows", glows=True)),
                (self.height - 1.6, Look(self.style)),
            ]
        return courses


class Roof(Blueprint):
    length: Extent = 65.0
    width: Extent = 39.0
    height: Headroom = 9.0

    def build(self) -> Asset:
        deck = _tiled(self.length, self.width, (self.height, self.height), Look("roof"), "z")
        z = (self.height - 0.05, self.height)
        skylights = (
            box(1.4, self.width * 0.3, z, Look("windows", glows=True), "z", (0, 3.0)).at(x, y * self.width)
            for x in spread(self.length, 11.0)[1:-1]
            for y in (-0.24, 0.24)
        )
        return Asset("roof", (deck + join(skylights)).surfaces(), overhead=True)


class Truss(Blueprint):
    length: Run = 39.0
    height: Annotated[float, Field(ge=3.5, le=40)] = 9.0

    def build(self) -> Asset:
        chords = join(box(self.length, 0.2, (z, z + 0.14), _STRUCTURE, SIDES + "z") for z in (-1.2, -0.14))
        joints = spread(self.length, 2.6)
        half = (joints[1] - joints[0]) / 2
        vee = join(bar((half, 0, -1.1), (x, 0, -0.1), 0.09, 0.09, _STRUCTURE) for x in (0, 2 * half))
        vee = vee.merged()
        mesh = chords + join(vee.at(x) for x in joints[:-1]).merged().within(REMOTE)
        return Asset("truss", mesh.at(z=self.height).surfaces(), overhead=True)


class Lamp(Blueprint):
    height: Headroom = 7.5
    drop: Annotated[float, Field(ge=0.4, le=20)] = 1.5
    power: Annotated[float, Field(ge=0, le=20)] = 1.0
    color: Rgb = (1.0, 0.98, 0.94)

    def build(self) -> Asset:
        glow = Look(color=self.color, glows=True)
        shade = lathe([(0.3, 0.1), (0.22, 0.28), (0.0, 0.4)], STEEL, 8) + box(
            0.03, 0.03, (0.38, self.drop), IRON, SIDES
        )
        near = shade + lathe([(0.0, 0.0), (0.3, 0.1)], glow, 8)
        far = disc(0.32, 0, glow, 6).rolled(180) + lathe([(0.32, 0), (0, 0.25)], glow, 6)
        mesh = near.until(DISTANT, far).at(z=self.height)
        light = Light((0.0, 0.0, self.height - 0.05), self.power, self.color)
        return Asset("lamp", mesh.surfaces(), lights=(light,), overhead=True)


class Column(Blueprint):
    height: Headroom = 9.0

    def build(self) -> Asset:
        z = (1.3, self.height)
        section = box(0.36, (0.15, 0.18), z, _STRUCTURE).paired() + box(0.03, 0.3, z, _STRUCTURE, "xX")
        mesh = _column_guard() + section.until(DISTANT, box(0.36, 0.36, z, _STRUCTURE))
        return Asset("column", mesh.surfaces(), (block(0.5, 0.5, self.height),))


@cache
def _column_guard() -> Mesh:
    return _tiled(0.5, 0.5, (0, 1.3), HAZARD) + box(0.5, 0.5, (0, 1.3), IRON, "Z")
