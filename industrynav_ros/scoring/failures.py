"""Why an episode failed, read from its steps. The first kind that fits is the one reported."""

import math
from collections.abc import Sequence
from typing import Literal

from industrynav_ros.core.actions import Action, Cause
from industrynav_ros.core.records import Attempt, StepRecord
from industrynav_ros.scoring.paper import distance_ratio, succeeded

Failure = Literal["early stop", "stuck", "loop", "wrong way", "out of steps", "safety stop"]
_LAST_STEPS = 20


def failure_kind(attempt: Attempt) -> Failure | None:
    if succeeded(attempt):
        return None
    if attempt.ending.reason == "safety":
        return "safety stop"
    count = min(_LAST_STEPS, math.ceil(len(attempt.steps) / 2))
    last, stride = attempt.steps[-count:], attempt.episode.protocol.stride
    if attempt.ending.reason == "stop" or _mostly_chose_to_stop(last):
        return "early stop"
    if all(step.pose.distance_to(last[-1].pose_after) < stride / 2 for step in last):
        return "stuck"
    if _mostly_retraced(attempt.steps, count, stride):
        return "loop"
    return "wrong way" if (distance_ratio(attempt) or 0.0) < 0 else "out of steps"


def _mostly_chose_to_stop(steps: Sequence[StepRecord]) -> bool:
    return sum(s.action is Action.STOP and s.cause is Cause.PLANNER for s in steps) > len(steps) / 2


def _mostly_retraced(steps: Sequence[StepRecord], count: int, stride: float) -> bool:
    """Whether most of the last moves ended where the agent had been before."""
    recent = range(len(steps))[-count:]
    moves = [i for i in recent if steps[i].pose.distance_to(steps[i].pose_after) >= stride / 2]
    returns = sum(any(s.pose.distance_to(steps[i].pose_after) < stride / 2 for s in steps[:i]) for i in moves)
    return returns > len(moves) / 2
