"""The stop rules between the controller and the motors. No velocity reaches the base but through them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from industrynav_ros.control.intents import IntentStatus, Target
from industrynav_ros.control.motion import STILL, Velocity
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.pose import Point, is_near
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.messages.sensors import OTHER_CLOCK
from industrynav_ros.navigation.payloads import Clearance
from industrynav_ros.robot.drivers import BaseDriver
from industrynav_ros.robot.localization import OdometryTracker, differ
from industrynav_ros.robot.motion_check import MotionCheck
from industrynav_ros.robot.orders import Request, Steering
from industrynav_ros.robot.speed_limits import SpeedLimits

PERIOD = 1 / 30
"""Seconds between two velocities while the base is braked."""
_REPEAT = 0.1
"""Seconds after which a velocity is sent again, if the controller has no newer one."""
_UNDER_WAY = (0.02, 0.06)
"""Metres and radians from which odometry shows that the robot has set off."""
_COASTING = 1.0
"""Seconds after the last velocity in which a touch is one that the robot drove into."""
_LATE = 0.5
"""Seconds by which odometry's stamps are behind if it is delayed, or its clock is."""
_BRAKING, _BLIND_BRAKING = 3.0, 1.0
"""Seconds to wait for a standstill, with odometry and without."""
_LONGEST_GAP = 0.5
"""No more of a gap in odometry counts as braking time. The base may have stood for all the rest."""
_POWER_CUT = 2.0
"""Seconds. A base that falls silent under way for longer may have had its hardware stop pressed."""
_LONGEST_SPIN = 0.5
"""Seconds. For the rest of a longer pause between two steps, our own process was frozen."""
_CLIMB = 0.05
"""Metres that odometry rises or sinks in a stall if its forward is z, as in a camera's axes."""
_BOUNCE = 0.5
"""A bumper that is pressed again within so many seconds has been touched once."""


class Incidents(NamedTuple):
    """What has happened to the robot since `take_outcome` was last called."""

    stop: Stop | None
    is_contact: bool
    touches: int | None
    """Presses of the bumper while the robot stood. None without a bumper."""


