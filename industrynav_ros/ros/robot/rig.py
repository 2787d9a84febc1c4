"""An episode's steps on a robot: each command becomes an order to base_node."""

import logging
import math
import time
from dataclasses import replace
from typing import NamedTuple

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.control.intents import IntentStatus, Pixel, Target
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.readings import DepthView
from industrynav_ros.core.text import one_line
from industrynav_ros.messages.topic import Post
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.payloads import ActionRequest, Answer, Command
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.records import Ending, StepRecord
from industrynav_ros.navigation.report.story import deed
from industrynav_ros.navigation.sequence import Reading
from industrynav_ros.robot.contact_sites import ContactSites
from industrynav_ros.robot.drivers import Limits
from industrynav_ros.robot.goal import Goal
from industrynav_ros.robot.heartbeats import STEPS_ARE_KEPT
from industrynav_ros.robot.localization import in_other_frame
from industrynav_ros.robot.mission import ending_by
from industrynav_ros.robot.orders import ORDER, Order, final_turn, target_of
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.episode.rig import EPISODE_PATIENCE, GraphRig, expecting
from industrynav_ros.ros.messaging.graph_io import GraphIO

log = logging.getLogger(__name__)
_SHOWN_REASONING = 200


class Trip(NamedTuple):
    """What a robot's episode has beyond a simulated one."""

    goal: Goal
    heading: float | None
    """To end with, in the episode's frame."""
    sites: ContactSites
    limits: Limits


class RobotRig(GraphRig):
    advice = STEPS_ARE_KEPT

    def __init__(
        self, ros: GraphIO, job: EpisodeJob, action_timeout: float, trip: Trip, sensors: Sensors
    ) -> None:
        super().__init__(ros, job, ros.io.now(), action_timeout)
        self._trip, self._sensors = trip, sensors
        self._patience = math.inf if clock.is_simulated() else 2 * EPISODE_PATIENCE
        """The watchdog ends the run long before such a wait does. A simulator may be paused for ever."""
        self.ended_by: Stop | None = None
        self.ended_at = 0
        """The stop that has ended the episode, and the stamp at which we heard of it."""

    def reset(self) -> Reading:
        episode = self._job.episode
        goal: list[Post] = [(topics.FRAMED_GOAL, (episode.frame, episode.goal))] if episode.goal else []
        self._ros.publish(self.stamp, [(topics.EPISODE, self._job.state()), *goal])
        return self._read(self._patience)

    def ask(self, request: ActionRequest) -> Answer:
        """A stranger's node reads the drivers' topics, so it gets their stamps and their frame."""
        if self._job.agent.planner == EXTERNAL and request.goal:
            request = replace(request, goal=in_other_frame(self._sight.odom, self._pose, request.goal))
        return super().ask(replace(request, stamps=self._sight.stamps))

    def execute(self, command: Command) -> Reading:
        episode, pose, odometry = self._job.episode, self._pose, self._sight.odom
        command = self._trip.sites.guard(command, pose)
        ends_at = None if episode.protocol.stop_is_final else episode.goal
        order = Order(
            *(command, odometry, self._target(command), self._trip.sites.near(pose, odometry)),
            goal=ends_at and in_other_frame(odometry, pose, ends_at),
            is_last=command.step + 1 >= episode.protocol.max_steps,
        )
        self._ros.publish(self.stamp, [(ORDER, order), (topics.COMMAND, command)])
        return self._read(self._patience)

    def finish(self, ending: Ending) -> None:
        if self._job.episode.localized and not self._sensors.localization_frame():
            log.warning("Localisation has fallen silent on TF, so the last poses are by odometry alone.")
            self._job = replace(self._job, episode=replace(self._job.episode, localized=False))
        super().finish(ending)

    def store(self, record: StepRecord) -> None:
        super().store(record)
        result = f", {record.result} ({record.stop})" if record.stop else ""
        if record.drive and record.drive.status.is_refusal:
            result += f", refused ({record.drive.status})"
        if record.touches:
            log.warning("Something touched the bumper while the robot stood. That counts as a contact.")
        goal = self._job.episode.goal
        left = f" {record.pose_after.distance_to(goal):.2f} m to go." if goal else ""
        why = "" if record.cause is Cause.ARRIVAL else one_line(record.reasoning[:_SHOWN_REASONING])
        log.info(
            "Step %d: %s%s.%s %s",
            record.step + 1,
            deed(record.action, record.cause),
            result,
            left,
            why,
        )

    def _target(self, command: Command) -> Target | IntentStatus | None:
        episode, odometry, limits = self._job.episode, self._sight.odom, self._trip.limits
        if self._trip.goal.withdrawn:
            return None
        is_closing = command.cause is Cause.ARRIVAL or (
            episode.protocol.stop_is_final and command.proposed is Action.STOP
        )
        if is_closing and episode.has_arrived(self._pose) and not self.ended_by:
            return final_turn(self._trip.heading, self._pose, odometry, episode.protocol, limits)
        view = None
        if isinstance(command.action, Pixel):
            with expecting("safety_monitor_node", self._patience, self.advice):
                depth = self._ros.at(topics.DEPTH, self.stamp, self._patience)
                view = DepthView(
                    depth, self._ros.at(topics.CAMERA_INFO, self.stamp, self._patience), episode.mount
                )
        return target_of(command.action, odometry, view, episode.protocol, limits)

    def _read(self, patience: float) -> Reading:
        ros = self._ros
        with expecting("base_node", patience, self.advice):
            self.stamp, done = ros.take(topics.ACTION_RESULT, timeout=patience)
        with expecting("safety_monitor_node", patience, self.advice):
            self._pose = ros.at(topics.ODOM, self.stamp, patience)
            self._sight = ros.at(topics.SIGHT, self.stamp, patience)
            safety = ros.at(topics.SAFETY, self.stamp, patience)
        # A robot that is still under way gets one more step, which brings it to rest and reports any contact.
        withdrawn = "" if done.goes_on else self._trip.goal.withdrawn
        ending = Ending("cut", withdrawn) if withdrawn else None
        if self._sight.stop:
            ending = ending_by(self._sight.stop, has_steps=done.action is not None)
            self.ended_by, self.ended_at = self._sight.stop, time.time_ns()
        return Reading(
            *(self.stamp, self._pose, safety, done.result),
            stop=done.stop,
            ending=ending,
            touches=done.touches,
            ended_by=self._sight.stop,
            drive=done.drive,
            goes_on=bool(done.goes_on),
        )
