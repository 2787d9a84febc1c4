"""What stands beside a street. Each faces +x."""

from typing import Literal

from pydantic import Field

from industrynav_ros.world.asset import Asset, Color
from industrynav_ros.world.kit.blueprint import Blueprint, block, pillar
from industrynav_ros.world.kit.city.faces import outdoor
from industrynav_ros.world.kit.city.lettering import signboard
from industrynav_ros.world.kit.mesh import Look, Mesh, join
from industrynav_ros.world.kit.shapes import ALL, SIDES, bar, box, cylinder, disc, lathe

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
        legs = box(0.42, (0.7, 0.76), (0, 0.41), _DARK, SIDES) + box(
            (-0.32, -0.28), (0.7, 0.76), (0, 0.86), _DARK
        )
        return outdoor(
            "bench", (seat + back + legs.paired()).within(_SMALL), (block((-0.32, 0.23), 1.8, 0.88),)
        )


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
        mesh += box((-0.65, 0.4), (1.68, 1.74), (0, 2.3), glass).paired() + box(
            (-0.6, -0.2), 2.4, (0.42, 0.48), _WOOD
        )
        mesh += _two_sided(signboard("Bus stop", 2.2, 0.45, _BLUE)).at(0.6, 0, 2.65)
        return outdoor("bus_stop", mesh.within(_TALL), (block(1.4, 3.7, 2.85),))


class StreetSign(Blueprint):
    text: str = Field("Main Street", max_length=80)

    def build(self) -> Asset:
        board = _two_sided(signboard(self.text, 2.0, 0.36, _BLUE)).at(z=3.48)
        colliders = (pillar(0.05, 3.3, 4), block(0.1, 2.0, 3.66, 3.3))
        return outdoor(
            "street_sign", (_pole(0.05, 3.3) + board).within(_SMALL), colliders, {"text": self.text}
        )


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
    red, green, blue = (part * brightness for part in color)
    return disc(0.135, x, Look(color=(red, green, blue), glows=glows), 8 if glows else 6).pitched(90).at(z=z)


def _two_sided(board: Mesh) -> Mesh:
    return board.at(0.02) + board.at(0.02).yawed(180)
