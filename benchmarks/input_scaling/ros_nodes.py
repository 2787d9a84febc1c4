"""Driver files, and what strangers' nodes send."""

import json
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import FrameLink, TransformTree
from industrynav_ros.messages.images import png_depth_message
from industrynav_ros.messages.sensors import read_measured_depth
from industrynav_ros.messages.types import deserialize, serialize
from industrynav_ros.navigation.intents import read_action
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.localization import place_goal

Read = Callable[[], object]


def driver_files(folder: Path, factor: int) -> Read:
    (path := folder / "mine.yaml").write_text("base: {limits: {speed: 0.1}}\n")
    return partial(load_drivers, ["turtlebot4", *[path] * (2 * factor - 1)])


def action(_folder: Path, factor: int) -> Read:
    return partial(read_action, json.dumps({"action": "forward", "reasoning": ["so"] * 1000 * factor}))


def depth(_folder: Path, factor: int) -> Read:
    metres = np.random.default_rng(0).uniform(0, 5, (480 * factor, 640)).astype(np.float32)
    data = serialize(png_depth_message(0, metres))
    return lambda: read_measured_depth(deserialize(data, "sensor_msgs/CompressedImage"))


def goal_at_the_end_of_a_chain(_folder: Path, factor: int) -> Read:
    tree, names = TransformTree(), ["odom", *map(str, range(900 * factor))]
    tree.add(FrameLink(*pair, (0.1, 0, 0), (1, 0, 0, 0)) for pair in pairwise(names))
    odometry = Sample(Odometry(Pose(0, 0, 0), 0, 0, "base_link"), 0, "odom", 0, 0, 0)
    return partial(place_goal, tree, odometry, names[-1], Point(1, 0))


CASES = {
    "driver_files": driver_files,
    "cmd_action": action,
    "live_depth": depth,
    "goal_pose": goal_at_the_end_of_a_chain,
}
