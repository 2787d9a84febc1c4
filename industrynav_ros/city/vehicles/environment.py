"""What the vehicles of one simulation share, and how each finds what it collides with."""

import math
from collections import deque
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from industrynav_ros.city.vehicles.crowd import BROAD_PHASE_PERIOD, Crowd
from industrynav_ros.city.vehicles.motion import TICK, Spot, VehicleMotion
from industrynav_ros.city.vehicles.solids import BOUNDARY, GROUND, Hull, Prisms, solids
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.contacts import Contact, ContactKind, contact_kind
from industrynav_ros.world.model import Mover, World
from industrynav_ros.world.states import MoverState, MoverStates
from industrynav_ros.world.sweep import SKIN

ABSENT = MoverState(Pose(math.nan, math.nan, math.nan), 0.0)
IMU_MEMORY = 60.0
"""Seconds for which a body's past motion is kept."""
_SAME_CONTACT = 0.5
"""Touching a thing again within this many seconds is still the same collision."""

_HORIZON = 4.0
"""Structure is looked at this far, and not again until the vehicle has used up the room that was found."""
_MARGIN = 0.3
_NOISE = 1e-9
_ENGULFED = -0.15
"""A mover that enters the world on top of a vehicle passes through it. Otherwise both would be stuck."""


class RigidBody:
    """A vehicle as the rest of the simulation knows it: a shape, its motion, and its contacts."""

    hull: Hull

    def __init__(self, instance: int) -> None:
        self.instance = instance
        self._path: deque[VehicleMotion] = deque(maxlen=round(IMU_MEMORY / TICK) + 1)
        self._collisions, self._touched = 0, dict[int, float]()
        self._contact: Contact | None = None

    @property
    def motion(self) -> VehicleMotion:
        return self._path[-1]

    @property
    def spot(self) -> Spot:
        return self._path[-1].spot

    def mover_state(self) -> MoverState:
        """Where its mesh is drawn."""
        xy, z, yaw = self.spot
        return MoverState(Pose(xy.real, xy.imag, yaw), 0.0, z)

    def prisms(self) -> Prisms:
        return self.hull.at(self.spot).prisms(self.instance)

    def record_contact(self, owner: int, contact: Contact, now: float) -> None:
        self._touched = {key: time for key, time in self._touched.items() if now - time < _SAME_CONTACT}
        if owner not in self._touched:
            self._collisions += 1
            self._contact = contact
        self._touched[owner] = now


class Environment:
    """The world, clock, movers, bodies and renderer of one simulation."""

    def __init__(self, world: World, time: float) -> None:
        self.world = world
        """With a mover for each body, after the world's own."""
        self.solids, self.crowd = solids(world), Crowd(world, time)
        self.bodies: dict[int, RigidBody] = {}
        """By instance number."""
        self._start, self.ticks, self.next_broad_phase = time, 0, 0
        self._renderer: Renderer | None = None

    @property
    def time(self) -> float:
        return round(self._start + self.ticks * TICK, 9)

    @property
    def next_instance(self) -> int:
        return len(self.world.things) + len(self.world.movers) + 1

    @property
    def renderer(self) -> Renderer:
        """Loaded with the first picture, so that a simulation without pictures needs no renderer."""
        if self._renderer is None:
            self._renderer = Renderer(self.world)
        return self._renderer

    def add(self, body: RigidBody, asset: Asset) -> None:
        self.close()
        self.bodies[body.instance] = body
        self.world = replace(self.world, movers=(*self.world.movers, Mover(asset)))

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._renderer = None

    def reset_broad_phase(self) -> None:
        """Before a teleport, after which what was far may be near."""
        self.crowd.reset_broad_phase()
        self.next_broad_phase = self.ticks

    def others(self, body: RigidBody) -> list[RigidBody]:
        return [other for other in self.bodies.values() if other is not body]

    def mover_states(self, viewer: RigidBody) -> MoverStates:
        """Every mover and vehicle, for the renderer. No sensor sees its own body."""
        bodies = [ABSENT if body is viewer else body.mover_state() for body in self.bodies.values()]
        return self.crowd.states().joined(bodies)

    def record_contact(self, body: RigidBody, owner: int, moving: Literal["agent", "mover"]) -> None:
        body.record_contact(owner, Contact(*self.describe(owner), moving), self.time)

    def describe(self, owner: int) -> tuple[ContactKind, str]:
        if owner in (GROUND, BOUNDARY):
            return "structure", "ground" if owner == GROUND else "boundary"
        asset = self.world.asset_of(owner)
        if owner < self.crowd.first_owner:
            return contact_kind(asset.label), asset.label
        return "person" if asset.gait == "worker" else "vehicle", asset.label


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
    size = math.hypot(vehicle.hull.reach, vehicle.hull.top)
    return size + 1.5 * vehicle.motion.speed * BROAD_PHASE_PERIOD + _MARGIN
