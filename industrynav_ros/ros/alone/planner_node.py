"""From the camera, `odom` and `goal_pose`, one `cmd_action`; the next after `action_result` or a period."""

import logging
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Intent
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.text import one_line
from industrynav_ros.messages.health import Level
from industrynav_ros.messages.topic import text_topic
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.intents import action_text
from industrynav_ros.navigation.payloads import Answer
from industrynav_ros.robot.alone.goals import PlacedGoal
from industrynav_ros.robot.alone.planner import Outcome, Planning, Pursuit, read_outcome
from industrynav_ros.robot.alone.settings import PlannerParameters
from industrynav_ros.ros.alone.inputs import Inputs
from industrynav_ros.ros.alone.senses import PlannerFrame, PlannerSensors
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

T = TypeVar("T")
log = logging.getLogger(__name__)

RESULT = text_topic(topics.ACTION_RESULT.name)
_POLL = 0.02
_USUAL_WAIT = 1.0
"""Seconds for the next frame to come, which are not worth a word on `diagnostics`."""
_LEAVING = 1.0
"""Seconds for the last stop to be heard, and for the planner to close."""


def run(io: StandaloneIO, settings: PlannerParameters) -> None:
    with TemporaryDirectory(prefix="industrynav-", ignore_cleanup_errors=True) as folder:
        planning = Planning(settings, Path(folder))
        with closing(_PlannerNode(io, settings, planning)) as node:
            node.serve()


class _GoalEnded(Exception):
    def __init__(self, reason: str, level: Level = Level.OK) -> None:
        self.reason, self.level = reason, level


