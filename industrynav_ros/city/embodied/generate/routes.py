"""A route of two or three legs, each ended by a landmark, and the instruction that tells it.

No instruction gives the length of a leg, so none can be followed without looking.
"""

import cmath
import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.city.embodied.cases import Action
from industrynav_ros.city.embodied.flight import LONG_ROUTE, STRIDE
from industrynav_ros.city.embodied.generate.scene import shops
from industrynav_ros.city.embodied.generate.visibility import (
    VAGUE_COLOURS,
    Appearance,
    Panorama,
    SeenThing,
    sentence,
)
from industrynav_ros.city.embodied.views import SIZE, Eye
from industrynav_ros.city.vehicles.solids import solids
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import per_world

HEIGHT = 9.0
"""Above the traffic and its lights, and low enough to read signs."""
_MOST_MOVES = {False: 9, True: 24}
_SHORTEST_LEG, _LONGEST_LEG = 2, 12
_LEAST_WAY = 40.0
"""From start to goal, so that standing still or one move is no success."""
_TURNS: dict[Action, float] = {"left": math.pi / 2, "right": -math.pi / 2}
_CLIMBS: dict[Action, str] = {"up": f"climb {STRIDE:g} metres", "down": f"descend {STRIDE:g} metres"}
_TRIES = 5
_ROOM = 1.5
_ABEAM = STRIDE / 2
_FARTHEST, _CORRIDOR, _BEYOND = 35.0, 50.0, 30.0
_WIDEST_BUILDING = 36.0
_ORDINALS = ("next", "second", "third")
_ROAD = ("road", "lane_marking", "centre_line", "crossing")
_ONE_JUNCTION = 20.0
"""A map may draw one junction as several nodes, up to this far apart."""


@dataclass(frozen=True)
class DraftRoute:
    """The part of a route that has been sampled so far, with its instruction."""

    end: Eye
    actions: tuple[Action, ...] = ()
    sentences: tuple[str, ...] = ()

    @property
    def xy(self) -> complex:
        return complex(self.end.x, self.end.y)

    @property
    def moves(self) -> int:
        return sum(action not in _TURNS for action in self.actions)

    def then(self, action: Action, times: int = 1) -> "DraftRoute":
        xy = self.xy + cmath.rect(STRIDE * times * (action == "forward"), self.end.yaw)
        z = self.end.z + STRIDE * ((action == "up") - (action == "down"))
        end = Eye(xy.real, xy.imag, z, self.end.yaw + _TURNS.get(action, 0))
        return replace(self, end=end, actions=self.actions + (action,) * times)


class RouteSampler:
    def __init__(
        self, world: World, renderer: Renderer, time: float, rng: random.Random, is_long: bool
    ) -> None:
        self._world, self._renderer = world, renderer
        self._time, self._rng, self._is_long = time, rng, is_long

    def draw(self, start: Eye) -> DraftRoute | None:
        legs = self._rng.choice((2, 3)) if self._is_long else 2
        route = DraftRoute(start)
        for left in reversed(range(legs)):
            if (longer := self._leg(route, left)) is None:
                return None
            route = longer
        way = abs(route.xy - complex(start.x, start.y))
        is_direct = way >= max(_LEAST_WAY, 0.6 * STRIDE * route.moves)
        return route.then("stop") if is_direct else None

    def _leg(self, route: DraftRoute, legs_after: int) -> DraftRoute | None:
        route, opening = self._set_off(route)
        most = min(_MOST_MOVES[self._is_long] - route.moves - _SHORTEST_LEG * legs_after, _LONGEST_LEG)
        least = round(LONG_ROUTE / STRIDE) - route.moves if self._is_long and not legs_after else 0
        ends = [route.then("forward", moves) for moves in range(max(_SHORTEST_LEG, least), most + 1)]
        ends = [end for end in ends if self._is_free(route, end) and (not legs_after or self._turns(end))]
        for end in self._rng.sample(ends, min(len(ends), _TRIES)):
            panorama = Panorama(self._world, self._renderer, end.end, self._time, ("left", "right"))
            leg = RouteLeg(panorama, abs(end.xy - route.xy))
            if landmark := next(chain(below(leg) if legs_after else (), beside(leg)), None):
                closing = "" if legs_after else ", and stop there"
                told = sentence(f"{opening}fly straight on until {landmark}{closing}")
                return replace(end, sentences=(*route.sentences, told))
        return None

    def _set_off(self, route: DraftRoute) -> tuple[DraftRoute, str]:
        """The turn before a leg, and now and then a change of height."""
        sentences = []
        if route.actions:
            route = route.then(turn := self._rng.choice(self._turns(route)))
            sentences.append(f"turn {turn}")
        climb: Action = "down" if route.end.z > HEIGHT else "up"
        if self._rng.random() < (0.6 if climb == "down" else 0.2) and self._is_free(route, route.then(climb)):
            route = route.then(climb)
            sentences.append(_CLIMBS[climb])
        return route, f"{', '.join(sentences)} and " * bool(sentences)

    def _turns(self, route: DraftRoute) -> list[Action]:
        return [turn for turn in _TURNS if self._is_free(route, route.then(turn).then("forward", 3))]

    def _is_free(self, start: DraftRoute, end: DraftRoute) -> bool:
        bottom, top = sorted((start.end.z, end.end.z))
        return is_free(self._world, start.xy, end.xy, bottom, top)


