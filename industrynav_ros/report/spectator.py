"""Follows an episode by its messages, and makes the displays. A run, a robot and a bag all feed this."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from PIL import ImageColor

from industrynav_ros.core.actions import Cause, Result
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.protocol import Body
from industrynav_ros.perception.monitor import SafetyStatus
from industrynav_ros.report.overlay import AMBER, GREEN, RED, Caption, overlay
from industrynav_ros.report.story import deed
from industrynav_ros.runs.wire import spatial, topics, watch
from industrynav_ros.runs.wire.displays import Shape
from industrynav_ros.runs.wire.payloads import ActionResult, Answer, Command, EpisodeState
from industrynav_ros.runs.wire.topics import Post, Topic

STORY: tuple[Topic[Any], ...] = (
    topics.EPISODE,
    topics.ACTION_RESULT,
    topics.SAFETY,
    topics.DECISION,
    topics.COMMAND,
)
"""What it hears besides poses and images, in the order in which each causes the next."""
_BLUE, _WHITE = "#1565e0", "#ffffff"
_ORIGIN = Pose(0.0, 0.0, 0.0)
_TRAIL_PITCH, _TRAIL_POINTS, _MOST_MARKS = 0.1, 5000, 200


class Spectator:
    """With `frame`, poses stream in that frame. Without, they are the graph's, and TF carries the body."""

    def __init__(self, frame: str | None = None, body: Body | None = None) -> None:
        self._frame, self._body = frame, body or Body()
        self._episode: EpisodeState | None = None
        self._next: EpisodeState | None = None
        self._pose: Pose | None = None
        self._rgb: Rgb | None = None
        self._caption = Caption()
        self._trail: deque[Point] = deque(maxlen=_TRAIL_POINTS)
        self._marks: deque[Point] = deque(maxlen=_MOST_MARKS)
        self._reasoning = ""

    def hear(self, value: Any) -> None:
        """A pose, a colour image, or a value of one of `STORY`."""
        match value:
            case Pose():
                self._move(value)
            case EpisodeState():
                self._announce(value)
            case ActionResult():
                self._conclude(value)
            case SafetyStatus():
                self._judge(value)
            case Answer():
                self._reasoning = value.reasoning or value.error or value.reply
            case Command():
                self._act(value)
            case _:
                self._rgb = value

    def posts(self) -> list[Post]:
        shapes: list[Post] = [(watch.SHAPES, [*self._agent(), *self._course()])]
        if self._rgb is None:
            return shapes
        rule = self._episode.task.protocol.warning if self._episode else None
        return [*shapes, (watch.PICTURE, overlay(self._rgb, rule, self.caption))]

    @property
    def caption(self) -> Caption:
        if self._episode and (ending := self._episode.ending):
            return replace(self._caption, deed=f"Ended: {ending.reason}", reasoning=ending.message)
        return replace(self._caption, reasoning=self._reasoning)

    def _move(self, pose: Pose) -> None:
        self._pose = pose
        if not self._trail or pose.distance_to(self._trail[-1]) >= _TRAIL_PITCH:
            self._trail.append(pose.point)

    def _announce(self, state: EpisodeState) -> None:
        """The last episode's end stays on show until the next has a frame."""
        if self._episode and (state.row, state.id) == (self._episode.row, self._episode.id):
            self._episode = state
        elif self._episode:
            self._next = state
        else:
            self._begin(state)

    def _begin(self, state: EpisodeState) -> None:
        self._episode, self._next, self._body, self._reasoning = state, None, state.task.protocol.body, ""
        self._caption = Caption(f"{state.row}: {state.id}", "Deciding")
        self._marks.clear()
        self._trail.clear()
        if not self._frame:
            self._trail.append(state.task.start.point)

    def _conclude(self, done: ActionResult) -> None:
        if self._next:
            self._begin(self._next)
        if done.result is not Result.DONE:
            self._caption = replace(self._caption, deed=f"{self._caption.deed}, {done.result}")

    def _judge(self, status: SafetyStatus) -> None:
        if status.collision and self._pose:
            mark = self._pose.moved(self._body.radius)
            if not self._marks or mark.distance_to(self._marks[-1]) >= _TRAIL_PITCH:
                self._marks.append(mark.point)
        facts = [*["Collision"] * status.collision, *["Warning"] * status.warning]
        facts += [] if status.nearest is None else [f"Nearest {status.nearest:.1f} m"]
        self._caption = replace(
            self._caption, warning=status.warning, collision=status.collision, facts=". ".join(facts)
        )

    def _act(self, command: Command) -> None:
        if command.cause is Cause.ARRIVAL:
            self._reasoning = ""
        said = f"Step {command.step + 1}: {deed(command.action, command.cause)}"
        self._caption = replace(self._caption, deed=said)

    def _agent(self) -> Iterator[Shape]:
        frame, pose = (self._frame, self._pose) if self._frame else (spatial.BASE, _ORIGIN)
        if pose is None:
            return
        width, height = 2 * self._body.radius, self._body.height
        colour = RED if self._caption.collision else AMBER if self._caption.warning else _BLUE
        yield Shape("body", "cylinder", frame, pose, height / 2, (width, width, height), _rgba(colour))
        yield Shape("body", "arrow", frame, pose, height + 0.05, (width + 0.2, 0.1, 0.1), _rgba(_WHITE))
        if self._episode:
            reach = self._episode.task.protocol.warning.distance
            fan = [
                Point(0.0, 0.0),
                *(_ORIGIN.turned(a).moved(reach).point for a in self._fan()),
                _ORIGIN.point,
            ]
            tint = _rgba(AMBER if self._caption.warning else GREEN)
            yield Shape("warning", "line", frame, pose, 0.04, (0.04, 0.0, 0.0), tint, fan)

    def _fan(self) -> list[float]:
        """The bearings that the warning region spans."""
        assert self._episode
        protocol = self._episode.task.protocol
        share = max(protocol.warning.top_width, protocol.warning.bottom_width)
        half = math.atan(share * math.tan(math.radians(protocol.camera.fov_deg) / 2))
        return [half * part / 6 for part in range(-6, 7)]

    def _course(self) -> Iterator[Shape]:
        frame = self._frame or spatial.ODOM
        if len(self._trail) > 1:
            yield Shape("trail", "line", frame, _ORIGIN, 0.03, (0.08, 0.0, 0.0), _rgba(_BLUE), [*self._trail])
        for mark in self._marks:
            yield Shape("collisions", "sphere", frame, Pose(*mark, 0.0), 0.2, (0.4, 0.4, 0.4), _rgba(RED))
        if self._episode:
            task = self._episode.task
            size = (2 * task.protocol.goal_radius, 2 * task.protocol.goal_radius, 0.02)
            home = task.frame if self._frame else frame
            yield Shape("goal", "cylinder", home, Pose(*task.goal, 0.0), 0.02, size, _rgba(GREEN, 0.6))


def _rgba(colour: str, alpha: float = 1.0) -> tuple[float, float, float, float]:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return red / 255, green / 255, blue / 255, alpha
