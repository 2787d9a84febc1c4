"""A route of two or three legs, each ended by a landmark, and the instruction that tells it.

No instruction gives the length of a leg, so none can be followed without looking.
"""

import cmath
import math
import random
from dataclasses import dataclass, replace
from itertools import chain

from industrynav_ros.city.embodied.cases import Action
from industrynav_ros.city.embodied.flight import LONG_ROUTE, STRIDE, FlightWorld
from industrynav_ros.city.embodied.generate.landmarks import RouteLeg, below, beside
from industrynav_ros.city.embodied.generate.nouns import sentence
from industrynav_ros.city.embodied.generate.room import is_free
from industrynav_ros.city.embodied.generate.survey import Survey
from industrynav_ros.city.embodied.views import Eye

HEIGHT = 9.0
"""Above the traffic and its lights, and low enough to read signs."""
_MOST_MOVES = {False: 9, True: 24}
_SHORTEST_LEG, _LONGEST_LEG = 2, 12
_LEAST_WAY = 40.0
"""From start to goal, so that standing still or one move is no success."""
_TURNS: dict[Action, float] = {"left": math.pi / 2, "right": -math.pi / 2}
_CLIMBS: dict[Action, str] = {"up": f"climb {STRIDE:g} metres", "down": f"descend {STRIDE:g} metres"}
_TRIES = 5


@dataclass(frozen=True)
class DraftRoute:
    """As far as it has been drawn."""

    end: Eye
    actions: tuple[Action, ...] = ()
    told: tuple[str, ...] = ()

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


class RouteDrawer:
    def __init__(self, stage: FlightWorld, time: float, dice: random.Random, is_long: bool) -> None:
        self._stage, self._time, self._dice, self._is_long = stage, time, dice, is_long

    def draw(self, start: Eye) -> DraftRoute | None:
        legs = self._dice.choice((2, 3)) if self._is_long else 2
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
        for end in self._dice.sample(ends, min(len(ends), _TRIES)):
            leg = RouteLeg(
                Survey(self._stage, end.end, self._time, ("left", "right")), abs(end.xy - route.xy)
            )
            if landmark := next(chain(below(leg) if legs_after else (), beside(leg)), None):
                told = f"{opening}fly straight on until {landmark}{', and stop there' * (not legs_after)}"
                return replace(end, told=(*route.told, sentence(told)))
        return None

    def _set_off(self, route: DraftRoute) -> tuple[DraftRoute, str]:
        """The turn before a leg, and now and then a change of height."""
        told = []
        if route.actions:
            route = route.then(turn := self._dice.choice(self._turns(route)))
            told.append(f"turn {turn}")
        climb: Action = "down" if route.end.z > HEIGHT else "up"
        if self._dice.random() < (0.6 if climb == "down" else 0.2) and self._is_free(
            route, route.then(climb)
        ):
            route = route.then(climb)
            told.append(_CLIMBS[climb])
        return route, f"{', '.join(told)} and " * bool(told)

    def _turns(self, route: DraftRoute) -> list[Action]:
        return [turn for turn in _TURNS if self._is_free(route, route.then(turn).then("forward", 3))]

    def _is_free(self, start: DraftRoute, end: DraftRoute) -> bool:
        bottom, top = sorted((start.end.z, end.end.z))
        return is_free(self._stage.world, start.xy, end.xy, bottom, top)
