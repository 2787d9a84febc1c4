"""Choosing the manoeuvre that makes the most way at the least risk. Every cost is in seconds."""

import math
from collections.abc import Sequence

import numpy as np

from industrynav_ros.control.footprint import Outline
from industrynav_ros.control.motion import MotionLimits, Velocity
from industrynav_ros.control.planning.guidance import Guidance
from industrynav_ros.control.planning.manoeuvres import (
    PLAIN,
    STEPS,
    TIMES,
    Manoeuvres,
    Rollouts,
    Steering,
    candidates,
)
from industrynav_ros.control.sensing.surroundings import Surroundings
from industrynav_ros.control.sensing.track import Track, box_distances
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.world.geometry import Points, place

_DISCOUNT = np.exp(-TIMES / 3.0)
"""There is time to avoid what is far off in some other way."""
_CONTACT = 40.0
_AT_FAULT = 40.0
"""More, for each m/s at which the robot itself closes on a person."""
_CROWDING = 2.0
_HALTED = 3.0
_IN_LANE = 0.8
"""For each second in a vehicle's lane."""
_SWERVE, _REVERSE, _CHANGE_OF_MIND = 0.15, 0.6, 0.1
_SLACK = 0.02
"""Metres more than the stop rules ask for, so that they seldom have to step in."""


