"""A world with drones and cars in it, stepped as fast or as slowly as its user likes."""

import math
from pathlib import Path
from typing import TypeVar

from industrynav_ros.city.vehicles import starts
from industrynav_ros.city.vehicles.car import CarModel
from industrynav_ros.city.vehicles.commands import Teleport
from industrynav_ros.city.vehicles.crowd import BROAD_PHASE_PERIOD
from industrynav_ros.city.vehicles.drone import DroneModel
from industrynav_ros.city.vehicles.environment import Environment
from industrynav_ros.city.vehicles.motion import TICK
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.schema import validate
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
from industrynav_ros.world.model import World

V = TypeVar("V", bound=Vehicle)
_LATEST = 1e7


class VehicleSimulation:
    """Steps the vehicles in their environment. `handles.Simulation` is its public face."""

    def __init__(self, world: str | Path | World, time: float = 0.0) -> None:
        self.world = world if isinstance(world, World) else load_world(find_world(world))
        self.environment = Environment(self.world, _seconds(time, "time"))
        self.vehicles: list[Vehicle] = []
        self._owed = 0.0

    def __enter__(self) -> "VehicleSimulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        return self.environment.time

    def add_drone(
        self, x: float | None = None, y: float | None = None, z: float = 0.0, yaw: float = 0.0
    ) -> DroneModel:
        if x is None and y is None and not (z or yaw):
            return self._add(DroneModel, starts.in_open_air(self.environment, DroneModel.hull))
        return self._add(DroneModel, validate(Teleport, {"x": x, "y": y, "z": z, "yaw": yaw}, "add_drone"))

    def add_car(self, x: float | None = None, y: float | None = None, yaw: float = 0.0) -> CarModel:
        if x is None and y is None and not yaw:
            return self._add(CarModel, starts.on_open_ground(self.environment, CarModel.hull))
        return self._add(CarModel, validate(Teleport, {"x": x, "y": y, "yaw": yaw}, "add_car"))

    def step(self, seconds: float = TICK) -> None:
        self._owed += _seconds(seconds, "seconds")
        ticks = math.floor(self._owed / TICK + 1e-6)
        self._owed -= ticks * TICK
        for _ in range(ticks):
            self._tick()

    def wait(self) -> None:
        while any(vehicle.busy for vehicle in self.vehicles):
            self._tick()

    def close(self) -> None:
        self.environment.close()

    def _add(self, kind: type[V], start: Teleport) -> V:
        vehicle = kind(self.environment, start)
        self.vehicles.append(vehicle)
        self.environment.add(vehicle, vehicle.asset())
        return vehicle

    def _tick(self) -> None:
        environment, crowd = self.environment, self.environment.crowd
        if environment.ticks >= environment.next_broad_phase:
            crowd.broad_phase([car.as_leader() for car in self.vehicles if isinstance(car, CarModel)])
            environment.next_broad_phase = environment.ticks + round(BROAD_PHASE_PERIOD / TICK)
            for vehicle in self.vehicles:
                vehicle.broad_phase()
        environment.ticks += 1
        blocked = [owner for vehicle in self.vehicles for owner in vehicle.blocked_movers()]
        crowd.advance(TICK, [owner - crowd.first_owner for owner in blocked])
        for vehicle in self.vehicles:
            vehicle.tick()


def _seconds(value: float, name: str) -> float:
    if not 0 <= (seconds := validate(float, value, name)) <= _LATEST:
        raise InputError(f"{name}: Give from 0 to {_LATEST:,.0f} seconds, not {value}.")
    return seconds
