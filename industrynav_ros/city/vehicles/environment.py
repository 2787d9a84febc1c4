"""What the vehicles of one simulation share: the world, clock, movers, bodies and renderer."""

import math
from collections import deque
from dataclasses import replace
from typing import Literal

from industrynav_ros.city.vehicles.crowd import Crowd
from industrynav_ros.city.vehicles.motion import TICK, Spot, VehicleMotion
from industrynav_ros.city.vehicles.solids import BOUNDARY, GROUND, Hull, Prisms, solids
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.contacts import Contact, ContactKind, contact_kind
from industrynav_ros.world.model import Mover, World
from industrynav_ros.world.states import MoverState, MoverStates

ABSENT = MoverState(Pose(math.nan, math.nan, math.nan), 0.0)
IMU_MEMORY = 60.0
"""Seconds for which a body's past motion is kept."""
_SAME_CONTACT = 0.5
"""Touching a thing again within this many seconds is still the same collision."""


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
