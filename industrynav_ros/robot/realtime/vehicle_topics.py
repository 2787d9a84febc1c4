"""The topics of a drone or a car: standard messages for all that has one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from transforms3d.quaternions import mat2quat

from industrynav_ros.city.vehicles.commands import COMMANDS, FlyTo, VehicleCommand
from industrynav_ros.city.vehicles.readings import Gps, Imu, Lidar, Segmentation, State
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.schema import validate
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages import spatial
from industrynav_ros.messages.images import image_message
from industrynav_ros.messages.spatial import quaternion_message, vector_message
from industrynav_ros.messages.topic import Topic, json_message
from industrynav_ros.messages.types import header, message

LIDAR_FRAME = "lidar_link"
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
        header=header(stamp, LIDAR_FRAME),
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


TF = Topic[Sequence[FrameLink]]("tf", "tf2_msgs/TFMessage", spatial.links_message)
TF_STATIC = Topic[Sequence[FrameLink]]("tf_static", "tf2_msgs/TFMessage", spatial.links_message, latched=True)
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
