"""The base controller: it turns commands into velocities, stops on any fault, and reports each result."""

import math
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from industrynav_ros.city.vehicles.motion import clamp
from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.messages.sensors import OTHER_CLOCK
from industrynav_ros.navigation.payloads import ActionResult, Clearance, Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.robot.drivers import Limits
from industrynav_ros.robot.localization import OdometryTracker, differ


class Velocity(NamedTuple):
    speed: float
    turn_speed: float


ZERO = Velocity(0.0, 0.0)

_LAG = 0.35
"""Seconds that the approach allows for between a command and the odometry that shows it."""
_COAST = 0.15
_CREEP = Velocity(0.03, 0.08)
_NEAR_ENOUGH = (0.025, math.radians(1.5))
_STEERING = 1.5
_STALL_TIME, _STALL_SHARE = 1.0, 0.15
_ASTRAY = (0.15, math.radians(25))


class MotionPrimitive:
    """One forward or turn as a velocity profile, in closed loop on odometry, within the base's limits."""

    def __init__(self, action: Action, protocol: Protocol, limits: Limits, start: Pose) -> None:
        self.is_forward = action is Action.FORWARD
        self.side = -1 if action is Action.TURN_RIGHT else 1
        self._extent = protocol.stride if self.is_forward else protocol.turn
        self._limits, self._start, self._pose = limits, start, start
        self._progress = self._driven = 0.0
        self._velocity, self._is_ending = ZERO, False
        self._trail: deque[tuple[float, float, float]] = deque()

    @property
    def remaining(self) -> float:
        """In metres or radians."""
        return self._extent - self._progress

    @property
    def is_over(self) -> bool:
        return self._is_ending and self._velocity == ZERO

    def note(self, time: float, pose: Pose) -> None:
        """Take in an odometry pose."""
        turned, self._pose = wrap(pose.yaw - self._pose.yaw), pose
        self._progress = self._offset().real if self.is_forward else self._progress + self.side * turned
        self._driven += self._rate * (time - self._trail[-1][0]) if self._trail else 0.0
        self._trail.append((time, self._progress, self._driven))
        while len(self._trail) > 1 and self._trail[1][0] <= time - _STALL_TIME:
            self._trail.popleft()
        # Motors may not turn at a creep, which is no collision.
        self._is_ending |= self._has_stalled() and self.remaining < _NEAR_ENOUGH[not self.is_forward]

    def fault(self) -> Stop | None:
        """OFF_COURSE if the base strays, STALL if it makes no progress, else None."""
        metres, radians = _ASTRAY
        if self.is_forward:
            astray = (
                abs(self._offset().imag) > metres or abs(wrap(self._pose.yaw - self._start.yaw)) > radians
            )
        else:
            astray = abs(self._offset()) > metres
        if astray or self._progress < -_ASTRAY[not self.is_forward]:
            return Stop.OFF_COURSE
        return Stop.STALL if self._has_stalled() and not self._is_ending else None

    def velocity(self, elapsed: float) -> Velocity:
        """The next command, `elapsed` seconds after the last."""
        limits, last = self._limits, self._velocity
        self._is_ending |= self.remaining <= self._rate * _COAST
        wanted = ZERO if self._is_ending else self._wanted()
        self._velocity = Velocity(
            last.speed + clamp(wanted.speed - last.speed, limits.acceleration * elapsed),
            last.turn_speed + clamp(wanted.turn_speed - last.turn_speed, limits.turn_acceleration * elapsed),
        )
        return self._velocity

    @property
    def _rate(self) -> float:
        return abs(self._velocity[not self.is_forward])

    def _offset(self) -> complex:
        """From the start: ahead, and to the left."""
        shift = complex(self._pose.x - self._start.x, self._pose.y - self._start.y)
        return shift * complex(math.cos(self._start.yaw), -math.sin(self._start.yaw))

    def _wanted(self) -> Velocity:
        limits = self._limits
        if not self.is_forward:
            rate = max(_approach(self.remaining, limits.turn_acceleration), _CREEP.turn_speed)
            return Velocity(0.0, self.side * min(rate, limits.turn_speed))
        speed = min(max(_approach(self.remaining, limits.acceleration), _CREEP.speed), limits.speed)
        error = wrap(self._start.yaw - self._pose.yaw) - clamp(
            self._offset().imag * min(self.remaining, 1), 0.2
        )
        return Velocity(speed, clamp(_STEERING * error, limits.turn_speed))

    def _has_stalled(self) -> bool:
        if not self._trail:
            return False
        elapsed, covered, driven = (
            new - old for old, new in zip(self._trail[0], self._trail[-1], strict=True)
        )
        return elapsed >= _STALL_TIME and driven > 0.02 and covered < _STALL_SHARE * driven


