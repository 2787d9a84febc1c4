"""The graph of an episode: which nodes run, and what each subscribes to and publishes."""

import time
from dataclasses import dataclass, field
from typing import Any

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import topics as t
from industrynav_ros.robot.heartbeats import BASE
from industrynav_ros.robot.settings import Robot

SIMULATOR = "sim_node"
SEQUENCER = "episode_node"
PLANNER = "planner_node"
METRICS = "metrics_node"
RECORDER = "recorder_node"
MONITOR = "safety_monitor_node"
WATCHDOG = "watchdog_node"
GUARDS = (BASE, MONITOR, WATCHDOG)
"""On a robot, each of these can stop the motors."""
FRAME: tuple[Topic[Any], ...] = (t.ODOM, t.RGB, t.DEPTH, t.CAMERA_INFO)
"""In the order of a Frame's fields."""
_TICK = 999_983
"""Nanoseconds. A prime, so that round stamps fall on it no more often than others."""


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
    pace: float | None = None
    """World seconds shown in a second, where someone watches."""
    robot: Robot | None = None
    discovery_timeout: float = 15.0
    """From when every node has made its topics. Discovery takes under a second."""
    epoch: int = field(default_factory=time.time_ns)
    origin: int = field(default_factory=time.monotonic_ns)

    def now(self) -> int:
        """A robot's stamps: the wall clock at the start, run on in ticks by a clock that nobody can set."""
        return self.epoch + (time.monotonic_ns() - self.origin) // _TICK * _TICK

    def is_foreign(self, topic: Topic[Any], stamp: int) -> bool:
        """Whether a message that reaches a robot is a simulator's or another run's, as its stamp shows."""
        if not self.robot or topic in (t.CMD_ACTION, t.HEARTBEAT):
            return False
        return stamp < self.epoch or (stamp - self.epoch) % _TICK != 0

    def instant(self, stamp: int) -> float:
        """Such a stamp by `time.monotonic`."""
        return (stamp - self.epoch + self.origin) / 1e9

    def name_of(self, topic: Topic[Any]) -> str:
        return t.ON_A_ROBOT.get(topic, topic.name) if self.robot else topic.name

    def module_of(self, node: str) -> str:
        return f".robot.{node}" if self.robot and node in (SEQUENCER, *GUARDS) else f".episode.{node}"

    @property
    def nodes(self) -> dict[str, Ports]:
        return _on_a_robot(self._simulated_nodes()) if self.robot else self._simulated_nodes()

    def _simulated_nodes(self) -> dict[str, Ports]:
        displays = (t.TOP_DOWN, t.MAP, t.MARKERS, t.MOTION)
        nodes = {
            SIMULATOR: Ports(
                (t.EPISODE, t.COMMAND),
                (*FRAME, t.TF, t.TF_STATIC, t.CLOCK, t.ACTION_RESULT, t.TRUTH, *displays),
            ),
            MONITOR: Ports(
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


def _on_a_robot(simulated: dict[str, Ports]) -> dict[str, Ports]:
    """The drivers' own topics are not listed: their names are in the driver files."""
    nodes = {name: ports for name, ports in simulated.items() if name != SIMULATOR} | {
        BASE: Ports((t.EPISODE, t.COMMAND, t.CLEARANCE, t.HEARTBEAT), (t.ACTION_RESULT,)),
        WATCHDOG: Ports((t.HEARTBEAT,), ()),
        MONITOR: Ports(
            (t.EPISODE, t.ACTION_RESULT, t.RESET, t.HEARTBEAT),
            (*FRAME, t.WARNING, t.COLLISION, t.SAFETY, t.CLEARANCE, t.SIGHT, t.RESET_RESULT),
        ),
        SEQUENCER: Ports(
            (*simulated[SEQUENCER].subscribes, t.SIGHT, t.RESET_RESULT, t.HEARTBEAT),
            (t.EPISODE, t.FRAMED_GOAL, t.OBSERVATION, t.COMMAND, t.RECORD, t.RESET),
        ),
    }
    return {
        name: Ports(
            tuple(topic for topic in ports.subscribes if topic is not t.TRUTH),
            (*ports.publishes, t.HEARTBEAT),
        )
        for name, ports in nodes.items()
    }
