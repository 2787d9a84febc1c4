"""Words for the end of a leg: something that is in view from there, and like nothing else along the leg."""

import cmath
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.city.embodied.flight import STRIDE
from industrynav_ros.city.embodied.generate.nouns import VAGUE_COLOURS, Looks
from industrynav_ros.city.embodied.generate.scene import shops
from industrynav_ros.city.embodied.generate.survey import Sighting, Survey
from industrynav_ros.city.embodied.views import SIZE
from industrynav_ros.city.vehicles.solids import solids
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world

_ABEAM = STRIDE / 2
_FARTHEST, _CORRIDOR, _BEYOND = 35.0, 50.0, 30.0
_WIDEST_BUILDING = 36.0
_ORDINALS = ("next", "second", "third")
_ROAD = ("road", "lane_marking", "centre_line", "crossing")
_ONE_JUNCTION = 20.0
"""A map may draw one junction as several nodes, up to this far apart."""


@dataclass(frozen=True)
class RouteLeg:
    survey: Survey
    """To the left and the right, at its end."""
    length: float

    def local(self, xy: "complex | NDArray[np.complex128]") -> NDArray[np.complex128]:
        """Ahead of its end, and to the left."""
        return np.asarray((xy - self.survey.here) / cmath.rect(1, self.survey.eye.yaw))


def beside(leg: RouteLeg) -> Iterator[str]:
    """The most telling first."""
    for shop in shops(leg.survey):
        twins = sum(place.name == shop.looks.noun for place in leg.survey.world.places if place.sign)
        if twins == 1 and (side := _side(leg, shop, shop.xy)):
            yield f"the sign of {shop.looks.noun} is on your {side}"
    for thing in leg.survey.things:
        is_telling = thing.looks.label in ("monument", "bus_stop")
        if is_telling and (side := _side(leg, thing, thing.xy)) and _is_alone(leg, thing, side):
            yield f"the {thing.looks.noun} is on your {side}"
    for thing in leg.survey.things:
        if thing.looks.label == "building" and (side := _facing(leg, thing)) and _is_alone(leg, thing, side):
            yield f"you are level with the middle of the {thing.looks.words} on your {side}"


def below(leg: RouteLeg) -> Iterator[str]:
    places = leg.local(_junctions(leg.survey.world))
    passed = (
        np.sort(places.real[(abs(places.imag) < 1.5 * STRIDE) & (places.real < 1.5 * _ABEAM)]) + leg.length
    )
    if (abs(places) < 1.5 * _ABEAM).any() and not ((passed > 8) & (passed < 16)).any():
        count = int((np.diff(passed[passed > 8], prepend=-np.inf) > _ONE_JUNCTION).sum())
        if 0 < count <= len(_ORDINALS) and leg.survey.ground in _ROAD:
            yield f"you are over the {_ORDINALS[count - 1]} junction"


def _side(leg: RouteLeg, sighting: Sighting, xy: complex) -> str | None:
    place = complex(leg.local(xy))
    side = "left" if place.imag > 0 else "right"
    is_seen = side in sighting.glimpses and sighting.glimpses[side].is_clear
    return side if is_seen and abs(place.real) <= _ABEAM and abs(place.imag) < _FARTHEST else None


def _facing(leg: RouteLeg, building: Sighting) -> str | None:
    corners = _corners(leg, building.instance)
    back, front, near = corners.real.min(), corners.real.max(), corners.imag[abs(corners.imag).argmin()]
    side = "left" if near > 0 else "right"
    glimpse = building.glimpses.get(side)
    is_plain = glimpse and glimpse.pixels > 0.05 * SIZE**2 and glimpse.left < SIZE / 2 < glimpse.right
    is_level = abs(back + front) / 2 <= _ABEAM and front - back < _WIDEST_BUILDING
    shows_walls = leg.survey.eye.z - 2 < abs(near) < _FARTHEST  # From close above, one sees only a roof.
    return (
        side if is_plain and is_level and shows_walls and building.looks.colour not in VAGUE_COLOURS else None
    )


def _is_alone(leg: RouteLeg, sighting: Sighting, side: str) -> bool:
    """Nothing that the same words fit stands on that side, from the start of the leg to well past its end."""
    survey = leg.survey
    alike = (survey.labels == sighting.looks.label) & (abs(survey.places - survey.here) < leg.length + 200)
    for other in set(np.flatnonzero(alike).tolist()) - {sighting.instance}:
        if sighting.looks.fits(Looks.of(survey.world.asset_of(other))):
            corners = _corners(leg, other)
            out = corners.imag * (1 if side == "left" else -1)
            is_along = corners.real.max() > -leg.length and corners.real.min() < _BEYOND
            if is_along and out.max() > 0 and out.min() < _CORRIDOR:
                return False
    return True


def _corners(leg: RouteLeg, instance: int) -> NDArray[np.complex128]:
    prisms = solids(leg.survey.world).all
    return leg.local(shapely.get_coordinates(prisms.outlines[prisms.owners == instance]) @ (1, 1j))


@per_world
def _junctions(world: World) -> NDArray[np.complex128]:
    ends = [
        (node, complex(*street.points[at]))
        for street in world.streets
        for node, at in zip(street.ends, (0, -1), strict=True)
    ]
    counts = Counter(node for node, _ in ends)
    return np.array([xy for node, xy in dict(ends).items() if counts[node] > 2], dtype=complex)
