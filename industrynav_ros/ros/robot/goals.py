"""Taking goals from `goal_pose`, `instruction` and the action `navigate_to_pose`, which is answered."""

import logging
import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionServer, CancelResponse
from rclpy.duration import Duration
from std_msgs.msg import String

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose, is_near
from industrynav_ros.messages.spatial import frame_of, planar_pose
from industrynav_ros.messages.topic import GOAL_POSE, INSTRUCTION, NAVIGATE_TO_POSE
from industrynav_ros.robot.goal import (
    CANCELLED,
    REPEAT_PAUSE,
    REPLACED,
    Goal,
    RepeatFilter,
    place_refusal,
    read_instruction,
)
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.messaging.node_io import NodeIO, steady_timer
from industrynav_ros.ros.messaging.types import navigate_to_pose_type

log = logging.getLogger(__name__)
_POLL, _FEEDBACK_PERIOD, _FAREWELL = 0.05, 0.2, 0.3
_UNKNOWN_ERROR = 9000
"""Nav2's code for a failure that has none of its own."""


class GoalProgress(NamedTuple):
    frame: str
    pose: Pose
    remaining: float
    """In metres."""
    speed: float
    """That the robot can keep up."""


class _Call(NamedTuple):
    handle: Any
    began: float


class _Server(ActionServer):  # type: ignore[misc]
    """It runs no callback for the length of a goal. One that awaits could starve the node's subscriptions."""

    def __init__(self, node: Any, kind: Any, on_goal: Callable[[Any], None]) -> None:
        accept = CancelResponse.ACCEPT
        super().__init__(node, kind, NAVIGATE_TO_POSE, on_goal, cancel_callback=lambda _: accept)
        self._on_goal = on_goal

    def notify_execute(self, goal_handle: Any, _callback: Any = None) -> None:
        self._on_goal(goal_handle)

    def send_result(self, handle: Any, result: Any) -> None:
        super().notify_execute(handle, lambda _: result)


