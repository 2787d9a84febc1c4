"""The cost in seconds of risking to meet the movers: on their courses, and if they turn or go back."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from industrynav_ros.control.planning.costmap import Costmap
from industrynav_ros.control.planning.manoeuvres import DISCOUNT, STEPS, TIMES, Rollouts
from industrynav_ros.control.sensing.track import TURNING, Track, box_distances
from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.geometry import Points

_CONTACT = 40.0
_AT_FAULT = 40.0
"""More, if the robot itself closes on a person."""
_CROWDING = 2.0
_MOST_WATCHED, _MOST_DOUBTED = 6, 3
"""Of the nearest movers, so many count at all, and so many may change their course."""
_TURN_FADES = 1.0
"""Seconds in which a turn is expected to end."""

_TURN_DELAYS = (0.0, 0.3, 0.6, 0.95, 1.3, 1.7, 2.1, 2.6)
_REVERSAL_DELAYS = (0.0, 0.4, 0.9)
_DELAYS = np.array([*_TURN_DELAYS, *_TURN_DELAYS, *_REVERSAL_DELAYS])[:, None]
"""Seconds from now at which each change of course begins."""
_SIDES = np.repeat([1, -1, 0], [len(_TURN_DELAYS), len(_TURN_DELAYS), len(_REVERSAL_DELAYS)])[:, None]
"""To the left, to the right, or back."""
_SINCE_CHANGE = np.maximum(TIMES - _DELAYS, 0)
_TOO_SOON = np.clip(3.0 - _SINCE_CHANGE, 0, 1) * (_SINCE_CHANGE > 0) * DISCOUNT
"""A change of course matters only until the robot has had time to see it and get away."""
_TURN_CHANCE, _REVERSAL_CHANCE = 0.6, 0.06
"""The first is shared among the turns to one side that there is room for. Both err on the side of caution."""
_AISLE = np.arange(1.0, 5.0, 0.5)
"""Metres after a turn that are free if it leads into an aisle."""


class Forecast(NamedTuple):
    """A mover's poses. The last axis is that of TIMES."""

    centres: Points
    axes: Points


def risks(
    time: float, rollouts: Rollouts, tracks: Sequence[Track], radius: float, costmap: Costmap
) -> Floats:
    """The cost of each rollout, for a body of this radius."""
    middles = rollouts.places.mean(axis=1)
    spreads = np.abs(rollouts.places - middles[:, None]).max(axis=1) + radius
    by_urgency = sorted(tracks, key=lambda track: abs(track.centre - middles[0]) - 1.5 * abs(track.velocity))
    costs = np.zeros(rollouts.places.shape[1])
    for rank, track in enumerate(by_urgency[:_MOST_WATCHED]):
        reach = spreads + abs(track.half_size)
        if abs(track.centre - middles[-1]) > reach[-1] + abs(track.velocity) * TIMES[-1] + 1.5:
            continue
        expected = _present_course(time, track)
        if np.any(np.abs(expected.centres - middles) < reach + 1.5):
            costs += _cost_of_course(time, rollouts, track, expected, radius)
        if track.is_moving and rank < _MOST_DOUBTED:
            changed, weights = _changed_courses(time, track, costmap)
            weights = weights * (np.abs(changed.centres - middles) < reach)
            costs += _cost_of_changes(rollouts, track, changed, weights, radius)
    return costs


def _present_course(time: float, track: Track) -> Forecast:
    """It keeps its speed, and a turn fades out."""
    start = track.centre + track.course * (time - track.time)
    turn_speed = track.turn_speed if abs(track.turn_speed) > TURNING and track.is_moving else 0.0
    return _driven(start, track, turn_speed * _TURN_FADES * -np.expm1(-TIMES / _TURN_FADES), STEPS)


