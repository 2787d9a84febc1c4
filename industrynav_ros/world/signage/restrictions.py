"""Where a site's rules go: across ways that one would like to take, and never across the only one."""

import cmath
import math
from collections.abc import Iterator
from itertools import cycle, islice

import numpy as np

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import millimetres
from industrynav_ros.world.kit.zones import LANTERN, ZONE_SIGN_HEIGHT
from industrynav_ros.world.rules import KEEP_OUT, ONE_WAY, Rule
from industrynav_ros.world.signage.aisles import Aisle
from industrynav_ros.world.signage.site import SIGN_HEIGHT, Site

_FLOOR_A_ZONE = 450.0
"""Square metres of walkable floor."""
_AISLES_A_ONE_WAY = 6
_ZONE_LENGTH, _WIDEST_WAY, _APART = 3.0, 5.2, 9.0
_TRIES = 60


def add_one_way_aisles(site: Site, aisles: list[Aisle]) -> list[Area]:
    """Make some enclosed aisles one-way, and return the floor that they take."""
    wanted, made = max(len(aisles) // _AISLES_A_ONE_WAY, 1), list[Area]()
    for aisle in site.rng.shuffled(aisle for aisle in aisles if aisle.is_enclosed):
        floor = site.rng.pick((aisle.floor, aisle.floor.from_end)).shrunk(0.05)
        lane = floor.inset(front=floor.depth / 2 - 0.5, back=floor.depth / 2 - 0.5).inset(0.9, 0.9).polygon
        if len(made) == wanted or site.has_taller(lane, SIGN_HEIGHT) or not len(site.ways.cells_in(lane)):
            continue
        if site.ways.add_rule(_rule(ONE_WAY, floor)):
            site.add(ONE_WAY, floor.centre, **_size(floor), **site.hang_anyway(lane, 1.0))
            made.append(floor)
    return made


def add_closed_zones(site: Site, one_ways: list[Area]) -> None:
    """No-entry zones and wet floor, in turn."""
    ways, made = site.ways, list[Area]()
    wanted = max(round(np.count_nonzero(ways.open) * ways.cell**2 / _FLOOR_A_ZONE), 2)
    kinds = cycle(site.rng.shuffled(KEEP_OUT))
    kind, tries = next(kinds), _TRIES * wanted
    for floor in (*islice(_across_ways(site), tries), *islice(_on_open_floor(site), tries)):
        if len(made) == wanted:
            return
        shape = floor.polygon
        is_crowded = any(math.dist(floor.centre[:2], other.centre[:2]) < _APART - 0.01 for other in made)
        if is_crowded or any(shape.dwithin(other.polygon, 3.01) for other in one_ways):
            continue
        lantern = floor.part(floor.length / 2, floor.depth / 2, 0, 0).shrunk(-LANTERN / 2).polygon
        if site.reserved.overlap(floor.shrunk(0.3).polygon) or not site.can_hang(lantern, ZONE_SIGN_HEIGHT):
            continue
        if ways.add_rule(_rule(kind, floor)):
            site.add(kind, floor.centre, **_size(floor), **site.hang_anyway(lantern, ZONE_SIGN_HEIGHT))
            site.reserved.add(floor.shrunk(-0.5).polygon)
            made.append(floor)
            kind = next(kinds)


def _across_ways(site: Site) -> Iterator[Area]:
    """Rectangles that close a way from side to side, where it leads on at both ends."""
    ways = site.ways
    runs = [ways.runs(heading) for heading in range(4)]
    spots = []
    for heading in (0, 1):
        ahead, left, behind, right = (runs[(heading + turn) % 4] for turn in range(4))
        is_narrow = (left + right + 2 * ways.room <= _WIDEST_WAY) & (np.abs(left - right) <= ways.cell)
        cells = np.flatnonzero(ways.open & is_narrow & (np.minimum(ahead, behind) >= _ZONE_LENGTH))
        spots += [(cell, heading, float(left[cell]), float(right[cell])) for cell in cells.tolist()]
    for cell, heading, left_run, right_run in site.rng.shuffled(spots):
        side = ways.room + ways.cell / 2
        yield _around(site, cell, heading, _ZONE_LENGTH / 2, right_run + side, left_run + side)


def _on_open_floor(site: Site) -> Iterator[Area]:
    ways, half = site.ways, min(max(site.stride, 1.1), 2.0)
    for cell in site.rng.shuffled(np.flatnonzero(ways.open & (ways.clearance > 1.1 * half)).tolist()):
        yield _around(site, cell, 0, half, half, half)


def _around(site: Site, cell: int, heading: int, half_length: float, right: float, left: float) -> Area:
    spot = site.ways.spot(complex(site.ways.points[cell]), heading)
    return spot.inset(-half_length, -half_length, -right, -left)


def _size(floor: Area) -> dict[str, float]:
    return {"length": millimetres(floor.length), "width": millimetres(floor.depth)}


def _rule(kind: str, floor: Area) -> Rule:
    x, y, heading = floor.centre
    return Rule(
        kind, -1, complex(x, y), cmath.rect(1, math.radians(heading)), complex(floor.length, floor.depth) / 2
    )
