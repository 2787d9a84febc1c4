"""Joining a run, for the nodes that serve a simulation and a robot alike."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from industrynav_ros.navigation.settings import Settings
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.membership import join
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.robot.heartbeats import beating

RunSettings = Settings | RobotSettings


@contextmanager
def joined(io: NodeIO, settings: RunSettings, facts: Mapping[str, object] | None = None) -> Iterator[GraphIO]:
    """On a robot, the node sends heartbeats meanwhile."""
    ros = join(io, isinstance(settings, RobotSettings), facts)
    if isinstance(settings, RobotSettings):
        with beating(ros, settings.safety):
            yield ros
    else:
        yield ros
