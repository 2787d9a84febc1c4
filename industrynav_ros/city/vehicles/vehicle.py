"""What a drone and a car have in common: a body that collides, a camera that pans and tilts, and sensors."""

import math
from abc import abstractmethod
from collections import deque
from itertools import islice
from typing import ClassVar, Literal

from industrynav_ros.city.vehicles import lidar, readings
from industrynav_ros.city.vehicles.arena import Arena
from industrynav_ros.city.vehicles.commands import Aim, CameraOptions, Since, Teleport, VehicleCommand
from industrynav_ros.city.vehicles.controls import Controls
from industrynav_ros.city.vehicles.motion import TICK, Spot, VehicleMotion
from industrynav_ros.city.vehicles.prisms import Hull
from industrynav_ros.city.vehicles.readings import Gps, Imu, Lidar, Segmentation, State, Vector, View
from industrynav_ros.city.vehicles.solids import BOUNDARY, CEILING, GROUND
from industrynav_ros.city.vehicles.surroundings import Neighbour, Surroundings
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.schema import validate
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.model import Bounds
from industrynav_ros.world.states import MoverState

IMU_MEMORY = 60.0
"""Seconds for which samples are kept."""
_SAME_CONTACT = 0.5
"""Touching a thing again within this many seconds is still the same collision."""
_NULL_ISLAND = Origin(0.0, 0.0)


