"""Movers on routes that clear the structure and each other.

Routes share no floor, and movers that share a loop are alike and evenly spaced. So no two ever meet,
whatever the protocol's speeds.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from scipy import ndimage
from shapely import Polygon

from industrynav_ros.core.arrays import Flags
from industrynav_ros.core.pose import Point
from industrynav_ros.world.entries import MoverEntry
from industrynav_ros.world.generate.site import Item, millimetres, mover_item
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.route import Route

Cell = tuple[int, int]

SQUARE = ((1, 0), (0, 1), (-1, 0), (0, -1))
DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_PITCH = 0.5
_FAR = 2.5
_SHORTEST_LEG = 5.0
_MOST_LEGS = 4

_MARGIN = 0.1513
"""Kept round a mover. No distance between round coordinates ties with this number."""
_TRIES = 40


class LaneGrid:
    """A lattice over a floor that knows each point's distance to whatever is in the way."""

    def __init__(self, floor: Polygon, obstacles: Sequence[Polygon]) -> None:
        west, south, east, north = floor.bounds
        self._xs, self._ys = np.arange(west, east + _PITCH, _PITCH), np.arange(south, north + _PITCH, _PITCH)
        self._points = shapely.points(*np.meshgrid(self._xs, self._ys, indexing="ij"))
        self._room = np.where(shapely.contains(floor, self._points), _FAR, 0.0)
        self.block([*obstacles, floor.boundary])
        self._blocks = ndimage.find_objects(ndimage.label(self._room < 0.7)[0])

    def block(self, shapes: Sequence[Polygon]) -> None:
        (cells, _), distances = shapely.STRtree(shapes).query_nearest(
            self._points.ravel(), max_distance=_FAR, return_distance=True, all_matches=False
        )
        # Rounding keeps the last bits, which differ between libraries, out of every choice.
        self._room.flat[cells] = np.minimum(self._room.flat[cells], distances.round(4))

    def starts(self, room: float) -> list[Point]:
        return [self._point((i, j)) for i, j in np.argwhere(self._room >= room).tolist()]

    def loops(self, room: float, longest: float, rng: Rng) -> Iterator[list[Point]]:
        """The corners of rectangles that each go round one block of structure."""
        clear = self._room >= room
        for across, up in rng.shuffled(self._blocks):
            for _ in range(6):
                west, south = across.start - rng.integer(1, 3), up.start - rng.integer(1, 3)
                east, north = across.stop + rng.integer(0, 3), up.stop + rng.integer(0, 3)
                fits = 24 <= 2 * (east - west + north - south) * _PITCH <= longest
                if fits and _rim_is_clear(clear, west, south, east, north):
                    corners = [(west, south), (east, south), (east, north), (west, north)]
                    yield [self._point(corner) for corner in corners[:: rng.pick((1, -1))]]

    def trip(self, start: Point, room: float, length: float, ways: Sequence[Cell], rng: Rng) -> list[Point]:
        """Straight legs from `start` that turn into side aisles but never back, up to `length` metres."""
        clear = self._room >= room
        cells = [(round((start.x - self._xs[0]) / _PITCH), round((start.y - self._ys[0]) / _PITCH))]
        way: Cell | None = max(rng.shuffled(ways), key=lambda way: min(_run(clear, cells[0], way), 16))
        while way and len(cells) <= _MOST_LEGS:
            pace = math.hypot(*way) * _PITCH
            run = min(_run(clear, cells[-1], way), int(length / pace))
            ahead = [_step(cells[-1], way, n) for n in range(math.ceil(_SHORTEST_LEG / pace), run + 1)]
            if not ahead:
                break
            ways = [other for other in ways if way[0] * other[0] + way[1] * other[1] >= 0]
            end, way = self._junction(clear, ahead, [other for other in ways if other != way], rng)
            length -= math.dist(cells[-1], end) * _PITCH
            cells.append(end)
        return [self._point(cell) for cell in cells]

    def _junction(
        self, clear: Flags, ahead: list[Cell], turns: list[Cell], rng: Rng
    ) -> tuple[Cell, Cell | None]:
        """The middle of a side aisle in the far half of a leg, and the way into it."""
        reach = int(_SHORTEST_LEG / _PITCH)
        exits = [
            (cell, turn)
            for cell in ahead[len(ahead) // 2 :]
            for turn in turns
            if _run(clear, cell, turn, reach) == reach
        ]
        if not exits:
            return ahead[max(0, len(ahead) - 4)], None
        return max(rng.shuffled(exits), key=lambda way_out: self._tightest(way_out[0], way_out[1], reach))

    def _tightest(self, cell: Cell, way: Cell, count: int) -> float:
        return min(1.6, *(float(self._room[_step(cell, way, step)]) for step in range(count)))

    def _point(self, cell: Cell) -> Point:
        return Point(float(self._xs[cell[0]]), float(self._ys[cell[1]]))


def _step(cell: Cell, way: Cell, count: int) -> Cell:
    return cell[0] + way[0] * count, cell[1] + way[1] * count


def _run(clear: Flags, cell: Cell, way: Cell, limit: int = 200) -> int:
    """How many clear cells lie ahead. The lattice's rim is never clear, so no run leaves it."""
    return next((count for count in range(limit) if not clear[_step(cell, way, count + 1)]), limit)


def _rim_is_clear(clear: Flags, west: int, south: int, east: int, north: int) -> bool:
    if min(west, south) < 0 or east >= clear.shape[0] or north >= clear.shape[1]:
        return False
    window = clear[west : east + 1, south : north + 1]
    return bool(window[[0, -1]].all() and window[:, [0, -1]].all())


class _RouteStyle(NamedTuple):
    corner: float
    """How long before a corner it starts to turn, in metres."""
    trip: tuple[float, float]
    loop_share: float


_ROUTE_STYLES = {
    "forklift": _RouteStyle(corner=1.6, trip=(20, 44), loop_share=0.4),
    "robot": _RouteStyle(corner=0.9, trip=(18, 34), loop_share=0.7),
    "worker": _RouteStyle(corner=0.6, trip=(14, 30), loop_share=0.25),
}


class Router:
    """Plans movers one at a time. `ways` are the directions in which the aisles run."""

    def __init__(
        self, floor: Polygon, obstacles: Sequence[Polygon], rng: Rng, ways: Sequence[Cell] = SQUARE
    ) -> None:
        self.movers: list[MoverEntry] = []
        self.swept: list[Polygon] = []
        self._lanes = LaneGrid(floor, obstacles)
        self._structure = shapely.STRtree([*obstacles, floor.boundary])
        self._rng, self._ways = rng, ways

    def add(self, asset: str, count: int, docks: Sequence[Point] = ()) -> None:
        """Add as many of `count` movers as there is room for. Trips start at `docks` where they can."""
        wanted = len(self.movers) + count
        while len(self.movers) < wanted:
            item = mover_item(asset, self._rng)
            route = self._find_route(item, docks)
            if route is None:
                return
            sharing = min(wanted - len(self.movers), 1 + int(route.length / 45) if route.closed else 1)
            self._send(item, route, sharing)

    def _find_route(self, item: Item, docks: Sequence[Point]) -> Route | None:
        for route in self._candidates(item, docks):
            swept = _sweep(item, route)
            trees = (self._structure, shapely.STRtree(self.swept))
            if not any(tree.query(swept, "dwithin", _MARGIN).size for tree in trees):
                self.swept.append(shapely.union_all(swept).simplify(0.001))
                self._lanes.block(self.swept[-1:])
                return route
        return None

    def _candidates(self, item: Item, docks: Sequence[Point]) -> Iterator[Route]:
        style, rng = _ROUTE_STYLES[str(item.asset.gait)], self._rng
        room = item.width / 2 + 0.2 * style.corner + _MARGIN
        if rng.chance(style.loop_share):
            for corners in islice(self._lanes.loops(room, 95, rng), _TRIES // 2):
                yield _rounded(corners, True, style.corner)
        starts = self._lanes.starts(max(room + 0.2, item.length / 2))
        for attempt in range(_TRIES if starts else 0):
            start = self._start(starts, docks if attempt < _TRIES // 2 else ())
            corners = self._lanes.trip(start, room, rng.between(*style.trip), self._ways, rng)
            # Later tries settle for shorter trips.
            if sum(math.dist(*leg) for leg in pairwise(corners)) > style.trip[0] * (1 - attempt / _TRIES):
                yield _rounded(corners, False, style.corner)

    def _start(self, starts: list[Point], docks: Sequence[Point]) -> Point:
        """At a dock if any is given, and otherwise where there is little traffic yet."""
        if docks:
            return starts[int(np.hypot(*np.subtract(starts, self._rng.pick(docks)).T).round(3).argmin())]
        taken = [waypoint for mover in self.movers for waypoint in mover.route]
        choices = [self._rng.pick(starts) for _ in range(5)]
        return max(choices, key=lambda start: min((round(math.dist(start, p), 3) for p in taken), default=0))

    def _send(self, item: Item, route: Route, count: int) -> None:
        phase, pace = self._rng.between(0, 1), round(self._rng.between(0.8, 1), 2)
        is_person = item.asset.gait == "worker"
        self.movers += [
            MoverEntry(
                asset=item.name,
                route=route.waypoints.tolist(),
                closed=route.closed,
                offset=round((phase + index) / count * route.period, 1),
                speed_factor=pace,
                options=(mover_item(item.name, self._rng) if index and is_person else item).options,
            )
            for index in range(count)
        ]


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
    if item.asset.gait == "worker":
        outline = shapely.Point(0, 0).buffer(np.hypot(*shapely.get_coordinates(outline).T).max(), 4)
    x, y, heading = route.poses(np.linspace(0, route.length, int(route.length / 0.2) + 2)).T[..., None]
    ahead, left = shapely.get_coordinates(outline).T
    cos, sin = np.cos(heading), np.sin(heading)
    corners = np.stack([x + ahead * cos - left * sin, y + ahead * sin + left * cos], axis=-1)
    return list(shapely.convex_hull(shapely.linestrings(np.hstack([corners[:-1], corners[1:]]))))
