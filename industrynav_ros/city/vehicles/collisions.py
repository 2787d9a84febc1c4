"""Collision checks of one vehicle against structure, movers and the other vehicles."""

import math
from typing import NamedTuple

import numpy as np

from industrynav_ros.city.vehicles.crowd import BROAD_PHASE_PERIOD
from industrynav_ros.city.vehicles.environment import Environment, RigidBody
from industrynav_ros.city.vehicles.motion import TICK, Spot
from industrynav_ros.city.vehicles.solids import Prisms
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.world.sweep import SKIN

_HORIZON = 4.0
"""Structure is looked at this far, and not again until the vehicle has used up the room that was found."""
_MARGIN = 0.3
_NOISE = 1e-9
_ENGULFED = -0.15
"""A mover that enters the world on top of a vehicle passes through it. Otherwise both would be stuck."""


class SweepHit(NamedTuple):
    share: float
    """Of the way, covered before the touch."""
    owner: int
    outward: complex
    upward: float


class CollisionChecker:
    """Finds what one vehicle touches. A broad phase picks the candidates, and each tick tests only those."""

    def __init__(self, body: RigidBody, flies: bool, environment: Environment) -> None:
        self._body, self._hull, self._flies, self._environment = body, body.hull, flies, environment
        self._solids, self._crowd = environment.solids, environment.crowd
        self._room = 0.0
        self._movers: Indices = np.zeros(0, np.intp)
        self._vehicles: list[RigidBody] = []

    def broad_phase(self) -> None:
        """Find the movers and vehicles that could be touched before the next broad phase."""
        spot, reach = self._body.spot, _range(self._body)
        self._movers = self._crowd.near(spot, reach)
        others = self._environment.others(self._body)
        self._vehicles = [other for other in others if spot.distance_to(other.spot) < reach + _range(other)]

    def reset(self) -> None:
        self._room = 0.0

    def sweep(self, start: Spot, end: Spot) -> SweepHit | None:
        """The first hit on a short move, if any. A body that touches something may move along it or away."""
        travel = start.distance_to(end) + abs(end.yaw - start.yaw) * (self._hull.reach - self._hull.radius)
        self._room -= travel
        if not travel or not (groups := self._nearby(start, travel)):
            return None
        prisms, body = Prisms.joined(groups), self._hull.at(start)
        before = prisms.gaps(body)
        closing = np.flatnonzero(_closes(before, prisms.gaps(self._hull.at(end))))
        if not len(closing):
            return None
        first = int(closing[before[closing].argmin()])
        share = min(max(float(before[first]) - SKIN, 0.0) / travel, 1.0)
        return SweepHit(share, int(prisms.owners[first]), *prisms.normal(first, body))

    def intruders(self, spot: Spot) -> list[int]:
        """The movers that would run into the body within the next tick, as owners."""
        if not len(self._movers):
            return []
        body, now = self._hull.at(spot), self._crowd.prisms(self._movers)
        closing = _closes(now.gaps(body), self._crowd.prisms(self._movers, TICK).gaps(body))
        return sorted(set(now.owners[closing].tolist()))

    def overlap(self, spot: Spot) -> int | None:
        """The owner of something that leaves the body no room at a spot."""
        movers = self._crowd.prisms(self._crowd.near(spot, self._hull.reach))
        others = [other.prisms() for other in self._environment.others(self._body)]
        prisms = Prisms.joined([self._structure(spot), movers, *others])
        owners = prisms.owners[prisms.gaps(self._hull.at(spot)) < -_NOISE]
        return int(owners[0]) if len(owners) else None

    def floor(self, spot: Spot) -> float:
        """The height of the highest structure under the body."""
        prisms, body = self._structure(spot), self._hull.at(spot)
        return float(prisms.tops[(prisms.level_gaps(body) < 0) & (prisms.tops <= body.bottom)].max(initial=0))

    def _nearby(self, spot: Spot, travel: float) -> list[Prisms]:
        groups = [other.prisms() for other in self._vehicles]
        if len(self._movers):
            groups.append(self._crowd.prisms(self._movers))
        if self._room <= 0:
            structure = self._structure(spot)
            self._room = float(structure.gaps(self._hull.at(spot)).min(initial=_HORIZON)) - SKIN - travel
            groups.append(structure)
        return groups

    def _structure(self, spot: Spot) -> Prisms:
        prisms = self._solids.near(spot, self._hull.reach + _HORIZON)
        if self._flies:
            return prisms
        return prisms.only((prisms.tops > self._hull.bottom) & (prisms.bottoms < self._hull.top))


def _closes(before: Floats, after: Floats) -> Flags:
    return (after < SKIN - _NOISE) & (after < before - _NOISE) & (before > _ENGULFED)


def _range(vehicle: RigidBody) -> float:
    return (
        math.hypot(vehicle.hull.reach, vehicle.hull.top)
        + 1.5 * vehicle.motion.speed * BROAD_PHASE_PERIOD
        + _MARGIN
    )