class VelocityGate:
    """A state machine of resting, driving, slowing and braking. At rest it sends no velocity.

    Pass it odometry, the monitor's clearances and the controller's steering, and call `step` after each and
    every PERIOD. Pass `request` on to the controller whenever it changes.
    """

    def __init__(self, base: BaseDriver, safety: Safety) -> None:
        self._limits, self._timeout = base.limits, safety.node_timeout
        self._speeds, self.odometry = SpeedLimits(base, safety), OdometryTracker(base.limits)
        self._check = MotionCheck(base.limits, 0.0, self.odometry.pose)
        self._phase: Callable[[float, Stop | None], Velocity | None] = self._resting
        self._clearance: Clearance | None = None
        self._cleared = self._sensed = self._stepped = self._steered = self._pushed = -math.inf
        self._since = self._odometry_since = self._watched = self._sent = self._silence = 0.0
        self._velocity = self._wanted = STILL
        self._has_news = self._in_episode = self._may_be_late = self._has_obeyed = False
        self._action: Target | None = None
        """The stride or turn in force, all the rest of which must be free."""
        self._first_request, self._pressed = 0, -math.inf
        self._height = self._start_height = 0.0
        self._start = self.odometry.pose
        self._latched: Stop | None = None
        self._contact: Stop | None = None
        self.request = Request(0)
        self.answer: Steering | None = None
        """The controller's newest word on `request`."""
        self.status = IntentStatus.ARRIVED
        """Of the last target that was not refused."""
        self.halted_by: Stop | None = None
        """What has ended that target."""
        self.held_by: Stop | None = None
        """What has stopped the robot on its way to a point, which it still makes for."""
        self.touches = 0
        self.is_settled = True
        """The robot is at rest, or has been braked for as long as is worth waiting."""
        self.is_halting = False
        """A stop has been sent, and odometry has yet to show that it was obeyed."""
        self.rested_at = self.odometry.pose

    @property
    def is_moving(self) -> bool:
        """From a target until odometry has shown the robot at rest."""
        return self._phase != self._resting

    @property
    def is_driving(self) -> bool:
        return self._phase == self._driving

    @property
    def is_latched(self) -> bool:
        """Whether a stop holds until the next episode."""
        return self._latched is not None

    def begin(self) -> None:
        """Start an episode, which clears a latched stop."""
        self.take_outcome()
        self._in_episode, self._latched = True, None

    def end(self, now: float) -> None:
        self._in_episode, self._latched = False, None
        self.cancel(now)

    def drive(self, now: float, target: Target, keep_out: Sequence[Point], is_action: bool) -> None:
        """Ask the controller for a target. The caller has seen to it that no stop cause holds."""
        if not self.is_moving:  # The first velocity follows the controller's answer, so the watchdog is told.
            self._check = MotionCheck(self._limits, self.odometry.time, self.odometry.pose)
            self._sent, self._start_height, self._start = now, self._height, self.odometry.pose
        self.request, self.answer = Request(self.request.number + 1, target, tuple(keep_out)), None
        if not self.is_driving:
            self._first_request, self._steered, self._wanted = self.request.number, now, self._velocity
            self._enter(self._driving, now)
        self._speeds.keep_out(keep_out)
        self._action = target if is_action else None
        self.held_by = None if is_action else self.held_by

    def cancel(self, now: float, status: IntentStatus = IntentStatus.CANCELLED) -> None:
        """Give up the target, and slow down within the limits."""
        if self.is_driving:
            self.request, self.status = Request(self.request.number + 1), status
            self._enter(self._slowing, now)

    def halt(self, now: float, stop: Stop) -> None:
        """Give up the target, and stop at once."""
        self.cancel(now, IntentStatus.BLOCKED if stop is Stop.OBSTACLE else IntentStatus.CANCELLED)
        self._note(stop)
        if self.is_moving and not self.is_halting:
            self._enter(self._braking, now)
            self._sent, self.is_halting = -math.inf, True

    def take_outcome(self) -> Incidents:
        has_bumper = self._clearance and self._clearance.bumper is not None
        touches = self.touches if self.touches or has_bumper else None
        outcome = Incidents(self.halted_by or self.held_by, self._contact is not None, touches)
        self.halted_by = self.held_by = self._contact = None
        self.touches, self.rested_at = 0, self.odometry.pose
        return outcome

    def sense(self, odometry: Sample[Odometry]) -> None:
        if self.is_moving and self._in_episode and self._silence > _POWER_CUT:
            self._latched = self._latched or Stop.STALE_ODOMETRY
        before, self._sensed, self._silence = self.odometry.time, odometry.arrived, 0.0
        if self.odometry.add(odometry) and self._in_episode:
            self._latched = self._latched or Stop.ODOMETRY_JUMP
        self._watched += min(self.odometry.time - before, _LONGEST_GAP)
        self._height = odometry.value.height
        self._may_be_late = _LATE < odometry.skew < OTHER_CLOCK
        if self.is_moving and not self.is_halting:
            self._check.note(self.odometry.time, self.odometry.pose)
            self._has_obeyed |= differ(self.odometry.pose, self._start, *_UNDER_WAY)

    def hear(self, sent: float, clearance: Clearance) -> None:
        """Take in the monitor's clearance. A bumper press counts here, as it may end before the next step."""
        was_pressed = bool(self._clearance and self._clearance.bumper) or sent - self._pressed < _BOUNCE
        self._clearance, self._cleared = clearance, sent
        if not clearance.bumper:
            return
        self._pressed = sent
        if self._is_under_way(sent):
            self._contact = self._contact or Stop.BUMPER
        elif not was_pressed:
            self.touches += 1

    def steer(self, sent: float, steering: Steering) -> None:
        """Take in the controller's wish. One for a target that has been given up counts for nothing."""
        if not self.is_driving or steering.number < self._first_request or not is_near(steering.velocity):
            return
        self._steered, self._wanted, self._has_news = sent, steering.velocity, True
        if steering.number != self.request.number:
            return
        self.answer = steering
        if steering.refusal and (self._action or steering.number == self._first_request):
            self.cancel(sent)
        elif steering.status in (IntentStatus.DRIVING, IntentStatus.BLOCKED):
            self.status = steering.status
            if steering.stop is Stop.OBSTACLE and not steering.velocity.speed and self._velocity.speed:
                self.held_by = Stop.OBSTACLE
        else:
            self.cancel(sent, steering.status)

    def stop_cause(self, now: float, outside: Stop | None) -> Stop | None:
        """What forbids any motion. `outside` is what the node knows: stale odometry, a lost node or base."""
        if not self._clearance or now - self._cleared > self._timeout:
            return self._latched or outside or Stop.NODE_LOST
        stops = [stop for stop in (self._latched, self._clearance.stop, outside) if stop]
        return max(stops, key=lambda one: (one.is_final, one.is_contact, one is Stop.NODE_LOST), default=None)

    def obstructs(self, action: Target) -> bool:
        """Whether anything is in the way of the rest of a stride or a turn."""
        assert self._clearance
        return self._speeds.obstructs(action, self.odometry.pose, self._clearance)

    def step(self, now: float, outside: Stop | None = None) -> Velocity | None:
        """The velocity to send now, if any."""
        self._silence += min(now - self._stepped, _LONGEST_SPIN)
        self._stepped, stop = now, self.stop_cause(now, outside)
        if stop is Stop.STALL and self._is_under_way(now):
            self._contact = self._contact or stop
        if self._phase in (self._driving, self._slowing) and (cause := stop or self._fault(now)):
            self.halt(now, cause)
        if self._contact:
            self._note(self._contact)
        if (velocity := self._phase(now, stop)) is not None:
            self._velocity, self._sent, self._has_news = velocity, now, False
            self._pushed = self._pushed if velocity == STILL else now
            self._check.command(velocity)
        return velocity

    def time_to_wait(self, now: float) -> float:
        is_timed = self.is_moving and not self.is_driving
        return max(self._sent + PERIOD - now, 0.001) if is_timed else PERIOD

    def _resting(self, _now: float, _stop: Stop | None) -> None:
        return None

    def _driving(self, now: float, _stop: Stop | None) -> Velocity | None:
        elapsed = now - self._sent
        if self._has_news or elapsed >= _REPEAT:
            return self._safe(self._speeds.eased(self._velocity, self._wanted, min(elapsed, _REPEAT)))
        return cut if (cut := self._safe(self._velocity)) != self._velocity else None

    def _slowing(self, now: float, _stop: Stop | None) -> Velocity | None:
        if self._velocity == STILL:
            self._enter(self._braking, now)
        elif now - self._sent >= 0.9 * PERIOD:
            return self._safe(self._limits.motion.ramp(self._velocity, STILL, min(now - self._sent, _REPEAT)))
        return cut if (cut := self._safe(self._velocity)) != self._velocity else None

    def _braking(self, now: float, stop: Stop | None) -> Velocity | None:
        """Zero is sent until odometry shows that it was obeyed, even after the result has gone out."""
        if self.odometry.has_rested(self._odometry_since):
            self._enter(self._resting, now)
            self.is_settled, self.is_halting, self.rested_at = True, False, self.odometry.pose
        elif not self.is_settled and self._watched > _BRAKING:
            self._note(self._contact or Stop.OFF_COURSE)  # A base may back away from a bump by itself.
            self.is_settled = self.is_halting = True
        elif not self.is_settled and self._lacks_odometry(now, stop) and now - self._since > _BLIND_BRAKING:
            self.is_settled = self.is_halting = True
        return STILL if now - self._sent >= 0.9 * PERIOD else None

    def _safe(self, wanted: Velocity) -> Velocity:
        assert self._clearance
        velocity, cause = self._speeds.safe(wanted, self._velocity, self.odometry.pose, self._clearance)
        self.held_by = cause or self.held_by
        return velocity

    def _fault(self, now: float) -> Stop | None:
        """What only a motion shows. Old stamps are a slow clock or a delay: the first motion tells which."""
        if self._contact:
            return self._contact
        is_late = self.is_driving and now - self._steered > self._timeout / 2
        if is_late or now - self._sent > self._timeout + _REPEAT:
            return Stop.NODE_LOST
        fault = self._check.fault
        if fault is Stop.STALL and self._may_be_late and not self._has_obeyed:
            fault = self._latched = Stop.STALE_ODOMETRY
        if fault is Stop.STALL and abs(self._height - self._start_height) > _CLIMB:
            fault = Stop.OFF_COURSE
        if fault is Stop.STALL:
            self._contact = fault
        is_obstructed = self.is_driving and self._action and self.obstructs(self._action)
        return fault or (Stop.OBSTACLE if is_obstructed else None)

    def _note(self, stop: Stop) -> None:
        """A final stop outranks a contact, and that any other. Both hold until the next episode."""
        is_lasting = stop.is_final or stop is self._contact
        if not self.halted_by or (is_lasting and not self.halted_by.is_final):
            self.halted_by = stop
        if is_lasting and self._in_episode:
            self._latched = self._latched or self.halted_by

    def _is_under_way(self, now: float) -> bool:
        is_rolling = abs(self.odometry.velocity.speed) > _UNDER_WAY[0] and now - self._sensed < _COASTING
        return self.is_moving and (now - self._pushed < _COASTING or is_rolling)

    def _lacks_odometry(self, now: float, stop: Stop | None) -> bool:
        """Whether odometry is stale. A graver stop can hide that, as when an e-stop cuts the power."""
        return stop is Stop.STALE_ODOMETRY or (stop is not None and now - self._sensed > _BLIND_BRAKING)

    def _enter(self, phase: Callable[[float, Stop | None], Velocity | None], now: float) -> None:
        self._phase, self._since, self._odometry_since, self._watched = phase, now, self.odometry.time, 0.0
        self.is_settled = False
