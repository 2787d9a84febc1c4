"""What the vehicles of one simulation share: the world, the clock, the movers and the renderer."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from industrynav_ros.city.vehicles.crowd import GLANCE, Crowd, Leader
from industrynav_ros.city.vehicles.motion import TICK
from industrynav_ros.city.vehicles.solids import BOUNDARY, GROUND, solids
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.contacts import ContactKind, contact_kind
from industrynav_ros.world.model import Mover, World
from industrynav_ros.world.states import MoverState, MoverStates

if TYPE_CHECKING:
    from industrynav_ros.city.vehicles.vehicle import Vehicle

ABSENT = MoverState(Pose(math.nan, math.nan, math.nan), 0.0)
_TICKS_PER_GLANCE = round(GLANCE / TICK)


class Arena:
    def __init__(self, world: World, time: float) -> None:
        self.world = world
        """With the vehicles, as movers that follow its own."""
        self.solids, self.crowd = solids(world), Crowd(world, time)
        self.vehicles: list[Vehicle] = []
        self._first_vehicle = self.next_instance
        self._start, self._ticks, self._next_glance = time, 0, 0
        self._renderer: Renderer | None = None

    @property
    def time(self) -> float:
        return round(self._start + self._ticks * TICK, 9)

    @property
    def next_instance(self) -> int:
        return len(self.world.things) + len(self.world.movers) + 1

    @property
    def renderer(self) -> Renderer:
        """It loads with the first picture, so that a simulation without any needs no renderer."""
        if self._renderer is None:
            self._renderer = Renderer(self.world)
        return self._renderer

    def admit(self, vehicle: "Vehicle") -> None:
        self.close()
        self.vehicles.append(vehicle)
        self.world = replace(self.world, movers=(*self.world.movers, Mover(vehicle.figure())))

    def close(self) -> None:
        if self._renderer is not None:
            self._renderer.close()
        self._renderer = None

    def look_again(self) -> None:
        """Someone is about to jump, so that what was far may be near."""
        self.crowd.look_again()
        self._next_glance = self._ticks

    def tick(self) -> None:
        if self._ticks >= self._next_glance:
            self.crowd.begin_glance([_leader(vehicle) for vehicle in self.vehicles if vehicle.kind == "car"])
            self._next_glance = self._ticks + _TICKS_PER_GLANCE
            for vehicle in self.vehicles:
                vehicle.glance()
        self._ticks += 1
        held = [owner for vehicle in self.vehicles for owner in vehicle.hold_off_movers()]
        self.crowd.advance(TICK, [owner - self.crowd.first_owner for owner in held])
        for vehicle in self.vehicles:
            vehicle.tick()

    def figures(self, viewer: "Vehicle | None" = None) -> MoverStates:
        """Every mover and vehicle, for the renderer. No sensor sees its own body."""
        own = [ABSENT if vehicle is viewer else vehicle.figure_state() for vehicle in self.vehicles]
        return self.crowd.states().joined(own)

    def vehicle_of(self, owner: int) -> "Vehicle | None":
        return self.vehicles[owner - self._first_vehicle] if owner >= self._first_vehicle else None

    def describe(self, owner: int) -> tuple[ContactKind, str]:
        if owner in (GROUND, BOUNDARY):
            return "structure", "ground" if owner == GROUND else "boundary"
        asset = self.world.asset_of(owner)
        if owner < self.crowd.first_owner:
            return contact_kind(asset.label), asset.label
        return "person" if asset.gait == "worker" else "vehicle", asset.label


def _leader(car: "Vehicle") -> Leader:
    middle = sum(car.hull.corners) / len(car.hull.corners)
    x, y, yaw = car.figure_state().pose
    return Leader(complex(x, y), car.hull.reach - abs(middle), yaw)