class _PlannerNode:
    """The planner has a thread of its own, so that sensors, goals and arrival are heard while it thinks."""

    def __init__(self, io: StandaloneIO, settings: PlannerParameters, planning: Planning) -> None:
        self._io, self._planning, self._period = io, planning, settings.result_timeout
        self._inputs = Inputs(io)
        self._senses = PlannerSensors(self._inputs, settings)
        self._course, self._thinker = self._senses.course, ThreadPoolExecutor(1, "planner")
        self._goal: PlacedGoal | None = None
        self._pursuit: Pursuit | None = None
        self._ending: _GoalEnded | None = None
        self._outcome: Outcome | None = None
        self._answered_at = -math.inf
        io.advertise([topics.CMD_ACTION, topics.DECISION])
        io.listen(RESULT, self._on_result)

    def serve(self) -> None:
        while True:
            self._await(lambda: self._course.goal() is not self._goal)
            goal = self._goal = self._course.goals.current
            assert goal
            log.info("%s: to (%.2f, %.2f) in %s.", goal.id, *goal.point, one_line(goal.frame))
            self._ending = None
            try:
                self._drive(goal)
            except _GoalEnded as ending:
                self._end(goal, ending)

    def close(self) -> None:
        if self._course.goals.is_under_way:
            self._command(Action.STOP, self._io.now())
            self._io.flush(_LEAVING)
        self._planning.backends.close()  # This breaks a request off.
        if self._pursuit:
            wait([self._thinker.submit(self._pursuit.close)], _LEAVING)
        self._thinker.shutdown(wait=False)

    def _drive(self, goal: PlacedGoal) -> None:
        sight = self._await_sight(goal, -math.inf, None)
        pursuit = self._pursuit = self._planning.pursue(goal, sight.frame.pose, sight.mount)
        if not sight.mount:
            log.warning("Nothing places the camera, so it is taken to be the benchmark's. Set camera.height.")
        while pursuit.steps < self._planning.protocol.max_steps:
            answer = self._decide(goal, pursuit, sight)
            if self._senses.fault():  # They ceased while the planner thought, so its answer is not sent.
                sight = self._await_sight(goal, -math.inf, None)
                continue
            self._command(answer.action or Action.STOP, sight.stamps.rgb)
            outcome, before = self._await_outcome(goal), sight.frame.pose
            after = (self._answered_at, outcome.stamp) if outcome else (-math.inf, None)
            sight = self._await_sight(goal, *after)
            pursuit.note(answer.action, before, sight.frame.pose, outcome)
        raise _GoalEnded(f"Gave up after max_steps, {pursuit.steps} decisions.", Level.WARN)

    def _decide(self, goal: PlacedGoal, pursuit: Pursuit, sight: PlannerFrame) -> Answer:
        thinking = self._thinker.submit(pursuit.decide, sight.frame, sight.stamps, self._inputs.seconds())
        self._await(thinking.done, goal)
        answer = thinking.result()
        self._io.publish(sight.stamps.rgb, [(topics.DECISION, answer)])
        if answer.lasting:
            raise InputError(answer.error)
        if answer.status == "outage":
            raise _GoalEnded(f"Gave up. {answer.error}", Level.ERROR)
        if answer.gives_up:
            raise _GoalEnded(f"Gave up. {answer.reasoning[:200]}", Level.WARN)
        return answer

    def _command(self, intent: Intent, stamp: int) -> None:
        self._outcome = None
        self._io.publish(stamp, [(topics.CMD_ACTION, action_text(intent, stamp))])

    def _await_outcome(self, goal: PlacedGoal) -> Outcome | None:
        sent = self._inputs.seconds()
        # Simulated time can also jump back.
        self._await(lambda: self._outcome or abs(self._inputs.seconds() - sent) >= self._period, goal)
        return self._outcome

    def _await_sight(self, goal: PlacedGoal, after: float, stamp: int | None) -> PlannerFrame:
        """No decision is asked for, or paid for, that nobody would hear."""

        def awaited() -> list[str]:
            if self._io.is_watched(topics.CMD_ACTION):
                return self._senses.awaited(after, stamp)
            return [f"a subscriber to {self._io.node.resolve_topic_name(topics.CMD_ACTION.name)}"]

        def look() -> PlannerFrame | None:
            return None if awaited() else self._senses.look(goal)

        return self._await(look, goal, awaited)

    def _await(
        self,
        find: Callable[[], T | None],
        goal: PlacedGoal | None = None,
        awaited: Callable[[], list[str]] = list,
    ) -> T:
        """Spin until something is found. Raises _GoalEnded once `goal` is reached or replaced."""
        began = time.monotonic()
        while True:
            if goal and self._course.goal() is not goal:
                raise _GoalEnded("A new goal took its place.")
            pose = self._course.pose(goal) if goal else None
            if goal and pose and pose.distance_to(goal.point) <= self._planning.protocol.goal_radius:
                raise _GoalEnded("Arrived.")
            if found := find():
                return found
            self._report(awaited() if time.monotonic() > began + _USUAL_WAIT else [])
            self._io.spin(_POLL)

    def _end(self, goal: PlacedGoal, ending: _GoalEnded) -> None:
        """A newer goal takes over without a stop."""
        if ending.level is Level.OK:
            log.info("%s: %s", goal.id, ending.reason)
        if self._course.goals.current is goal:
            self._ending, self._course.goals.is_under_way = ending, False
            self._command(Action.STOP, self._io.now())
        if pursuit := self._pursuit:
            self._pursuit, closed = None, self._thinker.submit(pursuit.close)
            self._await(closed.done)
            closed.result()

    def _report(self, awaited: list[str]) -> None:
        senses, goals, ending = self._senses, self._course.goals, self._ending
        idle = f"Waiting for a goal on {self._course.goal_topic}."
        if fault := senses.fault() or senses.problem:
            self._inputs.report([], Level.ERROR, fault)
        elif goals.refusal:
            self._inputs.report(senses.missing, Level.WARN, goals.refusal)
        elif ending:
            self._inputs.report([], ending.level, f"{ending.reason} {idle}")
        elif goals.current is None:
            self._inputs.report([*senses.missing, self._course.goal_topic])
        else:
            self._inputs.report(senses.missing or awaited, Level.OK, f"Driving to {goals.current.id}.")

    def _on_result(self, _stamp: int, text: str) -> None:
        if self._outcome is None:
            self._outcome, self._answered_at = read_outcome(text), time.monotonic()
