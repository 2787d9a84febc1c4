"""Choosing the manoeuvre that makes the most way at the least risk. Every cost is in seconds."""

import math

import numpy as np

from industrynav_ros.control.footprint import Outline, to_body
from industrynav_ros.control.motion import MotionLimits, Velocity
from industrynav_ros.control.planning.guidance import Guidance, wall_costs
from industrynav_ros.control.planning.manoeuvres import (
    DISCOUNT,
    PLAIN,
    STEPS,
    TIMES,
    FeedbackLaw,
    Manoeuvres,
    Rollouts,
    candidates,
)
from industrynav_ros.control.planning.risk import risks
from industrynav_ros.control.planning.separation import Separation
from industrynav_ros.control.sensing.surroundings import Surroundings
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.world.geometry import Points, place

_PROGRESS_WEIGHTS = 1.4 - 0.8 * (TIMES - STEPS) / TIMES[-1]
"""Early progress counts more, or a manoeuvre that dawdles and then catches up would do as well."""
_ARRIVAL = 1.5
"""The gain of arriving, so that the last few centimetres are worth driving."""
_HALTED = 3.0
_IN_LANE = 0.8
"""For each second in a vehicle's lane."""
_SWERVE, _REVERSE, _CHANGE_OF_MIND = 0.5, 0.5, 0.2
_CORNER_SPEED, _CORNER_RANGE = 0.5, 2.5
"""In m/s right beside a blind corner, and the metres within which corners count."""
_TIGHT = 0.3
"""Metres within which the robot slows beside a thing, which may be a person who stands."""
_SLACK = 0.02
"""Metres more than the stop rules ask for, so that they seldom have to step in."""


