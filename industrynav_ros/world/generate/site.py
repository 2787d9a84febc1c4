"""A hall that is being furnished: the items to choose from, those placed so far, and the free floor."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, product
from typing import Any

import numpy as np
import shapely
from shapely import Polygon

from industrynav_ros.core.pose import Point
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.entries import Placement, ThingEntry
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.kit.catalog import build_asset
from industrynav_ros.world.obstacles import footprint, placed
from industrynav_ros.world.rng import Rng

GOODS = ("cartons", "cartons", "cartons", "wrapped", "wrapped", "sacks", "crate", "barrels")
SAFETY_SIGNS = ("helmet", "vest", "forklifts", "pedestrians", "no_smoking", "speed_limit", "first_aid")
_CARRIED = {
    "forklift": ("cartons", "wrapped", "crate", "barrels"),
    "reach_truck": ("cartons", "wrapped"),
    "cargo_robot": ("totes", "totes", "cartons"),
}

PASSAGE = 3.4
"""The narrowest way that holds a line of the paper's 2.55 m lattice, wherever the agent started."""
_TILE = 4.0
_GRAZE = 1e-2
"""Square metres by which two things that abut may overlap once their places are rounded."""


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    options: dict[str, Any]
    asset: Asset

    @property
    def footprint(self) -> Polygon:
        return _footprint(self.asset)

    @property
    def length(self) -> float:
        west, _, east, _ = self.footprint.bounds
        return round(float(east - west), 3)

    @property
    def width(self) -> float:
        _, south, _, north = self.footprint.bounds
        return round(float(north - south), 3)

    @property
    def height(self) -> float:
        return max(collider.top for collider in self.asset.colliders)


@lru_cache(maxsize=1024)
def _footprint(asset: Asset) -> Polygon:
    return footprint(asset, math.inf)


def item(name: str, **options: Any) -> Item:
    """An asset with options. Lengths are rounded to millimetres, and an option of None keeps its default."""
    plain = {key: _plain(value) for key, value in options.items() if value is not None}
    return Item(name, plain, build_asset(name, plain))


def _plain(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    return millimetres(value) if isinstance(value, float) else value


def millimetres(metres: float) -> float:
    """The nudge settles a tie the same way whatever the last bits are. It also keeps -0.0 away."""
    return round(metres + 1e-7, 3) + 0.0


def varied(name: str, rng: Rng, **options: Any) -> Item:
    """An item in one of a few random looks. There are few, because equal options share one mesh."""
    return item(name, **options, seed=rng.integer(0, 11 if name == "worker" else 3))


def pallet(rng: Rng, load: str | None = None, stack: int = 1) -> Item:
    return varied("pallet", rng, load=load or rng.pick(GOODS), stack=stack if stack > 1 else None)


def mover_item(name: str, rng: Rng) -> Item:
    return varied(name, rng, load=rng.pick(_CARRIED[name]) if name in _CARRIED else None)


def parked(name: str, rng: Rng) -> Item:
    return varied(name, rng, driver=False, load=rng.pick(("cartons", "wrapped")))


class Footprints:
    """Polygons filed by the tiles that they reach, so that a query costs the same in any size of hall."""

    def __init__(self) -> None:
        self._shapes: list[Polygon] = []
        self._tiles: dict[tuple[int, ...], list[int]] = defaultdict(list)

    def add(self, shape: Polygon) -> None:
        for tile in _tiles(shape):
            self._tiles[tile].append(len(self._shapes))
        self._shapes.append(shape)

    def around(self, shape: Polygon) -> list[Polygon]:
        """All that touch a shape, and perhaps some more."""
        found = {index for tile in _tiles(shape) for index in self._tiles.get(tile, ())}
        return [self._shapes[index] for index in sorted(found)]

    def overlap(self, shape: Polygon) -> bool:
        near = np.array(self.around(shape), dtype=object)
        shared = shapely.intersection(shape, near[shapely.intersects(shape, near)])
        return bool((shapely.area(shared) > min(_GRAZE, shape.area / 50) * 0.9137).any())


def _tiles(shape: Polygon) -> Iterator[tuple[int, ...]]:
    west, south, east, north = (int(edge // _TILE) for edge in shape.bounds)
    return product(range(west, east + 1), range(south, north + 1))


class Site:
    def __init__(self, hall: Area, height: float, rng: Rng) -> None:
        self.hall, self.height, self.rng = hall, height, rng
        self._floor = hall.shrunk(-0.0037).polygon
        self.things: list[ThingEntry] = []
        self.solids = Footprints()
        self.kept_clear = Footprints()
        self.walls: list[Area] = []
        """Faces that things may hang on or stand against. Each is the front edge of the floor before it."""
        self.docks: list[Point] = []
        self.aisle_numbers, self.door_numbers = cycle(range(1, 100)), cycle(range(1, 100))

    def put(self, thing: Item, at: Placement, z: float = 0.0) -> None:
        """Place a thing without asking whether there is room."""
        entry = ThingEntry(asset=thing.name, at=rounded(at), z=millimetres(z), options=thing.options)
        self.things.append(entry)
        if thing.asset.colliders and not z:
            self.solids.add(outline(thing, at))

    def place(self, thing: Item, at: Placement) -> bool:
        """Place a thing if there is room for it."""
        fits = self.is_free(outline(thing, at))
        if fits:
            self.put(thing, at)
        return fits

    def is_free(self, shape: Polygon) -> bool:
        return self._floor.covers(shape) and not (
            self.solids.overlap(shape) or self.kept_clear.overlap(shape)
        )

    def keep_clear(self, area: Area) -> None:
        self.kept_clear.add(area.polygon)

    def mark(self, kind: str, area: Area, **options: Any) -> None:
        """Paint a marking over the whole of an area."""
        if min(area.length, area.depth) >= 0.05 and area.length >= 0.5:
            size = {"length": round(area.length + 1e-6, 1), "width": area.depth}
            self.put(item("floor_marking", kind=kind, **size, **options), area.centre)

    def line_up(self, things: Sequence[Item], strip: Area, gap: float = 0.0) -> float:
        """Place things end to end from the start of a strip while they fit. Gives the length taken."""
        used = 0.0
        for thing in things:
            if used + thing.length > strip.length + 1e-6:
                break
            self.place(thing, strip.at(used + thing.length / 2, strip.depth / 2))
            used += thing.length + gap
        return max(used - gap, 0.0)

    def backs_on_outer_wall(self, area: Area) -> bool:
        return not shapely.contains_xy(self._floor, *area.point(area.length / 2, -0.05))


def outline(thing: Item, at: Placement) -> Polygon:
    x, y, yaw_deg = rounded(at)
    return placed(np.array([thing.footprint], dtype=object), np.array([x, y, math.radians(yaw_deg)]))[0]


def rounded(at: Placement) -> Placement:
    x, y, yaw_deg = at
    return millimetres(x), millimetres(y), round(yaw_deg + 1e-7, 2) % 360
