"""Metrics beyond the paper: how directly, and how considerately, the agent went."""

from collections.abc import Callable

from industrynav_ros.core.actions import Cause
from industrynav_ros.core.records import Attempt
from industrynav_ros.core.truth import Contact, Truth
from industrynav_ros.scoring.contacts import named_contacts
from industrynav_ros.scoring.paper import distance_ratio, succeeded

_NO_TIME = 1e-9


def path_length(attempt: Attempt) -> float:
    return sum(step.pose.distance_to(step.pose_after) for step in attempt.steps)


def spl(attempt: Attempt) -> float | None:
    """Success weighted by path length."""
    directness = _directness(attempt)
    return None if directness is None else succeeded(attempt) * directness


def soft_spl(attempt: Attempt) -> float | None:
    """SPL with progress towards the goal in place of success."""
    directness, progress = _directness(attempt), distance_ratio(attempt)
    return None if directness is None or progress is None else max(progress, 0.0) * directness


def cause_share(attempt: Attempt, cause: Cause) -> float | None:
    """Share of the planner's turns that ended this way. The stop on arrival is not its turn."""
    causes: list[Cause] = [step.cause for step in attempt.steps if step.cause is not Cause.ARRIVAL]
    return causes.count(cause) / len(causes) if causes else None


def contacts(attempt: Attempt, counts: Callable[[Contact], bool]) -> int | None:
    found = (contact for step in attempt.steps for contact in named_contacts(step))
    return sum(map(counts, found)) if _truths(attempt) else None


def overlooks_standing(attempt: Attempt) -> bool:
    """Whether nearness was measured to movers alone, as version 0.1.0 did."""
    return not all(truth.counts_standing for truth in _truths(attempt))


def least(attempt: Attempt, measure: Callable[[Truth], float | None]) -> float | None:
    return min((value for value in map(measure, _nearness(attempt)) if value is not None), default=None)


def time_share(attempt: Attempt, seconds: Callable[[Truth], float]) -> float | None:
    truths = _nearness(attempt)
    duration = sum(truth.duration for truth in truths)
    return sum(map(seconds, truths)) / duration if duration > _NO_TIME else None


def _directness(attempt: Attempt) -> float | None:
    shortest = attempt.episode.optimal_length
    return shortest / max(shortest, path_length(attempt)) if shortest else None


def _nearness(attempt: Attempt) -> list[Truth]:
    return [] if overlooks_standing(attempt) else _truths(attempt)


def _truths(attempt: Attempt) -> list[Truth]:
    return [step.truth for step in attempt.steps if step.truth]
