"""The controller: sensors and a target in, a smooth and safe velocity out. It uses no ROS and no clock."""

import math
from collections import deque
from statistics import median

import numpy as np

from industrynav_ros.control.footprint import outline_of
from industrynav_ros.control.intents import IntentStatus, Target
from industrynav_ros.control.motion import STILL, MotionLimits, OdometryTrail, Velocity
from industrynav_ros.control.planning.costmap import CELL
from industrynav_ros.control.planning.guidance import Guidance
from industrynav_ros.control.planning.local_planner import LocalPlanner
from industrynav_ros.control.planning.manoeuvres import turn_gain
from industrynav_ros.control.sensing.depth import DepthSweep
from industrynav_ros.control.sensing.obstacles import PlacedMap
from industrynav_ros.control.sensing.surroundings import Surroundings
from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.sensing.track import Track
from industrynav_ros.control.stop_rules import StopRules
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.fields import Body
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose, is_near, wrap
from industrynav_ros.core.readings import DepthView, Odometry, Scan
from industrynav_ros.world.geometry import Points, place

PERIOD = 0.05
"""Seconds between two calls of `Controller.step`."""
_GUIDANCE_PERIOD = 0.5
_PLAN_PERIOD, _CALM_PLAN_PERIOD = 0.1, 0.25
_CALM_BEYOND = 4.0
"""Seconds in which no mover could meet the robot."""
_EARLY = 0.01
"""Seconds by which a tick may come early, and what is due is still done."""
_HEADING_TOLERANCE = math.radians(1.5)
_SLOWEST_TURN = 0.08
"""In rad/s. Motors may not turn at less."""
_STALL_MEMORY, _MOST_STALLS = 60.0, 8
_STUCK_AFTER, _STUCK_WITHIN = 3.0, 0.1
_ORIGIN = Pose(0.0, 0.0, 0.0)


