"""What the people and vehicles of a crowd see of the robot and of each other, and how they answer it."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import KDTree

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.fields import Body
from industrynav_ros.navigation.sim import lanes, walking
from industrynav_ros.navigation.sim.structure import structure
from industrynav_ros.world.geometry import Points, offset_from, rows
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles, per_world
from industrynav_ros.world.rng import Rng
from industrynav_ros.world.traffic import Fleet

PERIOD = 0.1
"""Seconds between two looks."""
SIGHT = 8.0
"""Metres within which people notice others."""
EYE_HEIGHT = 1.5
"""A taller thing hides the robot."""
ROBOT_BERTH, MOVER_BERTH = 0.25, 0.1
"""Metres that people mean to keep from the robot, and from other movers."""
TOUCHING = 0.03
_AIM = 1.2
"""People who have left their route head for the point so many metres farther along it."""
_BACK_ON_ROUTE = 0.15
_SPINE = np.array([-1.0, 0.0, 1.0])


@dataclass(frozen=True)
class Scene:
    """How things stand. `centres`, `headings` and `velocities` end with the robot's."""

    centres: Points
    headings: Floats
    velocities: Points
    along: Floats
    directions: Floats
    offsets: Points
    """From each mover's place on its route to where it is."""
    tangents: Points
    """The direction in which its route leads it on."""
    yields: Flags
    """Whether it is giving way to the robot, or has run into it."""


@dataclass(frozen=True)
class Wishes:
    speeds: Floats
    """For those who keep to their route."""
    detours: dict[int, complex]
    """The velocity of each person who does not."""
    watchers: Indices
    blockers: Indices
    """Pairs of a mover and what it gives way to, where the index after the last mover's is the robot."""


