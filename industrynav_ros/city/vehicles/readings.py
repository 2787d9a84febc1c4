"""A vehicle's sensors and their readings. Metres, radians and seconds, in the frames of REP-103."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from industrynav_ros.city.vehicles.commands import Gear
from industrynav_ros.city.vehicles.motion import GRAVITY, TICK, VehicleMotion
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Depth, Intrinsics, Rgb
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.model import World

Vector = tuple[float, float, float]

StateT = TypeVar("StateT")
ViewT = TypeVar("ViewT")
SegmentationT = TypeVar("SegmentationT")
LidarT = TypeVar("LidarT")
ImuT = TypeVar("ImuT")
GpsT = TypeVar("GpsT")


@dataclass(frozen=True)
class State:
    time: float
    position: Vector
    velocity: Vector
    """Along the map's axes."""
    attitude: Vector
    """Roll, pitch and yaw."""
    pan: float
    tilt: float
    busy: bool
    """A command that has an end has not reached it."""
    blocked: bool
    """The vehicle has run into something since its last command."""
    collisions: int
    contact: Contact | None
    """The latest collision."""
    landed: bool | None = None
    """A drone's."""
    wheel_angle: float | None = None
    """A car's. Positive is to the left."""
    gear: Gear | None = None


@dataclass(frozen=True, eq=False)
class View:
    rgb: Rgb
    depth: Depth
    intrinsics: Intrinsics
    optical_to_map: Floats


@dataclass(frozen=True, eq=False)
class Segmentation:
    instances: NDArray[np.int32]
    """For each pixel. 0 is nothing."""
    labels: dict[int, str]
    """The class of each instance in view."""

    @classmethod
    def of(cls, instances: NDArray[np.int32], world: World) -> "Segmentation":
        seen = (np.flatnonzero(np.bincount(instances.ravel())[1:]) + 1).tolist()
        return cls(instances, {instance: world.asset_of(instance).label for instance in seen})


@dataclass(frozen=True, eq=False)
class Imu:
    """A row for each sample, which is the mean over the tick that ends at its time."""

    times: Floats
    acceleration: Floats
    """Specific force along the body's axes: at rest it reads 9.81 upwards."""
    angular_velocity: Floats
    orientation: Floats
    """Body to map, as x, y, z and w."""


@dataclass(frozen=True)
class Gps:
    latitude_deg: float
    longitude_deg: float
    altitude: float
    """Above the ground."""


@dataclass(frozen=True, eq=False)
class Lidar:
    points: NDArray[np.float32]
    """A row of x, y and z in the sensor's frame for each beam that hit something."""
    sensor_to_map: Floats


def imu_along(path: Sequence[VehicleMotion], end: float) -> Imu:
    """A sample for each tick of a path whose last motion is at time `end`."""
    if len(path) < 2:
        return Imu(np.zeros(0), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 4)))
    attitudes = Rotation.from_euler("xyz", [(motion.roll, motion.pitch, motion.spot.yaw) for motion in path])
    velocities = np.array([(motion.velocity.real, motion.velocity.imag, motion.climb) for motion in path])
    forces = np.diff(velocities, axis=0) / TICK + (0, 0, GRAVITY)
    before, after = attitudes[:-1], attitudes[1:]
    times = np.round(end - TICK * np.arange(len(forces))[::-1], 9).astype(np.float64)
    rates = (before.inv() * after).as_rotvec() / TICK
    return Imu(times, after.inv().apply(forces), rates, after.as_quat())


class VehicleSensors(ABC, Generic[StateT, ViewT, SegmentationT, LidarT, ImuT, GpsT]):
    """The sensor methods of simulated vehicles and HTTP clients. The async client awaits each type."""

    @abstractmethod
    def _read(self, name: str, **options: object) -> Any: ...

    def state(self) -> StateT:
        """Position, velocity, attitude, collisions, and whether a command is under way."""
        return cast(StateT, self._read("state"))

    def view(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> ViewT:
        """Colour and depth of `width` x `height` pixels, with a horizontal field of view of `fov_deg`.

        `pan` and `tilt` replace the camera's own for this one picture. Raises InputError if out of range.
        """
        seen = self._read("view", width=width, height=height, fov_deg=fov_deg, pan=pan, tilt=tilt)
        return cast(ViewT, seen)

    def segmentation(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> SegmentationT:
        """The instance at each pixel, and the class of each instance, for the same arguments as `view`."""
        seen = self._read("segmentation", width=width, height=height, fov_deg=fov_deg, pan=pan, tilt=tilt)
        return cast(SegmentationT, seen)

    def lidar(self) -> LidarT:
        """The points of one whole turn of the LiDAR, taken at one instant."""
        return cast(LidarT, self._read("lidar"))

    def imu(self, since: float | None = None) -> ImuT:
        """The latest sample, or those after the time `since`: of the last minute, and since any teleport."""
        return cast(ImuT, self._read("imu", since=since))

    def gps(self) -> GpsT:
        """Latitude, longitude and altitude. A warehouse has its origin at latitude and longitude 0."""
        return cast(GpsT, self._read("gps"))


PlainSensors = VehicleSensors[State, View, Segmentation, Lidar, Imu, Gps]