def _changed_courses(time: float, track: Track, costmap: Costmap) -> tuple[Forecast, Floats]:
    """A quarter turn either way, or going back, at various times; and how much each pose counts.

    A turn counts only where there is room for it, and more if it has begun or the way ahead is closed.
    """
    start, speed = track.centre + track.course * (time - track.time), abs(track.course)
    length, width = track.extent()
    turned = cmath.phase(track.course / track.straight_course)
    to_turn = np.clip(math.pi / 2 - _SIDES * turned, 0, math.pi / 2)
    radius = 0.3 + 0.7 * length
    turns = _SIDES * np.minimum(_SINCE_CHANGE * speed / radius, to_turn)
    backwards = np.diff(_SINCE_CHANGE, prepend=0.0) * (_SIDES == 0)
    forecast = _driven(start, track, turns, STEPS - 2 * backwards)

    direction = track.course / speed
    corners = start + track.course * _DELAYS + direction * radius * np.tan(to_turn / 2)
    aisles = corners + direction * np.exp(1j * _SIDES * to_turn) * _AISLE
    is_cramped = (costmap.clearance(forecast.centres) < 0.75 * width) & (_SINCE_CHANGE < 1.0)
    is_open = ~is_cramped.any(axis=1) & (costmap.clearance(aisles) > 0.75 * width).all(axis=1)
    shares = _TURN_CHANCE / np.maximum(np.bincount(_SIDES[:, 0] + 1, is_open), 2.5)
    chances = np.where(_SIDES == 0, _REVERSAL_CHANCE, shares[_SIDES + 1] * is_open[:, None])
    if np.any(costmap.clearance(start + track.course * TIMES[TIMES < 3.0]) < 0.75 * width):
        chances = chances * 2
    if abs(track.turn_speed) > TURNING:
        has_begun = (_SIDES * track.turn_speed > 0) & (_DELAYS < 0.5)
        chances = np.where(has_begun, 0.4, chances)
    return forecast, chances * _TOO_SOON


def _driven(start: complex, track: Track, turns: Floats, seconds: Floats) -> Forecast:
    """`turns` are the radians by which it has turned at each of TIMES, and `seconds` how long it drove."""
    midway = turns - np.diff(turns, prepend=0.0) / 2
    centres = start + np.cumsum(track.course * np.exp(1j * midway) * seconds, axis=-1)
    return Forecast(centres, track.axis * np.exp(1j * turns))


def _cost_of_course(
    time: float, rollouts: Rollouts, track: Track, forecast: Forecast, radius: float
) -> Floats:
    """A mover's place gets less sure with time, above all along its course."""
    unseen, discount = (time - track.seen + TIMES)[:, None], DISCOUNT[:, None]
    speed, offsets = abs(track.course), rollouts.places - forecast.centres[:, None]
    axes = forecast.axes[:, None] if track.is_box or not speed else np.array([[track.course / speed]])
    drift = track.course / complex(axes[0, 0])
    half_sizes = track.half_size + complex(abs(drift.real), abs(drift.imag)) * (0.1 + 0.1 * unseen)
    gaps = box_distances(offsets * axes.conj(), half_sizes, track.rounding) - radius
    blur = 0.03 + 0.03 * unseen * min(speed, 1.0)
    chances = discount / (1 + np.exp(np.minimum((gaps - 0.08) / blur, 30)))
    costs = _CONTACT * (chances.max(axis=0) + 0.4 * STEPS @ chances)
    closing = _closing(rollouts.speeds * rollouts.directions, offsets)
    if not track.is_box:
        costs += _AT_FAULT * (chances * np.minimum(3 * closing, 0.7 + closing / 2)).max(axis=0)
    nearness = np.exp(-np.maximum(gaps, 0) / 0.35) * discount
    return np.asarray(costs + _CROWDING * STEPS @ (nearness * (min(speed, 1.0) / 2 + 2 * closing)))


def _cost_of_changes(
    rollouts: Rollouts, track: Track, forecast: Forecast, weights: Floats, radius: float
) -> Floats:
    courses, steps = np.nonzero(weights)
    if not len(courses):
        return np.zeros(rollouts.places.shape[1])
    offsets = rollouts.places[steps] - forecast.centres[courses, steps, None]
    if track.is_box:
        gaps = box_distances(offsets * forecast.axes[courses, steps, None].conj(), track.half_size, 0.0)
    else:
        gaps = np.abs(offsets) - track.rounding
    chances = np.clip((radius + 0.3 - gaps) / 0.5, 0, 1) * weights[courses, steps, None]
    if not track.is_box:  # People stop and turn far more easily, so what matters is not to run into them.
        chances *= 0.3 + np.minimum(_closing((rollouts.speeds * rollouts.directions)[steps], offsets), 0.7)
    firsts = np.flatnonzero(np.diff(courses, prepend=-1))
    return np.asarray(_CONTACT * np.maximum.reduceat(chances, firsts).sum(axis=0))


def _closing(velocities: Points, offsets: Points) -> Floats:
    """The robot's own speed towards a mover from which it is so far."""
    return np.asarray(np.maximum(-(velocities.conj() * offsets).real / (np.abs(offsets) + 1e-9), 0))
