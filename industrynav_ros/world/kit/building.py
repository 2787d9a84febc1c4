"""Doors, stairs and offices."""

from functools import cache
from typing import Annotated

from pydantic import Field

from industrynav_ros.world.asset import Asset
from industrynav_ros.world.kit.barriers import railing
from industrynav_ros.world.kit.blueprint import Blueprint, Rgb, block, spread
from industrynav_ros.world.kit.markings import Number, numerals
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
    enamel,
    painted,
)
from industrynav_ros.world.kit.shapes import SIDES, bar, box, plate, sheet, slab

_PROUD = "XyYzZ"
"""The faces that show on something fixed to a wall."""
_OFFICE_HEIGHT = 3.0


class DockDoor(Blueprint):
    number: Number = 1
    open: bool = False
    color: Rgb = (0.35, 0.55, 0.85)

    def build(self) -> Asset:
        lip = 2.7 if self.open else 0.0
        mesh = _dock_frame() + box(
            (0, 0.08), 3.0, (lip, 3.3), Look("roller_door", self.color), "Xz", (0, 3.3)
        )
        if self.open:
            mesh += plate("X", 0.03, 3.0, (0, lip), Look("trailer"))
        mesh += numerals(self.number, 0.42 * len(str(self.number)), 0.56).at(0.295, 0, 3.65)
        return Asset("dock_door", mesh.surfaces(), (block((0, 0.3), 3.6, 4.0),))


@cache
def _dock_frame() -> Mesh:
    jamb = box((0, 0.3), (1.5, 1.8), (0, 1.3), HAZARD, "XyYZ", 0.5) + box(
        (0, 0.18), (1.5, 1.72), (1.3, 3.3), IRON, "XyY"
    )
    signal = box((0.18, 0.23), (1.54, 1.68), (1.9, 2.04), Look(color=(0.2, 0.9, 0.3), glows=True), _PROUD)
    return jamb.paired() + box((0, 0.28), 3.6, (3.3, 4.0), STEEL, _PROUD) + signal.within(DISTANT)


class ExitDoor(Blueprint):
    def build(self) -> Asset:
        frame = box((0, 0.08), (0.5, 0.6), (0, 2.1), IRON, "XyY").paired() + box(
            (0, 0.08), 1.2, (2.1, 2.18), IRON, _PROUD
        )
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
            mesh += self._railing(length, width).at(z=_OFFICE_HEIGHT)
        top = _OFFICE_HEIGHT + 1.1 * self.railing
        return Asset("office", mesh.surfaces(), (block(self.length, self.width, top),))

    @staticmethod
    def _railing(length: float, width: float) -> Mesh:
        end = railing(width - 0.2).yawed(90)
        return railing(length).at(y=width / 2).paired() + end.at(length / 2) + end.at(-length / 2)
