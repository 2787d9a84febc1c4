"""A robot's TF tree, wherever it is published. ROS from wheels has no tf2_ros."""

from functools import partial
from typing import Any

from industrynav_ros.core.drivers import resolve
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.nodes.feeds import Feed, ros_type
from industrynav_ros.runs.wire.spatial import read_links

TF_TYPE = "tf2_msgs/TFMessage"


class LiveTf:
    """Robots that keep TF inside their namespace have equal frame names, so two trees are never mixed."""

    def __init__(self, node: Any) -> None:
        self._namespace = node.get_namespace()
        self.trees = {namespace: TransformTree() for namespace in (self._namespace, "/")}
        self.feeds = [
            Feed(node, {resolve(namespace, name): TF_TYPE}, partial(_add, tree), "all")
            for namespace, tree in self.trees.items()
            for name in ("tf", "tf_static")
            if ros_type(TF_TYPE)
        ]

    @property
    def namespace(self) -> str:
        """Ours if anyone publishes TF there, and otherwise the root."""
        is_used = any(feed.offered for feed in self.feeds[:2]) or self.trees[self._namespace].frames
        return str(self._namespace) if is_used else "/"

    @property
    def tree(self) -> TransformTree:
        return self.trees[self.namespace]


def _add(tree: TransformTree, transforms: Any) -> None:
    tree.add(read_links(transforms))
