"""Naming a site's places: a letter for each aisle, and numbers for its bays, its docks and any stations."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely

from industrynav_ros.core.arrays import Indices
from industrynav_ros.core.pose import Point
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.kit.signage import STATION_SIDE
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.signage.aisles import BAY, Aisle, storage
from industrynav_ros.world.signage.site import Site

LETTERS = "ABCDEFGHJKLMNPRSTUVWXYZ"
"""As on real sites, none looks like a digit."""
_PAIRS = ["".join(pair) for pair in product(LETTERS, repeat=2)]
_MOST_DOCKS = 900
"""A board has room for three digits."""
ENOUGH_PLACES = 8
"""With fewer aisles and docks than this, a site gets stations too."""


class Target(NamedTuple):
    """What a direction sign can point to."""

    kind: str
    name: str
    rank: int
    """Its place in the order of the names, by which neighbours join into a range."""
    cells: Indices


def sign_aisles(site: Site, aisles: list[Aisle]) -> list[Target]:
    """Give each aisle a letter, boards at its open ends, and a label at every bay."""
    stores = storage(site.world)
    aisles = [a for a in aisles if sum(_holds_label(site, bay, stores) for bay in a.floor.slots(BAY)) >= 2]
    # A few short aisles go unnamed, rather than that all get two letters.
    aisles = aisles[: len(LETTERS) if len(aisles) < 1.5 * len(LETTERS) else len(_PAIRS)]
    names = LETTERS if len(aisles) <= len(LETTERS) else _PAIRS
    first = site.rng.integer(0, len(names) - len(aisles))
    first_bay, targets = site.rng.pick((1, 1, 11, 21, 31)), []
    for rank, index in enumerate(_in_turn([aisle.floor.centre[:2] for aisle in aisles], site.rng), first):
        floor, name = aisles[index].floor, names[rank]
        floor = site.rng.pick((floor, floor.from_end))
        boards = [
            _hang_board(site, end, name, -0.7) for end in (floor, floor.from_end) if _is_mouth(site, end)
        ]
        if not any(boards):
            _hang_board(site, floor, name, floor.length / 2)
        for number, bay in enumerate(floor.slots(BAY), first_bay):
            for side in (bay, bay.from_back):
                if _holds_label(site, side, stores):
                    at, width = side.at(BAY / 2, 0, 90), round(bay.depth + 1e-6, 2)
                    site.add("bay_label", at, aisle=name, bay=number, width=width)
                    site.no_parking.add(side.part(BAY / 2 - 0.5, 0.01, 1.0, 0.9).polygon)
        targets.append(Target("AISLE", name, rank, site.ways.cells_in(floor.polygon)))
    return targets


def _is_mouth(site: Site, aisle: Area) -> bool:
    return bool(len(site.ways.cells_in(aisle.crosswise.before(2.0).inset(back=1.0).polygon)))


def _hang_board(site: Site, aisle: Area, name: str, along: float) -> bool:
    for aside in (0.0, 0.5, -0.5):
        middle = aisle.depth / 2 + aside
        corners = [(along + 0.6, middle - 1.3), (along + 0.6, middle + 1.3), (along - 0.65, middle)]
        if options := site.hang(shapely.Polygon([aisle.point(*corner) for corner in corners]), 0.57):
            site.add("aisle_board", aisle.at(along, middle), aisle=name, **options)
            return True
    return False


def _holds_label(site: Site, bay: Area, stores: shapely.STRtree) -> bool:
    """Its post needs goods behind it, and its plates need room."""
    behind = bay.part(BAY / 2 - 0.1, -1.5, 0.2, 1.5).polygon
    plate, blade = bay.part(BAY / 2 - 0.5, 0.01, 1.0, 0.1), bay.part(BAY / 2 - 0.3, 0.01, 0.6, 1.1)
    if not len(stores.query(behind, "intersects")) or len(site.lanes.query(plate.polygon, "dwithin", 0.05)):
        return False
    return not (site.has_taller(plate.polygon, 1.2) or site.has_taller(blade.polygon, 2.0))


def sign_docks(site: Site, doors: list[int]) -> tuple[list[Target], dict[int, int]]:
    """Number the dock `doors`, which are indices of things. Returns their targets, and each one's number."""
    things, doors = site.world.things, doors[:_MOST_DOCKS]
    order = _in_turn([things[index].pose.point for index in doors], site.rng)
    numbers = {doors[index]: number for number, index in enumerate(order, site.rng.integer(1, 40))}
    targets = []
    for index, number in numbers.items():
        x, y, yaw = things[index].pose
        apron = Area(4.3, 4.4, Point(x, y), math.degrees(yaw)).part(0, -2.2, 4.3, 4.4)
        site.add("dock_board", (x, y, math.degrees(yaw)), number=number)
        site.reserved.add(apron.polygon)
        targets.append(Target("DOCK", str(number), number, site.ways.cells_in(apron.polygon)))
    return targets, numbers


def sign_stations(site: Site, others: list[Target]) -> list[Target]:
    """Painted squares on open floor that has no name yet, as far from each other as the site allows."""
    ways, squares = site.ways, list[tuple[Area, dict[str, float]]]()
    is_free = ways.open & (ways.clearance > 0.6 * STATION_SIDE)
    for target in others:
        is_free[target.cells] = False
    cells, count = site.rng.shuffled(np.flatnonzero(is_free).tolist()), ENOUGH_PLACES - len(others)
    for apart in (16.0, 11.0, 8.0, 6.0):
        for point in ways.points[cells[:1000]].tolist():
            is_crowded = any(abs(point - complex(*other.centre[:2])) < apart - 0.01 for other, _ in squares)
            if len(squares) == count or is_crowded:
                continue
            square = ways.spot(point).shrunk(-STATION_SIDE / 2)
            if site.reserved.overlap(square.polygon):
                continue
            if options := site.hang(square.shrunk(0.5).polygon, 0.5):
                site.reserved.add(square.shrunk(-0.5).polygon)
                squares.append((square, options))
    targets, order = [], _in_turn([square.centre[:2] for square, _ in squares], site.rng)
    for number, index in enumerate(order, site.rng.integer(1, 30)):
        square, options = squares[index]
        site.add("station", square.centre, number=number, **options)
        targets.append(Target("STATION", str(number), number, ways.cells_in(square.polygon)))
    return targets


def _in_turn(points: list[tuple[float, float]] | list[Point], rng: Rng) -> list[int]:
    """An order that starts on some side of the site, and goes on to the nearest that is left."""
    angle = rng.between(0, math.tau)
    left, order = list(range(len(points))), list[int]()
    last = (1e5 * math.cos(angle), 1e5 * math.sin(angle))
    while left:
        order.append(min(left, key=lambda index: round(math.dist(points[index], last) + 1.3e-4, 2)))
        left.remove(order[-1])
        last = points[order[-1]]
    return order
