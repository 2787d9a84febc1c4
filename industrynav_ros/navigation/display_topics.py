"""The displays' topics. They are latched, so that a viewer that opens while a model thinks is not blank."""

from collections.abc import Sequence

from industrynav_ros.core.camera import Rgb
from industrynav_ros.messages import displays, images
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import topics

LAST_LOOK = 2.0
"""Seconds for which an episode's end stays on show."""
PICTURE = Topic[Rgb]("watch/image", topics.RGB.type, images.rgb_message, latched=True)
SHAPES = Topic[Sequence[displays.MarkerShape]](
    "watch/markers", topics.MARKERS.type, displays.shapes_message, latched=True
)
