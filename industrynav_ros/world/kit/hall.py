"""The shell of a warehouse, with its lamps, doors, stairs and offices."""

from itertools import pairwise
from typing import Annotated, Literal

from pydantic import Field

from industrynav_ros.world.asset import Asset, Light
from industrynav_ros.world.kit.barriers import Number, numerals
from industrynav_ros.world.kit.blueprint import Blueprint, Extent, Headroom, Rgb, Run, block, spread
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.palette import (
    BLACK,
    BLUE,
    DISTANT,
    HAZARD,
    IRON,
    REMOTE,
    SAFETY,
    STEEL,
    WHITE,
    enamel,
    painted,
)
from industrynav_ros.world.kit.shapes import SIDES, bar, box, disc, lathe, plate, sheet, slab
from industrynav_ros.world.kit.textures import TILES

_STRUCTURE = painted((0.5, 0.58, 0.68))

_PROUD = "XyYzZ"
"""The faces that show on something fixed to a wall."""
_OFFICE_HEIGHT = 3.0


def _tiled(length: float, width: float, z: tuple[float, float], look: Look, faces: str = SIDES) -> Mesh:
    return box(length, width, z, look, faces, TILES[look.texture])


class Floor(Blueprint):
    length: Extent = 65.0
    width: Extent = 39.0
    color: Rgb = WHITE

    def build(self) -> Asset:
        mesh = _tiled(self.length, self.width, (0, 0), Look("concrete", self.color), "Z")
        return Asset("floor", mesh.surfaces())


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
            courses.append((self.height - 2.8, Look("windows", glows=True)))
            courses.append((self.height - 1.6, Look(self.style)))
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
        shade = lathe([(0.3, 0.1), (0.22, 0.28), (0.0, 0.4)], STEEL, 8)
        shade += box(0.03, 0.03, (0.38, self.drop), IRON, SIDES)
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
        guard = _tiled(0.5, 0.5, (0, 1.3), HAZARD) + box(0.5, 0.5, (0, 1.3), IRON, "Z")
        mesh = guard + section.until(DISTANT, box(0.36, 0.36, z, _STRUCTURE))
        return Asset("column", mesh.surfaces(), (block(0.5, 0.5, self.height),))


class DockDoor(Blueprint):
    number: Number = 1
    open: bool = False
    color: Rgb = (0.35, 0.55, 0.85)

    def build(self) -> Asset:
        lip = 2.7 if self.open else 0.0
        jamb = box((0, 0.3), (1.5, 1.8), (0, 1.3), HAZARD, "XyYZ", 0.5)
        jamb += box((0, 0.18), (1.5, 1.72), (1.3, 3.3), IRON, "XyY")
        signal = box((0.18, 0.23), (1.54, 1.68), (1.9, 2.04), Look(color=(0.2, 0.9, 0.3), glows=True), _PROUD)
        mesh = jamb.paired() + box((0, 0.28), 3.6, (3.3, 4.0), STEEL, _PROUD) + signal.within(DISTANT)
        mesh += box((0, 0.08), 3.0, (lip, 3.3), Look("roller_door", self.color), "Xz", (0, 3.3))
        if self.open:
            mesh += plate("X", 0.03, 3.0, (0, lip), Look("trailer"))
        mesh += numerals(self.number, 0.42 * len(str(self.number)), 0.56).at(0.295, 0, 3.65)
        return Asset("dock_door", mesh.surfaces(), (block((0, 0.3), 3.6, 4.0),))


class ExitDoor(Blueprint):
    def build(self) -> Asset:
        frame = box((0, 0.08), (0.5, 0.6), (0, 2.1), IRON, "XyY").paired()
        frame += box((0, 0.08), 1.2, (2.1, 2.18), IRON, _PROUD)
        leaf = plate("X", 0.04, 1.0, (0, 2.1), Look("exit_door"))
        push_bar = box((0.04, 0.12), 0.86, (0.98, 1.05), STEEL, _PROUD).within(DISTANT)
        lamp = box((0, 0.1), 0.72, (2.24, 2.6), IRON, "yYzZ")
        lamp += plate("X", 0.1, 0.72, (2.24, 2.6), Look("sign_exit", glows=True), (0, 0.25, 1, 0.75))
        return Asset("exit_door", (frame + leaf + push_bar + lamp).surfaces(), (block((0, 0.12), 1.2, 2.6),))