class Vehicle(Controls[None]):
    kind: ClassVar[Literal["drone", "car"]]
    hull: Hull
    camera_offset: ClassVar[Vector]
    lidar_offset: ClassVar[Vector]

    def __init__(self, arena: Arena, start: Teleport) -> None:
        self._arena, self.instance = arena, arena.next_instance
        self._surroundings = Surroundings(self.hull, self.kind == "drone", arena.solids, arena.crowd)
        self._path: deque[VehicleMotion] = deque(maxlen=round(IMU_MEMORY / TICK) + 1)
        self._aim, self._blocked = Aim(), False
        self._collisions, self._touched = 0, dict[int, float]()
        self._contact: Contact | None = None
        self._jump(start)

    def state(self) -> State:
        (xy, z, yaw), velocity, climb, roll, pitch = self.motion
        return State(
            time=self._arena.time,
            position=(xy.real, xy.imag, z),
            velocity=(velocity.real, velocity.imag, climb),
            attitude=(roll, pitch, wrap(yaw)),
            pan=self._aim.pan,
            tilt=self._aim.tilt,
            busy=self.busy,
            blocked=self._blocked,
            collisions=self._collisions,
            contact=self._contact,
        )

    def view(self, **shot: object) -> View:
        optical_to_map, intrinsics = self._camera(shot)
        rgb, depth = self._arena.renderer.view(optical_to_map, intrinsics, self._arena.figures(self))
        return View(rgb, depth, intrinsics, optical_to_map)

    def segmentation(self, **shot: object) -> Segmentation:
        arena, camera = self._arena, self._camera(shot)
        return Segmentation.of(arena.renderer.segment(*camera, arena.figures(self)), arena.world)

    def lidar(self) -> Lidar:
        return lidar.scan(self.lidar_to_map(), self._arena.renderer, self._arena.figures(self))

    def imu(self, since: float | None = None) -> Imu:
        since = validate(Since, {"since": since}, "imu").since
        span = TICK if since is None else min(max(self._arena.time - since, 0.0), IMU_MEMORY)
        ticks = math.ceil(span / TICK - 1e-6)
        return readings.imu_along([*islice(reversed(self._path), ticks + 1)][::-1], self._arena.time)

    def gps(self) -> Gps:
        xy, z, _ = self.spot
        latitude, longitude = (self._arena.world.origin or _NULL_ISLAND).to_degrees(xy.real, xy.imag)
        return Gps(float(latitude), float(longitude), z)

    def obey(self, command: VehicleCommand) -> None:
        if isinstance(command, Aim):
            self._aim = command
            return
        if isinstance(command, Teleport):
            self._jump(command)
        elif not self._follow(command):
            raise InputError(f"A {self.kind} cannot {command.name}. See docs/reference/vehicles.md.")
        self._blocked = False

    def _deliver(self, command: VehicleCommand) -> None:
        self.obey(command)

    @property
    def motion(self) -> VehicleMotion:
        return self._path[-1]

    @property
    def spot(self) -> Spot:
        return self._path[-1].spot

    @property
    def speed(self) -> float:
        return self._path[-1].speed

    def camera_to_map(self, pan: float | None = None, tilt: float | None = None) -> Floats:
        """The optical frame. The gimbal holds it level, whatever the body's roll and pitch."""
        pan, tilt = self._aim.pan if pan is None else pan, self._aim.tilt if tilt is None else tilt
        x, y, z, _ = self.motion.body_to_map() @ (*self.camera_offset, 1)
        return Mount(z=z, pitch=tilt, yaw=pan).optical_to_map(Pose(x, y, self.spot.yaw))

    def lidar_to_map(self) -> Floats:
        matrix = self.motion.body_to_map()
        matrix[:, 3] = matrix @ (*self.lidar_offset, 1)
        return matrix

    def glance(self) -> None:
        self._surroundings.glance(self, self._others())

    def hold_off_movers(self) -> list[int]:
        owners = self._surroundings.intruders(self.spot)
        for owner in owners:
            self._note(owner, "mover")
        return owners

    def tick(self) -> None:
        self._path.append(self._moved())

    @property
    @abstractmethod
    def busy(self) -> bool: ...

    @abstractmethod
    def figure(self) -> Asset:
        """What others see of it."""

    @abstractmethod
    def figure_state(self) -> MoverState: ...

    @abstractmethod
    def _follow(self, command: VehicleCommand) -> bool:
        """Whether this kind of vehicle knows the command."""

    @abstractmethod
    def _moved(self) -> VehicleMotion:
        """The motion a tick from now."""

    @abstractmethod
    def _rest(self) -> None:
        """Drop the command, and stay here."""

    def _others(self) -> list[Neighbour]:
        return [other for other in self._arena.vehicles if other is not self]

    def _camera(self, options: dict[str, object]) -> tuple[Floats, Intrinsics]:
        shot = validate(CameraOptions, options, "camera")
        intrinsics = Intrinsics.from_fov(shot.width, shot.height, math.radians(shot.fov_deg))
        return self.camera_to_map(shot.pan, shot.tilt), intrinsics

    def _jump(self, target: Teleport) -> None:
        spot = Spot(complex(target.x, target.y), target.z, target.yaw)
        self._arena.look_again()
        if (owner := self._surroundings.overlap(spot, self._others())) is not None:
            raise InputError(
                f"A {self.kind} at ({target.x:g}, {target.y:g}, {target.z:g}) would overlap the "
                f"{self._arena.describe(owner)[1]} there. {_way_out(owner, self._arena.world.bounds)}"
            )
        self._surroundings.forget()
        self._path.clear()
        self._path.extend(2 * [VehicleMotion(spot)])
        self._rest()

    def _collide(self, owner: int) -> None:
        self._blocked = True
        self._note(owner, "agent")
        if other := self._arena.vehicle_of(owner):
            other._note(self.instance, "mover")

    def _note(self, owner: int, moving: Literal["agent", "mover"]) -> None:
        now = self._arena.time
        self._touched = {key: time for key, time in self._touched.items() if now - time < _SAME_CONTACT}
        if owner not in self._touched:
            self._collisions += 1
            self._contact = Contact(*self._arena.describe(owner), moving)
        self._touched[owner] = now


def _way_out(owner: int, bounds: Bounds) -> str:
    if owner not in (GROUND, BOUNDARY):
        return "Choose a free place; `industrynav world show` draws the plan."
    west, south, east, north = bounds
    return (
        f"Keep x within {west:g} to {east:g}, y within {south:g} to {north:g}, and z within 0 to {CEILING:g}."
    )
