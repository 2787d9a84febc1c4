"""Movers on routes that clear the structure and each other.

Routes share no floor, and movers that share a loop are alike and evenly spaced. So no two ever meet,
whatever the protocol's speeds.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import shapely
from shapely import Polygon

from industrynav_ros.core.pose import Point
from industrynav_ros.world.entries import MoverEntry
from industrynav_ros.world.generate.lanes import SQUARE, Cell, LaneGrid
from industrynav_ros.world.generate.stock import Item, millimetres, mover_item
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.route import Route

_MARGIN = 0.1513
"""Kept round a mover. No distance between round coordinates ties with this number."""
_TRIES = 40


@dataclass(frozen=True)
class _Habits:
    corner: float
    """How long before a corner it starts to turn, in metres."""
    trip: tuple[float, float]
    loop_share: float


_HABITS = {
    "forklift": _Habits(corner=1.6, trip=(20, 44), loop_share=0.4),
    "robot": _Habits(corner=0.9, trip=(18, 34), loop_share=0.7),
    "worker": _Habits(corner=0.6, trip=(14, 30), loop_share=0.25),
}


class Router:
    """Plans movers one at a time. `ways` are the directions in which the aisles run."""

    def __init__(
        self, floor: Polygon, obstacles: Sequence[Polygon], dice: Rng, ways: Sequence[Cell] = SQUARE
    ) -> None:
        self.movers: list[MoverEntry] = []
        self.swept: list[Polygon] = []
        self._lanes = LaneGrid(floor, obstacles)
        self._structure = shapely.STRtree([*obstacles, floor.boundary])
        self._dice, self._ways = dice, ways

    def add(self, asset: str, count: int, docks: Sequence[Point] = ()) -> None:
        """Add as many of `count` movers as there is room for. Trips start at `docks` where they can."""
        wanted = len(self.movers) + count
        while len(self.movers) < wanted:
            found = self._find_route(mover_item(asset, self._dice), docks)
            if found is None:
                return
            item, route = found
            sharing = min(wanted - len(self.movers), 1 + int(route.length / 45) if route.closed else 1)
            self._send(item, route, sharing)

    def _find_route(self, item: Item, docks: Sequence[Point]) -> tuple[Item, Route] | None:
        for route in self._candidates(item, docks):
            swept = _sweep(item, route)
            trees = (self._structure, shapely.STRtree(self.swept))
            if not any(tree.query(swept, "dwithin", _MARGIN).size for tree in trees):
                self.swept.append(shapely.union_all(swept).simplify(0.001))
                self._lanes.block(self.swept[-1:])
                return item, route
        return None

    def _candidates(self, item: Item, docks: Sequence[Point]) -> Iterator[Route]:
        habits, dice = _HABITS[str(item.asset.gait)], self._dice
        room = item.width / 2 + 0.2 * habits.corner + _MARGIN
        if dice.chance(habits.loop_share):
            for corners in islice(self._lanes.loops(room, 95, dice), _TRIES // 2):
                yield _rounded(corners, True, habits.corner)
        starts = self._lanes.starts(max(room + 0.2, item.length / 2))
        for attempt in range(_TRIES if starts else 0):
            start = self._start(starts, docks if attempt < _TRIES // 2 else ())
            corners = self._lanes.trip(start, room, dice.between(*habits.trip), self._ways, dice)
            # Later tries settle for shorter trips.
            if sum(math.dist(*leg) for leg in pairwise(corners)) > habits.trip[0] * (1 - attempt / _TRIES):
                yield _rounded(corners, False, habits.corner)

    def _start(self, starts: list[Point], docks: Sequence[Point]) -> Point:
        """At a dock if any is given, and otherwise where there is little traffic yet."""
        if docks:
            return starts[int(np.hypot(*np.subtract(starts, self._dice.pick(docks)).T).round(3).argmin())]
        taken = [waypoint for mover in self.movers for waypoint in mover.route]
        choices = [self._dice.pick(starts) for _ in range(5)]
        return max(choices, key=lambda start: min((round(math.dist(start, p), 3) for p in taken), default=0))

    def _send(self, item: Item, route: Route, count: int) -> None:
        phase, pace = self._dice.between(0, 1), round(self._dice.between(0.8, 1), 2)
        self.movers += [
            MoverEntry(
                asset=item.name,
                route=route.waypoints.tolist(),
                closed=route.closed,
                offset=round((phase + index) / count * route.period, 1),
                speed_factor=pace,
                options=(mover_item(item.name, self._dice) if index and _is_person(item) else item).options,
            )
            for index in range(count)
        ]


def _is_person(item: Item) -> bool:
    return item.asset.gait == "worker"


def _rounded(corners: list[Point], closed: bool, reach: float) -> Route:
    """A route bends between the midpoints of its legs, so waypoints near each corner keep the bend tight."""
    legs = list(pairwise(corners + corners[:closed]))
    waypoints: list[Sequence[float]] = []
    for index, (start, end) in enumerate(legs):
        share = round(2 * reach / math.dist(start, end), 6)
        shares = [share] * (closed or index > 0) + [1 - share] * (closed or index < len(legs) - 1)
        kept = shares if share * len(shares) < 0.93 else []
        waypoints += [np.add(start, np.subtract(end, start) * along).tolist() for along in (0, *kept)]
    waypoints += corners[-1:] * (not closed)
    return Route([[millimetres(value) for value in waypoint] for waypoint in waypoints], closed)


def _sweep(item: Item, route: Route) -> list[Polygon]:
    """The floor that a mover covers, in short convex pieces. A person may face any way."""
    outline = item.footprint.convex_hull
    if _is_person(item):
        outline = shapely.Point(0, 0).buffer(np.hypot(*shapely.get_coordinates(outline).T).max(), 4)
    x, y, heading = route.poses(np.linspace(0, route.length, int(route.length / 0.2) + 2)).T[..., None]
    ahead, left = shapely.get_coordinates(outline).T
    cos, sin = np.cos(heading), np.sin(heading)
    corners = np.stack([x + ahead * cos - left * sin, y + ahead * sin + left * cos], axis=-1)
    return list(shapely.convex_hull(shapely.linestrings(np.hstack([corners[:-1], corners[1:]]))))