class Controller:
    """Drives a differential drive to one target after another, round obstacles and among moving things.

    Times are seconds on any one clock, and say when a reading was taken, however late it comes. Poses are in
    odometry's frame; if that jumps, make a new controller. Equal calls give equal velocities. It is not
    safe to call from two threads at once.

    Args:
        body: A circle, or a `Footprint` with a polygon.
        limits: The base's speeds and accelerations.
        safety: The gaps that the stop rules keep.
        timeout: Seconds after which odometry, depth or the scan is stale, and the robot stops.
    """

    def __init__(
        self, body: Body, limits: MotionLimits, safety: Safety | None = None, timeout: float = 0.5
    ) -> None:
        self._height, self._outline = body.height, outline_of(body)
        self._limits, self._safety, self._timeout = limits, safety or Safety(), timeout
        self._odometry, self._surroundings = OdometryTrail(), Surroundings()
        self._planner = LocalPlanner(self._outline, limits, self._safety)
        self._rules = StopRules(self._outline, limits, self._safety, timeout)
        self._target: Target | None = None
        self._guidance: Guidance | None = None
        self._lapses_at = self._guided_at = self._planned_at = self._stepped_at = -math.inf
        self._stalls: deque[tuple[float, complex]] = deque(maxlen=_MOST_STALLS)
        """When the robot made no way, and the place that it did not get past."""
        self._standpoint = (-math.inf, _ORIGIN)
        self._velocity = STILL
        """What the base is taken to be doing, from which the next command is ramped."""
        self.status = IntentStatus.ARRIVED
        """What has become of the last target that was not refused."""
        self.stop: Stop | None = None
        """The stop rule that cut the last velocity, if any did."""

    @property
    def path(self) -> tuple[Point, ...]:
        """Where the robot plans to be in the next four seconds. Empty while it drives to no point."""
        return self._planner.path

    @property
    def tracks(self) -> list[Track]:
        """The things that move, or have just stopped. Treat them as read-only."""
        return self._surroundings.tracks

    def set_map(self, floor_map: OccupancyMap | None, origin: Pose = _ORIGIN) -> None:
        """`origin` is the map frame's pose in odometry's. Calling again when it changes is cheap."""
        self._surroundings.map = PlacedMap(floor_map, origin) if floor_map else None

    def keep_out(self, points: Points) -> None:
        """Obstacles that no sensor shows, such as drops, in odometry's frame. They replace the last."""
        self._surroundings.kept_out = points

    def add_odometry(self, time: float, odometry: Odometry) -> None:
        self._odometry.add(time, odometry)

    def add_scan(self, time: float, scan: Scan) -> None:
        """One that is older than the last, or that odometry cannot place, is dropped. So it is with depth."""
        if self._is_usable(time, self._surroundings.scan) and len(scan.ranges) > 2 and scan.angle_increment:
            self._surroundings.add_scan(Sweep.of_scan(time, self._odometry.pose_at(time), scan))

    def add_depth(self, time: float, view: DepthView) -> None:
        if self._is_usable(time, self._surroundings.depth):
            pose = self._odometry.pose_at(time)
            self._surroundings.add_depth(DepthSweep(time, pose, view, self._height, self._safety))

    def follow(self, time: float, target: Target) -> IntentStatus:
        """Take a new target, and return DRIVING. A refusal is returned instead, and changes nothing."""
        if not is_near((*(target.point or ()), target.heading or 0.0)):
            return IntentStatus.NOT_FINITE
        guidance = None
        if target.point:
            if self._surroundings.is_inside_obstacle(place(target.cut_from or target.point)):
                return IntentStatus.INSIDE_OBSTACLE
            if self._odometry.covers(time, self._timeout):
                guidance = self._guide(self._odometry.pose_at(time), target)
                if not guidance.has_way:
                    return IntentStatus.UNREACHABLE
        else:
            self._planner.reset()
        if not self._target:
            self._standpoint = (time, self._standpoint[1])
        self._target, self._guidance, self._lapses_at = target, guidance, time + target.lapse
        self._guided_at, self._planned_at = time, -math.inf
        self.status = IntentStatus.DRIVING
        return self.status

    def cancel(self) -> None:
        """Give up the target, and brake."""
        if self._target:
            self._end(IntentStatus.CANCELLED)

    def note_standstill(self) -> None:
        """The base was braked between two steps, so the next command must be ramped from rest."""
        self._velocity = STILL

    def step(self, time: float) -> Velocity:
        """The velocity to send now. It changes within the limits, unless a stop rule cuts it."""
        elapsed, self._stepped_at = max(time - self._stepped_at, 0.0), time
        if elapsed > 3 * PERIOD:  # After a pause, the base must not be given a step in speed.
            elapsed = PERIOD
        if self._target and time >= self._lapses_at:
            self._end(IntentStatus.LAPSED)
        seen = self._surroundings
        if stale := self._rules.staleness(time, self._odometry.time, seen.depth, seen.scan):
            self.stop, self._velocity = stale, STILL
            self.status = IntentStatus.BLOCKED if self._target else self.status
            return STILL
        pose = self._odometry.pose_at(time)
        wanted = self._limits.ramp(self._velocity, self._wanted(time, pose), elapsed)
        sweeps = [sweep for sweep in (seen.scan, seen.depth) if sweep]
        measured = self._odometry.velocity
        remembered = np.concatenate([seen.obstacles.points, seen.kept_out])
        command, self.stop = self._rules.limit(wanted, pose, measured.speed, sweeps, remembered)
        # After a cut the base is still braking, unless odometry shows that it brakes harder than it must.
        braking = self._limits.ramp(self._velocity, command, elapsed)
        self._velocity = Velocity(*map(median, zip(command, measured, braking, strict=True)))
        return command

    def _is_usable(self, time: float, last: Sweep | None) -> bool:
        return (last is None or time > last.time) and self._odometry.covers(time, self._timeout)

    def _end(self, status: IntentStatus) -> None:
        self._target, self._guidance, self.status = None, None, status
        self._planner.reset()

    def _wanted(self, time: float, pose: Pose) -> Velocity:
        target = self._target
        if not target:
            return STILL
        wanted = self._drive(time, pose, target) if target.point else self._turn(pose, target.heading)
        since, standpoint = self._standpoint
        if pose.distance_to(standpoint) > _STUCK_WITHIN or abs(wrap(pose.yaw - standpoint.yaw)) > 0.5:
            since, self._standpoint = time, (time, pose)
        if time - since > _STUCK_AFTER:
            self._note_stall(time, pose, wanted)
        if self._target:
            is_blocked = time - since > _STUCK_AFTER or (self._guidance and not self._guidance.has_way)
            self.status = IntentStatus.BLOCKED if is_blocked else IntentStatus.DRIVING
        return wanted

    def _note_stall(self, time: float, pose: Pose, wanted: Velocity) -> None:
        """The way is found on a grid, and may be too narrow for any manoeuvre, or for the stop rules."""
        if not self._guidance or (self._stalls and time - self._stalls[-1][0] <= _STUCK_AFTER):
            return
        is_refused = self.stop is Stop.OBSTACLE and wanted.speed > 0
        nose = place(pose.moved(self._outline.front + self._safety.gap))
        if (spot := nose if is_refused else self._guidance.tight_gap()) is not None:
            self._stalls.append((time, spot))

    def _drive(self, time: float, pose: Pose, target: Target) -> Velocity:
        """The two costly jobs, guiding and planning, take turns, so that no tick has both."""
        is_plan_due = time - self._planned_at > self._plan_period(pose) - _EARLY
        guidance_age = time - self._guided_at + _EARLY - PERIOD * is_plan_due
        if not self._guidance or guidance_age > _GUIDANCE_PERIOD:
            self._guidance, self._guided_at = self._guide(pose, target), time
        if self._guidance.has_way and abs(self._guidance.goal - place(pose)) <= target.tolerance:
            self._target, self._guidance = Target(None, target.heading), None
            self._planner.reset()
            return STILL
        guidance_age = time - self._guided_at
        if not self.path or (is_plan_due and guidance_age > PERIOD / 2):
            self._planner.plan(time, pose, self._velocity, self._guidance, self._surroundings)
            # One that waited for a new target's guidance keeps its place in the sensors' rhythm.
            self._planned_at = time if self._planned_at > -math.inf else self._guided_at
        return self._planner.velocity(time, pose, self._surroundings)

    def _turn(self, pose: Pose, heading: float | None) -> Velocity:
        error = 0.0 if heading is None else wrap(heading - pose.yaw)
        if abs(error) > _HEADING_TOLERANCE:
            return Velocity(
                0.0, math.copysign(max(turn_gain(self._limits) * abs(error), _SLOWEST_TURN), error)
            )
        if self._velocity == STILL:
            self._end(IntentStatus.ARRIVED)
        return STILL

    def _plan_period(self, pose: Pose) -> float:
        for track in self.tracks:
            closing = abs(track.velocity) + self._limits.speed
            if abs(track.centre - place(pose)) < closing * _CALM_BEYOND / 2 + abs(track.half_size):
                return _PLAN_PERIOD
        return _CALM_PLAN_PERIOD

    def _guide(self, pose: Pose, target: Target) -> Guidance:
        """The way leads through a place at which the robot has stalled only if there is no other."""
        self._surroundings.forget_under(place(pose), self._outline.inner_radius)
        closed = [spot for when, spot in self._stalls if self._stepped_at - when < _STALL_MEMORY]
        direct = self._guide_round([], pose, target)
        if not closed:
            return direct
        detour = self._guide_round(closed, pose, target)
        return detour if detour.has_way and abs(detour.goal - direct.goal) < CELL else direct

    def _guide_round(self, closed: list[complex], pose: Pose, target: Target) -> Guidance:
        assert target.point
        outline = self._outline
        return Guidance(
            self._surroundings,
            place(pose),
            place(target.point),
            half_width=max(outline.left, outline.right),
            side_gap=self._safety.side_gap,
            gap=self._safety.gap,
            look_ahead=0.3 + 0.5 * self._limits.speed,
            tolerance=target.tolerance,
            is_cut=target.is_cut,
            closed=closed,
        )
