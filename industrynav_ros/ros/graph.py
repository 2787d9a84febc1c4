"""The graph of a run: which nodes it has, and what each subscribes to and publishes."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from industrynav_ros.core.camera import Mount
from industrynav_ros.messages.topic import Topic, json_topic
from industrynav_ros.models.backend import Reservation, ServedBy
from industrynav_ros.navigation import topics as t
from industrynav_ros.navigation.payloads import Verdict
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.robot.heartbeats import BASE
from industrynav_ros.robot.orders import ORDER, REQUEST, STEERING, STEP_SCAN, VIEW_DEPTH, VIEW_FACTS
from industrynav_ros.ros.executables import (
    CONTROLLER,
    METRICS,
    MONITOR,
    PLANNER,
    RECORDER,
    SEQUENCER,
    SIMULATOR,
    WATCHDOG,
)

if TYPE_CHECKING:
    from industrynav_ros.navigation.plan import NavigationPlan

FRAME: tuple[Topic[Any], ...] = (t.ODOM, t.RGB, t.DEPTH, t.CAMERA_INFO)
"""In the order of a Frame's fields."""


@dataclass(frozen=True)
class Presence:
    """A node introduces itself to its run, and then says that it is connected to all the others."""

    executable: str
    name: str
    """In ROS, where it may have been renamed."""
    is_connected: bool = False
    facts: Mapping[str, Any] = field(default_factory=dict)
    """Its parameters, and whatever else must be as episode_node has it."""
    renderer: str = ""


@dataclass(frozen=True)
class CampaignCall:
    """planner_node's side of the cost limit. The fields are the arguments of that method of `Campaign`."""

    method: Literal["admit", "claim", "settle", "note"]
    key: tuple[str, str]
    reservation: Reservation | None = None
    source: ServedBy | None = None
    cost: float | None = None
    is_used: bool = False
    tag: str = ""
    number: int = 0


@dataclass(frozen=True)
class CampaignReply:
    number: int
    source: ServedBy | None = None
    error: str = ""
    error_type: str = ""


PRESENCE = json_topic("step/presence", Presence, latched=True)
CALL = json_topic("step/call", CampaignCall)
REPLY = json_topic("step/reply", CampaignReply)
CAMERA = json_topic("step/camera", Mount, latched=True)
VERDICT = json_topic(t.SAFETY.name, Verdict)
OPEN_TO_STRANGERS: tuple[Topic[Any], ...] = (t.CMD_ACTION, VERDICT, t.HEARTBEAT)
"""Their messages need not have the run's id. A heartbeat with another one tells of a second run."""


@dataclass(frozen=True)
class Ports:
    subscribes: tuple[Topic[Any], ...]
    publishes: tuple[Topic[Any], ...]


@dataclass(frozen=True)
class Row:
    is_external: bool
    top_down: bool
    folder: str = ""
    marks_top_down: bool = False


