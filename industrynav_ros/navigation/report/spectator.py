"""Follows an episode by its messages, and makes the displays. A run, a robot and a bag all feed this."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from PIL import ImageColor

from industrynav_ros.control.actions import Cause, Result
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages import spatial
from industrynav_ros.messages.displays import MarkerShape
from industrynav_ros.messages.topic import Post, Topic
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionResult, Answer, Command, EpisodeState
from industrynav_ros.navigation.report.overlay import AMBER, BLUE, GREEN, RED, Caption, overlay
from industrynav_ros.navigation.report.story import deed

STORY: tuple[Topic[Any], ...] = (
    topics.EPISODE,
    topics.ACTION_RESULT,
    topics.SAFETY,
    topics.DECISION,
    topics.COMMAND,
)
"""What it hears besides poses and images, in the order in which each causes the next."""
_ENDINGS = {"budget": "out of steps", "safety": "safety stop"}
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
        self._status = SafetyStatus(False, None, False, True)
        self._trail: deque[Point] = deque(maxlen=_TRAIL_POINTS)
        self._marks: deque[Point] = deque(maxlen=_MOST_MARKS)
        self._reasoning = self._deed = self._mishap = ""
        self._crashed = False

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
                self._status = value
            case Answer():
                self._reasoning = value.reasoning or value.error or value.reply
            case Command():
                self._act(value)
            case _:
                self._rgb = value

    def posts(self) -> list[Post]:
        shapes: list[Post] = [(display_topics.SHAPES, [*self._agent(), *self._course()])]
        if self._rgb is None:
            return shapes
        rule = self._episode.task.protocol.warning if self._episode else None
        return [*shapes, (display_topics.PICTURE, overlay(self._rgb, rule, self.caption))]

    @property
    def caption(self) -> Caption:
        if not (state := self._episode):
            return Caption()
        warning, nearest = self._status.warning, self._status.nearest
        facts = [self._mishap, "Warning" * warning, "" if nearest is None else f"Nearest {nearest:.1f} m"]
        deed_, reasoning = self._deed, self._reasoning
        if ending := state.ending:
            deed_, reasoning = f"Ended: {_ENDINGS.get(ending.reason, ending.reason)}", ending.message
        title = f"{state.row}: {state.id}"
        return Caption(title, deed_, reasoning, warning, self._crashed, ". ".join(filter(None, facts)))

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
        self._deed, self._mishap, self._crashed = "Deciding", "", False
        self._marks.clear()
        self._trail.clear()
        if not self._frame:
            self._trail.append(state.task.start.point)

    def _conclude(self, done: ActionResult) -> None:
        if self._next:
            self._begin(self._next)
        self._crashed = done.result is Result.BLOCKED
        if self._crashed and self._pose:
            self._mark(self._pose.moved(self._body.radius))
        if done.result is not Result.DONE:
            self._deed += f", {done.result}"
        self._mishap = _mishap(done)

    def _mark(self, place: Pose) -> None:
        if not self._marks or place.distance_to(self._marks[-1]) >= _TRAIL_PITCH:
            self._marks.append(place.point)

    def _act(self, command: Command) -> None:
        if command.cause is Cause.ARRIVAL:
            self._reasoning = ""
        self._deed = f"Step {command.step + 1}: {deed(command.action, command.cause)}"

    def _agent(self) -> Iterator[MarkerShape]:
        frame, pose = (self._frame, self._pose) if self._frame else (spatial.BASE, _ORIGIN)
        if pose is None:
            return
        width, height = 2 * self._body.radius, self._body.height
        colour = RED if self._crashed else AMBER if self._status.warning else BLUE
        yield MarkerShape("body", "cylinder", frame, pose, height / 2, (width, width, height), _rgba(colour))
        yield MarkerShape(
            "body", "arrow", frame, pose, height + 0.05, (width + 0.2, 0.1, 0.1), _rgba("white")
        )
        if self._episode:
            reach = self._episode.task.protocol.warning.distance
            fan = [
                Point(0.0, 0.0),
                *(_ORIGIN.turned(a).moved(reach).point for a in self._fan()),
                _ORIGIN.point,
            ]
            tint = _rgba(AMBER if self._status.warning else GREEN)
            yield MarkerShape("warning", "line", frame, pose, 0.04, (0.04, 0.0, 0.0), tint, fan)

    def _fan(self) -> list[float]:
        """The bearings that the warning region spans."""
        assert self._episode
        protocol = self._episode.task.protocol
        share = max(protocol.warning.top_width, protocol.warning.bottom_width)
        half = math.atan(share * math.tan(math.radians(protocol.camera.fov_deg) / 2))
        return [half * part / 6 for part in range(-6, 7)]

    def _course(self) -> Iterator[MarkerShape]:
        frame = self._frame or spatial.ODOM
        if len(self._trail) > 1:
            yield MarkerShape(
                "trail", "line", frame, _ORIGIN, 0.03, (0.08, 0.0, 0.0), _rgba(BLUE), [*self._trail]
            )
        for mark in self._marks:
            yield MarkerShape(
                "collisions", "sphere", frame, Pose(*mark, 0.0), 0.2, (0.4, 0.4, 0.4), _rgba(RED)
            )
        if self._episode:
            task = self._episode.task
            size = (2 * task.protocol.goal_radius, 2 * task.protocol.goal_radius, 0.02)
            home = task.frame if self._frame else frame
            yield MarkerShape("goal", "cylinder", home, Pose(*task.goal, 0.0), 0.02, size, _rgba(GREEN, 0.6))


def _mishap(done: ActionResult) -> str:
    """It stays on show during the next step, so it names its own."""
    if done.result is Result.DONE:
        return ""
    what = "Collision" if done.result is Result.BLOCKED else "Stopped"
    return f"{what} in step {done.step + 1}" + (f" ({done.stop.replace('_', ' ')})" if done.stop else "")


def _rgba(colour: str, alpha: float = 1.0) -> tuple[float, float, float, float]:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return red / 255, green / 255, blue / 255, alpha
