"""A simulated drone or car as its drivers would publish it, in standard messages for all that has one."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from transforms3d.quaternions import mat2quat

from industrynav_ros.city.vehicles import commands, lidar
from industrynav_ros.city.vehicles.car import Car
from industrynav_ros.city.vehicles.commands import COMMANDS, FlyTo, VehicleCommand
from industrynav_ros.city.vehicles.motion import clamp, shorten
from industrynav_ros.city.vehicles.readings import Gps, Imu, Lidar, Segmentation, State
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import OPTICAL_IN_LINK
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.schema import validate
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages import spatial
from industrynav_ros.messages.images import image_message
from industrynav_ros.messages.spatial import quaternion_message, vector_message
from industrynav_ros.messages.topic import Post, Topic, json_message
from industrynav_ros.messages.types import header, message
from industrynav_ros.navigation.suite import own_task
from industrynav_ros.navigation.topics import TF_STATIC
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.realtime.base import chosen_task
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.realtime.stream import TF, Snapshot

_FLOAT32 = 7
_FIX, _GPS = 0, 1


class VehicleOdometry(NamedTuple):
    body_to_map: Floats
    velocity: Floats
    angular_velocity: Floats
    """Both along the body's axes."""


def link(parent: str, child: str, child_to_parent: Floats) -> FrameLink:
    x, y, z = child_to_parent[:3, 3].tolist()
    return FrameLink(parent, child, (x, y, z), mat2quat(child_to_parent[:3, :3]))


def _odometry(stamp: int, odometry: VehicleOdometry) -> Any:
    _, _, position, rotation = link(spatial.ODOM, spatial.BASE, odometry.body_to_map)
    pose = message("geometry_msgs/Pose", vector_message(position, "Point"), quaternion_message(rotation))
    return spatial.odometry_message(stamp, pose, odometry.velocity, odometry.angular_velocity)


def _imu(stamp: int, imu: Imu) -> Any:
    exact, orientation = np.zeros(9), vector_message(imu.orientation[-1], "Quaternion")
    turning, acceleration = vector_message(imu.angular_velocity[-1]), vector_message(imu.acceleration[-1])
    readings = orientation, exact, turning, exact, acceleration, exact
    return message("sensor_msgs/Imu", header(stamp, spatial.BASE), *readings)


def _fix(stamp: int, gps: Gps) -> Any:
    status = message("sensor_msgs/NavSatStatus", _FIX, _GPS)
    place = gps.latitude_deg, gps.longitude_deg, gps.altitude
    return message("sensor_msgs/NavSatFix", header(stamp, spatial.BASE), status, *place, np.zeros(9), 0)


def _cloud(stamp: int, lidar: Lidar) -> Any:
    return message(
        "sensor_msgs/PointCloud2",
        header=header(stamp, spatial.LIDAR),
        height=1,
        width=len(lidar.points),
        fields=[message("sensor_msgs/PointField", axis, 4 * i, _FLOAT32, 1) for i, axis in enumerate("xyz")],
        is_bigendian=False,
        point_step=12,
        row_step=12 * len(lidar.points),
        data=np.frombuffer(lidar.points.astype("<f4").tobytes(), np.uint8),
        is_dense=True,
    )


def _instances(stamp: int, seen: Segmentation) -> Any:
    return image_message(stamp, spatial.OPTICAL, seen.instances.astype("<i4"), "32SC1")


def _joints(stamp: int, state: State) -> Any:
    angles = {"pan": state.pan, "tilt": state.tilt, "steering": state.wheel_angle}
    names = [name for name, angle in angles.items() if angle is not None]
    positions = np.array([angles[name] for name in names], dtype=float)
    return message("sensor_msgs/JointState", header(stamp, ""), names, positions, np.zeros(0), np.zeros(0))


