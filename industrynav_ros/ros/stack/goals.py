"""Giving a stack its goal: by the action `navigate_to_pose` where that is served, and else on `goal_pose`."""

from typing import Any

from action_msgs.msg import GoalStatus
from geometry_msgs.msg import PoseStamped
from rclpy.action import ActionClient

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.messages.spatial import MAP
from industrynav_ros.messages.topic import GOAL_POSE, NAVIGATE_TO_POSE
from industrynav_ros.ros.messaging.types import navigate_to_pose_type

ACTION_STATUS = f"{NAVIGATE_TO_POSE}/_action/status"
_LONGEST_REASON = 500
_ENDS = {GoalStatus.STATUS_SUCCEEDED: "reported success", GoalStatus.STATUS_CANCELED: "cancelled the goal"}


class GoalSender:
    """One goal at a time. No method waits, so the node must be spun between them."""

    def __init__(self, node: Any) -> None:
        self._node, self._type = node, navigate_to_pose_type()
        # Volatile, so that a stack which starts later never gets an old goal.
        self._poses = node.create_publisher(PoseStamped, GOAL_POSE.name, 1)
        self._client = self._type and ActionClient(node, self._type, NAVIGATE_TO_POSE)
        self._action = node.resolve_topic_name(NAVIGATE_TO_POSE)
        self._handle: Any = None
        self._request: Any = None
        self._result: Any = None
        self._is_withdrawn = False
        self.name = f"{self._action} or {self._poses.topic_name}"
        """Where the last goal went, or where the first one may go."""

    def is_heard(self) -> bool:
        """Raises InputError for an action that cannot be called here."""
        if not self._is_served():
            return bool(self._poses.get_subscription_count())
        if not self._client:
            raise InputError(f"{self._action} is served, and calling it needs nav2_msgs. Install that.")
        return bool(self._client.server_is_ready())

    def send(self, stamp: int, goal: Point) -> None:
        pose = PoseStamped()
        pose.header.stamp.sec, pose.header.stamp.nanosec = divmod(stamp, 10**9)
        pose.header.frame_id, pose.pose.orientation.w = MAP, 1.0
        pose.pose.position.x, pose.pose.position.y = float(goal.x), float(goal.y)
        self._request = self._handle = self._result = None
        self._is_withdrawn = False
        if self._client and self._is_served():
            self.name, self._request = self._action, self._client.send_goal_async(self._type.Goal(pose=pose))
            self._request.add_done_callback(self._on_answer)
        else:
            self.name = self._poses.topic_name
            self._poses.publish(pose)

    @property
    def is_beyond_recall(self) -> bool:
        """Whether the last goal went to `goal_pose`, which has no way to cancel it."""
        return bool(self.name == self._poses.topic_name)

    @property
    def is_answered(self) -> bool:
        """A goal on `goal_pose` needs no answer."""
        return self._request is None or self._handle is not None

    @property
    def is_rejected(self) -> bool:
        return self._handle is not None and not self._handle.accepted

    @property
    def is_open(self) -> bool:
        """Whether an action may still be under way."""
        return self._request is not None and self.outcome() is None

    def outcome(self) -> str | None:
        """How the stack has ended the action, in words that follow its name. None until then."""
        if self.is_rejected:
            return "rejected the goal"
        if self._result is None or not self._result.done():
            return None
        reply = self._result.result()
        # Humble's result has neither field.
        code, text = getattr(reply.result, "error_code", 0), getattr(reply.result, "error_msg", "")
        coded = f" with error code {code}" if code else ""
        reason = f": {text[:_LONGEST_REASON].rstrip('.')}" if text else ""
        return _ENDS.get(reply.status, "aborted the goal") + coded + reason

    def withdraw(self) -> None:
        """Cancel the action, as soon as it is accepted."""
        if self._handle is not None and self.is_open and not self._is_withdrawn:
            self._handle.cancel_goal_async()
        self._is_withdrawn = True

    def _is_served(self) -> bool:
        return bool(self._node.count_publishers(ACTION_STATUS))

    def _on_answer(self, request: Any) -> None:
        handle, is_current = request.result(), request is self._request
        if handle.accepted and (self._is_withdrawn or not is_current):
            handle.cancel_goal_async()
        if is_current:
            self._handle = handle
            self._result = handle.get_result_async() if handle.accepted else None
