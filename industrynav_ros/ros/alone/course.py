"""`odom` and `goal_pose`: where the robot is, and where it is to go."""

import time
from collections.abc import Callable
from typing import Any

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.messages.sensors import read_motion
from industrynav_ros.messages.spatial import frame_of, goal_message
from industrynav_ros.messages.topic import GOAL_POSE, Topic
from industrynav_ros.messages.types import stamp_of
from industrynav_ros.navigation import topics
from industrynav_ros.robot.alone.goals import Goals, PlacedGoal
from industrynav_ros.robot.localization import pose_in
from industrynav_ros.ros.alone.inputs import Feed, Inputs


def _read_goal(goal: Any) -> tuple[int, tuple[str, Point]]:
    return stamp_of(goal), (frame_of(goal), Point(goal.pose.position.x, goal.pose.position.y))


GOAL = Topic[tuple[str, Point]](
    GOAL_POSE.name, GOAL_POSE.types[0], lambda stamp, goal: goal_message(stamp, goal[1], goal[0]), _read_goal
)


class Course:
    """`on_odometry` and `on_goal` are called after each such message. `queue` is how many poses may wait.

    The subscription to goals is volatile, so one that was latched earlier never sets a robot going.
    """

    def __init__(
        self,
        inputs: Inputs,
        timeout: float,
        on_odometry: Callable[[], None] = lambda: None,
        on_goal: Callable[[], None] = lambda: None,
        queue: int = 1,
    ) -> None:
        self._tf, self.goals, self._on_goal = inputs.tf, Goals(), on_goal
        odom = {topics.ODOM.name: topics.ODOM.type}
        self.odom = Feed(inputs, odom, read_motion, timeout, lambda _: on_odometry(), queue)
        listener = inputs.io.subscribe_as(GOAL, GOAL.name, self._receive_goal, quiet=False)
        self.goal_topic: str = listener.topic_name

    def odometry(self) -> Sample[Odometry] | None:
        """None while it is stale."""
        return None if self.fault() else self.odom.newest()

    def fault(self) -> str | None:
        """The base's clock is the one by which the others are judged, so it is never called late."""
        return self.odom.fault(self.odom.newest())

    def goal(self) -> PlacedGoal | None:
        """The newest goal that odometry and TF have placed."""
        if odometry := self.odometry():
            self.goals.place(self._tf.tree, odometry, self._tf.live_frames(), time.monotonic())
        return self.goals.current

    def pose(self, goal: PlacedGoal) -> Pose | None:
        """In that goal's frame. None while odometry is stale."""
        odometry = self.odometry()
        return pose_in(goal.frame, self._tf.tree, odometry) if odometry else None

    def _receive_goal(self, _stamp: int, goal: tuple[str, Point]) -> None:
        self.goals.hear(*goal, time.monotonic())
        self._on_goal()
