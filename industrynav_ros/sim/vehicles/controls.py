"""The commands as methods, written once for simulated vehicles and for both HTTP clients.

Metres, radians and seconds. The map has x east, y north and z up, and a body x forward and y left.
"""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from industrynav_ros.core.schema import validate
from industrynav_ros.sim.vehicles import commands
from industrynav_ros.sim.vehicles.commands import Command, Frame, Gear

R = TypeVar("R")


class Controls(ABC, Generic[R]):
    @abstractmethod
    def obey(self, command: Command) -> R: ...

    def aim(self, pan: float = 0.0, tilt: float = 0.0) -> R:
        """Point the camera. A positive `pan` looks left, and a positive `tilt` down."""
        return self._send(commands.Aim, pan=pan, tilt=tilt)

    def teleport(self, x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> R:
        """Be at rest somewhere else, at once. A place without room is refused."""
        return self._send(commands.Teleport, x=x, y=y, z=z, yaw=yaw)

    def stop(self) -> R:
        """A drone comes to a hover, and a car brakes."""
        return self._send(commands.Stop)

    def _send(self, kind: type[Command], **fields: object) -> R:
        return self.obey(validate(kind, fields, kind.name))


class DroneControls(Controls[R]):
    def take_off(self, height: float = 1.5) -> R:
        """Climb by `height`."""
        return self._send(commands.TakeOff, height=height)

    def land(self) -> R:
        """Come down on whatever stands below, and stop the rotors."""
        return self._send(commands.Land)

    def fly_to(self, x: float, y: float, z: float, yaw: float | None = None, speed: float = 5.0) -> R:
        """Fly straight to a place on the map, and hover there. Touching anything ends the move."""
        return self._send(commands.FlyTo, x=x, y=y, z=z, yaw=yaw, speed=speed)

    def fly_by(
        self, forward: float = 0.0, left: float = 0.0, up: float = 0.0, turn: float = 0.0, speed: float = 5.0
    ) -> R:
        """As `fly_to`, measured from the present place and heading. A positive `turn` is to the left."""
        return self._send(commands.FlyBy, forward=forward, left=left, up=up, turn=turn, speed=speed)

    def set_velocity(
        self,
        vx: float = 0.0,
        vy: float = 0.0,
        vz: float = 0.0,
        yaw_rate: float = 0.0,
        frame: Frame = "map",
        seconds: float | None = None,
    ) -> R:
        """Hold a velocity until the next command, or for `seconds` and then hover."""
        velocity = {"vx": vx, "vy": vy, "vz": vz, "yaw_rate": yaw_rate}
        return self._send(commands.SetVelocity, **velocity, frame=frame, seconds=seconds)

    def set_attitude(
        self, roll: float = 0.0, pitch: float = 0.0, yaw: float | None = None, seconds: float | None = None
    ) -> R:
        """Hold an attitude and the height. A positive `pitch` flies forward, and a positive `roll` right."""
        return self._send(commands.SetAttitude, roll=roll, pitch=pitch, yaw=yaw, seconds=seconds)


class CarControls(Controls[R]):
    def drive(
        self,
        steering: float = 0.0,
        throttle: float = 0.0,
        brake: float = 0.0,
        gear: Gear = "forward",
        seconds: float | None = None,
    ) -> R:
        """Hold the controls until the next command, or for `seconds` and then brake.

        `steering` runs from -1, full right, to 1, and the pedals from 0 to 1.
        """
        pedals = {"throttle": throttle, "brake": brake}
        return self._send(commands.Drive, steering=steering, **pedals, gear=gear, seconds=seconds)
