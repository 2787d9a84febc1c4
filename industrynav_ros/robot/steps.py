"""A robot's steps: each order goes to the gate, and is answered with what has become of it."""

import math
from collections.abc import Callable

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.control.intents import IntentStatus, Target
from industrynav_ros.control.motion import STILL, Velocity
from industrynav_ros.control.stops import Stop
from industrynav_ros.navigation.payloads import ActionResult, Command
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Drive
from industrynav_ros.robot.gate import VelocityGate
from industrynav_ros.robot.localization import differ
from industrynav_ros.robot.orders import Order

_HESITATION = 1.0
"""Seconds for a passing fault to clear before an order is given up unbegun."""
MOVED = (0.1, math.radians(10))
_INSIDE_THE_GOAL = 0.9
"""Of its radius, so that the next frame still shows the robot inside."""
_JITTER = 0.02
"""Metres. Odometry's shorter moves are not added up one by one."""
_GOES_WELL = (IntentStatus.DRIVING, IntentStatus.ARRIVED, IntentStatus.CANCELLED)


class StepRunner:
    """One of the four actions is answered at its end. A point is answered under way, and stays in force.

    What stops the robot between two orders is reported for the next one, which is then not driven.
    """

    def __init__(self, gate: VelocityGate, protocol: Protocol, dry_run: bool = False) -> None:
        self.gate, self._protocol, self._dry_run = gate, protocol, dry_run
        self._order = Order(None)
        self._phase: Callable[[float], None] | None = None
        self._result: ActionResult | None = None
        self._in_episode = self._went_on = False
        self._since = self._reported = self._due = self._distance = 0.0
        self._mark = gate.odometry.pose
        self._not_driven: IntentStatus | None = None
        """Why the present order was never driven."""
        self._previous: IntentStatus | None = None

    def begin(self, now: float) -> None:
        self.gate.begin()
        self._in_episode, self._went_on, self._phase = True, False, None
        self._reported, self._distance, self._mark = now, 0.0, self.gate.odometry.pose
        self._result = ActionResult(-1, None, Result.DONE)

    def end(self, now: float) -> None:
        self._in_episode, self._phase = False, None
        self.gate.end(now)

    def obey(self, order: Order, now: float, is_paced: bool = True) -> None:
        """Start an order, in place of any that is unanswered. One outside an episode is ignored.

        Unless it `is_paced`, a point is answered as soon as the controller has taken it.
        """
        if not order.command:
            self.gate.cancel(now)
            if self._phase:
                self._not_driven = (
                    IntentStatus.CANCELLED if self._phase == self._waiting else self._not_driven
                )
                self._phase, self._due = self._finishing, now
        elif self._in_episode:
            self._order, self._phase, self._since, self._not_driven = order, self._waiting, now, None
            self._due = self._reported + self._protocol.decision_period if is_paced else now
            self._previous = self.gate.status if self._went_on else None

    def follow_up(self) -> None:
        """Answer a point once more when it has ended, for a planner that sends no order to hear of that."""
        if self._went_on and not self._phase and not self.gate.is_driving:
            self._phase, self._not_driven, self._previous = self._finishing, None, None

    def step(self, now: float, outside: Stop | None = None) -> Velocity | None:
        """The velocity to send now, if any. `outside` is as for the gate."""
        gate, pose = self.gate, self.gate.odometry.pose
        if gate.is_moving and (moved := pose.distance_to(self._mark)) > _JITTER:
            self._distance, self._mark = self._distance + moved, pose
        if self._phase == self._waiting:
            self._start(now, gate.stop_cause(now, outside))
        if self._is_at_goal():
            gate.cancel(now, IntentStatus.ARRIVED)
        velocity = gate.step(now, outside)
        if self._phase:
            self._phase(now)
        return velocity

    def take_result(self) -> ActionResult | None:
        result, self._result = self._result, None
        return result

    @property
    def _command(self) -> Command:
        assert self._order.command
        return self._order.command

    def _is_at_goal(self) -> bool:
        goal = self._order.goal
        if not goal or isinstance(self._command.action, Action):
            return False
        return self.gate.odometry.pose.distance_to(goal) < _INSIDE_THE_GOAL * self._protocol.goal_radius

    def _waiting(self, _now: float) -> None:
        """The order has yet to start."""

    def _start(self, now: float, stop: Stop | None) -> None:
        gate, target = self.gate, self._order.target
        if target is None:
            gate.cancel(now)
            waits = self._command.cause.is_a_decision
            self._phase, self._due = self._finishing, now + self._protocol.step_duration * waits
            self._not_driven = IntentStatus.ARRIVED if self._command.action is Action.STOP else gate.status
            return
        if isinstance(target, IntentStatus):
            self._phase, self._not_driven = self._pursuing, target
            return
        if self._order.voided_by and not stop:
            self._phase, self._not_driven = self._pursuing, IntentStatus.CANCELLED
            gate.held_by = self._order.voided_by
            return
        stop = stop or (Stop.STALE_ODOMETRY if gate.is_halting else None)
        if stop and not stop.is_final and not gate.halted_by and now - self._since < _HESITATION:
            return
        is_action = isinstance(self._command.action, Action)
        if cause := gate.halted_by or self._hindrance(stop, target, is_action):
            gate.halt(now, cause)
            self._phase, self._due = self._finishing, self._due if cause is Stop.DRY_RUN else now
            self._not_driven = IntentStatus.BLOCKED if cause is Stop.OBSTACLE else IntentStatus.CANCELLED
        else:
            gate.drive(now, target, self._order.keep_out, is_action)
            self._phase = self._acting if is_action else self._pursuing

    def _hindrance(self, stop: Stop | None, target: Target, is_action: bool) -> Stop | None:
        gate, pose = self.gate, self.gate.odometry.pose
        if self._dry_run:
            return Stop.DRY_RUN
        touched = Stop.BUMPER if gate.touches else None  # The planner's frame may be older than the touch.
        was_moved = differ(pose, gate.rested_at, *MOVED) and differ(pose, self._order.pose, *MOVED)
        moved = Stop.MOVED if was_moved and not gate.is_moving else None
        if cause := stop or touched or moved or self._command.stop:
            return cause
        return Stop.OBSTACLE if is_action and gate.obstructs(target) else None

    def _acting(self, now: float) -> None:
        gate = self.gate
        if gate.answer and (gate.answer.refusal or gate.held_by or gate.status is IntentStatus.BLOCKED):
            self._not_driven = gate.answer.refusal
            gate.halt(now, gate.held_by or Stop.OBSTACLE)
        if not gate.is_driving:
            self._phase, self._due = self._finishing, now

    def _pursuing(self, now: float) -> None:
        gate = self.gate
        self._not_driven = self._not_driven or (gate.answer.refusal if gate.answer else None)
        if not gate.is_driving:
            self._phase = self._finishing
            if gate.halted_by or self._is_at_goal():
                self._due = now
        elif now >= self._due and (gate.answer or self._not_driven):
            if self._order.is_last:
                gate.cancel(now)
            else:
                self._report(now)

    def _finishing(self, now: float) -> None:
        if self.gate.is_settled and now >= self._due:
            self._report(now)

    def _report(self, now: float) -> None:
        gate, command = self.gate, self._command
        status, outcome = self._not_driven or gate.status, gate.take_outcome()
        if outcome.is_contact:
            result = Result.BLOCKED
        elif outcome.stop is Stop.OFF_COURSE:
            result = Result.FAULT
        else:
            result = Result.DONE if status in _GOES_WELL and not outcome.stop else Result.HALTED
        self._went_on = gate.is_driving
        if self._distance or gate.is_moving:  # The last piece, which was too short to be added so far.
            self._distance += min(gate.odometry.pose.distance_to(self._mark), _JITTER)
        velocity = gate.odometry.velocity if self._went_on else STILL
        numbers = (now - self._reported, self._distance, *velocity)
        seconds, metres, speed, turn_speed = (round(value, 4) + 0.0 for value in numbers)
        drive = Drive(seconds, metres, speed, turn_speed, status, self._previous)
        self._result = ActionResult(
            command.step, command.action, result, outcome.stop, outcome.touches, drive, self._went_on or None
        )
        self._phase, self._reported, self._distance, self._mark = None, now, 0.0, gate.odometry.pose
