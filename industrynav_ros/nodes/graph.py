"""The one description of the graph: which nodes run, and what each hears and says."""

from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.runs.wire import topics as t
from industrynav_ros.runs.wire.topics import Topic

SIMULATOR = "sim_node"
SEQUENCER = "episode_node"
PLANNER = "planner_node"
METRICS = "metrics_node"
RECORDER = "recorder_node"
FRAME: tuple[Topic[Any], ...] = (t.ODOM, t.RGB, t.DEPTH, t.CAMERA_INFO)
"""In the order of a Frame's fields."""


class DiscoveryError(IndustryNavError):
    """The nodes did not all find each other, and so no episode has begun."""


@dataclass(frozen=True)
class Ports:
    subscribes: tuple[Topic[Any], ...]
    publishes: tuple[Topic[Any], ...]


@dataclass(frozen=True)
class Graph:
    namespace: str
    record: bool
    planner: bool
    """False when every row's planner is external."""
    top_down: bool
    """Whether some row's planner is shown the top-down view."""
    action_timeout: float

    @property
    def nodes(self) -> dict[str, Ports]:
        """By name, which is also the name of its module."""
        nodes = {
            SIMULATOR: Ports(
                (t.EPISODE, t.COMMAND),
                (*FRAME, t.TF, t.TF_STATIC, t.CLOCK, t.ACTION_RESULT, t.TRUTH, t.TOP_DOWN, t.MAP, t.MARKERS),
            ),
            "safety_monitor_node": Ports(
                (t.EPISODE, t.DEPTH, t.CAMERA_INFO, t.ODOM, t.ACTION_RESULT),
                (t.WARNING, t.COLLISION, t.SAFETY),
            ),
            SEQUENCER: Ports(
                (t.CMD_ACTION, t.DECISION, t.ACTION_RESULT, t.SAFETY, t.ODOM, t.TRUTH, t.ACK),
                (t.EPISODE, t.GOAL, t.OBSERVATION, t.COMMAND, t.RECORD),
            ),
            METRICS: Ports(
                (t.EPISODE, t.RECORD, t.ACK) if self.record else (t.EPISODE, t.RECORD), (t.METRICS, t.ACK)
            ),
        }
        if self.planner:
            images: tuple[Topic[Any], ...] = (*FRAME, t.TOP_DOWN) if self.top_down else FRAME
            nodes[PLANNER] = Ports((t.EPISODE, t.OBSERVATION, *images), (t.CMD_ACTION, t.DECISION, t.ACK))
        if self.record:
            said = (t.EPISODE, t.OBSERVATION, t.DECISION, t.COMMAND, t.ACTION_RESULT, t.TRUTH, t.SAFETY)
            nodes[RECORDER] = Ports((*FRAME, *said), (t.ACK,))
        return nodes

    def subscribers(self, topic: Topic[Any]) -> set[str]:
        return {name for name, ports in self.nodes.items() if topic in ports.subscribes}

    def publishers(self, topic: Topic[Any]) -> set[str]:
        return {name for name, ports in self.nodes.items() if topic in ports.publishes}
