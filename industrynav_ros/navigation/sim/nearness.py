"""How near a body that moves in steps comes to people and vehicles: clearance, time near, time to collision.

The legs are kept, and measured together when someone asks. For a whole episode that is far quicker than step
by step, since only the legs that could hold the least clearance or time to collision need to be sampled.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.navigation.records import INTIMATE_SPACE, PERSONAL_SPACE, Truth
from industrynav_ros.navigation.sim.structure import Standing
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.geometry import Points, travel_to_point
from industrynav_ros.world.sweep import BROAD_PHASE_PERIOD, Leg, tick_count
from industrynav_ros.world.traffic import Timetable, Traffic

PLACES = 4
_INSTANT = 1e-3
_ROUNDING = 1e-6
_LEGS_AT_ONCE = 128
_COURSES_AT_ONCE = 32


class Nearness:
    """Watches a body's legs. `added_to` gives the measures of all the steps since it was last called."""

    def __init__(self, traffic: Traffic, standing: Standing, radius: float) -> None:
        self._traffic, self._fleet, self._standing, self._radius = traffic, traffic.fleet, standing, radius
        self._is_person = self._fleet.is_person[self._fleet.solid]
        self._begin()

    def watch(self, leg: Leg) -> None:
        if leg.end > leg.begin:
            self._legs.append((leg, self._traffic.timetable, self._step))

    def end_step(self, contacts: Sequence[Contact]) -> None:
        self._step += 1
        for contact in contacts:
            if contact.kind != "structure":
                self._time_to_collision = 0.0

    def added_to(self, truth: Truth) -> Truth:
        """`truth` with the least clearance and time to collision of those steps, and their times near."""
        for first in range(0, len(self._legs), _LEGS_AT_ONCE):
            legs = _Legs(self._legs[first : first + _LEGS_AT_ONCE], self._traffic)
            self._watch_people(legs)
            if self._time_to_collision > 0:
                self._watch_standing(legs)
                self._watch_courses(legs)
        truth = replace(
            truth,
            person_clearance=measured(self._clearance),
            intimate_time=sum((round(seconds, PLACES) for seconds in self._intimate.values()), 0.0),
            personal_time=sum((round(seconds, PLACES) for seconds in self._personal.values()), 0.0),
            time_to_collision=measured(self._time_to_collision),
        )
        self._begin()
        return truth

    def _begin(self) -> None:
        self._legs: list[tuple[Leg, Timetable, int]] = []
        self._step = 0
        self._intimate: dict[int, float] = {}
        self._personal: dict[int, float] = {}
        """Seconds, by step."""
        self._clearance = self._time_to_collision = math.inf

    def _watch_people(self, legs: "_Legs") -> None:
        people = self._fleet.solid[self._is_person]
        ranges, reach = legs.ranges[:, self._is_person], self._fleet.reach[people]
        to_standing = self._standing.person_distances(legs.middles)
        if not len(people) and to_standing[0] == math.inf:
            return
        # The middle of a leg is one of its ticks, so the least distance is no more than the least there.
        most = min(to_standing.min(), (ranges + reach).min(initial=math.inf), self._clearance + self._radius)
        horizon = max(most, PERSONAL_SPACE + self._radius) + _ROUNDING
        to_each = ranges - reach - legs.closing[:, self._is_person]
        to_walkers = to_each.min(axis=1, initial=math.inf)
        rows = np.flatnonzero(np.minimum(to_walkers, to_standing - legs.driven) <= horizon)
        if not len(rows):
            return
        times = legs.ticks(rows)
        bodies = legs.at(rows, times)
        distances = np.repeat(to_standing[rows, None], times.shape[1], axis=1)
        if (is_moving := legs.driven[rows] > 0).any():
            passed = bodies[is_moving]
            distances[is_moving] = self._standing.person_distances(passed.ravel()).reshape(passed.shape)
        # Times near are interpolated between ticks, so whoever is a tick beyond the horizon counts too.
        tick = (legs.closing_speeds * self._fleet.pace[self._fleet.solid] * BROAD_PHASE_PERIOD).max(initial=0)
        at, which = np.nonzero(to_each[rows] <= horizon + tick)
        if len(at):
            to_people = self._walker_distances(legs, rows[at], people[which], times[at], bodies[at])
            np.minimum.at(distances, at, to_people)
        gaps = distances - self._radius
        least = float(gaps.min())
        self._clearance = min(self._clearance, least)
        for limit, by_step in ((INTIMATE_SPACE, self._intimate), (PERSONAL_SPACE, self._personal)):
            if least < limit:
                for row, seconds in zip(rows.tolist(), _time_below(times, gaps, limit), strict=True):
                    by_step[legs.steps[row]] = by_step.get(legs.steps[row], 0.0) + seconds

    def _walker_distances(
        self, legs: "_Legs", rows: Indices, people: Indices, times: Floats, bodies: Points
    ) -> Floats:
        """For pairs of a leg and a person, from the body's centre at each tick. Infinite if too far."""
        movers, reach = people[:, None], self._fleet.reach[people]
        centres, headings = self._fleet.poses(
            movers, legs.timetables.distances((rows[:, None], movers), times)
        )
        offsets = bodies - centres
        ranges, nearest = np.abs(offsets).min(axis=1), np.full(len(legs.legs), math.inf)
        np.minimum.at(nearest, rows, ranges + reach)
        near = ranges - reach <= np.maximum(nearest[rows], PERSONAL_SPACE + self._radius)
        distances = np.full(offsets.shape, math.inf)
        distances[near] = self._fleet.distance(movers[near], np.array(0j), headings[near], offsets[near])
        return distances

    def _watch_standing(self, legs: "_Legs") -> None:
        """What stands ahead is nearest at the end of a leg."""
        moving = [leg for leg in legs.legs if leg.velocity]
        if not moving:
            return
        ends = [leg.place(leg.end) for leg in moving]
        directions = [leg.velocity / abs(leg.velocity) for leg in moving]
        for index in np.flatnonzero(
            self._standing.in_lane(np.array(ends), np.array(directions), self._radius)
        ):
            travel = self._standing.travel(ends[index], directions[index], self._radius)
            self._time_to_collision = min(self._time_to_collision, travel / abs(moving[index].velocity))

    def _watch_courses(self, legs: "_Legs") -> None:
        """Take the pairs of a leg and a mover in the order of how soon they could collide at the earliest."""
        solid = self._fleet.solid
        gaps = legs.ranges - legs.closing - self._fleet.reach[solid] - self._radius - _ROUNDING
        earliest = (gaps / (legs.closing_speeds + _ROUNDING)).ravel()
        pairs = np.argsort(earliest)
        while len(pairs := pairs[earliest[pairs] < self._time_to_collision]):
            rows, columns = np.divmod(pairs[:_COURSES_AT_ONCE], len(solid))
            soonest = self._soonest_collision(legs, rows, solid[columns, None])
            self._time_to_collision = min(self._time_to_collision, soonest)
            pairs = pairs[_COURSES_AT_ONCE:]

    def _soonest_collision(self, legs: "_Legs", rows: Indices, movers: Indices) -> float:
        """At any tick of these legs, each with its one mover, if both kept their velocities."""
        fleet, pairs, times = self._fleet, (rows[:, None], movers), legs.ticks(rows)
        centres, headings = fleet.poses(movers, legs.timetables.distances(pairs, times))
        offsets, later = legs.at(rows, times) - centres, times + _INSTANT
        later_centres = fleet.centres(movers, legs.timetables.distances(pairs, later))
        velocities = (legs.at(rows, later) - later_centres - offsets) / _INSTANT
        speeds = np.abs(velocities)
        directions = velocities / (speeds + 1e-30)
        bound = fleet.reach[movers] + self._radius
        to_bound = travel_to_point(-offsets * directions.conj(), bound)
        to_bound[np.abs(offsets) < bound] = 0.0
        is_moving = speeds > 1e-6
        at = np.nonzero(is_moving & (to_bound / np.where(is_moving, speeds, 1.0) < self._time_to_collision))
        if not len(at[0]):
            return math.inf
        travels = fleet.travel(movers[at[0], 0], headings[at], offsets[at], directions[at], self._radius)
        return float((travels / speeds[at]).min())


