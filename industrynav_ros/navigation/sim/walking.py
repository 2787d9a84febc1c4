"""How an attentive person chooses a velocity.

These are the two rules of Moussaid, Helbing and Theraulaz, "How simple rules determine pedestrian behavior
and crowd disasters" (PNAS 108, 2011): take the direction that leads nearest to where you are going before
you would hit something, and keep a time of `RELAXATION` between you and that thing.
"""

import cmath
from typing import NamedTuple

import numpy as np

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.navigation.sim.structure import Structure
from industrynav_ros.world.geometry import Points, travel_to_segment

HORIZON = 4.0
"""Metres of their own way that people look ahead."""
RELAXATION = 0.5
"""Seconds in which a person takes on a new velocity."""
_HARDEST_BRAKING = 4.0
_ANGLES = np.radians(np.arange(-90.0, 91.0, 5.0))
_KEEP_RIGHT = 1e-3 * _ANGLES
"""Breaks ties, so that two people who meet head on step to opposite sides."""
_SLIGHTLY, _ROOM = 0.01, 1.0


class Obstacles(NamedTuple):
    """What people see, each as a segment that they keep `radii` away from, moving at a constant velocity."""

    tails: Points
    spans: Points
    radii: Floats
    velocities: Points

    def only(self, chosen: Indices) -> "Obstacles":
        return Obstacles(self.tails[chosen], self.spans[chosen], self.radii[chosen], self.velocities[chosen])


def free_distances(places: Points, velocities: Points, obstacles: Obstacles) -> Floats:
    """How far people at these places and velocities would walk before they met each obstacle."""
    closing = velocities - obstacles.velocities
    speeds = np.maximum(np.abs(closing), 1e-9)
    travels = travel_to_segment(places, closing / speeds, obstacles.radii, obstacles.tails, obstacles.spans)
    return np.asarray(travels / speeds * np.abs(velocities))


def choose_velocity(
    place: complex, preferred: complex, radius: float, obstacles: Obstacles, structure: Structure
) -> complex:
    """The velocity that a person wants, who would walk at `preferred` if nothing were in the way."""
    speed = abs(preferred)
    directions = preferred / speed * np.exp(1j * _ANGLES)
    to_movers = free_distances(np.array(place), speed * directions[:, None], obstacles)
    to_structure = structure.free_travel(np.full(len(directions), place), directions, HORIZON, radius)
    free = np.minimum(to_structure, to_movers.min(axis=1, initial=HORIZON))
    # A direction is worth its nearest approach to the destination, and not a point beyond that.
    useful = np.minimum(free, HORIZON * np.cos(_ANGLES))
    missed_by = np.abs(useful * np.exp(1j * _ANGLES) - HORIZON)
    # Where nothing leads on, as right before the robot, a step to the side beats standing if there is room.
    best = np.argmin(missed_by + _KEEP_RIGHT - _SLIGHTLY * (free > _ROOM))
    return complex(directions[best] * min(speed, free[best] / RELAXATION))


def next_velocity(velocity: complex, wanted: complex, dt: float) -> complex:
    """People slow down sooner than they relax. The published model lets bodies push each other instead."""
    relaxed = velocity + (wanted - velocity) * min(dt / RELAXATION, 1.0)
    heading = cmath.rect(1.0, cmath.phase(velocity))
    braked = max((wanted / heading).real, abs(velocity) - _HARDEST_BRAKING * dt, 0.0)
    return relaxed - heading * max((relaxed / heading).real - braked, 0.0)
