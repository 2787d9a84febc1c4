"""The topics of `qa_node`."""

from industrynav_ros.core.camera import Rgb
from industrynav_ros.messages.images import read_rgb, rgb_message
from industrynav_ros.messages.topic import Topic, text_topic

QUESTION = text_topic("qa/question")
ANSWER = text_topic("qa/answer")
REGIONS = text_topic("qa/regions", latched=True)
IMAGE = Topic[Rgb]("qa/image", "sensor_msgs/Image", rgb_message, read_rgb, latched=True)
"""Latched, since a simulator that waits for its planner sends no further frame."""
