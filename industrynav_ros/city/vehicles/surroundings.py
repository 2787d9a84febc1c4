"""What one vehicle can touch: structure, movers and the other vehicles."""

import math
from typing import NamedTuple, Protocol

import numpy as np

from industrynav_ros.city.vehicles.crowd import GLANCE, Crowd
from industrynav_ros.city.vehicles.motion import TICK, Spot
from industrynav_ros.city.vehicles.prisms import Hull, Prisms
from industrynav_ros.city.vehicles.solids import Solids
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.world.encounter import SKIN

_HORIZON = 4.0
"""Structure is looked at this far, and not again until the vehicle has used up the room that was found."""
_MARGIN = 0.3
_NOISE = 1e-9
_ENGULFED = -0.15
"""A mover that enters the world on top of a vehicle passes through it. Otherwise both would be stuck."""


class Neighbour(Protocol):
    hull: Hull
    instance: int

    @property
    def spot(self) -> Spot: ...
    @property
    def speed(self) -> float: ...


class VehicleTouch(NamedTuple):
    share: float
    """Of the way, covered before the touch."""
    owner: int
    outward: complex
    upward: float


class Surroundings:
    def __init__(self, hull: Hull, flies: bool, solids: Solids, crowd: Crowd) -> None:
        self._hull, self._flies, self._solids, self._crowd = hull, flies, solids, crowd
        self._room = 0.0
        self._movers: Indices = np.zeros(0, np.intp)
        self._vehicles: list[Neighbour] = []

    def glance(self, own: Neighbour, others: list[Neighbour]) -> None:
        """Find what moves and could be touched before the next glance."""
        self._movers = self._crowd.near(own.spot, _range(own))
        self._vehicles = [
            other for other in others if own.spot.distance_to(other.spot) < _range(own) + _range(other)
        ]

    def forget(self) -> None:
        self._room = 0.0

    def sweep(self, start: Spot, end: Spot) -> VehicleTouch | None:
        """What ends a short move early. A body that touches something already may move along it or away."""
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
        return VehicleTouch(share, int(prisms.owners[first]), *prisms.normal(first, body))

    def intruders(self, spot: Spot) -> list[int]:
        """The movers that would run into the body within the next tick, as owners."""
        if not len(self._movers):
            return []
        body, now = self._hull.at(spot), self._crowd.prisms(self._movers)
        closing = _closes(now.gaps(body), self._crowd.prisms(self._movers, TICK).gaps(body))
        return sorted(set(now.owners[closing].tolist()))

    def overlap(self, spot: Spot, others: list[Neighbour]) -> int | None:
        """The owner of something that leaves the body no room at a spot."""
        movers = self._crowd.prisms(self._crowd.near(spot, self._hull.reach))
        prisms = Prisms.joined([self._structure(spot), movers, *map(_prisms, others)])
        owners = prisms.owners[prisms.gaps(self._hull.at(spot)) < -_NOISE]
        return int(owners[0]) if len(owners) else None

    def floor(self, spot: Spot) -> float:
        """The height of the highest structure under the body."""
        prisms, body = self._structure(spot), self._hull.at(spot)
        return float(prisms.tops[(prisms.level_gaps(body) < 0) & (prisms.tops <= body.bottom)].max(initial=0))

    def _nearby(self, spot: Spot, travel: float) -> list[Prisms]:
        groups = [_prisms(other) for other in self._vehicles]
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


def _range(vehicle: Neighbour) -> float:
    return math.hypot(vehicle.hull.reach, vehicle.hull.top) + 1.5 * vehicle.speed * GLANCE + _MARGIN


def _prisms(vehicle: Neighbour) -> Prisms:
    return vehicle.hull.at(vehicle.spot).prisms(vehicle.instance)
