"""A world with drones and cars in it, and how it steps."""

import math
from pathlib import Path
from typing import TypeVar

from industrynav_ros.city.vehicles import starts
from industrynav_ros.city.vehicles.car import Car
from industrynav_ros.city.vehicles.commands import Teleport
from industrynav_ros.city.vehicles.crowd import BROAD_PHASE_PERIOD
from industrynav_ros.city.vehicles.drone import Drone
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


class Simulation:
    """A world with drones and cars in it, in which time passes only in `step` and `wait`.

    `world` is the name of a shipped world or a world file, and `time` the second of its traffic at which to
    begin. Raises InputError if the world cannot be loaded. Equal calls give equal results. Use it from one
    thread at a time.
    """

    def __init__(self, world: str | Path | World, *, time: float = 0.0) -> None:
        self.world = world if isinstance(world, World) else load_world(find_world(world))
        self.environment = Environment(self.world, _seconds(time, "time"))
        self.vehicles: list[Vehicle] = []
        self._owed = 0.0

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        """The world's time in seconds."""
        return self.environment.time

    def add_drone(
        self, x: float | None = None, y: float | None = None, z: float = 0.0, yaw: float = 0.0
    ) -> Drone:
        """Add a drone at `x`, `y`, `z` in metres, facing `yaw` in radians, and return it.

        It stands on what is at `z`, or else hovers there. Without a place, it hovers in open air.
        Raises InputError if there is no room.
        """
        if x is None and y is None and not (z or yaw):
            return self._add(Drone, starts.in_open_air(self.environment, Drone.hull))
        return self._add(Drone, validate(Teleport, {"x": x, "y": y, "z": z, "yaw": yaw}, "add_drone"))

    def add_car(self, x: float | None = None, y: float | None = None, yaw: float = 0.0) -> Car:
        """Add a car at `x`, `y` in metres, facing `yaw` in radians, with its brake on, and return it.

        Without a place, it stands on a street or on open floor. Raises InputError if there is no room.
        """
        if x is None and y is None and not yaw:
            return self._add(Car, starts.on_open_ground(self.environment, Car.hull))
        return self._add(Car, validate(Teleport, {"x": x, "y": y, "yaw": yaw}, "add_car"))

    def step(self, seconds: float = TICK) -> None:
        """Let `seconds` pass, in ticks of 0.01 s. What is left over is added to the next step."""
        self._owed += _seconds(seconds, "seconds")
        ticks = math.floor(self._owed / TICK + 1e-6)
        self._owed -= ticks * TICK
        for _ in range(ticks):
            self._tick()

    def wait(self) -> None:
        """Step until every move has arrived or is blocked, and every command with `seconds` has run out."""
        while any(vehicle.busy for vehicle in self.vehicles):
            self._tick()

    def close(self) -> None:
        """Free the renderer."""
        self.environment.close()

    def _add(self, kind: type[V], start: Teleport) -> V:
        vehicle = kind(self.environment, start)
        self.vehicles.append(vehicle)
        self.environment.add(vehicle, vehicle.asset())
        return vehicle

    def _tick(self) -> None:
        environment, crowd = self.environment, self.environment.crowd
        if environment.ticks >= environment.next_broad_phase:
            crowd.broad_phase([car.as_leader() for car in self.vehicles if isinstance(car, Car)])
            environment.next_broad_phase = environment.ticks + round(BROAD_PHASE_PERIOD / TICK)
            for vehicle in self.vehicles:
                vehicle.checker.broad_phase()
        environment.ticks += 1
        blocked = [owner for vehicle in self.vehicles for owner in vehicle.blocked_movers()]
        crowd.advance(TICK, [owner - crowd.first_owner for owner in blocked])
        for vehicle in self.vehicles:
            vehicle.tick()


def _seconds(value: float, name: str) -> float:
    if not 0 <= (seconds := validate(float, value, name)) <= _LATEST:
        raise InputError(f"{name}: Give from 0 to {_LATEST:,.0f} seconds, not {value}.")
    return seconds