@dataclass(frozen=True)
class Graph:
    """episode_node publishes it, and so tells the other nodes whom to expect."""

    rows: Mapping[str, Row]
    """By label. The first one's folder holds the worlds."""
    record: bool = True
    monitor: bool = True
    """False if the user's own node judges the frames."""
    on_a_robot: bool = False
    is_over: bool = False
    scan: bool = False
    map: bool = False
    """Whether the simulator's frames come with these, in any row."""
    rviz: bool = False

    @property
    def planner(self) -> bool:
        return not all(row.is_external for row in self.rows.values())

    def name_of(self, topic: Topic[Any]) -> str:
        if not self.monitor and topic in (t.SAFETY, t.CLEARANCE):  # The user's monitor has the public name.
            return "step/status" if topic is t.SAFETY else "step/clearance"
        return t.ON_A_ROBOT.get(topic, topic.name) if self.on_a_robot else topic.name

    @cached_property
    def nodes(self) -> dict[str, Ports]:
        nodes = self._on_a_robot() if self.on_a_robot else self._in_simulation()
        shared = (PRESENCE, t.HEARTBEAT) if self.on_a_robot else (PRESENCE,)
        return {
            name: Ports((*ports.subscribes, PRESENCE), (*ports.publishes, *shared))
            for name, ports in nodes.items()
        }

    def subscribers(self, topic: Topic[Any]) -> set[str]:
        return {name for name, ports in self.nodes.items() if topic in ports.subscribes}

    def publishers(self, topic: Topic[Any]) -> set[str]:
        return {name for name, ports in self.nodes.items() if topic in ports.publishes}

    @cached_property
    def roles(self) -> list[tuple[str, Topic[Any], int]]:
        """Each role, a topic on which its node publishes, and how many nodes may do so."""
        has_external = any(row.is_external for row in self.rows.values())
        return [
            ("safety monitor", t.WARNING, 1),
            ("safety monitor", VERDICT, 1),
            ("planner", t.CMD_ACTION, self.planner + has_external),
            ("base" if self.on_a_robot else "simulator", t.ACTION_RESULT, 1),
            ("metrics node", t.METRICS, 1),
            ("episode node", t.EPISODE, 1),
            ("node of its kind", PRESENCE, len(self.nodes)),
        ]

    @property
    def _scans(self) -> tuple[Topic[Any], ...]:
        return (t.SCAN,) if self.scan else ()

    def _in_simulation(self) -> dict[str, Ports]:
        displays = (t.TOP_DOWN, t.MAP, t.MARKERS, t.MOTION, t.DESCRIPTION)
        sensors = (*FRAME, t.SCAN, t.TF, t.TF_STATIC, t.CLOCK)
        truth = (t.TRUTH, t.ACTUAL)
        simulator = Ports((t.EPISODE, t.COMMAND), (*sensors, t.ACTION_RESULT, *truth, *displays))
        nodes = {SIMULATOR: simulator, **self._shared(*truth)}
        if self.monitor:
            nodes[MONITOR] = Ports(
                (t.EPISODE, t.DEPTH, t.CAMERA_INFO, t.ODOM, t.ACTION_RESULT),
                (t.WARNING, t.COLLISION, t.SAFETY),
            )
            return nodes | {SEQUENCER: _sequencer((*truth, t.SAFETY), (t.GOAL,))}
        return nodes | {SEQUENCER: _sequencer((*truth, VERDICT), (t.GOAL, t.COLLISION, t.SAFETY))}

    def _on_a_robot(self) -> dict[str, Ports]:
        """The drivers' own topics are not listed: their names are in the driver files."""
        heard = (t.EPISODE, t.ACTION_RESULT, t.RESET, t.HEARTBEAT)
        said = (*FRAME, t.COLLISION, t.SAFETY, t.CLEARANCE, t.SIGHT, t.RESET_RESULT, CAMERA)
        said += (VIEW_DEPTH, VIEW_FACTS, STEP_SCAN)
        return self._shared() | {
            BASE: Ports((t.EPISODE, ORDER, STEERING, t.CLEARANCE, t.HEARTBEAT), (t.ACTION_RESULT, REQUEST)),
            CONTROLLER: Ports((REQUEST, VIEW_DEPTH, VIEW_FACTS), (STEERING,)),
            WATCHDOG: Ports((t.HEARTBEAT,), ()),
            MONITOR: Ports(heard, (*said, t.WARNING)) if self.monitor else Ports((*heard, VERDICT), said),
            SEQUENCER: _sequencer(
                (t.SAFETY, t.SIGHT, t.DEPTH, t.CAMERA_INFO, t.RESET_RESULT, t.HEARTBEAT, CAMERA),
                (t.FRAMED_GOAL, t.RESET, ORDER),
            ),
        }

    def _shared(self, *truth: Topic[Any]) -> dict[str, Ports]:
        """The nodes that a simulation and a robot have in common."""
        stored = (t.EPISODE, t.RECORD, t.ACK) if self.record else (t.EPISODE, t.RECORD)
        nodes = {METRICS: Ports(stored, (t.METRICS, t.ACK))}
        if self.planner:
            top_down = [t.TOP_DOWN] if any(row.top_down for row in self.rows.values()) else []
            maps = [t.MAP] if self.map else []
            scans = (t.SIGHT, STEP_SCAN) if self.on_a_robot else self._scans
            seen = (*FRAME, *top_down, *scans, *maps)
            nodes[PLANNER] = Ports(
                (t.EPISODE, t.OBSERVATION, *seen, REPLY), (t.CMD_ACTION, t.DECISION, t.ACK, CALL)
            )
        if self.record:
            steps = (t.EPISODE, t.OBSERVATION, t.DECISION, t.COMMAND, t.ACTION_RESULT)
            nodes[RECORDER] = Ports((*FRAME, *self._scans, *steps, *truth, t.SAFETY), (t.ACK,))
        return nodes


GRAPH = json_topic("step/graph", Graph, latched=True)


def _sequencer(heard: tuple[Topic[Any], ...], said: tuple[Topic[Any], ...]) -> Ports:
    return Ports(
        (t.CMD_ACTION, t.DECISION, t.ACTION_RESULT, t.ODOM, t.ACK, CALL, *heard),
        (t.EPISODE, t.OBSERVATION, t.COMMAND, t.RECORD, REPLY, *said),
    )


def graph_of(plan: "NavigationPlan", on_a_robot: bool, folders: Mapping[str, object] | None = None) -> Graph:
    """`folders` are those of the rows, once the run has opened them."""
    rows = {
        row.label: Row(
            row.agent.planner == EXTERNAL,
            row.agent.top_down,
            str(folders[row.label] if folders else ""),
            row.agent.marks_top_down,
        )
        for row in plan.rows
    }
    settings = plan.settings
    driving = [row.settings for row in plan.rows if row.settings.is_continuous and not on_a_robot]
    scan, has_map = any(rules.scan for rules in driving), any(rules.map for rules in driving)
    has_monitor = settings.monitor != EXTERNAL
    return Graph(rows, settings.record, has_monitor, on_a_robot, scan=scan, map=has_map, rviz=settings.rviz)
