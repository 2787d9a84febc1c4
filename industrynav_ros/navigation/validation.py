"""What stored records must satisfy beyond their types, so that none can derail a score or a picture."""

from collections.abc import Iterable

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import FARTHEST, is_near
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.records import Episode, StepRecord

LARGEST = 1e30
"""Of any other number. A time to collision can be very long."""


def check_episode(episode: Episode, source: object) -> None:
    _check_places(source, start=episode.start, goal=episode.goal, goal_radius=[episode.protocol.goal_radius])
    _check_amounts(source, optimal_length=episode.optimal_length)
    if episode.camera:
        _check_places(source, camera=vars(episode.camera).values())


def check_step(step: StepRecord, source: object) -> None:
    _check_places(source, pose=step.pose, pose_after=step.pose_after)
    _check_amounts(source, nearest=step.nearest, thinking=step.thinking)
    if truth := step.truth:
        _check_places(source, person_clearance=[truth.person_clearance or 0.0])
        _check_amounts(
            source,
            duration=truth.duration,
            intimate_time=truth.intimate_time,
            personal_time=truth.personal_time,
            time_to_collision=truth.time_to_collision,
        )


def check_usage(usage: Usage, source: object) -> None:
    _check_amounts(source, **vars(usage))


def _check_places(source: object, **places: Iterable[float]) -> None:
    for name, coordinates in places.items():
        if not is_near(coordinates):
            raise InputError(f"{source}: {name}: Expected numbers within the limit of {FARTHEST:g}.")


def _check_amounts(source: object, **amounts: float | None) -> None:
    for name, amount in amounts.items():
        if amount is not None and not 0 <= amount <= LARGEST:
            raise InputError(f"{source}: {name}: Expected a number from 0 to {LARGEST:g}.")
