"""Follows an episode by its messages, and makes the displays. A run, a robot and a bag all feed this."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

from PIL import ImageColor

from industrynav_ros.control.actions import Result
from industrynav_ros.control.footprint import Footprint, outline_of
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
                self._pose = value
                _extend(self._trail, value)
            case EpisodeState():
                self._announce(value)
            case ActionResult():
                self._conclude(value)
            case SafetyStatus():
                self._status = value
            case Answer():
                self._reasoning = value.reasoning or value.error or value.reply
            case Command():
                self._reasoning = self._reasoning if value.cause.is_a_decision else ""
                self._deed = f"Step {value.step + 1}: {deed(value.action, value.cause)}"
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

    def _announce(self, state: EpisodeState) -> None:
        """The last episode's end stays on show until the next has a frame."""
        if self._episode and (state.row, state.id) == (self._episode.row, self._episode.id):
            self._episode = state
        elif self._episode:
            self._next = state
        else:
            self._begin(state)

    def _begin(self, state: EpisodeState) -> None:
        self._episode, self._next, self._reasoning = state, None, ""
        self._deed, self._mishap, self._crashed = "Deciding", "", False
        self._marks.clear()
        self._trail.clear()
        if not self._frame:
            self._body = state.task.protocol.body
            self._trail.append(state.task.start.point)

    def _conclude(self, done: ActionResult) -> None:
        if self._next:
            self._begin(self._next)
        self._crashed = done.result is Result.BLOCKED
        if self._crashed and self._pose:
            _extend(self._marks, self._pose.moved(outline_of(self._body).front))
        self._mishap = ""
        if done.result is not Result.DONE:
            self._deed += f", {done.result}"
            cause = f" ({done.stop.replace('_', ' ')})" if done.stop else ""
            # It stays on show during the next step, so it names its own.
            self._mishap = f"{'Collision' if self._crashed else 'Stopped'} in step {done.step + 1}{cause}"

    def _agent(self) -> Iterator[MarkerShape]:
        frame, pose = (self._frame, self._pose) if self._frame else (spatial.BASE, _ORIGIN)
        if pose is None:
            return
        width, height = 2 * self._body.radius, self._body.height
        colour = RED if self._crashed else AMBER if self._status.warning else BLUE
        if isinstance(self._body, Footprint) and (corners := self._body.polygon):
            ring = [Point(*corner) for corner in (*corners, corners[0])]
            for z in (0.02, height):
                yield MarkerShape("body", "line", frame, pose, z, (0.04, 0.0, 0.0), _rgba(colour), ring)
        else:
            size = (width, width, height)
            yield MarkerShape("body", "cylinder", frame, pose, height / 2, size, _rgba(colour))
        yield MarkerShape(
            "body", "arrow", frame, pose, height + 0.05, (width + 0.2, 0.1, 0.1), _rgba("white")
        )
        if self._episode:
            rule, camera = self._episode.task.protocol.warning, self._episode.task.protocol.camera
            share = max(rule.top_width, rule.bottom_width)
            half = math.atan(share * math.tan(math.radians(camera.fov_deg) / 2))  # Of the region's bearings.
            arc = [_ORIGIN.turned(half * part / 6).moved(rule.distance).point for part in range(-6, 7)]
            fan = [_ORIGIN.point, *arc, _ORIGIN.point]
            tint = _rgba(AMBER if self._status.warning else GREEN)
            yield MarkerShape("warning", "line", frame, pose, 0.04, (0.04, 0.0, 0.0), tint, fan)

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
        if self._episode and (task := self._episode.task).goal:
            size = (2 * task.protocol.goal_radius, 2 * task.protocol.goal_radius, 0.02)
            home = task.frame if self._frame else frame
            yield MarkerShape("goal", "cylinder", home, Pose(*task.goal, 0.0), 0.02, size, _rgba(GREEN, 0.6))


def _extend(points: deque[Point], pose: Pose) -> None:
    if not points or pose.distance_to(points[-1]) >= _TRAIL_PITCH:
        points.append(pose.point)


def _rgba(colour: str, alpha: float = 1.0) -> tuple[float, float, float, float]:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return red / 255, green / 255, blue / 255, alpha
