"""What a drone and a car have in common: a body that collides, a camera that pans and tilts, and sensors."""

import math
from abc import abstractmethod
from itertools import islice
from typing import ClassVar, Literal

from industrynav_ros.city.vehicles import lidar
from industrynav_ros.city.vehicles.commands import (
    Aim,
    CameraOptions,
    Controls,
    Since,
    Teleport,
    VehicleCommand,
)
from industrynav_ros.city.vehicles.environment import IMU_MEMORY, CollisionChecker, Environment, RigidBody
from industrynav_ros.city.vehicles.motion import TICK, Spot, VehicleMotion
from industrynav_ros.city.vehicles.readings import (
    Gps,
    Imu,
    Lidar,
    PlainSensors,
    Segmentation,
    State,
    Vector,
    View,
    imu_along,
)
from industrynav_ros.city.vehicles.solids import BOUNDARY, CEILING, GROUND
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.schema import validate
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.geography import Origin

_NULL_ISLAND = Origin(0.0, 0.0)


class Vehicle(RigidBody, Controls[None], PlainSensors):
    kind: ClassVar[Literal["drone", "car"]]
    camera_offset: ClassVar[Vector]
    lidar_offset: ClassVar[Vector]

    def __init__(self, environment: Environment, start: Teleport) -> None:
        super().__init__(environment.next_instance)
        self._environment = environment
        self.checker = CollisionChecker(self, self.kind == "drone", environment)
        self._aim, self._blocked = Aim(), False
        self._teleport(start)

    def state(self) -> State:
        (xy, z, yaw), velocity, climb, roll, pitch = self.motion
        return State(
            time=self._environment.time,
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

    def _read(self, name: str, **options: object) -> View | Segmentation:
        """Takes the picture for `view` and `segmentation`. The other sensors are overridden."""
        shot = validate(CameraOptions, options, "camera")
        intrinsics = Intrinsics.from_fov(shot.width, shot.height, math.radians(shot.fov_deg))
        optical_to_map = self.camera_to_map(shot.pan, shot.tilt)
        world, renderer = self._environment.world, self._environment.renderer
        movers = self._environment.mover_states(self)
        if name == "segmentation":
            return Segmentation.of(renderer.segment(optical_to_map, intrinsics, movers), world)
        return View(*renderer.view(optical_to_map, intrinsics, movers), intrinsics, optical_to_map)

    def lidar(self) -> Lidar:
        movers = self._environment.mover_states(self)
        return lidar.scan(self.lidar_to_map(), self._environment.renderer, movers)

    def imu(self, since: float | None = None) -> Imu:
        since = validate(Since, {"since": since}, "imu").since
        span = TICK if since is None else min(max(self._environment.time - since, 0.0), IMU_MEMORY)
        ticks = math.ceil(span / TICK - 1e-6)
        return imu_along([*islice(reversed(self._path), ticks + 1)][::-1], self._environment.time)

    def gps(self) -> Gps:
        xy, z, _ = self.spot
        latitude, longitude = (self._environment.world.origin or _NULL_ISLAND).to_degrees(xy.real, xy.imag)
        return Gps(float(latitude), float(longitude), z)

    def obey(self, command: VehicleCommand) -> None:
        if isinstance(command, Aim):
            self._aim = command
            return
        if isinstance(command, Teleport):
            self._teleport(command)
        elif not self._follow(command):
            raise InputError(f"A {self.kind} cannot {command.name}. See docs/reference/vehicles.md.")
        self._blocked = False

    def _deliver(self, command: VehicleCommand) -> None:
        self.obey(command)

    def camera_to_map(self, pan: float | None = None, tilt: float | None = None) -> Floats:
        """The optical frame. The gimbal holds it level, whatever the body's roll and pitch."""
        pan, tilt = self._aim.pan if pan is None else pan, self._aim.tilt if tilt is None else tilt
        x, y, z, _ = self.motion.body_to_map() @ (*self.camera_offset, 1)
        return Mount(z=z, pitch=tilt, yaw=pan).optical_to_map(Pose(x, y, self.spot.yaw))

    def lidar_to_map(self) -> Floats:
        matrix = self.motion.body_to_map()
        matrix[:, 3] = matrix @ (*self.lidar_offset, 1)
        return matrix

    def blocked_movers(self) -> list[int]:
        """Record a contact with each mover that would run into it, and return their owner numbers."""
        owners = self.checker.intruders(self.spot)
        for owner in owners:
            self._environment.record_contact(self, owner, "mover")
        return owners

    def tick(self) -> None:
        self._path.append(self._moved())

    @property
    @abstractmethod
    def busy(self) -> bool: ...

    @abstractmethod
    def asset(self) -> Asset:
        """Its mesh, which other vehicles see."""

    @abstractmethod
    def _follow(self, command: VehicleCommand) -> bool:
        """Start the command. Returns false if this kind of vehicle has no such command."""

    @abstractmethod
    def _moved(self) -> VehicleMotion:
        """The motion a tick from now."""

    @abstractmethod
    def _rest(self) -> None:
        """Drop the command, and stay here."""

    def _teleport(self, target: Teleport) -> None:
        spot = Spot(complex(target.x, target.y), target.z, target.yaw)
        self._environment.reset_broad_phase()
        if (owner := self.checker.overlap(spot)) is not None:
            advice = "Choose a free place; `industrynav world show` draws the plan."
            if owner in (GROUND, BOUNDARY):
                west, south, east, north = self._environment.world.bounds
                advice = f"Keep x within {west:g} to {east:g}, y within {south:g} to {north:g}, "
                advice += f"and z within 0 to {CEILING:g}."
            raise InputError(
                f"A {self.kind} at ({target.x:g}, {target.y:g}, {target.z:g}) would overlap the "
                f"{self._environment.describe(owner)[1]} there. {advice}"
            )
        self.checker.reset()
        self._path.clear()
        self._path.extend(2 * [VehicleMotion(spot)])
        self._rest()

    def _collide(self, owner: int) -> None:
        self._blocked = True
        self._environment.record_contact(self, owner, "agent")
        if other := self._environment.bodies.get(owner):
            self._environment.record_contact(other, self.instance, "mover")
