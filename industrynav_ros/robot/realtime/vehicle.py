"""A simulated drone or car, as its drivers would publish it."""

import math
from collections.abc import Sequence

import numpy as np

from industrynav_ros.city.vehicles import commands, lidar
from industrynav_ros.city.vehicles.car import Car
from industrynav_ros.city.vehicles.commands import VehicleCommand
from industrynav_ros.city.vehicles.motion import clamp, shorten
from industrynav_ros.city.vehicles.readings import Segmentation
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.camera import OPTICAL_IN_LINK
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages import spatial
from industrynav_ros.messages.topic import Post
from industrynav_ros.navigation.suite import own_task
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.realtime import vehicle_topics
from industrynav_ros.robot.realtime.base import chosen_task
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.realtime.stream import Snapshot
from industrynav_ros.robot.realtime.vehicle_topics import link

_LINK_TO_OPTICAL = np.eye(4)
_LINK_TO_OPTICAL[:3, :3] = OPTICAL_IN_LINK.T


class VehiclePlant:
    def __init__(self, simulation: Simulation, settings: LiveSettings) -> None:
        _refuse_robot_settings(settings)
        self._simulation, self._settings = simulation, settings
        self.vehicle = _started(simulation, settings)
        self.vehicle.aim(tilt=math.radians(settings.camera.pitch_deg))
        self._twist: tuple[float, float] | None = None
        """A car's speed and rate of turn, for which it is steered tick by tick."""
        self._stale_at = math.inf

    def obey(self, command: VehicleCommand) -> None:
        self.vehicle.obey(command)
        if not isinstance(command, commands.Aim):
            self._twist, self._stale_at = None, math.inf

    def follow(self, linear: Sequence[float], yaw_rate: float) -> None:
        """A Twist, in the body's frame. Too much is cut down to what the vehicle can do."""
        if not all(map(math.isfinite, (*linear, yaw_rate))):
            self.obey(commands.Stop())
            raise InputError("The velocity is not a number, so the vehicle stops.")
        if isinstance(self.vehicle, Car):
            self._twist = linear[0], yaw_rate
        else:
            level = shorten(complex(linear[0], linear[1]), commands.TOP_SPEED)
            climb, turn = clamp(linear[2], commands.TOP_CLIMB), clamp(yaw_rate, commands.TOP_TURN)
            self.obey(
                commands.SetVelocity(vx=level.real, vy=level.imag, vz=climb, yaw_rate=turn, frame="body")
            )
        self._stale_at = self._simulation.time + (self._settings.command_timeout or math.inf)

    def advance(self, dt: float) -> None:
        if self._simulation.time >= self._stale_at:
            self.obey(commands.Stop())
        if self._twist and isinstance(self.vehicle, Car):
            self.vehicle.obey(self.vehicle.controls_for(*self._twist))
        self._simulation.step(dt)

    def latched_posts(self) -> list[Post]:
        on_body = np.eye(4)
        on_body[:3, 3] = self.vehicle.lidar_offset
        scanner = link(spatial.BASE, vehicle_topics.LIDAR_FRAME, on_body)
        return [(vehicle_topics.TF_STATIC, [spatial.ODOM_ON_MAP, scanner, spatial.LENS])]

    def posts(self) -> list[Post]:
        vehicle = self.vehicle
        state, imu, body = vehicle.state(), vehicle.imu(), vehicle.motion.body_to_map()
        camera = np.asarray(np.linalg.solve(body, vehicle.camera_to_map() @ _LINK_TO_OPTICAL), np.float64)
        links = [link(spatial.ODOM, spatial.BASE, body), link(spatial.BASE, spatial.CAMERA, camera)]
        odometry = vehicle_topics.VehicleOdometry(
            body, state.velocity @ body[:3, :3], imu.angular_velocity[-1]
        )
        motion: list[Post] = [
            (vehicle_topics.TF, links),
            (vehicle_topics.ODOM, odometry),
            (vehicle_topics.IMU, imu),
        ]
        return [
            *motion,
            (vehicle_topics.GPS, vehicle.gps()),
            (vehicle_topics.JOINTS, state),
            (vehicle_topics.STATE, state),
        ]

    def snapshot(self) -> Snapshot:
        environment, vehicle = self._simulation.environment, self.vehicle
        camera, scanner, figures = (
            vehicle.camera_to_map(),
            vehicle.lidar_to_map(),
            environment.mover_states(vehicle),
        )

        def scan(renderer: Renderer) -> list[Post]:
            return [(vehicle_topics.LIDAR, lidar.scan(scanner, renderer, figures))]

        def segment(renderer: Renderer) -> list[Post]:
            seen = Segmentation.of(
                renderer.segment(camera, self._settings.intrinsics, figures), environment.world
            )
            return [(vehicle_topics.SEGMENTATION, seen), (vehicle_topics.LABELS, seen)]

        extras = (
            ((vehicle_topics.LIDAR,), scan),
            ((vehicle_topics.SEGMENTATION, vehicle_topics.LABELS), segment),
        )
        return Snapshot(camera, figures, extras)

    def boxes(self) -> None:
        return None


def _started(simulation: Simulation, settings: LiveSettings) -> Vehicle:
    add = simulation.add_drone if settings.vehicle == "drone" else simulation.add_car
    if settings.start is None and settings.task is None:
        return add()
    task = chosen_task(simulation.world, settings) or own_task(settings.start or (), (0.0, 0.0))
    return add(task.start.x, task.start.y, yaw=task.start.yaw)


def _refuse_robot_settings(settings: LiveSettings) -> None:
    plain = LiveSettings()
    changed = [
        name
        for name in ("drift", "localized", "body", "movers")
        if getattr(settings, name) != getattr(plain, name)
    ]
    if changed := changed + ["camera.height"] * (settings.camera.height != plain.camera.height):
        raise InputError(
            f"Only the robot has {' and '.join(changed)}. Leave that out for a {settings.vehicle}."
        )
