"""A goal that somebody has given the robot, and the reasons for which it may not be reached."""

import math
from dataclasses import dataclass

from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.pose import Point, Pose, wrap
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.world.jobs import MAX_INSTRUCTION, Instruction, Places

CANCELLED, REPLACED = "The goal was cancelled.", "A new goal took its place."
MAX_GOAL_DISTANCE = 1e7
REPEAT_PAUSE = 5.0
"""Seconds. An equal goal that follows sooner is from a publisher that keeps repeating it."""
_LONGEST_TURN = 1.0
"""Seconds. For the rest of a longer wait between two turns, the node was too busy to hear a repeat."""
_HEADING_TOLERANCE = 0.25
"""Radians, as in Nav2. The robot turns far more exactly, but localisation may then correct its heading."""


class Brief(Schema):
    """A job in words."""

    instruction: Instruction
    stops: Places = 1


@dataclass(eq=False)
class Goal:
    frame: str
    place: Point | None
    """None for a job in words."""
    given: int
    """Its stamp. An emergency stop that was still pressed then, or later, outranks it."""
    heading: float | None = None
    withdrawn: str = ""
    """Why it no longer counts."""
    brief: Brief | None = None


class RepeatFilter:
    """Tells a new goal from the repeats of `ros2 topic pub`, which must not undo a stop. Times are steady."""

    def __init__(self) -> None:
        self._last: object = None
        self._silence, self._listened_at = 0.0, -math.inf

    def listen(self, now: float) -> None:
        """Call it often. Only a pause in which the node was listening counts."""
        self._silence += min(now - self._listened_at, _LONGEST_TURN)
        self._listened_at = now

    def is_repeat(self, goal: Goal, now: float) -> bool:
        self.listen(now)
        said = goal.frame, goal.place, goal.brief
        is_repeat = said == self._last and self._silence < REPEAT_PAUSE
        self._last, self._silence = said, 0.0
        return is_repeat


def read_instruction(text: str) -> Brief:
    """A message on `instruction`: the words, or a JSON object with `instruction` and `stops`."""
    source = "The instruction"
    if len(text) > 10 * MAX_INSTRUCTION:
        raise InputError(f"{source} is past the limit of {MAX_INSTRUCTION:,} characters. Shorten it.")
    data = parse_json(text, source) if text.lstrip().startswith("{") else {"instruction": text}
    return validate(Brief, data, source)


def place_refusal(x: float, y: float) -> str:
    """Why this is no goal; empty if it is one."""
    if math.hypot(x, y) < MAX_GOAL_DISTANCE:
        return ""
    return f"({x:g}, {y:g}) is no place within {MAX_GOAL_DISTANCE / 1000:,.0f} km of the origin."


def heading_failure(heading: float | None, pose: Pose, stop: Stop | None) -> str:
    """Why a robot that has arrived at `pose` has failed all the same; empty if it has not."""
    error = 0.0 if heading is None else abs(wrap(heading - pose.yaw))
    if error <= _HEADING_TOLERANCE:
        return ""
    why = f" Stopped by {stop.explained()}" if stop else ""
    return f"The robot is at the goal, but {math.degrees(error):.0f} degrees off its heading.{why}"
