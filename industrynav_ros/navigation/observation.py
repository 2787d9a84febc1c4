"""What a planner is shown, and what it answers."""

from dataclasses import dataclass, field

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.pose import Point, Pose


@dataclass(frozen=True)
class PastStep:
    """An earlier step of this episode: the pose before it, what was executed, why, and how it went."""

    step: int
    pose: Pose
    action: Action
    cause: Cause
    result: Result


@dataclass(frozen=True, eq=False)
class Observation:
    """All that a planner may know at one step. Steps count from 0, and `history` is oldest first."""

    step: int
    pose: Pose
    goal: Point
    rgb: Rgb
    depth: Depth
    intrinsics: Intrinsics
    mount: Mount
    history: tuple[PastStep, ...] = ()
    top_down: Rgb | None = None

    @property
    def distance(self) -> float:
        """The straight line to the goal, in metres."""
        return self.pose.distance_to(self.goal)


@dataclass(frozen=True)
class Decision:
    """A planner's answer. `action` is None for a reply that named no action: the agent then waits a step."""

    action: Action | None
    reasoning: str = ""
    reply: str = field(default="", kw_only=True)
