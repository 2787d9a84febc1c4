"""The people who stand and the vehicles that are parked. They block the body as the structure does."""

import math

import numpy as np
import shapely

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.truth import contact_kind
from industrynav_ros.sim.geometry import Points, offset_from, segments, travel_to_segment
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles, per_world


class Standing:
    """A circle round each figure rules most of them out, so a step costs little more in a larger world."""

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
        distances: Floats = np.abs(offsets).min(axis=1, initial=math.inf)
        return distances

    def travel(self, start: complex, direction: complex, radius: float) -> float:
        """How far a disc would go before it touched a person or a vehicle, were nothing else in its way."""
        aside = np.abs(((self._centres - start) * direction.conjugate()).imag)
        if not (in_lane := aside <= self._radii + radius).any():
            return math.inf
        sides = in_lane[self._figure_of_side]
        tails, spans = self._tails[sides], self._spans[sides]
        return float(travel_to_segment(np.array(start), np.array(direction), radius, tails, spans).min())


@per_world
def standing(world: World, height: float) -> Standing:
    return Standing(world, height)
