"""Measuring a step: contacts, and how near the body came to people and to a collision."""

import math
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.navigation.records import INTIMATE_SPACE, PERSONAL_SPACE, Truth
from industrynav_ros.navigation.sim.structure import Standing
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.geometry import Points, travel_to_point
from industrynav_ros.world.sweep import BROAD_PHASE_PERIOD, Leg, ticks
from industrynav_ros.world.traffic import Traffic

_INSTANT = 1e-3
_PLACES = 4


class StepMeasurement:
    """Accumulates one step's ground truth, leg by leg."""

    def __init__(self, traffic: Traffic, standing: Standing, radius: float) -> None:
        self._standing = standing
        self._traffic, self._fleet, self._radius = traffic, traffic.fleet, radius
        self._contacts: dict[Hashable, Contact] = {}
        self._duration = self._intimate = self._personal = 0.0
        self._clearance = self._time_to_collision = math.inf

    def note(self, other: Hashable, contact: Contact) -> None:
        """Record a contact. Touching the same thing again is the same contact."""
        earlier = self._contacts.get(other, contact)
        self._contacts[other] = contact if earlier == contact else replace(contact, moving="both")
        if contact.kind != "structure":
            self._time_to_collision = 0.0

    def watch(self, leg: Leg) -> None:
        """Measure clearances and the time to collision along one straight leg."""
        self._duration += leg.end - leg.begin
        if leg.end <= leg.begin:
            return
        times = ticks(leg.begin, leg.end, BROAD_PHASE_PERIOD)
        distances = self._standing.person_distances(leg.at(times))
        self._watch_course_to_standing(leg)
        if len(self._fleet.solid):
            centres, headings = self._traffic.poses(self._fleet.solid[:, None], times)
            offsets = leg.at(times) - centres
            distances = np.minimum(distances, self._walker_distances(offsets, headings))
            self._watch_courses(leg, times, offsets, headings)
        self._watch_people(times, distances - self._radius)

    def truth(self) -> Truth:
        return Truth(
            duration=round(self._duration, _PLACES),
            contacts=tuple(self._contacts.values()),
            person_clearance=_measured(self._clearance),
            intimate_time=round(self._intimate, _PLACES),
            personal_time=round(self._personal, _PLACES),
            time_to_collision=_measured(self._time_to_collision),
            counts_standing=True,
        )

    def _walker_distances(self, offsets: Points, headings: Floats) -> Floats | float:
        """At each time, from the body's centre to the nearest person on a route."""
        movers = self._fleet.solid
        is_person, reach = self._fleet.is_person[movers], self._fleet.reach[movers]
        if not is_person.any():
            return math.inf
        ranges = np.abs(offsets).min(axis=1)
        horizon = max((ranges + reach)[is_person].min(), PERSONAL_SPACE + self._radius)
        near = is_person & (ranges - reach <= horizon)
        distances = self._fleet.distance(movers[near, None], np.array(0j), headings[near], offsets[near])
        return np.asarray(distances.min(axis=0))

    def _watch_people(self, times: Floats, gaps: Floats) -> None:
        self._clearance = min(self._clearance, float(gaps.min()))
        self._intimate += _time_below(times, gaps, INTIMATE_SPACE)
        self._personal += _time_below(times, gaps, PERSONAL_SPACE)

    def _watch_course_to_standing(self, leg: Leg) -> None:
        """What stands ahead is nearest at the end of the leg."""
        if speed := abs(leg.velocity):
            travel = self._standing.travel(complex(leg.at(leg.end)), leg.velocity / speed, self._radius)
            self._time_to_collision = min(self._time_to_collision, travel / speed)

    def _watch_courses(self, leg: Leg, times: Floats, offsets: Points, headings: Floats) -> None:
        movers = self._fleet.solid[:, None]
        later = times + _INSTANT
        velocities = (leg.at(later) - self._traffic.poses(movers, later)[0] - offsets) / _INSTANT
        speeds = np.abs(velocities)
        directions = velocities / (speeds + 1e-30)
        bound = self._fleet.reach[movers] + self._radius
        aimed = np.isfinite(travel_to_point(-offsets * directions.conj(), bound)) | (np.abs(offsets) < bound)
        at = np.nonzero(aimed & (speeds > 1e-6))
        if len(at[0]):
            travels = self._fleet.travel(
                movers[at[0], 0], headings[at], offsets[at], directions[at], self._radius
            )
            self._time_to_collision = min(self._time_to_collision, float((travels / speeds[at]).min()))


def _time_below(times: Floats, gaps: Floats, limit: float) -> float:
    """With the gap taken as linear between ticks."""
    if gaps.min() >= limit:
        return 0.0
    low, high = np.minimum(gaps[:-1], gaps[1:]), np.maximum(gaps[:-1], gaps[1:])
    return float(np.clip((limit - low) / (high - low + 1e-12), 0, 1) @ np.diff(times))


def _measured(value: float) -> float | None:
    return round(max(value, 0.0), _PLACES) if math.isfinite(value) else None