def read_command(text: str) -> VehicleCommand:
    """A command's name, or a JSON object with the name under "command" and its arguments."""
    given = parse_json(text, "The command") if text.lstrip().startswith("{") else {"command": text}
    fields = {key: value for key, value in given.items() if key.lower() != "command"}
    name = str(next((given[key] for key in given if key not in fields), "")).strip().lower()
    if name not in COMMANDS:
        raise InputError(unknown("command", name[:40], COMMANDS))
    return validate(COMMANDS[name], fields, name)


def read_target(stamped: Any) -> VehicleCommand:
    """A pose whose quaternion is all zeros, as in an unfilled message, leaves the heading as it is."""
    if spatial.frame_of(stamped) not in ("", spatial.MAP, spatial.ODOM):
        raise InputError(f"Give the pose in the frame {spatial.MAP}, not {spatial.frame_of(stamped)[:40]}.")
    at, q = stamped.pose.position, stamped.pose.orientation
    heading = complex(q.w**2 + q.x**2 - q.y**2 - q.z**2, 2 * (q.w * q.z + q.x * q.y))
    return validate(
        FlyTo, {"x": at.x, "y": at.y, "z": at.z, "yaw": np.angle(heading) if heading else None}, "pose"
    )


ODOM = Topic[VehicleOdometry]("odom", "nav_msgs/Odometry", _odometry)
IMU = Topic[Imu]("imu", "sensor_msgs/Imu", _imu)
GPS = Topic[Gps]("gps/fix", "sensor_msgs/NavSatFix", _fix)
JOINTS = Topic[State]("joint_states", "sensor_msgs/JointState", _joints)
STATE = Topic[State]("state", "std_msgs/String", json_message)
LIDAR = Topic[Lidar]("lidar/points", "sensor_msgs/PointCloud2", _cloud)
SEGMENTATION = Topic[Segmentation]("camera/segmentation", "sensor_msgs/Image", _instances)
LABELS = Topic[Segmentation](
    "camera/labels", "std_msgs/String", lambda stamp, seen: json_message(stamp, {"labels": seen.labels})
)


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
        scanner = link(spatial.BASE, spatial.LIDAR, on_body)
        return [(TF_STATIC, [spatial.ODOM_ON_MAP, scanner, spatial.LENS])]

    def posts(self) -> list[Post]:
        vehicle = self.vehicle
        state, imu, body = vehicle.state(), vehicle.imu(), vehicle.motion.body_to_map()
        camera = np.asarray(np.linalg.solve(body, vehicle.camera_to_map() @ _LINK_TO_OPTICAL), np.float64)
        links = [link(spatial.ODOM, spatial.BASE, body), link(spatial.BASE, spatial.CAMERA, camera)]
        odometry = VehicleOdometry(body, state.velocity @ body[:3, :3], imu.angular_velocity[-1])
        return [
            (TF, links),
            (ODOM, odometry),
            (IMU, imu),
            (GPS, vehicle.gps()),
            (JOINTS, state),
            (STATE, state),
        ]

    def snapshot(self) -> Snapshot:
        environment, vehicle = self._simulation.environment, self.vehicle
        camera, scanner = vehicle.camera_to_map(), vehicle.lidar_to_map()
        figures = environment.mover_states(vehicle)

        def scan(renderer: Renderer) -> list[Post]:
            return [(LIDAR, lidar.scan(scanner, renderer, figures))]

        def segment(renderer: Renderer) -> list[Post]:
            seen = Segmentation.of(
                renderer.segment(camera, self._settings.intrinsics, figures), environment.world
            )
            return [(SEGMENTATION, seen), (LABELS, seen)]

        return Snapshot(camera, figures, extras=[((LIDAR,), scan), ((SEGMENTATION, LABELS), segment)])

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
    if settings.camera.height != plain.camera.height:
        changed.append("camera.height")
    if changed:
        raise InputError(
            f"Only the robot has {' and '.join(changed)}. Leave that out for a {settings.vehicle}."
        )