class LocalPlanner:
    """Call `plan` a few times a second, and `velocity` at every tick."""

    def __init__(self, outline: Outline, limits: MotionLimits, safety: Safety) -> None:
        self._outline, self._limits, self._safety = outline, limits, safety
        self._rim = _rim(outline)
        self._chosen, self._chosen_at = PLAIN, 0.0
        self._steering: Steering | None = None
        self.path: tuple[Point, ...] = ()

    def reset(self) -> None:
        self._chosen, self._steering, self.path = PLAIN, None, ()

    def plan(
        self, time: float, pose: Pose, velocity: Velocity, guidance: Guidance, surroundings: Surroundings
    ) -> None:
        present = self._chosen.later(time - self._chosen_at)
        manoeuvres = candidates(pose.yaw, present, self._may_reverse(pose, surroundings))
        rollouts = Steering(manoeuvres, guidance, self._limits).roll_out(pose, velocity)
        rollouts, costs = self._among_obstacles(pose, rollouts, guidance)
        costs += self._travel_costs(rollouts, guidance) + _habit_costs(manoeuvres)
        costs += self._risks(time, rollouts, surroundings.tracks)
        best = int(costs.argmin())
        self._chosen, self._chosen_at = manoeuvres.take(slice(best, best + 1)), time
        self._steering = Steering(self._chosen, guidance, self._limits)
        self.path = (pose.point, *(Point(at.real, at.imag) for at in rollouts.places[:, best].tolist()))

    def velocity(self, time: float, pose: Pose) -> Velocity:
        """What the chosen manoeuvre asks for now."""
        assert self._steering
        speeds, turns = self._steering.wanted(
            time - self._chosen_at, np.array([place(pose)]), np.array([pose.yaw])
        )
        return Velocity(float(speeds[0]), float(turns[0]))

    def _may_reverse(self, pose: Pose, surroundings: Surroundings) -> bool:
        if not (self._limits.reverse_speed and surroundings.scan):
            return False
        return bool(surroundings.scan.covers(np.array([place(pose.moved(-1.0))]))[0])

    def _spare(self, places: Points, directions: Points, guidance: Guidance) -> Floats:
        """Metres between the body and the nearest obstacle."""
        if self._rim is None:
            return guidance.costmap.clearance(places) - self._outline.radius
        return np.asarray(
            guidance.costmap.clearance(places + directions * self._rim[:, None, None]).min(axis=0)
        )

    def _among_obstacles(self, pose: Pose, rollouts: Rollouts, guidance: Guidance) -> tuple[Rollouts, Floats]:
        """End each rollout where the stop rules would, and charge for that and for speed in tight places."""
        places, directions, speeds, turn_speeds = rollouts
        side_gap, gap = self._safety.side_gap, self._safety.gap
        spare = self._spare(places, directions, guidance)
        lead = np.where(np.abs(speeds) > 0.02, np.sign(speeds) * max(gap - side_gap, 0), 0)
        spare_ahead = self._spare(places + directions * lead, directions, guidance)
        now = self._spare(np.array([[place(pose)]]), np.exp([[1j * pose.yaw]]), guidance)[0, 0]
        is_halted = np.minimum(spare, spare_ahead) < min(side_gap + _SLACK, now - 0.005)
        is_halted = np.logical_or.accumulate(is_halted)
        steps_made, columns = np.count_nonzero(~is_halted, axis=0), np.arange(places.shape[1])
        last_places = np.where(steps_made, places[steps_made - 1, columns], place(pose))
        halt = np.minimum(steps_made, len(TIMES) - 1)
        paces = np.abs(speeds) / self._limits.speed
        costs = is_halted[-1] * _HALTED * _DISCOUNT[halt] ** 2 * (0.3 + 2 * paces[halt, columns])
        speeds = np.where(is_halted, 0.0, speeds)
        tightness = np.maximum(1 - spare / 0.2, 0) * (speeds / max(self._limits.speed, 1.0)) ** 2
        costs += (STEPS * _DISCOUNT) @ tightness
        return Rollouts(np.where(is_halted, last_places, places), directions, speeds, turn_speeds), costs

    def _travel_costs(self, rollouts: Rollouts, guidance: Guidance) -> Floats:
        to_go, exposure = guidance.assess(rollouts.places)
        # Without the mean, a manoeuvre that dawdles first and arrives as soon would do as well.
        seconds = (0.6 * to_go[-1] + 0.8 * (STEPS @ to_go) / TIMES[-1]) / self._limits.speed
        turning = 0.05 * STEPS @ (rollouts.turn_speeds / self._limits.turn_speed) ** 2
        return np.asarray(seconds + _IN_LANE * (STEPS @ exposure + exposure[-1]) + turning)

    def _risks(self, time: float, rollouts: Rollouts, tracks: Sequence[Track]) -> Floats:
        costs = np.zeros(rollouts.places.shape[1])
        start, reach = rollouts.places[0, 0], self._limits.speed * TIMES + self._outline.radius + 1.5
        for track in tracks:
            centres, axes = track.forecast(time + TIMES)
            if np.any(np.abs(centres - start) < reach + abs(track.half_size)):
                costs += self._risk(time, rollouts, track, centres[:, None], axes[:, None])
        return costs

    def _risk(self, time: float, rollouts: Rollouts, track: Track, centres: Points, axes: Points) -> Floats:
        """The cost of meeting one mover. Its place gets less sure with time, above all along its course."""
        unseen = (time - track.seen + TIMES)[:, None]
        speed, offsets = abs(track.course), rollouts.places - centres
        if track.is_box:
            drift = track.course / track.axis
            stretch = complex(abs(drift.real), abs(drift.imag))
        else:
            axes, stretch = np.full_like(axes, track.course / speed if speed else 1), complex(speed)
        half_sizes = track.half_size + stretch * (0.1 + 0.1 * unseen)
        gaps = box_distances(offsets * axes.conj(), half_sizes, track.rounding) - self._outline.radius
        blur = 0.03 + 0.03 * unseen * min(speed, 1.0)
        chances = _DISCOUNT[:, None] / (1 + np.exp(np.minimum((gaps - 0.08) / blur, 30)))
        costs = _CONTACT * (chances.max(axis=0) + 0.4 * STEPS @ chances)
        nearness = np.exp(-np.maximum(gaps, 0) / 0.35) * _DISCOUNT[:, None]
        closing = np.maximum(
            -rollouts.speeds * (rollouts.directions.conj() * offsets).real / (np.abs(offsets) + 1e-9), 0
        )
        if not track.is_box:
            costs += _AT_FAULT * (chances * np.minimum(3 * closing, 0.7 + closing / 2)).max(axis=0)
        return np.asarray(costs + _CROWDING * STEPS @ (nearness * (min(speed, 1.0) / 2 + 2 * closing)))


def _habit_costs(manoeuvres: Manoeuvres) -> Floats:
    """Small charges that keep the robot from fidgeting when there is little to choose between manoeuvres."""
    is_swerve = ~np.isnan(manoeuvres.heading) & (manoeuvres.duration > 0)
    costs = _SWERVE * is_swerve + _REVERSE * (is_swerve & (manoeuvres.pace < 0))
    costs[2:] += _CHANGE_OF_MIND
    return np.asarray(costs)


def _rim(outline: Outline) -> Points | None:
    """Points round a polygon, with its farthest corners among them. A circle needs none."""
    if outline.inner_radius == outline.radius:
        return None
    edge = outline.edge(np.linspace(0, math.tau, 360, endpoint=False))
    along = np.cumsum(np.abs(edge - np.roll(edge, 1)))
    evenly = np.searchsorted(along, np.linspace(0, along[-1], 12, endpoint=False))
    corners = [int((edge * np.exp(-1j * math.tau * eighth / 8)).real.argmax()) for eighth in (1, 3, 5, 7)]
    return edge[np.union1d(evenly, corners)]