def _approach(remaining: float, acceleration: float) -> float:
    """The speed from which a base that reacts late, and brakes gently, stops just in time."""
    braking = 0.7 * acceleration
    return math.sqrt((braking * _LAG) ** 2 + 2 * braking * max(remaining, 0.0)) - braking * _LAG


PERIOD = 1 / 30
"""Seconds between two velocities."""
_SLACK = 0.03
"""Of the gap, so that noise does not halt a forward that the shield has just let through."""
_HESITATION = 1.0
"""Seconds for a passing fault to clear before an action is given up unbegun."""
_MOVED = (0.1, math.radians(10))
_UNDER_WAY = (0.02, 0.06)
_PROMPT = 0.5
_BRAKING = 3.0
_LONGEST_GAP = 0.5
"""No more of a gap in odometry counts as braking time. The base may have stood for all the rest."""
_BLIND_BRAKING = 1.0
_POWER_CUT = 2.0
"""Seconds. A base that falls silent under way for longer may have had its hardware stop pressed."""
_LONGEST_SPIN = 0.5
"""Seconds. For the rest of a longer pause between two steps, our own process was frozen."""
_CLIMB = 0.05
"""Metres that odometry rises or sinks in a stall if its forward is z, as in a camera's axes."""
_BOUNCE = 0.5
"""A bumper that is pressed again within so many seconds has been touched once."""


