"""What the nodes of a graph share, and so is loaded once, before they are forked. Never ROS itself."""

import industrynav_ros.runs.bag.recorder
import industrynav_ros.runs.pilot
import industrynav_ros.runs.robot.mission
import industrynav_ros.runs.sequence  # noqa: F401
from industrynav_ros.runs.wire import topics
from industrynav_ros.runs.wire.types import STORE, full_name


def preload() -> None:
    for topic in vars(topics).values():
        if isinstance(topic, topics.Topic):
            STORE.get_msgdef(full_name(topic.type))
