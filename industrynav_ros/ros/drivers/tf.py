"""Listening to TF."""

from functools import partial
from typing import Any

from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.messages.spatial import read_links
from industrynav_ros.robot.drivers import resolve
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.driver_topic import DriverTopic
from industrynav_ros.ros.messaging.types import ros_type

TF_TYPE = "tf2_msgs/TFMessage"
_LINK_TIMEOUT = 5.0


class TfListener:
    """A TF tree for the namespace and one for the root. They never mix, as robots share frame names.

    It stands in for tf2_ros, which ROS from wheels lacks.
    """

    def __init__(self, node: Any, chosen: str | None, is_wanted: bool) -> None:
        self._own = resolve(node.get_namespace(), chosen or "tf")
        self.trees = {topic: TransformTree() for topic in (self._own, self._own if chosen else "/tf")}
        self._heard: dict[str, dict[str, float]] = {topic: {} for topic in self.trees}
        self.inputs = [
            DriverTopic(node, {name: TF_TYPE}, partial(self._add, topic, name == topic), "all")
            for topic in self.trees
            for name in (topic, f"{topic}_static")
            if is_wanted and ros_type(TF_TYPE)
        ]

    @property
    def topic(self) -> str:
        """Our namespace's if anyone publishes TF there, and otherwise the root's."""
        is_used = any(source.offered for source in self.inputs[:2]) or self.trees[self._own].frames
        return self._own if is_used else list(self.trees)[-1]

    @property
    def namespace(self) -> str:
        return self.topic.rpartition("/")[0] or "/"

    @property
    def tree(self) -> TransformTree:
        return self.trees[self.topic]

    def live_frames(self) -> set[str]:
        """Those whose link from their parent keeps being published. A static link is not."""
        oldest = clock.now() - _LINK_TIMEOUT
        return {frame for frame, heard in self._heard[self.topic].items() if heard > oldest}

    def _add(self, topic: str, is_dynamic: bool, transforms: Any) -> None:
        links, tree = list(read_links(transforms)), self.trees[topic]
        tree.add(links)
        if is_dynamic:
            taken = (link.child for link in links if link.is_valid and tree.parent(link.child))
            self._heard[topic].update(dict.fromkeys(taken, clock.now()))