def along_a_street(world: World, rng: random.Random, z: float, reach: float) -> Eye:
    """A random viewpoint up to `reach` metres from a street's middle, facing along it."""
    lines, lengths = _streets(world)
    line = rng.choices(lines, lengths)[0]
    at = rng.uniform(0, line.length - 1)
    here, ahead = (complex(*line.interpolate(at + more).coords[0]) for more in (0, 1))
    heading = (ahead - here) / abs(ahead - here) * rng.choice((1, -1))
    xy = here + 1j * heading * rng.uniform(-reach, reach)
    yaw_deg = round(math.degrees(math.atan2(heading.imag, heading.real)), 1)
    return Eye(round(xy.real, 2), round(xy.imag, 2), z, math.radians(yaw_deg))


def is_free(world: World, start: complex, end: complex, bottom: float, top: float) -> bool:
    """Whether nothing that stands comes near the line between two points, between two heights."""
    found = solids(world)
    line = shapely.LineString([(start.real, start.imag), (end.real + 1e-3, end.imag)])
    near = found.tree.query(line, "dwithin", _ROOM)
    return not np.any((found.all.tops[near] > bottom - _ROOM) & (found.all.bottoms[near] < top + _ROOM))


@per_world
def _streets(world: World) -> tuple[list[shapely.LineString], list[float]]:
    lines = [shapely.LineString(street.points) for street in world.streets]
    return lines, [line.length * (line.length > 2) for line in lines]


@dataclass(frozen=True)
class RouteLeg:
    panorama: Panorama
    """To the left and the right, at its end."""
    length: float

    def local(self, xy: "complex | NDArray[np.complex128]") -> NDArray[np.complex128]:
        """Ahead of its end, and to the left."""
        return np.asarray((xy - self.panorama.here) / cmath.rect(1, self.panorama.eye.yaw))


def beside(leg: RouteLeg) -> Iterator[str]:
    """Words for landmarks beside the end of a leg, the most distinctive first."""
    for shop in shops(leg.panorama):
        twins = sum(place.name == shop.looks.noun for place in leg.panorama.world.places if place.sign)
        if twins == 1 and (side := _side(leg, shop, shop.xy)):
            yield f"the sign of {shop.looks.noun} is on your {side}"
    for thing in leg.panorama.things:
        is_landmark = thing.looks.label in ("monument", "bus_stop")
        if is_landmark and (side := _side(leg, thing, thing.xy)) and _is_alone(leg, thing, side):
            yield f"the {thing.looks.noun} is on your {side}"
    for thing in leg.panorama.things:
        if thing.looks.label == "building" and (side := _facing(leg, thing)) and _is_alone(leg, thing, side):
            yield f"you are level with the middle of the {thing.looks.words} on your {side}"


def below(leg: RouteLeg) -> Iterator[str]:
    places = leg.local(_junctions(leg.panorama.world))
    on_the_way = (abs(places.imag) < 1.5 * STRIDE) & (places.real < 1.5 * _ABEAM)
    passed = np.sort(places.real[on_the_way]) + leg.length
    if (abs(places) < 1.5 * _ABEAM).any() and not ((passed > 8) & (passed < 16)).any():
        count = int((np.diff(passed[passed > 8], prepend=-np.inf) > _ONE_JUNCTION).sum())
        if 0 < count <= len(_ORDINALS) and leg.panorama.ground in _ROAD:
            yield f"you are over the {_ORDINALS[count - 1]} junction"


def _side(leg: RouteLeg, target: SeenThing, xy: complex) -> str | None:
    place = complex(leg.local(xy))
    side = "left" if place.imag > 0 else "right"
    is_seen = side in target.detections and target.detections[side].is_clear
    return side if is_seen and abs(place.real) <= _ABEAM and abs(place.imag) < _FARTHEST else None


def _facing(leg: RouteLeg, building: SeenThing) -> str | None:
    corners = _corners(leg, building.instance)
    back, front, near = corners.real.min(), corners.real.max(), corners.imag[abs(corners.imag).argmin()]
    side = "left" if near > 0 else "right"
    detection = building.detections.get(side)
    is_plain = detection and detection.pixels > 0.05 * SIZE**2 and detection.left < SIZE / 2 < detection.right
    is_level = abs(back + front) / 2 <= _ABEAM and front - back < _WIDEST_BUILDING
    shows_walls = leg.panorama.eye.z - 2 < abs(near) < _FARTHEST  # From close above, one sees only a roof.
    has_sure_colour = building.looks.colour not in VAGUE_COLOURS
    return side if is_plain and is_level and shows_walls and has_sure_colour else None


def _is_alone(leg: RouteLeg, target: SeenThing, side: str) -> bool:
    """Nothing that the same words fit stands on that side, from the start of the leg to well past its end."""
    panorama = leg.panorama
    is_near = abs(panorama.places - panorama.here) < leg.length + 200
    alike = (panorama.labels == target.looks.label) & is_near
    for other in set(np.flatnonzero(alike).tolist()) - {target.instance}:
        if target.looks.fits(Appearance.of(panorama.world.asset_of(other))):
            corners = _corners(leg, other)
            out = corners.imag * (1 if side == "left" else -1)
            is_along = corners.real.max() > -leg.length and corners.real.min() < _BEYOND
            if is_along and out.max() > 0 and out.min() < _CORRIDOR:
                return False
    return True


def _corners(leg: RouteLeg, instance: int) -> NDArray[np.complex128]:
    prisms = solids(leg.panorama.world).all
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
