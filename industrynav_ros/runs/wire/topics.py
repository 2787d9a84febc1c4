"""Every topic: its name, type and durability, and how a stamped value becomes its message and back."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_text import parse_json
from industrynav_ros.core.observation import Frame
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.records import StepRecord
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.core.truth import Truth
from industrynav_ros.perception.monitor import SafetyStatus
from industrynav_ros.runs.wire import displays, images, payloads, spatial
from industrynav_ros.runs.wire.types import message, time_message

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Topic(Generic[T]):
    """Stamps are nanoseconds of simulated time. `decode` is set on the topics that we read."""

    name: str
    type: str
    encode: Callable[[int, T], Any]
    decode: Callable[[Any], tuple[int, T]] | None = None
    latched: bool = False


Post = tuple[Topic[Any], Any]
"""A topic and a value for it."""


def json_message(stamp: int, value: object) -> Any:
    return message("std_msgs/String", json.dumps({"stamp": stamp, **to_data(value)}))


def _json(name: str, payload: type[T], latched: bool = False) -> Topic[T]:
    def decode(text: Any) -> tuple[int, T]:
        source = f"A message on {name}"
        try:
            data = parse_json(text.data, source)
            stamp = int(data["stamp"])
        except (InputError, ValueError, TypeError, KeyError):
            raise InputError(f"{source} is not a JSON object with a stamp.") from None
        return stamp, validate(payload, data, source)

    return Topic(name, "std_msgs/String", json_message, decode, latched)


def flag_topic(name: str) -> Topic[bool]:
    return Topic(name, "std_msgs/Bool", lambda _, value: message("std_msgs/Bool", value))


def _framed_goal_message(stamp: int, goal: tuple[str, Point]) -> Any:
    """A robot's episode need not be in `map`."""
    frame, place = goal
    return spatial.goal_message(stamp, place, frame)


_IMAGE, _COMPRESSED, _TF = "sensor_msgs/Image", "sensor_msgs/CompressedImage", "tf2_msgs/TFMessage"

CLOCK = Topic[None](
    "clock", "rosgraph_msgs/Clock", lambda stamp, _: message("rosgraph_msgs/Clock", time_message(stamp))
)
RGB = Topic[Rgb]("camera/rgb", _IMAGE, images.rgb_message, images.read_rgb)
DEPTH = Topic[Depth]("camera/depth", _IMAGE, images.depth_message, images.read_depth)
CAMERA_INFO = Topic[Intrinsics](
    "camera/camera_info", "sensor_msgs/CameraInfo", images.camera_info_message, images.read_camera_info
)
TOP_DOWN = Topic[Rgb](
    "camera/top_down", _IMAGE, partial(images.rgb_message, frame=spatial.MAP), images.read_rgb
)
MOTION = Topic[Rgb]("step/motion", _IMAGE, images.rgb_message, images.read_rgb)
RGB_JPEG = Topic[Rgb]("camera/rgb/compressed", _COMPRESSED, images.jpeg_message)
DEPTH_PNG = Topic[Depth](
    "camera/depth/compressedDepth", _COMPRESSED, images.png_depth_message, images.read_depth
)
ODOM = Topic[Pose]("odom", "nav_msgs/Odometry", spatial.resting_odometry, spatial.read_odometry)
TF = Topic[Pose]("tf", _TF, spatial.body_transform)
TF_STATIC = Topic[Mount]("tf_static", _TF, spatial.static_transforms, latched=True)
GOAL = Topic[Point]("episode/goal", "geometry_msgs/PoseStamped", spatial.goal_message, latched=True)
FRAMED_GOAL = Topic[tuple[str, Point]](GOAL.name, GOAL.type, _framed_goal_message, latched=True)
WARNING = flag_topic("safety/warning")
COLLISION = flag_topic("safety/collision")
CMD_ACTION = Topic[str](
    "cmd_action", "std_msgs/String", lambda _, text: message("std_msgs/String", text), lambda m: (0, m.data)
)
MAP = Topic[displays.Occupancy]("map", "nav_msgs/OccupancyGrid", displays.map_message, latched=True)
MARKERS = Topic[Sequence[displays.Box]]("markers", "visualization_msgs/MarkerArray", displays.markers_message)
METRICS = Topic[displays.Scoreboard]("metrics", "diagnostic_msgs/DiagnosticArray", displays.metrics_message)
EPISODE = _json("episode", payloads.EpisodeState, latched=True)
OBSERVATION = _json("observation", payloads.Request, latched=True)
DECISION = _json("planner/decision", payloads.Answer)
COMMAND = _json("step/command", payloads.Command)
ACTION_RESULT = _json("action_result", payloads.ActionResult)
TRUTH = _json("sim/truth", Truth)
SAFETY = _json("safety/status", SafetyStatus)
RECORD = _json("step/record", StepRecord)
ACK = _json("step/ack", payloads.Ack)
CLEARANCE = _json("safety/status", payloads.Clearance)
SIGHT = _json("step/sight", payloads.Sight)
RESET = _json("step/reset", payloads.Reset)
RESET_RESULT = _json("step/reset_result", payloads.Reset)
HEARTBEAT = _json("heartbeat", payloads.Heartbeat)

STORED_AS: Mapping[Topic[Any], Topic[Any]] = {RGB: RGB_JPEG, DEPTH: DEPTH_PNG}
"""In our bags, since raw RGB-D is 7 MB a step."""
ON_A_ROBOT: Mapping[Topic[Any], str] = {
    RGB: "step/rgb",
    DEPTH: "step/depth",
    CAMERA_INFO: "step/camera_info",
    ODOM: "step/odom",
    SAFETY: "step/status",
}
"""A robot's graph has each step's frame there, since the usual names carry its drivers' streams."""


def sensor_posts(frame: Frame) -> Iterator[Post]:
    """What the simulator says of one instant. The clock leads, so that no stamp lies in the future."""
    yield CLOCK, None
    yield TF, frame.pose
    yield ODOM, frame.pose
    yield CAMERA_INFO, frame.intrinsics
    yield DEPTH, frame.depth
    yield RGB, frame.rgb


def safety_posts(status: SafetyStatus) -> Iterator[Post]:
    yield WARNING, status.warning
    yield COLLISION, status.collision
    yield SAFETY, status