class BaseController:
    """A state machine of idle, standing, starting, driving and braking. At rest it sends no velocity.

    Pass it commands, odometry and the monitor's clearances, and call `step` after each and every PERIOD.
    """

    def __init__(self, protocol: Protocol, limits: Limits, safety: Safety, dry_run: bool = False) -> None:
        self._protocol, self._limits, self._safety, self._dry_run = protocol, limits, safety, dry_run
        self._odometry = OdometryTracker(limits)
        self._clearance: Clearance | None = None
        self._cleared = self._sensed = self._stepped = -math.inf
        self._silence = 0.0
        """Seconds for which we have listened for odometry in vain. A frozen process hears nothing."""
        self._latched: Stop | None = None
        self._phase: Callable[[float, Stop | None], Velocity | None] = self._idle
        self._command: Command | None = None
        self._primitive: MotionPrimitive | None = None
        self._result: ActionResult | None = None
        self._observed = self._odometry.pose
        self._since = self._odometry_since = self._watched = self._sent = 0.0
        self._in_episode = False
        self._contact: Stop | None = None
        """What the present action drove into."""
        self._touches, self._pressed = 0, -math.inf
        self._height = self._start_height = 0.0
        self._may_be_late, self._has_answered = False, False
        self.stopped_by: Stop | None = None
        """What cut the present action short."""

    @property
    def is_moving(self) -> bool:
        """From the command until odometry has shown the robot at rest."""
        return self._primitive is not None

    def begin(self) -> None:
        """Start an episode, which clears a latched stop."""
        self._in_episode, self._latched, self._observed = True, None, self._odometry.pose
        self._result, self._touches = ActionResult(-1, None, Result.DONE), 0

    def end(self) -> None:
        self._in_episode, self._latched = False, None

    def obey(self, command: Command, now: float) -> None:
        """Start a command. One outside an episode, or during another, is ignored."""
        if self._primitive and not self._command:  # Odometry has yet to show that the last stop was obeyed.
            self._result = ActionResult(
                command.step, command.action, Result.HALTED, Stop.STALE_ODOMETRY, self._take_touches()
            )
        elif self._in_episode and not self._command:
            self._command, self.stopped_by = command, None
            self._enter(self._standing if command.action is Action.STOP else self._starting, now)

    def sense(self, odometry: Sample[Odometry]) -> None:
        if self._primitive and self._in_episode and self._silence > _POWER_CUT:
            self._latched = self._latched or Stop.STALE_ODOMETRY
        before, self._sensed, self._silence = self._odometry.time, odometry.arrived, 0.0
        if self._odometry.add(odometry) and self._in_episode:
            self._latched = self._latched or Stop.ODOMETRY_JUMP
        self._watched += min(self._odometry.time - before, _LONGEST_GAP)
        self._height = odometry.value.height
        self._may_be_late = _PROMPT < odometry.skew < OTHER_CLOCK
        if self._primitive:
            self._primitive.note(self._odometry.time, self._odometry.pose)
            self._has_answered |= not self.stopped_by and differ(
                self._odometry.pose, self._observed, *_UNDER_WAY
            )

    def hear(self, sent: float, clearance: Clearance) -> None:
        """Take in the monitor's clearance. A bumper press counts here, as it may end before the next step."""
        was_pressed = bool(self._clearance and self._clearance.bumper) or sent - self._pressed < _BOUNCE
        self._clearance, self._cleared = clearance, sent
        if not clearance.bumper:
            return
        self._pressed = sent
        if self._primitive and self._command:
            self._contact = self._contact or Stop.BUMPER
        elif not was_pressed:
            self._touches += 1

    def stop_cause(self, now: float, outside: Stop | None) -> Stop | None:
        """What forbids any motion. `outside` is what the node knows: stale odometry, a lost node or base."""
        if not self._clearance or now - self._cleared > self._safety.node_timeout:
            return self._latched or outside or Stop.NODE_LOST
        stops = [stop for stop in (self._latched, self._clearance.stop, outside) if stop]
        return max(
            stops, key=lambda stop: (stop.is_final, stop.is_contact, stop is Stop.NODE_LOST), default=None
        )

    def step(self, now: float, outside: Stop | None = None) -> Velocity | None:
        """The velocity to send now, if any."""
        self._silence += min(now - self._stepped, _LONGEST_SPIN)
        self._stepped = now
        return self._phase(now, self.stop_cause(now, outside))

    def time_to_wait(self, now: float) -> float:
        return max(self._sent + PERIOD - now, 0.001) if self._primitive else PERIOD

    def take_result(self) -> ActionResult | None:
        result, self._result = self._result, None
        return result

    def _idle(self, _now: float, _stop: Stop | None) -> None:
        return None

    def _standing(self, now: float, _stop: Stop | None) -> None:
        assert self._command
        if self._command.cause is Cause.ARRIVAL or now - self._since >= self._protocol.step_duration:
            self._report(now)

    def _starting(self, now: float, stop: Stop | None) -> None:
        assert self._command
        if stop and not stop.is_final and now - self._since < _HESITATION:
            return
        pose = self._odometry.pose
        assert isinstance(self._command.action, Action)
        primitive = MotionPrimitive(self._command.action, self._protocol, self._limits, pose)
        touched = Stop.BUMPER if self._touches else None  # The planner's frame may be older than the touch.
        moved = Stop.MOVED if differ(pose, self._observed, *_MOVED) else None
        stop_cause = stop or touched or moved or self._command.stop or self._obstacle(primitive)
        self.stopped_by = Stop.DRY_RUN if self._dry_run else stop_cause
        if self.stopped_by:
            self._report(now, Result.HALTED)
        else:  # The first velocity follows a period later, after the watchdog has been told.
            self._primitive, self._sent, self._start_height = primitive, now, self._height
            self._enter(self._driving, now)

    def _driving(self, now: float, stop: Stop | None) -> Velocity | None:
        assert self._primitive
        frozen = Stop.NODE_LOST if now - self._sent > self._safety.node_timeout else None
        stop = stop or self._contact or frozen
        self.stopped_by = stop or self._fault(self._primitive) or self._obstacle(self._primitive)
        self._note_contact(self.stopped_by)
        if self.stopped_by or self._primitive.is_over or not self._in_episode:
            self._enter(self._braking, now)
            self._sent = now
            return ZERO
        elapsed = now - self._sent
        return self._primitive.velocity(min(elapsed, 3 * PERIOD)) if self._is_due(now) else None

    def _braking(self, now: float, stop: Stop | None) -> Velocity | None:
        """Zero is sent until odometry shows that it was obeyed, even after the result has gone out."""
        self._note_contact(stop)
        if self._odometry.has_rested(self._odometry_since):
            self._primitive = None
            self._report(now)
        elif self._watched > _BRAKING and self._command:
            self.stopped_by = self._contact or Stop.OFF_COURSE  # A base may back away from a bump by itself.
            self._report(now)
        elif self._lacks_odometry(now, stop) and now - self._since > _BLIND_BRAKING:
            self._report(now)
        return ZERO if self._is_due(now) else None

    def _note_contact(self, stop: Stop | None) -> None:
        if self._command and stop and stop.is_contact:
            self._contact = self._contact or stop
        if self._contact and not (self.stopped_by and self.stopped_by.is_final):
            self.stopped_by = self._contact

    def _lacks_odometry(self, now: float, stop: Stop | None) -> bool:
        """Whether odometry is stale. A graver stop can hide that, as when an e-stop cuts the power."""
        return stop is Stop.STALE_ODOMETRY or (stop is not None and now - self._sensed > _BLIND_BRAKING)

    def _fault(self, primitive: MotionPrimitive) -> Stop | None:
        """The motion's fault. Old stamps are a slow clock or a delay: only the first motion tells which."""
        fault = primitive.fault()
        if fault is Stop.STALL and self._may_be_late and not self._has_answered:
            fault = self._latched = Stop.STALE_ODOMETRY
        if fault is Stop.STALL and abs(self._height - self._start_height) > _CLIMB:
            fault = Stop.OFF_COURSE
        return fault

    def _obstacle(self, primitive: MotionPrimitive) -> Stop | None:
        """OBSTACLE if anything is in the rest of the stride, however far away, or in the way of a turn."""
        assert self._clearance
        if primitive.is_forward:
            is_clear = self._clearance.free >= primitive.remaining + self._safety.gap - _SLACK
            return None if is_clear else Stop.OBSTACLE
        left, right = self._clearance.free_turn
        return (
            None if (left if primitive.side > 0 else right) > max(primitive.remaining, 0) else Stop.OBSTACLE
        )

    def _report(self, now: float, result: Result | None = None) -> None:
        if command := self._command:
            stop = self.stopped_by
            result = Result.BLOCKED if self._contact else result or (stop.result if stop else Result.DONE)
            self._result = ActionResult(command.step, command.action, result, stop, self._take_touches())
            self._command = self._contact = None
            if self._result.ends_episode:
                self._latched = self._latched or stop
        self._observed = self._odometry.pose
        if not self._primitive:
            self._enter(self._idle, now)

    def _take_touches(self) -> int | None:
        touches, self._touches = self._touches, 0
        return touches if touches or (self._clearance and self._clearance.bumper is not None) else None

    def _enter(self, phase: Callable[[float, Stop | None], Velocity | None], now: float) -> None:
        self._phase, self._since, self._odometry_since, self._watched = phase, now, self._odometry.time, 0.0

    def _is_due(self, now: float) -> bool:
        if due := now - self._sent >= 0.9 * PERIOD:
            self._sent = now
        return due
