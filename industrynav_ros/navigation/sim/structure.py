"""A world's structure as a moving disc meets it, standing people and parked vehicles included."""

import math

import numpy as np
import shapely

from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.world.contacts import contact_kind
from industrynav_ros.world.geometry import (
    Points,
    offset_from,
    segments,
    travel_to_segment,
)
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles, per_world

BOUNDARY = "boundary"
"""The class of the invisible wall along a world's bounds."""
_CELL = 4.0


class Structure:
    """The sides of all obstacles in a spatial index, so that a sweep costs the same in any size of hall."""

    def __init__(self, world: World, height: float) -> None:
        found = obstacles(world, height)
        self._tails, self._spans, self._owners = segments([*found.shapes, shapely.box(*world.bounds)])
        boxes = _boxes(self._tails, self._tails + self._spans, 0.0)
        self._tree, self._bounds = shapely.STRtree(boxes), shapely.bounds(boxes)
        self._by_cell: dict[tuple[int, int], list[tuple[int, float, float, float, float]]] = {}
        self._labels = [*(world.things[index].asset.label for index in found.things), BOUNDARY]
        self.standing = Standing(world, height)

    def free_travel(self, starts: Points, directions: Points, distance: float, radius: float) -> Floats:
        """For many discs, how much of `distance` each covers before it touches something."""
        discs, sides = self._tree.query(_boxes(starts, starts + directions * distance, radius))
        tails, spans = self._tails[sides], self._spans[sides]
        travels = travel_to_segment(starts[discs], directions[discs], radius, tails, spans)
        free = np.full(len(starts), distance, dtype=float)
        np.minimum.at(free, discs, travels)
        return free

    def first_hit(
        self, start: complex, direction: complex, distance: float, radius: float
    ) -> tuple[float, str] | None:
        """How far one disc gets and the class of what it touches, if that is within `distance`."""
        end = start + direction * distance
        west, south = min(start.real, end.real) - radius, min(start.imag, end.imag) - radius
        east, north = max(start.real, end.real) + radius, max(start.imag, end.imag) + radius
        if not (sides := self._sides_in(west, south, east, north)):
            return None
        tails, spans = self._tails.take(sides), self._spans.take(sides)
        travels = travel_to_segment(np.array(start), np.array(direction), radius, tails, spans)
        first = travels.argmin()
        if (least := travels.item(first)) >= distance:
            return None
        return least, self._labels[self._owners[sides[first]]]

    def _sides_in(self, west: float, south: float, east: float, north: float) -> list[int]:
        """Those whose bounds meet this box. For so few, plain numbers are quicker than arrays."""
        found = set()
        for column in range(int(west // _CELL), int(east // _CELL) + 1):
            for row in range(int(south // _CELL), int(north // _CELL) + 1):
                for side, its_west, its_south, its_east, its_north in self._in_cell(column, row):
                    if its_west <= east and its_east >= west and its_south <= north and its_north >= south:
                        found.add(side)
        return sorted(found)

    def _in_cell(self, column: int, row: int) -> list[tuple[int, float, float, float, float]]:
        """Sides with their bounds. Asking the index is slow, so its answers are kept."""
        if (column, row) not in self._by_cell:
            cell = shapely.box(_CELL * column, _CELL * row, _CELL * (column + 1), _CELL * (row + 1))
            sides = self._tree.query(cell)
            bounds = self._bounds[sides].T.tolist()
            self._by_cell[column, row] = list(zip(sides.tolist(), *bounds, strict=True))
        return self._by_cell[column, row]

    def approach_speed(self, point: complex, velocity: complex, reach: float) -> float:
        """The highest speed at which a moving point nears any side within `reach` of it."""
        sides = self._tree.query(_boxes(np.array(point), np.array(point), reach))
        offsets = offset_from(np.array(point), self._tails[sides], self._spans[sides])
        offsets = offsets[np.abs(offsets) <= reach]
        return float((-(velocity * offsets.conj()).real / np.abs(offsets)).max(initial=0.0))


@per_world
def structure(world: World, height: float) -> Structure:
    return Structure(world, height)


def _boxes(a: Points, b: Points, margin: float) -> shapely.Geometry:
    west, east = np.minimum(a.real, b.real), np.maximum(a.real, b.real)
    south, north = np.minimum(a.imag, b.imag), np.maximum(a.imag, b.imag)
    return shapely.box(west - margin, south - margin, east + margin, north + margin)


class Standing:
    """Standing people and parked vehicles. Bounding circles rule most out, so large worlds stay cheap."""

    def __init__(self, world: World, height: float) -> None:
        found = obstacles(world, height)
        kinds = np.array([contact_kind(world.things[index].asset.label) for index in found.things], dtype=str)
        figures = found.shapes[kinds != "structure"]
        self._is_person = kinds[kinds != "structure"] == "person"
        self._tails, self._spans, self._figure_of_side = segments(figures)
        west, south, east, north = shapely.bounds(figures).T
        self._centres: Points = (west + east) / 2 + 1j * (south + north) / 2
        self._radii: Floats = np.hypot(east - west, north - south) / 2

    def person_distances(self, points: Points) -> Floats:
        """From each point to the outline of the nearest person; infinite if nobody stands."""
        ranges, spread = np.abs(self._centres - points[0]), np.abs(points - points[0]).max()
        horizon = (ranges + self._radii)[self._is_person].min(initial=math.inf) + 2 * spread
        sides = (self._is_person & (ranges - self._radii <= horizon))[self._figure_of_side]
        offsets = offset_from(points[:, None], self._tails[sides], self._spans[sides])
        return np.asarray(np.abs(offsets).min(axis=1, initial=math.inf))

    def people_within(self, points: Points, reach: float) -> list[int]:
        """Which people's outlines come within `reach` of any of the points."""
        sides = np.flatnonzero(self._is_person[self._figure_of_side])
        distances = np.abs(offset_from(points[:, None], self._tails[sides], self._spans[sides])).min(axis=0)
        return sorted(set(self._figure_of_side[sides[distances < reach]].tolist()))

    def in_lane(self, starts: Points, directions: Points, radius: float) -> Flags:
        """For each disc, whether anybody stands in the lane ahead of it. If not, its `travel` is infinite."""
        local, bounds = (self._centres - starts[:, None]) * directions[:, None].conj(), self._radii + radius
        return np.asarray(((np.abs(local.imag) <= bounds) & (local.real >= -bounds)).any(axis=1))

    def travel(self, start: complex, direction: complex, radius: float) -> float:
        """How far a disc would go before it touched a person or a vehicle, were nothing else in its way."""
        aside = np.abs(((self._centres - start) * direction.conjugate()).imag)
        if not (in_lane := aside <= self._radii + radius).any():
            return math.inf
        sides = in_lane[self._figure_of_side]
        tails, spans = self._tails[sides], self._spans[sides]
        return float(travel_to_segment(np.array(start), np.array(direction), radius, tails, spans).min())
