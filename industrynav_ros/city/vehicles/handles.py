"""Drones and cars as users hold them. Nothing of the physics behind them shows."""

from pathlib import Path
from typing import Any

from industrynav_ros.city.vehicles import simulation
from industrynav_ros.city.vehicles.commands import VehicleCommand
from industrynav_ros.city.vehicles.controls import CarControls, Controls, DroneControls, PlainSensors
from industrynav_ros.city.vehicles.motion import TICK
from industrynav_ros.city.vehicles.vehicle import Vehicle


class _Handle(Controls[None], PlainSensors):
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle

    def _deliver(self, command: VehicleCommand) -> None:
        self._vehicle.obey(command)

    def _read(self, name: str, **options: object) -> Any:
        return getattr(self._vehicle, name)(**options)


class Drone(_Handle, DroneControls[None]):
    """A command takes effect as the simulation steps. Sensors read the present, and take no time."""


class Car(_Handle, CarControls[None]):
    """A command takes effect as the simulation steps. Sensors read the present, and take no time."""


class Simulation:
    """`world` is a name or a file, and `time` the second of its traffic at which to begin.

    Equal calls give equal results. Use it from one thread at a time.
    """

    def __init__(self, world: str | Path, *, time: float = 0.0) -> None:
        self._simulation = simulation.VehicleSimulation(world, time)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        return self._simulation.time

    def add_drone(
        self, x: float | None = None, y: float | None = None, z: float = 0.0, yaw: float = 0.0
    ) -> Drone:
        """It stands on what is at `z`, or else hovers there. Without a place, it hovers in open air."""
        return Drone(self._simulation.add_drone(x, y, z, yaw))

    def add_car(self, x: float | None = None, y: float | None = None, yaw: float = 0.0) -> Car:
        """It stands with its brake on. Without a place, it does so on a street or on open floor."""
        return Car(self._simulation.add_car(x, y, yaw))

    def step(self, seconds: float = TICK) -> None:
        """Let time pass, in ticks of 0.01 s. What is left over is added to the next step."""
        self._simulation.step(seconds)

    def wait(self) -> None:
        """Step until every move has arrived or is blocked, and every command with `seconds` has run out."""
        self._simulation.wait()

    def close(self) -> None:
        self._simulation.close()
