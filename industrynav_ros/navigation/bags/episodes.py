"""Rebuilds the episodes in a recording of our own nodes from its sensor messages and commands.

It may be an episode's own bag, or one that `ros2 bag record` made of a whole run, so messages are matched by
stamp. Warnings and collisions come from depth and odometry, not from what the live monitor said.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from industrynav_ros.control.actions import Result
from industrynav_ros.core.camera import Depth, Intrinsics, is_lens
from industrynav_ros.messages.topic import Topic
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.bags.reader import read_entries
from industrynav_ros.navigation.monitor import SafetyMonitor, SafetyStatus, is_collision
from industrynav_ros.navigation.payloads import ActionResult, EpisodeState
from industrynav_ros.navigation.records import Attempt, Ending, Episode, StepRecord
from industrynav_ros.navigation.sequence import Reading, record_step
from industrynav_ros.navigation.topics import ON_A_ROBOT
from industrynav_ros.navigation.validation import check_episode, check_step, check_usage

NEEDED: tuple[Topic[Any], ...] = (topics.EPISODE, topics.ACTION_RESULT, topics.ODOM)
_SMALL: tuple[Topic[Any], ...] = (*NEEDED, topics.COMMAND, topics.CAMERA_INFO, topics.TRUTH, topics.DECISION)
_UNSEEN = SafetyStatus(warning=False, nearest=None, collision=False, corridor_clear=False)


@dataclass(frozen=True)
class Recorded:
    label: str
    attempt: Attempt
    has_depth: bool
    """Whether the bag holds the frame of every step. If not, the warnings are unknown."""


@dataclass(frozen=True)
class _Span:
    state: EpisodeState
    stamps: list[int]
    """The stamps of the episode's frames."""


def read_episodes(path: Path, namespace: str = "", on_a_robot: bool = False) -> list[Recorded]:
    """Every episode whose start was recorded. Empty if the commands were not recorded."""
    recording = _Recording(path, namespace, ON_A_ROBOT if on_a_robot else {})
    return [] if recording.lacks_commands else [recording.episode(span) for span in recording.spans]


class _Recording:
    def __init__(self, path: Path, namespace: str, renamed: Mapping[Topic[Any], str]) -> None:
        self._path, self._namespace, self._renamed = path, namespace, renamed
        self._values: dict[Topic[Any], dict[int, Any]] = defaultdict(dict)
        self._started: dict[int, EpisodeState] = {}
        for topic, stamp, _, value in read_entries(path, self._named(*_SMALL)):
            if topic is topics.EPISODE:
                check_episode(value.task, path)
            # One episode's end has the same stamp as the next one's start.
            is_start = topic is topics.EPISODE and not value.ending
            (self._started if is_start else self._values[topic])[stamp] = value
        self.spans = list(self._spans())
        self._warnings = dict(self._read_warnings())

    @property
    def lacks_commands(self) -> bool:
        return not self._values[topics.COMMAND] and any(len(span.stamps) > 1 for span in self.spans)

    def episode(self, span: _Span) -> Recorded:
        steps = tuple(self._steps(span))
        ended = self._values[topics.EPISODE].get(span.stamps[-1])
        if len(steps) < len(span.stamps) - 1 or any(step.step != index for index, step in enumerate(steps)):
            ending = Ending("cut", "The bag lacks the odometry, command or result of a step.")
        else:
            ending = ended.ending if ended else Ending("cut", "The bag ends before the episode does.")
        if ending.is_scored and not steps:
            ending = Ending("cut", "The bag holds no step of the episode.")
        attempt = Attempt(span.state.task, steps, ending, self._usage(span))
        return Recorded(span.state.row, attempt, all(stamp in self._warnings for stamp in span.stamps[:-1]))

    def _usage(self, span: _Span) -> Usage:
        parts = [answer.usage for answer in filter(None, map(self._values[topics.DECISION].get, span.stamps))]
        for part in parts:
            check_usage(part, self._path)
        return Usage.total(parts)

    def _named(self, *wanted: Topic[Any]) -> Mapping[str, Topic[Any]]:
        return {f"{self._namespace}/{self._renamed.get(topic, topic.name)}": topic for topic in wanted}

    def _spans(self) -> Iterator[_Span]:
        results, announced = self._values[topics.ACTION_RESULT], sorted(self._started)
        stamps = sorted(results)
        resets = [index for index, stamp in enumerate(stamps) if results[stamp].action is None]
        for first, end in pairwise([*resets, len(stamps)]):
            if known := bisect_right(announced, stamps[first]):
                yield _Span(self._started[announced[known - 1]], stamps[first:end])

    def _read_warnings(self) -> Iterator[tuple[int, SafetyStatus]]:
        """The warning of each frame. This is a second pass, to hold only one depth image at a time."""
        tasks = {stamp: span.state.task for span in self.spans for stamp in span.stamps}
        for _, stamp, _, depth in read_entries(self._path, self._named(topics.DEPTH, topics.DEPTH_PNG)):
            task, camera = tasks.get(stamp), self._values[topics.CAMERA_INFO].get(stamp)
            if task and camera and _describes(camera, depth):
                warning, nearest = SafetyMonitor(task.protocol, task.camera).warning(depth, camera)
                yield stamp, replace(_UNSEEN, warning=warning, nearest=nearest)

    def _steps(self, span: _Span) -> Iterator[StepRecord]:
        poses, commands = self._values[topics.ODOM], self._values[topics.COMMAND]
        for start, end in pairwise(span.stamps):
            if start in poses and end in poses and start in commands:
                step = self._step(span.state.task, start, end)
                check_step(step, f"{self._path}, step {step.step}")
                yield step

    def _step(self, task: Episode, start: int, end: int) -> StepRecord:
        values = self._values
        poses, done = values[topics.ODOM], values[topics.ACTION_RESULT][end]
        safety = replace(_UNSEEN, collision=_collided(task, done, poses[start].distance_to(poses[end])))
        before = Reading(start, poses[start], self._warnings.get(start, _UNSEEN))
        truth = values[topics.TRUTH].get(end)
        after = Reading(end, poses[end], safety, done.result, truth, done.stop, touches=done.touches)
        answer = values[topics.DECISION].get(start)
        return record_step(values[topics.COMMAND][start], before, after, answer.reasoning if answer else "")


def _describes(camera: Intrinsics, depth: Depth) -> bool:
    return depth.shape == (camera.height, camera.width) and is_lens(
        camera.fx, camera.fy, camera.cx, camera.cy
    )


def _collided(task: Episode, done: ActionResult, covered: float) -> bool:
    """A robot falls short for many reasons, so only its bumper or a stall tells of contact."""
    if task.camera:
        return done.result is Result.BLOCKED
    return is_collision(task.protocol, done.action, done.result, covered)
