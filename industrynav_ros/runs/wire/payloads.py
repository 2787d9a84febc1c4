"""The records that have no standard message type, and travel as JSON."""

from dataclasses import dataclass
from typing import Literal

from industrynav_ros.core.actions import Action, Cause, Result
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.observation import PastStep
from industrynav_ros.core.pose import Point
from industrynav_ros.core.records import Ending, Episode, Usage


@dataclass(frozen=True)
class EpisodeState:
    id: str
    row: str
    """The label of the planner or model that drives."""
    state: Literal["running", "ended"]
    task: Episode
    camera: Mount
    ending: Ending | None = None


@dataclass(frozen=True)
class Stamps:
    rgb: int
    depth: int
    odom: int


@dataclass(frozen=True)
class Request:
    """An action is wanted, for the sensor messages with these stamps."""

    episode: str
    row: str
    step: int
    stamps: Stamps
    goal: Point
    last: PastStep | None = None


@dataclass(frozen=True)
class Answer:
    status: Literal["action", "invalid", "outage"]
    action: Action | None = None
    reasoning: str = ""
    reply: str = ""
    usage: Usage = Usage()
    error: str = ""
    lasting: bool = False
    """The outage has a cause that the user must fix, so this row's other episodes are not tried."""


@dataclass(frozen=True)
class Command:
    """The only thing that the simulator obeys, so no planner can bypass the shield."""

    step: int
    proposed: Action | None
    action: Action
    cause: Cause
    thinking: float = 0.0


@dataclass(frozen=True)
class ActionResult:
    """It has the stamp of the frame that followed. A reset is answered too, as step -1 with no action."""

    step: int
    action: Action | None
    result: Result


@dataclass(frozen=True)
class Ack:
    """A node has stored this step or, with no step, the end of the episode."""

    node: str
    step: int | None