class Stairs(Blueprint):
    height: Annotated[float, Field(ge=0.5, le=10)] = 3.0

    def build(self) -> Asset:
        """The space below is closed in, so that the whole footprint visibly blocks."""
        end, steps = 0.7 * self.height, round(self.height / 0.19)
        rise, going = self.height / steps, 2 * end / steps
        step = box((0, going), 1.0, (0, rise), Look("stair"), "x") + plate("Z", rise, (0, going), 1.0, IRON)
        mesh = join(step.at(i * going - end, 0, i * rise) for i in range(steps))
        teeth = [(i * going - end, (i + j) * rise) for i in range(steps) for j in (0, 1)]
        closure = [*teeth, (end, self.height), (end, 0)]
        flank = sheet([(x, -z) for x, z in closure], 0.5, Look("fence"), 1.5).rolled(-90)
        mesh += plate("X", end, 1.0, (0, self.height), Look("fence"))
        mesh += (flank + _banister(2 * end - going, self.height - rise).at(-end, 0.525, rise)).paired()
        return Asset("stairs", mesh.surfaces(), (block(2 * end, 1.1, self.height + 1.02),))


def _banister(run: float, climb: float) -> Mesh:
    """It starts on the nose of the first step."""
    rails = join(bar((0.02, 0, z), (run, 0, climb + z), 0.04, 0.04, SAFETY) for z in (0.5, 1.0))
    post = box(0.035, 0.03, (-0.16, 1.0), SAFETY)
    posts = join(post.at(0.02 + (run - 0.02) * i / 3, 0, climb * i / 3) for i in range(4))
    stringer = slab([(0, -0.16), (0.3, -0.16), (run, climb - 0.4), (run, climb - 0.2)], 0.05, enamel(BLUE))
    return rails + posts.within(REMOTE) + stringer


class Office(Blueprint):
    length: Annotated[float, Field(ge=2, le=60)] = 6.0
    width: Annotated[float, Field(ge=2, le=60)] = 4.0
    railing: bool = False

    def build(self) -> Asset:
        length, width, eaves = self.length - 0.1, self.width - 0.1, _OFFICE_HEIGHT - 0.25
        mesh = box(self.length, self.width, (eaves, _OFFICE_HEIGHT), painted(BLUE), SIDES + "z")
        mesh += plate("Z", _OFFICE_HEIGHT, self.length, self.width, STEEL)
        for faces, side in (("yY", length), ("xX", width)):
            bays = len(spread(side, 2.0)) - 1
            mesh += box(length, width, (0, eaves), Look("office"), faces, (side / bays, 0))
        mesh += box((length / 2, length / 2 + 0.04), 1.0, (0, 2.3), BLACK, "yYZ")
        mesh += plate("X", length / 2 + 0.04, 1.0, (0, 2.3), Look("office_door"))
        if self.railing:
            side_rail, end_rail = _railing(length).at(y=width / 2), _railing(width - 0.2).yawed(90)
            rails = side_rail.paired() + end_rail.at(length / 2) + end_rail.at(-length / 2)
            mesh += rails.at(z=_OFFICE_HEIGHT)
        top = _OFFICE_HEIGHT + 1.1 * self.railing
        return Asset("office", mesh.surfaces(), (block(self.length, self.width, top),))


def _railing(length: float) -> Mesh:
    """A handrail along x, 1.1 m high."""
    post = box(0.05, 0.05, (0, 1.1), SAFETY)
    rails = join(box(length - 0.05, 0.035, (z, z + 0.05), SAFETY, "yYzZ") for z in (0.52, 1.03))
    return rails + join(post.at(x) for x in spread(length - 0.05, 1.5))
