"""The people who stand and the vehicles that are parked. They block the body as the structure does."""

import math

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.truth import contact_kind
from industrynav_ros.sim.geometry import Points, offset_from, segments, travel_to_segment
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles, per_world


class Standing:
    def __init__(self, world: World, height: float) -> None:
        found = obstacles(world, height)
        kinds = np.array([contact_kind(world.things[index].asset.label) for index in found.things], dtype=str)
        self._people = segments(found.shapes[kinds == "person"])[:2]
        self._everyone = segments(found.shapes[kinds != "structure"])[:2]

    def person_distances(self, points: Points) -> Floats:
        """From each point to the outline of the nearest person; infinite if nobody stands."""
        distances: Floats = np.abs(offset_from(points[:, None], *self._people)).min(axis=1, initial=math.inf)
        return distances

    def travel(self, start: complex, direction: complex, radius: float) -> float:
        """How far a disc would go before it touched a person or a vehicle, were nothing else in its way."""
        travels = travel_to_segment(np.array(start), np.array(direction), radius, *self._everyone)
        return float(travels.min(initial=math.inf))


@per_world
def standing(world: World, height: float) -> Standing:
    return Standing(world, height)
