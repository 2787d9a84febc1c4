"""The topics of a drone or a car: standard messages for all that has one."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from transforms3d.quaternions import mat2quat

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.runs.wire import spatial
from industrynav_ros.runs.wire.topics import Topic
from industrynav_ros.runs.wire.types import header, message
from industrynav_ros.sim.geometry import Floats
from industrynav_ros.sim.vehicles.commands import COMMANDS, Command, FlyTo
from industrynav_ros.sim.vehicles.readings import Gps, Imu, Lidar, Segmentation, State

LIDAR_FRAME = "lidar_link"
_FLOAT32 = 7
_FIX, _GPS = 0, 1


class Link(NamedTuple):
    parent: str
    child: str
    child_to_parent: Floats


class Odometry(NamedTuple):
    body_to_map: Floats
    velocity: Floats
    angular_velocity: Floats
    """Both along the body's axes."""


def _vector(values: Sequence[float] | Floats, kind: str = "Vector3") -> Any:
    return message(f"geometry_msgs/{kind}", *map(float, values))


def _rotation(matrix: Floats) -> Any:
    return _vector(np.roll(mat2quat(matrix[:3, :3]), -1), "Quaternion")


def _links(stamp: int, links: Sequence[Link]) -> Any:
    transforms = [
        message("geometry_msgs/TransformStamped", header(stamp, parent), child, transform)
        for parent, child, matrix in links
        for transform in [message("geometry_msgs/Transform", _vector(matrix[:3, 3]), _rotation(matrix))]
    ]
    return message("tf2_msgs/TFMessage", transforms)


def _odometry(stamp: int, odometry: Odometry) -> Any:
    matrix, exact = odometry.body_to_map, np.zeros(36)
    pose = message("geometry_msgs/Pose", _vector(matrix[:3, 3], "Point"), _rotation(matrix))
    twist = message("geometry_msgs/Twist", _vector(odometry.velocity), _vector(odometry.angular_velocity))
    placed = message("geometry_msgs/PoseWithCovariance", pose, exact)
    moving = message("geometry_msgs/TwistWithCovariance", twist, exact)
    return message("nav_msgs/Odometry", header(stamp, spatial.ODOM), spatial.BASE, placed, moving)


def _imu(stamp: int, imu: Imu) -> Any:
    exact = np.zeros(9)
    turning = _vector(imu.orientation[-1], "Quaternion"), exact, _vector(imu.angular_velocity[-1]), exact
    return message(
        "sensor_msgs/Imu", header(stamp, spatial.BASE), *turning, _vector(imu.acceleration[-1]), exact
    )


def _fix(stamp: int, gps: Gps) -> Any:
    status, place = (
        message("sensor_msgs/NavSatStatus", _FIX, _GPS),
        (gps.latitude_deg, gps.longitude_deg, gps.altitude),
    )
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
    (height, width), data = (
        seen.instances.shape,
        np.frombuffer(seen.instances.astype("<i4").tobytes(), np.uint8),
    )
    return message(
        "sensor_msgs/Image", header(stamp, spatial.OPTICAL), height, width, "32SC1", 0, 4 * width, data
    )


def _joints(stamp: int, state: State) -> Any:
    angles = {"pan": state.pan, "tilt": state.tilt, "steering": state.wheel_angle}
    names = [name for name, angle in angles.items() if angle is not None]
    positions = np.array([angles[name] for name in names], dtype=float)
    return message("sensor_msgs/JointState", header(stamp, ""), names, positions, np.zeros(0), np.zeros(0))


def _text(stamp: int, fields: dict[str, Any]) -> Any:
    return message("std_msgs/String", json.dumps({"stamp": stamp, **fields}))


def read_command(text: str) -> Command:
    """A command's name, or a JSON object with the name under "command" and its arguments."""
    try:
        fields = json.loads(text) if text.lstrip().startswith("{") else {"command": text}
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'This is not valid JSON ({error}). Send {{"command": "fly_by", "up": 2}}.'
        ) from None
    if (name := str(fields.pop("command", "")).strip().lower()) not in COMMANDS:
        raise InputError(unknown("command", name[:40], COMMANDS))
    return validate(COMMANDS[name], fields, name)


def read_target(stamped: Any) -> Command:
    """A pose whose quaternion is all zeros, as in an unfilled message, leaves the heading as it is."""
    if spatial.frame_of(stamped) not in ("", spatial.MAP, spatial.ODOM):
        raise InputError(f"Give the pose in the frame {spatial.MAP}, not {spatial.frame_of(stamped)[:40]}.")
    at, q = stamped.pose.position, stamped.pose.orientation
    heading = complex(q.w**2 + q.x**2 - q.y**2 - q.z**2, 2 * (q.w * q.z + q.x * q.y))
    return validate(
        FlyTo, {"x": at.x, "y": at.y, "z": at.z, "yaw": np.angle(heading) if heading else None}, "pose"
    )


TF = Topic[Sequence[Link]]("tf", "tf2_msgs/TFMessage", _links)
TF_STATIC = Topic[Sequence[Link]]("tf_static", "tf2_msgs/TFMessage", _links, latched=True)
ODOM = Topic[Odometry]("odom", "nav_msgs/Odometry", _odometry)
IMU = Topic[Imu]("imu", "sensor_msgs/Imu", _imu)
GPS = Topic[Gps]("gps/fix", "sensor_msgs/NavSatFix", _fix)
JOINTS = Topic[State]("joint_states", "sensor_msgs/JointState", _joints)
STATE = Topic[State]("state", "std_msgs/String", lambda stamp, state: _text(stamp, to_data(state)))
LIDAR = Topic[Lidar]("lidar/points", "sensor_msgs/PointCloud2", _cloud)
SEGMENTATION = Topic[Segmentation]("camera/segmentation", "sensor_msgs/Image", _instances)
LABELS = Topic[Segmentation](
    "camera/labels", "std_msgs/String", lambda stamp, seen: _text(stamp, {"labels": seen.labels})
)
