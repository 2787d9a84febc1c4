"""Driver files: what a real base and a real camera are called in ROS, and what they can do."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, Field
from transforms3d.euler import euler2mat

from industrynav_ros.control.footprint import Footprint
from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.files import user_path
from industrynav_ros.core.json_files import require_format
from industrynav_ros.core.resources import shipped
from industrynav_ros.core.schema import Schema, plain, validate
from industrynav_ros.core.settings_files import listed, read_settings
from industrynav_ros.core.transforms import Matrix
from industrynav_ros.messages.sensors import info_beside

FORMAT = 1
MAX_FILES = 20
_NEVER_UNSET = ("footprint", "limits")
_GENTLE_BRAKING = 0.7
"""Of the acceleration. It leaves room for a base that reacts late, and keeps a soft one from pitching."""
MAX_TOPIC = 120
"""Characters. With a namespace and a transport's suffix, ROS takes no more."""


def _topic_name(name: str) -> str:
    if len(name) > MAX_TOPIC:
        raise ValueError(f"This topic's name is past the limit of {MAX_TOPIC} characters.")
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise ValueError(
            f"{name!r:.110} is no topic name. Use ASCII letters, digits and _ between slashes, as in `odom`."
        )
    return name


TopicName = Annotated[str, AfterValidator(_topic_name)]
FrameName = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(lambda name: name.lstrip("/"))]


class Limits(Schema):
    speed: float = Field(0.2, gt=0, le=2, description="In m/s.")
    acceleration: float = Field(0.4, gt=0, le=10, description="In m/s². A safety stop is not ramped.")
    turn_speed: float = Field(0.6, gt=0, le=4, description="In rad/s.")
    turn_acceleration: float = Field(1.2, gt=0, le=20, description="In rad/s².")

    @property
    def motion(self) -> MotionLimits:
        """The base never reverses, since no camera looks back."""
        braking = _GENTLE_BRAKING * self.acceleration
        return MotionLimits(self.speed, self.acceleration, braking, self.turn_speed, self.turn_acceleration)


class ScanPose(Schema):
    """Where the lidar is, from the body's frame."""

    x: float = Field(0.0, ge=-3, le=3, description="Ahead, in metres.")
    y: float = Field(0.0, ge=-3, le=3, description="To the left, in metres.")
    yaw_deg: float = Field(0.0, ge=-180, le=180, description="Of the beam at angle 0. Positive looks left.")
    upside_down: bool = False

    @property
    def matrix(self) -> Matrix:
        matrix = np.eye(4)
        matrix[:3, :3] = euler2mat(math.pi * self.upside_down, 0.0, math.radians(self.yaw_deg))
        matrix[:2, 3] = self.x, self.y
        return matrix


class ScanDriver(Schema):
    topic: TopicName = Field("scan", description="`sensor_msgs/LaserScan`.")
    required: bool = Field(True, description="If false, the robot drives without it until it first comes.")
    timeout: float = Field(0.5, gt=0, le=5, description="Seconds after which the scan is stale.")
    pose: ScanPose | None = Field(None, description="Used only where TF does not place the lidar.")


