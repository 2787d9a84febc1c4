"""An episode to run, and what is kept of each step."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from industrynav_ros.control.actions import Cause, Result
from industrynav_ros.control.intents import IntentStatus
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import FARTHEST, Point, Pose, is_near
from industrynav_ros.core.sparse import OMITTED_IF_NONE, Sparse
from industrynav_ros.harness.campaign import CaseEnding
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.intents import StoredIntent
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.jobs import AnswerKey, Instruction, JobKind, Places

INTIMATE_SPACE = 0.45
PERSONAL_SPACE = 1.2
FIELD_MARGIN = 0.2
"""Metres by which the protective field is wider than the body."""


@dataclass(frozen=True)
class Truth(Sparse):
    """What a simulator measured in one step. Distances run from surface to surface, and are None if
    there was nothing to measure.
    """

    duration: float
    contacts: tuple[Contact, ...] = ()
    person_clearance: float | None = None
    intimate_time: float = 0.0
    """Seconds within INTIMATE_SPACE of a person."""
    personal_time: float = 0.0
    """Seconds within PERSONAL_SPACE of a person."""
    time_to_collision: float | None = None
    """The least time in which a person or a vehicle would have been touched, at unchanged velocities."""
    counts_standing: bool = False
    """Whether the measures above take in people who stand and parked vehicles. Those of 0.1.0 do not."""
    field_violations: int | None = field(default=None, metadata=OMITTED_IF_NONE)
    delay: float | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Seconds that people and vehicles lost to the robot. Only continuous time measures these two."""
    rule_violations: int | None = field(default=None, metadata=OMITTED_IF_NONE)
    """Breaches of the rules that signs and markings state. None in a world without any."""


@dataclass(frozen=True)
class Episode(Sparse):
    """One attempt at one task. It says nothing of what the world holds."""

    world: str
    task: str
    repeat: int
    seed: int
    start: Pose
    goal: Point | None
    """None where it is not known: to a robot that has an instruction, and in what a planner may hear."""
    protocol: Protocol
    difficulty: str | None = None
    optimal_length: float | None = None
    frame: str = "map"
    """Of the goal and of every pose."""
    camera: Mount | None = None
    """Where a robot's camera was found to be. None in simulation, where the protocol places it."""
    localized: bool | None = None
    """False if a robot's poses are by odometry alone. None in simulation, and in what 0.1.0 stored."""
    instruction: Instruction | None = field(default=None, metadata=OMITTED_IF_NONE)
    job: JobKind | None = field(default=None, metadata=OMITTED_IF_NONE)
    """The kind of a job in words. A robot is given only the words."""
    places: Places | None = field(default=None, metadata=OMITTED_IF_NONE)
    """How many the instruction names to stop at. The episode ends with the last of these stops."""
    key: AnswerKey | None = field(default=None, metadata=OMITTED_IF_NONE)

    @property
    def kind(self) -> JobKind | None:
        return self.job if self.instruction else "point"

    @property
    def known_goal(self) -> Point:
        """For code that runs only where the goal is known."""
        assert self.goal
        return self.goal

    @property
    def stops(self) -> int:
        return self.places or 1

    @property
    def mount(self) -> Mount:
        return self.camera or self.protocol.mount

    @property
    def id(self) -> str:
        return f"{self.world}-{self.task}-r{self.repeat}"

    def has_arrived(self, pose: Pose) -> bool:
        if self.key:
            return any(area.holds(pose) for area in self.key.destinations)
        return self.goal is not None and pose.distance_to(self.goal) <= self.protocol.goal_radius

    def as_told(self) -> "Episode":
        """Without all that would help to find the goal of a job in words."""
        if not self.instruction:
            return self
        return replace(self, goal=None, key=None, difficulty=None, optimal_length=None)


@dataclass(frozen=True)
class Drive:
    """What a body under the controller did from one frame to the next. A real robot knows all of it too."""

    duration: float
    distance: float
    """Along its path."""
    speed: float
    turn_speed: float
    """Both at the end, in m/s and rad/s."""
    status: IntentStatus
    """How this step's intent stands at the end, or why it was refused."""
    previous: IntentStatus | None = None
    """How the intent in force stood when this one came. The body drove to it while the planner thought."""


