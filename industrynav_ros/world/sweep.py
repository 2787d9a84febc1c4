"""Continuous collision detection between the robot's body and the movers, at constant velocity."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.world.geometry import Points
from industrynav_ros.world.traffic import Traffic

SKIN = 0.01
"""What is blocked stops this far short, in metres. With exact contact, rounding would weld bodies."""
BROAD_PHASE_PERIOD = 0.05
"""Seconds between the samples that find which movers are near."""
_NEAR = 0.1
"""Metres between bounding circles below which a mover needs a closer look."""
_TICKS_AT_ONCE = 96
_NOISE = 1e-9


class Leg(NamedTuple):
    """The body's motion at one velocity, from time `begin` to `end`."""

    start: complex
    velocity: complex
    begin: float
    end: float

    def at(self, times: Floats) -> Points:
        return self.start + self.velocity * (times - self.begin)

    def place(self, time: float) -> complex:
        return self.start + self.velocity * (time - self.begin)


@dataclass(frozen=True)
class Touch:
    """At `time` a mover is a skin away from the body, and at least one of the two is closing in."""

    time: float
    tick: float
    """The seconds after which the gap was found to be smaller."""
    mover: int
    agent_closes: bool
    mover_closes: bool


def ticks(begin: float, end: float, longest: float) -> Floats:
    """Evenly spaced times that include both ends."""
    count, tick = tick_count(begin, end, longest)
    return begin + np.arange(count + 1) * tick


def tick_count(begin: float, end: float, longest: float) -> tuple[int, float]:
    """How many equal ticks fill the time, and how long each is."""
    count = max(math.ceil((end - begin) / longest - _NOISE), 1)
    return count, (end - begin) / count


class BroadPhase:
    """Rules out most legs without sampling them. Give it one body's legs in the order of their time.

    A gap shrinks no faster than the two move, so a far mover is not looked at again for a while.
    """

    def __init__(self, traffic: Traffic, radius: float) -> None:
        self._traffic, solid = traffic, traffic.fleet.solid
        bounds = traffic.fleet.reach[solid] + radius + 2 * SKIN
        self._movers = list(zip(solid.tolist(), traffic.speeds[solid].tolist(), bounds.tolist(), strict=True))
        self._clear_until = [-math.inf] * len(traffic.speeds)
        """By mover, the sum of its travel and the body's, since time zero, at which they could first meet."""
        self._travelled, self._place = 0.0, 0j

    def may_touch(self, leg: Leg) -> bool:
        body_speed, end = abs(leg.velocity), leg.end
        before = self._travelled + abs(leg.start - self._place)
        after = before + body_speed * (end - leg.begin)
        self._travelled, self._place = after, leg.place(end)
        for mover, speed, bound in self._movers:
            if after + speed * end < self._clear_until[mover]:
                continue
            if not body_speed and self._traffic.timetable.departures.item(mover) >= end:
                continue  # Both stand, as they do for a while after a touch.
            time = leg.begin
            gap = abs(self._traffic.centre(mover, time) - leg.start) - bound
            self._clear_until[mover] = before + speed * time + gap
            while gap < (speed + body_speed) * (end - time):
                if gap < _NEAR:
                    return True
                time += gap / (speed + body_speed)
                gap = abs(self._traffic.centre(mover, time) - leg.place(time)) - bound
        return False


def first_touch(traffic: Traffic, leg: Leg, radius: float) -> Touch | None:
    movers, times = _close_calls(traffic, leg, radius)
    if not len(movers):
        return None
    fleet, (centres, headings) = traffic.fleet, traffic.poses(movers[:, None], times)
    local = (leg.at(times) - centres) * np.exp(-1j * headings)
    # Only a tick in which one of the two moves, and after which the body is at the box, needs exact gaps.
    to_boxes = fleet.box_distance(movers[:, None], local)
    may_close = (to_boxes[:, 1:] < radius + SKIN + _NOISE) & (local[:, 1:] != local[:, :-1])
    if not len(suspect := may_close.any(axis=0).nonzero()[0]):
        return None
    first, last, is_outside = suspect[0], suspect[-1] + 1, to_boxes.min() > 0
    # The first touch mostly comes soon after, so the ticks are taken a few at a time.
    for start in range(first, last, _TICKS_AT_ONCE):
        window = slice(start, min(start + _TICKS_AT_ONCE, last) + 1)
        gaps = fleet.local_distance(movers[:, None], local[:, window], is_outside) - radius
        closing = (gaps[:, 1:] < SKIN) & (gaps[:, 1:] < gaps[:, :-1] - _NOISE)
        if closing.any():
            tick = closing.any(axis=0).argmax()
            now, then = times[window][tick : tick + 2]
            return _blame(traffic, leg, int(movers[closing[:, tick].argmax()]), now, then)
    return None


def _close_calls(traffic: Traffic, leg: Leg, radius: float) -> tuple[Indices, Floats]:
    """The movers that might touch the body, and ticks in which no gap changes by more than the skin."""
    movers, times = traffic.fleet.solid[:, None], ticks(leg.begin, leg.end, BROAD_PHASE_PERIOD)
    slack = (abs(leg.velocity) + traffic.speeds[movers]) * BROAD_PHASE_PERIOD
    distances = np.abs(traffic.fleet.centres(movers, traffic.distances(movers, times)) - leg.at(times))
    near = distances < traffic.fleet.reach[movers] + radius + SKIN + slack
    suspects, when = traffic.fleet.solid[near.any(axis=1)], times[near.any(axis=0)]
    speed = abs(leg.velocity) + traffic.fastest(suspects)
    if not (len(suspects) and speed):
        return suspects[:0], when
    begin, end = max(when[0] - BROAD_PHASE_PERIOD, leg.begin), min(when[-1] + BROAD_PHASE_PERIOD, leg.end)
    return suspects, ticks(begin, end, SKIN / speed)


def _blame(traffic: Traffic, leg: Leg, mover: int, now: float, then: float) -> Touch:
    """Let each of the two move alone for a tick. If only both together close the gap, both are stopped."""
    mover_times, agent_times = np.array([now, now, then]), np.array([now, then, now])
    before, *alone = traffic.gaps(np.array([mover]), mover_times, leg.at(agent_times))
    agent_closes, mover_closes = (bool(gap < before - _NOISE) for gap in alone)
    if not (agent_closes or mover_closes):
        agent_closes = mover_closes = True
    return Touch(float(now), float(then - now), mover, agent_closes, mover_closes)
