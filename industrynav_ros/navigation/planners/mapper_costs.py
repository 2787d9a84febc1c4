"""What a forward is expected to cost, given the occupancy grid and the bumps so far."""

import math
from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.navigation.planners.base import PlannerContext
from industrynav_ros.navigation.planners.bumps import BumpMap
from industrynav_ros.navigation.planners.mapper_grid import OccupancyGrid
from industrynav_ros.world.geometry import Points


class SweptDisc:
    """Sweeps a disc along straight lines through obstacle points. Each line's result is cached."""

    def __init__(self, points: Points, radius: float) -> None:
        self._points, self._radius = points, radius
        self._turned: dict[complex, tuple[Floats, Floats]] = {}
        self._lanes: dict[tuple[complex, int], tuple[list[float], list[float]]] = {}

    def travel(self, start: complex, direction: complex) -> float:
        """The distance to the first touch. Points beside or behind the disc's centre do not stop it."""
        direction = complex(round(direction.real, 6), round(direction.imag, 6))
        start *= direction.conjugate()
        key = direction, round(start.imag * 200)
        if key not in self._lanes:
            self._lanes[key] = self._lane(direction, start.imag)
        alongs, touches = self._lanes[key]
        return max(touches[bisect_right(alongs, start.real)] - start.real, 0.0)

    def _lane(self, direction: complex, side: float) -> tuple[list[float], list[float]]:
        """The points along a line in order, and where the disc first touches any from each one on."""
        if direction not in self._turned:
            turned = self._points * direction.conjugate()
            self._turned[direction] = turned.real.copy(), turned.imag.copy()
        alongs, sides = self._turned[direction]
        inside = np.flatnonzero((sides > side - self._radius) & (sides < side + self._radius))
        inside = inside[np.argsort(alongs[inside])]
        touches = alongs[inside] - np.sqrt(np.abs(self._radius**2 - (sides[inside] - side) ** 2))
        return alongs[inside].tolist(), [*np.minimum.accumulate(touches[::-1])[::-1].tolist(), math.inf]


_MARGIN = 0.04
_MOVER_MARGIN = 0.2
# Costs, in steps.
_UNCONFIRMED_COST = 8.0
_MOVER_COST = 6.5
_IMPATIENCE = 2.0
"""For each step already spent waiting here: a mover may keep coming back."""
_FELT_COST = 3.0
_SQUEEZE_COST = 4.0
_BUMP_COST = 16.0


class StrideCosts:
    """What each forward is expected to cost. Floor that was never seen is taken to be free."""

    def __init__(
        self, context: PlannerContext, occupancy: OccupancyGrid, bumps: BumpMap, here: complex, waits: int
    ) -> None:
        self._stride, self._bumps, radius = context.protocol.stride, bumps, context.protocol.body.radius
        self._gap, self._needed = context.gap, self._stride + context.gap
        self._here, self._waits = here, waits
        passing = occupancy.passing
        self._roomy = SweptDisc(occupancy.fixed, radius + _MARGIN)
        self._fixed = SweptDisc(occupancy.fixed, radius)
        self._unconfirmed = SweptDisc(occupancy.unconfirmed, radius)
        self._passing = SweptDisc(passing[np.abs(passing - here) < 3 * self._needed], radius + _MOVER_MARGIN)

    def strides(self, position: complex, direction: complex) -> Iterator[tuple[float, float]]:
        cost = _FELT_COST * sum(chance for _, chance in self._bumps.ahead(position, direction))
        cost += _UNCONFIRMED_COST * (self._unconfirmed.travel(position, direction) < self._needed)
        cost += _MOVER_COST * (self._passing.travel(position, direction) < self._needed)
        if position == self._here and self.may_clear(position, direction):
            cost += _IMPATIENCE * self._waits
        if self._roomy.travel(position, direction) >= self._needed:
            yield self._stride, cost
        elif (travel := self._fixed.travel(position, direction)) >= self._needed:
            yield self._stride, cost + _SQUEEZE_COST
        elif travel > self._stride / 8 and not self._gap:
            # After a bump the whole strides may miss every gap, or the goal. Another bump shifts them.
            yield travel - 0.01, cost + _BUMP_COST

    def is_open(self, start: complex, end: complex) -> bool:
        """Whether the straight way between the two keeps clear of all that is fixed."""
        distance = abs(end - start)
        return distance == 0 or self._roomy.travel(start, (end - start) / distance) >= distance

    def may_clear(self, position: complex, direction: complex) -> bool:
        """Whether what blocks a forward has been seen only once."""
        travel = min(lanes.travel(position, direction) for lanes in (self._unconfirmed, self._passing))
        return travel < min(self._needed, self._fixed.travel(position, direction) - _MOVER_MARGIN)