@dataclass(frozen=True)
class StepRecord(Sparse):
    """One line of steps.jsonl. Nothing in it varies between equal runs."""

    step: int
    action: StoredIntent
    proposed: StoredIntent | None
    cause: Cause
    result: Result
    pose: Pose
    pose_after: Pose
    collision: bool
    warning: bool
    """Of the frame that the decision saw, like `nearest`."""
    nearest: float | None = None
    thinking: float = 0.0
    """World time that passed while the model thought. In `paper`, zero unless `latency` is on."""
    reasoning: str = ""
    truth: Truth | None = None
    stop: Stop | None = None
    """What cut a robot's action short."""
    touches: int | None = None
    """How often a robot's bumper was pressed while it stood, since the step before. None where nothing could
    tell: on a base without a bumper, in what 0.1.0 stored, and in simulation, where `truth` has each one."""
    drive: Drive | None = field(default=None, metadata=OMITTED_IF_NONE)


@dataclass(frozen=True)
class Ending(CaseEnding):
    """Why an episode ended."""

    reason: Literal["arrival", "stop", "budget", "safety", "outage", "cut"]


@dataclass(frozen=True)
class Attempt:
    """An episode with all that happened in it: what metrics are computed from."""

    episode: Episode
    steps: tuple[StepRecord, ...]
    ending: Ending
    usage: Usage = Usage()

    def with_nearness_trusted(self) -> "Attempt":
        """A copy whose clearances and times near are scored even though 0.1.0 measured them."""
        steps = [replace(s, truth=s.truth and replace(s.truth, counts_standing=True)) for s in self.steps]
        return replace(self, steps=tuple(steps))


@dataclass(frozen=True)
class PastStep(Sparse):
    """An earlier step of this episode: the pose before it, what was executed, why, and how it went."""

    step: int
    pose: Pose
    action: StoredIntent
    cause: Cause
    result: Result
    status: IntentStatus | None = field(default=None, metadata=OMITTED_IF_NONE)
    """In continuous time, what has become of its intent, or why that was refused."""


LARGEST = 1e30
"""The limit of a stored number that is no coordinate. A time to collision can be very long."""


def check_episode(episode: Episode, source: object) -> None:
    """Refuse stored numbers that could derail a score or a picture, as `check_step` does for a step."""
    _check_places(source, start=episode.start, goal=episode.goal or ())
    _check_places(source, goal_radius=[episode.protocol.goal_radius])
    for area in (*episode.key.destinations, *episode.key.via) if episode.key else ():
        _check_places(source, key=[value for corner in (area.point, *area.outline) for value in corner])
        if len(area.outline) < 3:
            raise InputError(f"{source}: key: An outline needs at least three corners.")
    check_amounts(source, optimal_length=episode.optimal_length)
    if episode.camera:
        _check_places(source, camera=vars(episode.camera).values())


def check_step(step: StepRecord, source: object) -> None:
    _check_places(source, pose=step.pose, pose_after=step.pose_after)
    check_amounts(source, nearest=step.nearest, thinking=step.thinking)
    if drive := step.drive:
        check_amounts(source, duration=drive.duration, distance=drive.distance, speed=abs(drive.speed))
        check_amounts(source, turn_speed=abs(drive.turn_speed))
    if truth := step.truth:
        _check_places(source, person_clearance=[truth.person_clearance or 0.0])
        check_amounts(
            source,
            duration=truth.duration,
            intimate_time=truth.intimate_time,
            personal_time=truth.personal_time,
            time_to_collision=truth.time_to_collision,
            field_violations=truth.field_violations,
            delay=truth.delay,
            rule_violations=truth.rule_violations,
        )


def _check_places(source: object, **places: Iterable[float]) -> None:
    for name, coordinates in places.items():
        if not is_near(coordinates):
            raise InputError(f"{source}: {name}: Expected numbers within the limit of {FARTHEST:g}.")


def check_amounts(source: object, **amounts: float | None) -> None:
    for name, amount in amounts.items():
        if amount is not None and not 0 <= amount <= LARGEST:
            raise InputError(f"{source}: {name}: Expected a number from 0 to {LARGEST:g}.")
