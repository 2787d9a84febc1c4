"""A map of walls, guessed from the forwards that were blocked or vetoed."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.navigation.planners.base import Observation
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.world.geometry import place

_TOUCHING = 0.02
_MOST_WALLS, _MOST_TRAILS = 60, 400


@dataclass
class _Wall:
    """A line across `direction` through `stop`, which the body's centre could not pass there.

    `left` and `right` are where the body has since crossed it, so it ends before them.
    """

    stop: complex
    direction: complex
    spread: float
    left: float = math.inf
    right: float = -math.inf

    def crossing(self, start: complex, move: complex, depth: float) -> tuple[float, float] | None:
        """The share of a move after which it meets the line `depth` behind the stop, and how far left."""
        start, move = (start - self.stop) / self.direction - depth, move / self.direction
        if start.real * (start.real + move.real) >= 0:
            return None
        share = -start.real / move.real
        return share, start.imag + share * move.imag

    def open_along(self, start: complex, end: complex) -> None:
        if crossing := self.crossing(start, end - start, _TOUCHING):
            side = crossing[1]
            self.left = min(self.left, side) if side > -_TOUCHING else self.left
            self.right = max(self.right, side) if side < _TOUCHING else self.right

    def chance(self, side: float) -> float:
        """That the wall reaches so far to the side."""
        end = self.left if side >= 0 else -self.right
        if abs(side) + _TOUCHING >= end:
            return 0.0
        return math.exp(-abs(side) / self.spread) * (1 - abs(side) / end)


class BumpMap:
    """Takes each bump for part of a wall that probably goes on for `spread` metres either way."""

    def __init__(self, protocol: Protocol, spread: float) -> None:
        self._protocol, self._spread = protocol, spread
        self._walls: list[_Wall] = []
        self._trails: list[tuple[complex, complex]] = []

    def __len__(self) -> int:
        return len(self._walls)

    def learn(self, observation: Observation) -> None:
        if not observation.history:
            return
        past, here = observation.history[-1], place(observation.pose)
        direction = cmath.rect(1, past.pose.yaw)
        moved = abs(here - place(past.pose)) > _TOUCHING
        if moved:
            self._add_trail(place(past.pose), here)
        if past.cause == Cause.VETO:
            self._add_wall(_Wall(here, direction, self._protocol.body.radius), trust_trails=False)
        elif past.action == Action.FORWARD and past.result != Result.DONE:
            self._add_wall(_Wall(here, direction, self._spread), trust_trails=moved)

    def ahead(self, start: complex, direction: complex) -> Iterator[tuple[float, float]]:
        """The distance to each wall that a forward would cross, and the chance that it is there."""
        stride = self._protocol.stride
        for wall in self._walls:
            crossing = wall.crossing(start, direction * stride, _TOUCHING)
            if crossing and (chance := wall.chance(crossing[1])):
                yield max(crossing[0] * stride - _TOUCHING, 0.0), chance

    def _add_trail(self, start: complex, end: complex) -> None:
        self._trails = [*self._trails[-_MOST_TRAILS:], (start, end)]
        for wall in self._walls:
            wall.open_along(start, end)

    def _add_wall(self, wall: _Wall, trust_trails: bool) -> None:
        """Where the body has passed before, a first bump was a mover's. A second one counts regardless."""
        for trail in self._trails if trust_trails else ():
            wall.open_along(*trail)
        self._walls = [*self._walls[-_MOST_WALLS:], wall]
