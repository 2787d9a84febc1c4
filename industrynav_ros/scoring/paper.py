"""The paper's five metrics for one episode, as shares where they are ratios."""

from industrynav_ros.core.actions import Action, Cause
from industrynav_ros.core.records import Attempt, StepRecord

_NO_DISTANCE = 1e-9


def succeeded(attempt: Attempt) -> bool:
    if attempt.ending.reason == "safety":  # Wheels that spin can carry odometry into the goal.
        return False
    stopped = attempt.ending.reason == "stop" or not attempt.episode.protocol.stop_is_final
    return stopped and attempt.episode.has_arrived(attempt.steps[-1].pose_after)


def distance_ratio(attempt: Attempt) -> float | None:
    goal = attempt.episode.goal
    return progress(attempt.steps[0].pose.distance_to(goal), attempt.steps[-1].pose_after.distance_to(goal))


def progress(initial: float, final: float) -> float | None:
    """Share of the initial distance that was covered; negative if the agent ended farther away."""
    return (initial - final) / initial if initial > _NO_DISTANCE else None


def step_count(attempt: Attempt) -> int:
    return len(attempt.steps)


def collision_ratio(attempt: Attempt) -> float:
    """Collisions per executed forward, and zero with no forwards."""
    forwards = sum(step.action is Action.FORWARD for step in attempt.steps)
    return sum(step.collision for step in attempt.steps) / forwards if forwards else 0.0


def warning_ratio(attempt: Attempt) -> float:
    return sum(map(warned, attempt.steps)) / len(attempt.steps)


def warned(step: StepRecord) -> bool:
    """Whether the planner decided on a frame with a warning. It sees no frame for the stop on arrival."""
    return step.warning and step.cause is not Cause.ARRIVAL
