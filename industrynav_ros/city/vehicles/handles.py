"""`Simulation`, `Drone` and `Car`: the public classes, which hide the physics behind them."""

from pathlib import Path
from typing import Any

from industrynav_ros.city.vehicles import simulation
from industrynav_ros.city.vehicles.commands import CarControls, Controls, DroneControls, VehicleCommand
from industrynav_ros.city.vehicles.motion import TICK
from industrynav_ros.city.vehicles.readings import PlainSensors
from industrynav_ros.city.vehicles.vehicle import Vehicle


class _Handle(Controls[None], PlainSensors):
    def __init__(self, vehicle: Vehicle) -> None:
        self._vehicle = vehicle

    def _deliver(self, command: VehicleCommand) -> None:
        self._vehicle.obey(command)

    def _read(self, name: str, **options: object) -> Any:
        return getattr(self._vehicle, name)(**options)


class Drone(_Handle, DroneControls[None]):
    """A simulated drone. Commands take effect as the simulation steps, and sensors read the present."""


class Car(_Handle, CarControls[None]):
    """A simulated car. Commands take effect as the simulation steps, and sensors read the present."""


class Simulation:
    """A world with drones and cars in it, in which time passes only in `step` and `wait`.

    `world` is the name of a shipped world or a world file, and `time` the second of its traffic at which to
    begin. Raises InputError if the world cannot be loaded. Equal calls give equal results. Use it from one
    thread at a time.
    """

    def __init__(self, world: str | Path, *, time: float = 0.0) -> None:
        self._simulation = simulation.VehicleSimulation(world, time)

    def __enter__(self) -> "Simulation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def time(self) -> float:
        """The world's time in seconds."""
        return self._simulation.time

    def add_drone(
        self, x: float | None = None, y: float | None = None, z: float = 0.0, yaw: float = 0.0
    ) -> Drone:
        """Add a drone at `x`, `y`, `z` in metres, facing `yaw` in radians, and return it.

        It stands on what is at `z`, or else hovers there. Without a place, it hovers in open air.
        Raises InputError if there is no room.
        """
        return Drone(self._simulation.add_drone(x, y, z, yaw))

    def add_car(self, x: float | None = None, y: float | None = None, yaw: float = 0.0) -> Car:
        """Add a car at `x`, `y` in metres, facing `yaw` in radians, with its brake on, and return it.

        Without a place, it stands on a street or on open floor. Raises InputError if there is no room.
        """
        return Car(self._simulation.add_car(x, y, yaw))

    def step(self, seconds: float = TICK) -> None:
        """Let `seconds` pass, in ticks of 0.01 s. What is left over is added to the next step."""
        self._simulation.step(seconds)

    def wait(self) -> None:
        """Step until every move has arrived or is blocked, and every command with `seconds` has run out."""
        self._simulation.wait()

    def close(self) -> None:
        """Free the renderer."""
        self._simulation.close()
