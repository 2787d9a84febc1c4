"""How an episode turned out, in a word, and what a reader of its scores must be told."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.navigation.metrics import distance_ratio, overlooks_standing, succeeded, succeeded_safely
from industrynav_ros.navigation.records import Attempt, Episode, StepRecord

UNJUDGED = "unjudged"
"""A robot has stopped where it took its instruction to lead. Only a person can tell whether that is right."""
Failure = Literal["early stop", "wrong place", "stuck", "loop", "wrong way", "out of steps", "safety stop"]
_LAST_STEPS = 20


def failure_kind(attempt: Attempt) -> Failure | None:
    if succeeded(attempt):
        return None
    if attempt.ending.reason == "safety":
        return "safety stop"
    if attempt.episode.instruction and attempt.ending.reason == "stop" and not attempt.ending.message:
        return "wrong place"
    count = min(_LAST_STEPS, math.ceil(len(attempt.steps) / 2))
    last, stride = attempt.steps[-count:], attempt.episode.protocol.stride
    chosen_stops = sum(step.action is Action.STOP and step.cause is Cause.PLANNER for step in last)
    if attempt.ending.reason == "stop" or chosen_stops > len(last) / 2:
        return "early stop"
    if all(step.pose.distance_to(last[-1].pose_after) < stride / 2 for step in last):
        return "stuck"
    if _mostly_retraced(attempt.steps, count, stride):
        return "loop"
    return "wrong way" if (distance_ratio(attempt) or 0.0) < 0 else "out of steps"


def _mostly_retraced(steps: Sequence[StepRecord], count: int, stride: float) -> bool:
    """Whether most of the last moves ended where the agent had been before."""
    recent = range(len(steps))[-count:]
    moves = [i for i in recent if steps[i].pose.distance_to(steps[i].pose_after) >= stride / 2]
    returns = sum(any(s.pose.distance_to(steps[i].pose_after) < stride / 2 for s in steps[:i]) for i in moves)
    return returns > len(moves) / 2


ONE_WORLD = "The scored episodes are all of one world, and say nothing of other worlds."
UNSEEN_CONTACTS = (
    "There is no safe_SR, since a contact could have gone unrecorded. "
    "A robot needs a bumper for it, and a run by a version after 0.1.0."
)
ODOMETRY_ALONE = (
    "Judged by odometry alone in at least one episode: no localisation was on TF, "
    "so the robot may have ended elsewhere than it reckoned."
)
NO_KNOWN_GOAL = (
    "A robot that is given an instruction knows no true goal, so such an episode has no SR, safe_SR or DR. "
    "Judge where it stopped from its bag."
)
STANDING_OVERLOOKED = (
    "Version 0.1.0 took people who stand and parked vehicles for structure. The contacts that it stored are "
    "corrected. Its clearance, time near people and time to collision cannot be, and are left out: "
    "run those episodes again in a new folder."
)


def episode_notes(attempt: Attempt) -> list[str]:
    """What a reader of a scored episode's metrics must know."""
    holds = {
        UNSEEN_CONTACTS: succeeded(attempt) is not None and succeeded_safely(attempt) is None,
        NO_KNOWN_GOAL: attempt.episode.goal is None,
        ODOMETRY_ALONE: attempt.episode.localized is False and attempt.episode.goal is not None,
        STANDING_OVERLOOKED: overlooks_standing(attempt),
    }
    return [note for note, is_so in holds.items() if is_so]


def row_notes(scored: Iterable[Episode], of_episodes: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """From the scored episodes and the notes of each. A robot's floor is no sample of worlds."""
    own = [ONE_WORLD] if len({episode.world for episode in scored if not episode.camera}) == 1 else []
    return tuple(dict.fromkeys([*own, *(note for notes in of_episodes for note in notes)]))


def outcome_of(attempt: Attempt) -> str:
    """`success`, the kind of failure, or the reason why the episode is not scored."""
    if not attempt.ending.is_scored:
        return attempt.ending.reason
    failure = failure_kind(attempt)
    return UNJUDGED if attempt.episode.goal is None and failure == "wrong place" else failure or "success"