class BaseDriver(Schema):
    name: str = Field("generic", max_length=100, description="A section with a name replaces earlier ones.")
    odom: TopicName = Field("odom", description="`nav_msgs/Odometry`.")
    cmd_vel: TopicName = Field("cmd_vel", description="Where the base takes velocities.")
    cmd_vel_type: Literal["auto", "twist", "twist_stamped"] = Field(
        "auto", description="`auto` takes the type that the base subscribes with."
    )
    bumper: TopicName | None = Field("bumper", description="`std_msgs/Bool`, true while pressed.")
    bumper_release: float | None = Field(
        None, gt=0, le=5, description="For a bumper that never says false: seconds after its last true."
    )
    estop: TopicName | None = Field("estop", description="`std_msgs/Bool`, true to stop.")
    hazards: TopicName | None = Field(None, description="`irobot_create_msgs/HazardDetectionVector`.")
    dock: TopicName | None = Field(None, description="`irobot_create_msgs/DockStatus`.")
    estop_service: TopicName | None = Field(
        None, description="`irobot_create_msgs/srv/EStop`: the base's own stop, which `estop` sets too."
    )
    wheels: TopicName | None = Field(
        None, description="`irobot_create_msgs/WheelStatus`, which shows that stop."
    )
    clock: TopicName | None = Field(None, description="`rosgraph_msgs/Clock`, of a simulated robot.")
    tf: TopicName | None = Field(None, description="With `_static`, TF's two topics. Unset looks for them.")
    map: TopicName | None = Field("map", description="`nav_msgs/OccupancyGrid`, used if it is published.")
    frame: FrameName | None = Field(None, description="The body's frame. Unset is odometry's child frame.")
    frame_height: float = Field(0.0, ge=0, le=2, description="Of that frame above the floor, in metres.")
    timeout: float = Field(0.5, gt=0, le=5, description="Seconds after which odometry is stale.")
    scan: ScanDriver | None = Field(None, description="A planar lidar, which the stop rules use all round.")
    footprint: Footprint = Footprint()
    deck_height: float | None = Field(
        None, gt=0, le=3, description="Depth inside the footprint, up to so many metres, is the robot itself."
    )
    limits: Limits = Limits()
    hint: str = Field("", max_length=1000, description="What `doctor` adds when a topic is missing.")


class CameraPose(Schema):
    """Where the lens is, from the point on the floor under the body's frame."""

    x: float = Field(0.0, ge=-3, le=3, description="Ahead, in metres.")
    y: float = Field(0.0, ge=-3, le=3, description="To the left, in metres.")
    z: float = Field(gt=0, le=3, description="Above the floor, in metres.")
    roll_deg: float = Field(0.0, ge=-180, le=180, description="180 is upside down.")
    pitch_deg: float = Field(0.0, ge=-90, le=90, description="Positive looks down.")
    yaw_deg: float = Field(0.0, ge=-180, le=180, description="Positive looks left.")

    @property
    def mount(self) -> Mount:
        angles = map(math.radians, (self.roll_deg, self.pitch_deg, self.yaw_deg))
        return Mount(self.x, self.y, self.z, *angles)


class CameraDriver(Schema):
    name: str = Field("camera", max_length=100, description="A section with a name replaces earlier ones.")
    color: TopicName = Field(description="The colour image, raw or `.../compressed`.")
    depth: TopicName = Field(description="The depth image, raw or `.../compressedDepth`.")
    depth_info: TopicName | None = Field(None, description="Unset is `camera_info` beside the depth image.")
    frame: FrameName | None = Field(None, description="Depth's optical frame. Unset is that of its header.")
    # The longest among common cameras. With too short a one, a thing that comes too near is taken for gone.
    min_range: float = Field(0.7, ge=0, le=3, description="Nearer things read as invalid, in metres.")
    timeout: float = Field(0.5, gt=0, le=5, description="Seconds after which depth is stale.")
    pose: CameraPose | None = Field(None, description="Used only where TF does not place the camera.")
    hint: str = Field("", max_length=1000, description="What `doctor` adds when a topic is missing.")

    @property
    def info(self) -> str:
        return self.depth_info or info_beside(self.depth)


class Drivers(Schema):
    """Topic names are as ROS reads them: one without a leading slash lies inside the namespace."""

    format: Literal[1] = 1
    base: BaseDriver = BaseDriver()
    camera: CameraDriver


def resolve(namespace: str | None, topic: str) -> str:
    """The full name of a driver file's topic."""
    return topic if topic.startswith("/") else "/" + f"{(namespace or '').strip('/')}/{topic}".lstrip("/")


def shipped_drivers() -> dict[str, Path]:
    return {path.stem: path for path in sorted((shipped("config") / "drivers").glob("*.yaml"))}


