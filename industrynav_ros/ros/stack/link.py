"""The simulator's side of the connection to a stack: one clock, the sensors, `cmd_vel` and the goals."""

import logging
import math
import time
from collections.abc import Callable, Iterable
from typing import Any

from industrynav_ros.control.controller import PERIOD
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.messages.topic import CMD_VEL, Post
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.sim.overview import mover_boxes
from industrynav_ros.robot.realtime.clock import TickClock
from industrynav_ros.robot.realtime.scored_base import ScoredBase
from industrynav_ros.ros.live.streaming import VelocitySubscriber
from industrynav_ros.ros.messaging.node_io import NodeIO, countdown
from industrynav_ros.ros.stack.goals import GoalSender
from industrynav_ros.ros.stack.guard import signs_of_a_base

log = logging.getLogger(__name__)
_DISCOVERY = 2.0
"""Seconds for which the graph is only watched. Our sensors would mislead a real robot too."""
_GUARD_PERIOD = 0.1
_FAREWELL = 3.0
_SHOWN_SIGNS = 5


class StackLink:
    """It lasts for the whole run, and its thread alone spins the node."""

    def __init__(self, io: NodeIO, settings: Settings) -> None:
        self.io, self._shows_movers = io, settings.rviz
        self.clock = TickClock(PERIOD, settings.real_time_factor)
        self.goals = GoalSender(io.node)
        self.cmd_vel: str = io.node.resolve_topic_name(CMD_VEL.name)
        self.obey: Callable[[float, float], None] | None = None
        """Takes each velocity. Between two episodes there is none."""
        self.has_driven = False
        """Whether the stack has ever answered a goal with a velocity."""
        self._guarded_at = -math.inf
        VelocitySubscriber(io.node, self._on_twist)

    def look_around(self) -> None:
        """Call it before anything is published."""
        self.io.spin(_DISCOVERY)
        self.guard()

    def guard(self) -> None:
        """Raise an InputError if a goal could move a real robot."""
        self._guarded_at = time.monotonic()
        if not (signs := signs_of_a_base(self.io.node)):
            return
        self.goals.withdraw()
        reason = f"No goal is sent, since it could move a real robot: {'; '.join(signs[:_SHOWN_SIGNS])}."
        if self.goals.is_beyond_recall:
            reason += " Stop the stack now: it has a goal from goal_pose, which cannot be cancelled."
        raise InputError(
            f"{reason} Only the simulator may be the base in {self.io.node.get_namespace()}. "
            "End that node, or run the stack in another --namespace."
        )

    def send_goal(self, goal: Point) -> None:
        self.guard()
        self.goals.send(self.clock.stamp, goal)

    def missing(self) -> list[str]:
        """What the stack lacks to be driven."""
        lacks = [] if self.goals.is_heard() else [f"a node that takes goals on {self.goals.name}"]
        if not self.io.node.count_publishers(self.cmd_vel):
            lacks.append(f"a publisher of {self.cmd_vel}")
        return lacks

    def await_tick(self) -> float:
        """Take messages in until the next tick is due. Returns the world seconds by which it is late."""
        if time.monotonic() - self._guarded_at > _GUARD_PERIOD:
            self.guard()
        self.io.spin(self.clock.until_tick())
        return self.clock.lag()

    def hold(self, base: ScoredBase) -> None:
        """One tick in which the clock runs and the sensors stream, but the world stands still."""
        self.await_tick()
        self.clock.skip_missed()
        self.publish_tick(base)

    def publish_tick(self, base: ScoredBase) -> None:
        self.clock.tick()
        is_seen = [self.io.is_watched(topic) for topic in (topics.DEPTH, topics.RGB)]
        self.publish(base.posts(with_pictures=any(is_seen)))
        if self._shows_movers and self.io.is_watched(topics.MARKERS):
            self.publish([(topics.MARKERS, mover_boxes(base.scene))])

    def publish(self, posts: Iterable[Post]) -> None:
        self.io.publish(self.clock.stamp, posts)

    def close(self) -> None:
        """However the run ends, it leaves no action under way. A stack may need the clock to cancel."""
        self.obey = None
        self.goals.withdraw()
        for _ in countdown(_FAREWELL):
            if not self.goals.is_open:
                return
            self.io.spin(min(self.clock.until_tick(), PERIOD))
            if self.clock.lag() >= 0:
                self.clock.skip_missed()
                self.clock.tick()
                self.publish([(topics.CLOCK, None)])
        log.warning("%s has not confirmed that the last goal is cancelled.", self.goals.name)

    def _on_twist(self, twist: Any) -> None:
        if self.obey:
            self.has_driven = True
            self.obey(twist.linear.x, twist.angular.z)