class GoalServer:
    """One goal is `active`, and the newest other one is `waiting`. The node must be spun on one thread.

    `halt` is called when the active goal is withdrawn. A cancel is answered once the robot `is_at_rest`.
    """

    def __init__(
        self,
        io: NodeIO,
        halt: Callable[[], None],
        is_at_rest: Callable[[], bool],
        progress: Callable[[], GoalProgress | None],
    ) -> None:
        self._io, self._halt, self._is_at_rest, self._progress = io, halt, is_at_rest, progress
        self.active: Goal | None = None
        self.waiting: Goal | None = None
        self._calls: dict[Goal, _Call] = {}
        self._feedback_due = 0.0
        self._repeats, self._has_told_of_repeats = RepeatFilter(), False
        steady_timer(io.node, _POLL, self._poll)
        # It is volatile, so a goal that was latched earlier never sets the robot going.
        self.names = io.node.create_subscription(PoseStamped, GOAL_POSE.name, self._on_pose, 1).topic_name
        self._type = navigate_to_pose_type()
        if not self._type:
            lack = f"nav2_msgs is not installed, so {NAVIGATE_TO_POSE} is not served."
            log.warning("%s Goals on %s work without it.", lack, self.names)
            return
        self._server = _Server(io.node, self._type, self._on_call)
        self.names += f" or {io.node.resolve_topic_name(NAVIGATE_TO_POSE)}"

    def take_instructions(self, refusal: str = "") -> None:
        """Also take jobs in words. With a `refusal`, each is dropped for that reason."""

        def on_text(message: Any) -> None:
            try:
                if refusal:
                    raise InputError(refusal)
                self._add_unless_repeated(
                    Goal("", None, time.time_ns(), brief=read_instruction(message.data))
                )
            except InputError as error:
                log.warning("The instruction is dropped. %s", error)

        # Volatile too.
        name = self._io.node.create_subscription(String, INSTRUCTION.name, on_text, 1).topic_name
        self.names += "" if refusal else f", or an instruction on {name}"

    def take(self) -> Goal | None:
        """Make the waiting goal the active one."""
        self.active, self.waiting = self.waiting, None
        return self.active

    def finish(self, failure: str = "") -> None:
        """Answer the active goal: with success, or with why it has failed."""
        if goal := self.active:
            self._answer(goal, goal.withdrawn or failure)
        self.active = None

    def drop_waiting(self, reason: str, given_before: float = math.inf) -> None:
        if (goal := self.waiting) and goal.given < given_before:
            self._answer(goal, reason)
            self.waiting = None

    def withdraw_all(self, reason: str) -> None:
        """Halt the robot on its way to the active goal, and see that no waiting one sets it going again."""
        self.drop_waiting(reason)
        if self.active:
            self._withdraw(self.active, reason)

    def close(self, reason: str) -> None:
        """A client would otherwise wait for ever."""
        for goal in list(self._calls):
            self._answer(goal, reason)
        if self._type:
            self._io.spin(_FAREWELL)

    def _on_pose(self, message: Any) -> None:
        goal = _read_goal(message)
        if isinstance(goal, str):
            log.warning("The goal is dropped. %s", goal)
        else:
            goal.heading = None
            self._add_unless_repeated(goal)

    def _on_call(self, handle: Any) -> None:
        goal = _read_goal(handle.request.pose)
        if isinstance(goal, str):
            log.warning("The goal is dropped. %s", goal)
            self._conclude(handle, goal)
            return
        if handle.request.behavior_tree:
            log.warning("The goal names a behavior_tree, which is ignored.")
        self._calls[goal] = _Call(handle, clock.now())
        self._add(goal)

    def _add_unless_repeated(self, goal: Goal) -> None:
        is_repeat = self._repeats.is_repeat(goal, time.monotonic())
        if not is_repeat:
            self._add(goal)
        elif not self._has_told_of_repeats:
            log.info("A repeated goal is ignored. To give it anew, pause for %g s first.", REPEAT_PAUSE)
        self._has_told_of_repeats = is_repeat

    def _add(self, goal: Goal) -> None:
        self.drop_waiting(REPLACED)
        self.waiting = goal
        if self.active:
            self._withdraw(self.active, REPLACED)
            self._answer(self.active, REPLACED)

    def _withdraw(self, goal: Goal, reason: str) -> None:
        if not goal.withdrawn:
            goal.withdrawn = reason
            self._halt()

    def _poll(self) -> None:
        self._repeats.listen(time.monotonic())
        for goal, call in list(self._calls.items()):
            if not call.handle.is_cancel_requested:
                if goal is self.active and clock.now() > self._feedback_due:
                    self._send_feedback(call)
            elif goal is self.waiting:
                self.drop_waiting(CANCELLED)
            elif goal.withdrawn and self._is_at_rest():
                self._answer(goal, CANCELLED)
            else:
                self._withdraw(goal, CANCELLED)

    def _send_feedback(self, call: _Call) -> None:
        if not (progress := self._progress()):
            return
        self._feedback_due, feedback = clock.now() + _FEEDBACK_PERIOD, self._type.Feedback()
        header, pose = feedback.current_pose.header, feedback.current_pose.pose
        header.stamp, header.frame_id = self._io.node.get_clock().now().to_msg(), progress.frame
        pose.position.x, pose.position.y = float(progress.pose.x), float(progress.pose.y)
        half_yaw = progress.pose.yaw / 2
        pose.orientation.z, pose.orientation.w = math.sin(half_yaw), math.cos(half_yaw)
        feedback.navigation_time = Duration(seconds=clock.now() - call.began).to_msg()
        seconds = min(progress.remaining / progress.speed, 1e9)
        feedback.estimated_time_remaining = Duration(seconds=seconds).to_msg()
        feedback.distance_remaining = float(progress.remaining)
        call.handle.publish_feedback(feedback)

    def _answer(self, goal: Goal, failure: str) -> None:
        if call := self._calls.pop(goal, None):
            self._conclude(call.handle, failure)

    def _conclude(self, handle: Any, failure: str) -> None:
        result = self._type.Result()
        if not failure:
            handle.succeed()
        elif handle.is_cancel_requested:
            handle.canceled()
        else:
            handle.abort()
            # Humble's result has neither field, and early Jazzy's no message.
            for name, value in (("error_code", _UNKNOWN_ERROR), ("error_msg", failure)):
                if hasattr(result, name):
                    setattr(result, name, value)
        self._server.send_result(handle, result)


def _read_goal(message: Any) -> Goal | str:
    """The goal, or why the message is none. A null quaternion gives no heading."""
    position, q = message.pose.position, message.pose.orientation
    if refusal := place_refusal(position.x, position.y):
        return refusal
    if not is_near((q.w, q.x, q.y, q.z)):
        return "Its orientation is no number."
    heading = planar_pose(position, q).yaw if q.w or q.x or q.y or q.z else None
    return Goal(frame_of(message), Point(position.x, position.y), time.time_ns(), heading)