def load_drivers(names_or_files: str | Path | Sequence[str | Path]) -> Drivers:
    """Combine files in order. A section with a `name` is another device; one without amends the last."""
    names = [name for part in listed(names_or_files) if (name := part.strip())]
    if not 0 < len(names) <= MAX_FILES:
        raise InputError(f"Give 1 to {MAX_FILES} drivers, as files or from: {', '.join(shipped_drivers())}.")
    combined: dict[str, Any] = {}
    sources: dict[str, set[str]] = {}
    amended: list[tuple[str, str]] = []
    for name in names:
        for key, section in _read(_find(name)).items():
            if "name" in section:
                combined[key], sources[key] = section, {name}
            else:
                combined[key] = _amended(combined.get(key), section)
                sources.setdefault(key, set()).add(name)
                amended.append((name, key))
    _require_every_file_to_count(names, sources, amended)
    if "camera" not in combined:
        raise InputError(
            f"The drivers '{','.join(names)}' name no camera. Add realsense, oakd, zed or a file of your "
            "own, as in --drivers generic,realsense."
        )
    return validate(Drivers, combined, f"Drivers {','.join(names)}")


def _find(name: str) -> Path:
    if known := shipped_drivers().get(name.lower()):
        return known
    if "/" in name or "." in name:
        return user_path(name)
    raise InputError(f"{unknown('driver', name, shipped_drivers())} For a file of your own, give its path.")


_SECTIONS: dict[str, type[Schema]] = {"base": BaseDriver, "camera": CameraDriver}


class _File(Schema):
    """Its sections are checked once all files are combined."""

    format: Literal[1] = 1
    base: dict[str, Any] = {}  # noqa: RUF012
    camera: dict[str, Any] = {}  # noqa: RUF012


def _read(path: Path) -> dict[str, dict[str, Any]]:
    data = read_settings(path, None)
    require_format(data, FORMAT, path)
    for key in data:
        if homes := [f"'{home}.{key}'" for home, kind in _SECTIONS.items() if key in kind.model_fields]:
            raise InputError(f"{path}: Unknown key {key!r}. Did you mean {' or '.join(homes)}?")
    file = validate(_File, data, str(path))
    if not (sections := {key: section for key in _SECTIONS if (section := getattr(file, key))}):
        raise InputError(f"{path}: a driver file holds a `base:` section, a `camera:` section or both.")
    if (footprint := file.base.get("footprint")) is not None:
        sections["base"]["footprint"] = _one_shape(footprint, path)
    if isinstance(topic := file.base.get("scan"), str):
        sections["base"]["scan"] = {"topic": topic, "required": True}
    return sections


def _one_shape(footprint: Any, path: Path) -> Any:
    """A footprint as keys that amend an earlier one: its height stays, and a circle replaces a polygon."""
    if not isinstance(footprint, dict):
        return {"polygon": footprint}
    given = {plain(str(key)) for key, value in footprint.items() if value not in (None, [], "[]")}
    if {"radius", "polygon"} <= given:
        raise InputError(f"{path}: base.footprint has a radius and a polygon. Give one of the two.")
    if "polygon" in given:
        return footprint
    others = {key: value for key, value in footprint.items() if plain(str(key)) != "polygon"}
    return others | {"polygon": None} if "radius" in given else others


def _amended(base: Any, update: Any) -> Any:
    """A footprint or limits that are left blank change nothing. They must never fall back to the defaults."""
    if not (isinstance(base, dict) and isinstance(update, dict)):
        return update
    said = {key: value for key, value in update.items() if value is not None or key not in _NEVER_UNSET}
    return base | {key: _amended(base.get(key), value) for key, value in said.items()}


def _require_every_file_to_count(
    names: list[str], sources: dict[str, set[str]], amended: list[tuple[str, str]]
) -> None:
    """A speed limit or a camera that a later file silently undid would be a dangerous surprise."""
    undone = [f"The {key} section of {name}" for name, key in amended if name not in sources[key]]
    undone += [f"The driver {name}" for name in names if not any(name in files for files in sources.values())]
    if undone:
        raise InputError(
            f"{undone[0]} has no effect, because a later driver replaces it. Give the base first, then the "
            "camera, then your own changes, as in --drivers turtlebot4,realsense,mine.yaml."
        )
