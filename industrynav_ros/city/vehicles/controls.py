"""The commands and sensors as methods, written once for simulated vehicles and for both HTTP clients.

Metres, radians and seconds. The map has x east, y north and z up, and a body x forward and y left.
"""

from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar, cast

from industrynav_ros.city.vehicles import commands
from industrynav_ros.city.vehicles.commands import Frame, Gear, VehicleCommand
from industrynav_ros.city.vehicles.readings import Gps, Imu, Lidar, Segmentation, State, View
from industrynav_ros.core.schema import validate

R = TypeVar("R")
StateT = TypeVar("StateT")
ViewT = TypeVar("ViewT")
SegmentationT = TypeVar("SegmentationT")
LidarT = TypeVar("LidarT")
ImuT = TypeVar("ImuT")
GpsT = TypeVar("GpsT")


class VehicleSensors(ABC, Generic[StateT, ViewT, SegmentationT, LidarT, ImuT, GpsT]):
    """Each type is that of a reading, or of what is awaited for it."""

    @abstractmethod
    def _read(self, name: str, **options: object) -> Any: ...

    def state(self) -> StateT:
        return cast(StateT, self._read("state"))

    def view(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> ViewT:
        """Colour and depth. `pan` and `tilt` replace the camera's own for this one picture."""
        return cast(
            ViewT, self._read("view", width=width, height=height, fov_deg=fov_deg, pan=pan, tilt=tilt)
        )

    def segmentation(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> SegmentationT:
        """What is at each pixel of the same `view`."""
        seen = self._read("segmentation", width=width, height=height, fov_deg=fov_deg, pan=pan, tilt=tilt)
        return cast(SegmentationT, seen)

    def lidar(self) -> LidarT:
        """One whole turn, taken at one instant."""
        return cast(LidarT, self._read("lidar"))

    def imu(self, since: float | None = None) -> ImuT:
        """The latest sample, or those after the time `since`: of the last minute, and since any teleport."""
        return cast(ImuT, self._read("imu", since=since))

    def gps(self) -> GpsT:
        """A warehouse, which is nowhere on Earth, has its origin at latitude and longitude 0."""
        return cast(GpsT, self._read("gps"))


PlainSensors = VehicleSensors[State, View, Segmentation, Lidar, Imu, Gps]


class Controls(ABC, Generic[R]):
    @abstractmethod
    def _deliver(self, command: VehicleCommand) -> R: ...

    def aim(self, pan: float = 0.0, tilt: float = 0.0) -> R:
        """Point the camera. A positive `pan` looks left, and a positive `tilt` down."""
        return self._send(commands.Aim, pan=pan, tilt=tilt)

    def teleport(self, x: float, y: float, z: float = 0.0, yaw: float = 0.0) -> R:
        """Be at rest somewhere else, at once. A place without room is refused."""
        return self._send(commands.Teleport, x=x, y=y, z=z, yaw=yaw)

    def stop(self) -> R:
        """A drone comes to a hover, and a car brakes."""
        return self._send(commands.Stop)

    def _send(self, kind: type[VehicleCommand], **fields: object) -> R:
        return self._deliver(validate(kind, fields, kind.name))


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