class _Legs:
    """Legs as arrays with a row for each, and how they lie to the solid movers, which have a column each."""

    def __init__(self, watched: Sequence[tuple[Leg, Timetable, int]], traffic: Traffic) -> None:
        self.legs, timetables, self.steps = zip(*watched, strict=True)
        self.timetables = Timetable(*map(np.array, zip(*timetables, strict=True)))
        columns = np.array(list(zip(*self.legs, strict=True)))
        self._starts, self._velocities, begins, ends = columns[..., None]
        self._begins = begins.real
        counts, lengths = zip(
            *(tick_count(leg.begin, leg.end, BROAD_PHASE_PERIOD) for leg in self.legs), strict=True
        )
        self._counts, self._tick_lengths = np.array(counts)[:, None], np.array(lengths)[:, None]

        rows, solid = np.arange(len(watched)), traffic.fleet.solid
        halfway = self._begins + self._counts // 2 * self._tick_lengths
        middles = self.at(rows, halfway)
        centres = traffic.fleet.centres(solid, self.timetables.distances((rows[:, None], solid), halfway))
        self.middles: Points = middles[:, 0]
        self.ranges: Floats = np.abs(middles - centres)
        """From the body's centre to the mover's, in the middle of the leg."""
        speeds, seconds = np.abs(self._velocities), ends.real - halfway
        self.driven: Floats = (speeds * seconds)[:, 0]
        self.closing_speeds: Floats = speeds + traffic.speeds[solid]
        self.closing: Floats = self.closing_speeds * seconds
        """The most by which a range differs at any other time of the leg. `driven` is the body's part."""

    def ticks(self, rows: Indices) -> Floats:
        """A row of times for each of these legs. A short leg repeats its last."""
        counts = self._counts[rows]
        numbers = np.minimum(np.arange(counts.max() + 1), counts)
        return np.asarray(self._begins[rows] + numbers * self._tick_lengths[rows])

    def at(self, rows: Indices, times: Floats) -> Points:
        return np.asarray(self._starts[rows] + self._velocities[rows] * (times - self._begins[rows]))


def _time_below(times: Floats, gaps: Floats, limit: float) -> list[float]:
    """For each row, with the gap taken as linear between ticks."""
    low, high = np.minimum(gaps[:, :-1], gaps[:, 1:]), np.maximum(gaps[:, :-1], gaps[:, 1:])
    shares = np.clip((limit - low) / (high - low + 1e-12), 0, 1)
    return list((shares * np.diff(times)).sum(axis=1).tolist())


def measured(value: float) -> float | None:
    return round(max(value, 0.0), PLACES) if math.isfinite(value) else None
