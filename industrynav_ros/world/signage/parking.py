"""Things to find and landmarks to steer by, parked where they block no way."""

from collections.abc import Callable, Iterator
from itertools import product, repeat

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Flags, Indices
from industrynav_ros.world.generate.site import PASSAGE, Item, item
from industrynav_ros.world.geometry import Points, rows
from industrynav_ros.world.kit.palette import NAMED
from industrynav_ros.world.signage.destinations import partitions
from industrynav_ros.world.signage.site import Site

_TRUCK_LOADS = (("barrels", "cartons"), ("barrels", "crate"), ("barrels", "sacks"), ("cartons", "none"))
_BIN_COLORS = ("red", "yellow", "purple", "green", "blue")
_FLOOR_A_LANDMARK = 45.0
"""Square metres of walkable floor."""
_MOST_OPEN_SPOTS = 1_000
_PASSAGES = (1.0, 0.88, 0.7)
"""The shares of a full passage that are left before a thing, from the best spots to the worst."""


def park_vehicles(site: Site) -> None:
    """Each class comes in two colours with two loads, so that each vehicle has two near misses."""
    rng = site.rng
    colors, loads = rng.shuffled(("blue", "green", "purple"))[:2], rng.pick(_TRUCK_LOADS)
    trucks = [item("forklift", driver=False, load=load, color=NAMED[c]) for c, load in product(colors, loads)]
    kinds = product(("green", "purple"), rng.shuffled(("totes", "cartons", "none"))[:2])
    robots = [item("cargo_robot", load=load, color=NAMED[color]) for color, load in kinds]
    taken: list[complex] = []
    for vehicles in (trucks, robots):
        _park(site, rng.shuffled(vehicles), taken, 4 * site.stride, lambda cells: np.zeros(len(cells), bool))


def park_landmarks(site: Site) -> None:
    """Several of each kind, and most of them at junctions, where a route can turn."""
    ways = site.ways
    count = max(round(np.count_nonzero(ways.open) * ways.cell**2 / _FLOOR_A_LANDMARK), 18)
    kinds = [item("bin", color=NAMED[color]) for color in _BIN_COLORS] + [item("cone"), item("hand_truck")]
    kinds = site.rng.shuffled(kinds)
    runs = [ways.runs(heading) for heading in range(4)]
    reach = 2.5 * site.stride
    is_junction = (np.maximum(runs[0], runs[2]) >= reach) & (np.maximum(runs[1], runs[3]) >= reach)
    junctions = shapely.STRtree(shapely.points(rows(ways.points[ways.open & is_junction])))

    def is_at_junction(cells: Indices) -> Flags:
        near = junctions.query(shapely.points(rows(ways.points[cells])), "dwithin", ways.room + 0.21)[0]
        return np.isin(np.arange(len(cells)), near)

    # In threes, so that even the few that a small site has room for have twins.
    things = [kinds[number // 3 % len(kinds)] for number in range(count)]
    _park(site, things, [], max(2 * site.stride, 2.5), is_at_junction)


def _park(
    site: Site, things: list[Item], taken: list[complex], apart: float, is_better: Callable[[Indices], Flags]
) -> None:
    """Park as many as there is room for, `apart` from each other and from those `taken`, if that can be."""
    length, width = max(thing.length for thing in things), max(thing.width for thing in things)
    left, spots = list(things), [*_spots(site, length, width, is_better), *_open_spots(site, length, width)]
    for distance in (apart, apart / 2):
        for centre, heading, shape in spots:
            if not left:
                return
            is_crowded = any(abs(centre - other) < distance - 0.013 for other in taken)
            if is_crowded or site.no_parking.overlap(shape):
                continue
            is_reserved = site.reserved.overlap(shape.buffer(0.3, join_style="mitre"))
            if is_reserved or not site.ways.add_obstacle(shape):
                continue
            thing, yaw_deg = left.pop(0), site.ways.frame.heading + 90 * heading + site.rng.pick((0, 180))
            site.add(thing.name, (centre.real, centre.imag, yaw_deg), **thing.options)
            site.reserved.add(shape.buffer(1.0, join_style="mitre"))
            taken.append(centre)


def _spots(
    site: Site, length: float, width: float, is_better: Callable[[Indices], Flags]
) -> Iterator[tuple[complex, int, shapely.Polygon]]:
    """The middle, heading and outline of each free spot with something on its right, the roomiest first."""
    ways, walls = site.ways, shapely.STRtree(partitions(site.world).shapes)
    x, y = length / 2, width / 2
    near = np.flatnonzero((ways.clearance > y + 0.04) & (ways.clearance <= y + 0.04 + ways.cell))
    cells, headings = np.repeat(near, 4), np.tile(np.arange(4), len(near))
    centres, axes = ways.points[cells], ways.axis * np.array([1, 1j, -1, -1j])[headings]
    kept, floor = np.arange(len(cells)), shapely.STRtree(shapely.points(rows(ways.points[ways.open])))

    def hits(tree: shapely.STRtree, box: tuple[float, float, float, float]) -> Flags:
        found = tree.query(_boxes(centres[kept], axes[kept], *box), "intersects")[0]
        return np.isin(np.arange(len(kept)), found)

    for along in (-x + 0.1, x - 0.1):
        kept = kept[hits(walls, (along - 0.05, -y - ways.cell - 0.1, along + 0.05, -y))]
    kept = kept[~hits(site.solids.tree, (-x - 0.1, -y - 0.03, x + 0.1, y + 0.8))]
    kept = kept[~hits(site.lanes, (-x - 0.3, -y - 0.1, x + 0.3, y + 0.3))]
    kept = kept[hits(floor, (-0.3, y, 0.3, y + ways.room + ways.cell))]
    passage = max(PASSAGE * min(site.stride / 2.55, 1.0), 1.9)
    grades = sum(hits(walls, (-x - 0.5, y, x + 0.5, y + share * passage)).astype(int) for share in _PASSAGES)
    ranks = dict(zip(kept.tolist(), (2 * grades + 3 * ~is_better(cells[kept])).tolist(), strict=True))
    usable = kept[grades < len(_PASSAGES)].tolist()
    order = np.array(sorted(site.rng.shuffled(usable), key=ranks.__getitem__), dtype=int)
    shapes = _boxes(centres[order], axes[order], -x, -y, x, y)
    return zip(centres[order].tolist(), headings[order].tolist(), shapes, strict=True)


def _open_spots(site: Site, length: float, width: float) -> Iterator[tuple[complex, int, shapely.Polygon]]:
    """As `_spots`, on open floor, with a way past on every side. They are a last resort."""
    ways, x, y = site.ways, length / 2, width / 2
    is_roomy = ways.open & (ways.clearance > x + 2 * ways.room)
    centres = ways.points[site.rng.shuffled(np.flatnonzero(is_roomy).tolist())[:_MOST_OPEN_SPOTS]]
    shapes = _boxes(centres, np.full(len(centres), ways.axis), -x, -y, x, y)
    is_free = ~np.isin(np.arange(len(shapes)), site.lanes.query(shapes, "dwithin", 0.4)[0])
    return zip(centres[is_free].tolist(), repeat(0), shapes[is_free])


def _boxes(
    centres: Points, axes: Points, behind: float, right: float, ahead: float, left: float
) -> NDArray[np.object_]:
    own = np.array(
        [complex(behind, right), complex(ahead, right), complex(ahead, left), complex(behind, left)]
    )
    return np.asarray(shapely.polygons(rows(centres[:, None] + axes[:, None] * own)))