class LocalPlanner:
    """Call `plan` a few times a second, and `velocity` at every tick."""

    def __init__(self, outline: Outline, limits: MotionLimits, safety: Safety) -> None:
        self._outline, self._limits, self._safety = outline, limits, safety
        self._rim = _rim(outline)
        self._chosen, self._chosen_at = PLAIN, 0.0
        self._law: FeedbackLaw | None = None
        self.path: tuple[Point, ...] = ()

    def reset(self) -> None:
        self._chosen, self._law, self.path = PLAIN, None, ()

    def plan(
        self, time: float, pose: Pose, velocity: Velocity, guidance: Guidance, surroundings: Surroundings
    ) -> None:
        present = self._chosen.later(time - self._chosen_at)
        manoeuvres = candidates(pose.yaw, present, self._may_reverse(pose, surroundings))
        corner_speed = self._corner_speed(pose, guidance, surroundings)
        law = FeedbackLaw(manoeuvres, guidance, self._limits, corner_speed)
        rollouts = law.roll_out(pose, velocity, self._separation(time, pose, surroundings))
        rollouts, costs = self._among_obstacles(pose, rollouts, guidance)
        costs += self._travel_costs(rollouts, guidance) + _habit_costs(manoeuvres)
        costs += risks(time, rollouts, surroundings.tracks, self._outline.radius, guidance.costmap)
        best = int(costs.argmin())
        self._chosen, self._chosen_at = manoeuvres.take(slice(best, best + 1)), time
        self._law = FeedbackLaw(self._chosen, guidance, self._limits, corner_speed)
        self.path = (pose.point, *(Point(at.real, at.imag) for at in rollouts.places[:, best].tolist()))

    def velocity(self, time: float, pose: Pose, surroundings: Surroundings) -> Velocity:
        """What the chosen manoeuvre asks for now, as far as the newest tracks allow."""
        assert self._law
        speed, turn_speed = self._law.velocity(time - self._chosen_at, pose)
        separation = self._separation(time, pose, surroundings)
        (speed,) = separation.limit(0.0, np.array([place(pose)]), np.array([pose.yaw]), np.array([speed]))
        return Velocity(float(speed), turn_speed)

    def _separation(self, time: float, pose: Pose, surroundings: Surroundings) -> Separation:
        return Separation(time, place(pose), surroundings.tracks, self._outline.radius, self._limits)

    def _may_reverse(self, pose: Pose, surroundings: Surroundings) -> bool:
        if not (self._limits.reverse_speed and surroundings.scan):
            return False
        return bool(surroundings.scan.covers(np.array([place(pose.moved(-1.0))]))[0])

    def _corner_speed(self, pose: Pose, guidance: Guidance, surroundings: Surroundings) -> float:
        """The speed at which to near the blind corners ahead. In a vehicle's lane, dawdling is the danger."""
        sweep = surroundings.scan or surroundings.depth
        _, exposure = guidance.assess(np.array([place(pose)]))
        if sweep is None or self._limits.speed <= _CORNER_SPEED or exposure[0] > 0.9:
            return self._limits.speed
        corners = to_body(pose, sweep.blind_corners(_CORNER_RANGE + self._outline.radius))
        corners = corners[corners.real > 0]
        abreast = _CORNER_SPEED + 0.6 * np.maximum(np.abs(corners.imag) - self._outline.radius - 0.2, 0)
        to_brake_in = np.maximum(corners.real - self._outline.front - 0.3, 0)
        speeds = np.sqrt(abreast**2 + self._limits.deceleration * to_brake_in)
        return float(speeds.min(initial=self._limits.speed))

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
        # The points of a polygon's rim slip between those of a wall, so its clearance wavers more.
        least = now - 0.005 if self._rim is None or now > side_gap + _SLACK else now / 2
        is_halted = np.minimum(spare, spare_ahead) < min(side_gap + _SLACK, least)
        is_halted = np.logical_or.accumulate(is_halted)
        steps_made, columns = np.count_nonzero(~is_halted, axis=0), np.arange(places.shape[1])
        last_places = np.where(steps_made, places[steps_made - 1, columns], place(pose))
        if self._rim is not None:  # A circle that is halted can still turn.
            last_directions = np.where(steps_made, directions[steps_made - 1, columns], np.exp(1j * pose.yaw))
            directions = np.where(is_halted, last_directions, directions)
        halt = np.minimum(steps_made, len(TIMES) - 1)
        paces = np.abs(speeds) / self._limits.speed
        costs = is_halted[-1] * _HALTED * DISCOUNT[halt] ** 2 * (0.3 + 2 * paces[halt, columns])
        speeds = np.where(is_halted, 0.0, speeds)
        tightness = 3 * np.maximum(1 - spare / _TIGHT, 0) * (speeds / max(self._limits.speed, 1.0)) ** 2
        costs += (STEPS * DISCOUNT) @ tightness
        costs += (STEPS * _PROGRESS_WEIGHTS) @ (wall_costs(spare) * np.abs(speeds)) / self._limits.speed / 2
        return Rollouts(np.where(is_halted, last_places, places), directions, speeds, turn_speeds), costs

    def _travel_costs(self, rollouts: Rollouts, guidance: Guidance) -> Floats:
        to_go, exposure = guidance.assess(rollouts.places)
        is_short = (np.abs(rollouts.places - guidance.goal) > guidance.tolerance) & guidance.has_way
        to_go = to_go / self._limits.speed + _ARRIVAL * np.logical_and.accumulate(is_short)
        seconds = _PROGRESS_WEIGHTS @ np.diff(to_go, axis=0, prepend=0.0)
        # A slow base may take longer to turn round than a rollout lasts.
        to_aim = guidance.aims(rollouts.places[-1]) - rollouts.places[-1]
        to_turn = np.abs(np.angle(to_aim * rollouts.directions[-1].conj())) * is_short.all(axis=0)
        seconds += _PROGRESS_WEIGHTS[-1] * np.maximum(to_turn - 0.5, 0) / self._limits.turn_speed
        turning = 0.2 * STEPS @ (rollouts.turn_speeds / self._limits.turn_speed) ** 2
        return np.asarray(seconds + _IN_LANE * (STEPS @ exposure + exposure[-1]) + turning)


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