class Reactions:
    def __init__(self, world: World, fleet: Fleet, body: Body, cruise: Floats, attentive: Flags) -> None:
        self._fleet, self._cruise, self._robot = fleet, cruise, len(cruise)
        self._structure, self._screens = structure(world, body.height), _screens(world, body.height)
        self._lanes = lanes.Lanes(fleet, float(cruise[~fleet.is_person].max(initial=0.0)))
        self._walks, self._drives = np.append(attentive, False), np.append(~fleet.is_person, False)
        self._solid = np.append(fleet.solid, self._robot)
        # Others take a person and the robot for a disc, and a vehicle for a segment with its half width.
        self._radii = np.append(np.where(fleet.is_person, fleet.reach, self._lanes.half_widths), body.radius)
        self._half_lengths = np.append(self._lanes.half_lengths * ~fleet.is_person, 0.0)
        self._box_centres = np.append(self._lanes.box_centres, 0j)
        self._berths = np.append(np.full(self._robot, MOVER_BERTH), ROBOT_BERTH)
        self._range = max(SIGHT, self._lanes.horizon + 2 * max(fleet.reach.max(initial=0.0), body.radius))
        self._alerted_for = np.zeros(self._robot)

    def look(self, scene: Scene, elapsed: float) -> Wishes:
        """`elapsed` is the time since the last look."""
        watchers, others = self._pairs_in_sight(scene.centres)
        axes = np.exp(1j * scene.headings)
        middles = scene.centres + self._box_centres * axes
        drives, walks = self._drives[watchers], self._walks[watchers]
        speeds, brakes = self._drive(scene, middles, axes, watchers[drives], others[drives], elapsed)
        detours, dodges = self._walk(scene, middles, axes, watchers[walks], others[walks])
        gives_way = np.zeros(len(watchers), dtype=bool)
        gives_way[drives], gives_way[walks] = brakes, dodges
        retreats = self._retreats(scene)
        watchers = np.append(watchers[gives_way], np.array([*retreats], dtype=np.intp))
        blockers = np.append(others[gives_way], np.full(len(retreats), self._robot))
        return Wishes(speeds, detours | retreats, watchers, blockers)

    def _retreats(self, scene: Scene) -> dict[int, complex]:
        """Who has noticed the robot, and all but touches it, steps straight away from it."""
        away = scene.centres[:-1] - scene.centres[-1]
        is_close = np.abs(away) < self._radii[:-1] + self._radii[-1] + TOUCHING
        people = np.flatnonzero(is_close & self._fleet.is_person & (self._walks[:-1] | scene.yields))
        return {
            person: cmath.rect(self._cruise[person], cmath.phase(away[person])) for person in people.tolist()
        }

    def _pairs_in_sight(self, centres: Points) -> tuple[Indices, Indices]:
        near = KDTree(rows(centres[self._solid])).query_pairs(self._range, output_type="ndarray")
        first, second = self._solid[near].T
        sees = np.ones(len(first), dtype=bool)
        if len(with_robot := np.flatnonzero(second == self._robot)):
            ends = np.stack([centres[first[with_robot]], centres[second[with_robot]]], axis=1)
            hidden, _ = self._screens.query(shapely.linestrings(rows(ends)), "intersects")
            sees[with_robot[hidden]] = False
        return np.append(first[sees], second[sees]), np.append(second[sees], first[sees])

    def _drive(
        self, scene: Scene, middles: Points, axes: Points, vehicles: Indices, others: Indices, elapsed: float
    ) -> tuple[Floats, Flags]:
        """The speed that each mover wants, and for each pair whether the vehicle brakes for the other."""
        free, to_other = np.full(self._robot, np.inf), np.zeros(0)
        if len(vehicles):
            spines = (axes * np.maximum(self._half_lengths - self._radii, 0.0))[others, None] * _SPINE
            to_other = self._lanes.free_distances(
                vehicles,
                scene.along[vehicles],
                scene.directions[vehicles],
                middles[others, None] + spines,
                self._radii[others],
            )
            np.minimum.at(free, vehicles, to_other)
        reacts = self._alerted_for >= lanes.REACTION_TIME - 1e-9
        self._alerted_for = (self._alerted_for + elapsed) * np.isfinite(free)
        speeds = np.where(reacts, np.minimum(self._cruise, lanes.safe_speeds(free)), self._cruise)
        return speeds, (speeds < self._cruise)[vehicles] & (to_other == free[vehicles])

    def _walk(
        self, scene: Scene, middles: Points, axes: Points, people: Indices, others: Indices
    ) -> tuple[dict[int, complex], Flags]:
        """The people who leave their route, and for each pair whether the other is in the person's way."""
        aims = scene.tangents * _AIM - scene.offsets
        aims /= np.maximum(np.abs(aims), 1e-9)
        halves = (axes * self._half_lengths)[others]
        radii = self._radii[people] + (self._radii + self._berths)[others]
        seen = walking.Obstacles(middles[others] - halves, 2 * halves, radii, scene.velocities[others])
        places = scene.centres[people]
        # Its nearest part lies ahead of the person's shoulders.
        is_ahead = (offset_from(places, seen.tails, seen.spans) * aims[people].conj()).real < radii
        preferred = aims * self._cruise
        in_the_way = is_ahead & (walking.free_distances(places, preferred[people], seen) < walking.HORIZON)
        astray = np.abs(scene.offsets) > _BACK_ON_ROUTE
        astray[people[in_the_way]] = True
        detours = {}
        for person in np.flatnonzero(astray).tolist():
            own = seen.only(np.flatnonzero(is_ahead & (people == person)))
            detours[person] = walking.choose_velocity(
                scene.centres[person], preferred[person], self._radii[person], own, self._structure
            )
        return detours, in_the_way


def attentive_people(is_person: Flags, distracted_share: float, seed: int) -> Flags:
    """The seed picks who is distracted, and rounds their number up or down so that its mean is the share."""
    rng, people = Rng(f"distracted/{seed}"), np.flatnonzero(is_person).tolist()
    count = math.floor(len(people) * distracted_share + rng.between(0, 1))
    attentive = is_person.copy()
    attentive[rng.shuffled(people)[:count]] = False
    return attentive


@per_world
def _screens(world: World, height: float) -> shapely.STRtree:
    found = obstacles(world, height)
    things = [world.things[index] for index in found.things]
    tops = np.array([thing.z + max(part.top for part in thing.asset.colliders) for thing in things])
    return shapely.STRtree(found.shapes[tops > EYE_HEIGHT])
