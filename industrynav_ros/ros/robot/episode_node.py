"""The owner of a robot's run: each goal becomes an episode, which runs as a simulated one does."""

import logging
import math
import time
from dataclasses import replace
from typing import Any, NamedTuple

from geometry_msgs.msg import PoseStamped

from industrynav_ros.control.actions import Cause
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.core.text import one_line
from industrynav_ros.messages.spatial import frame_of
from industrynav_ros.messages.topic import GOAL_POSE, Post
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.payloads import ActionRequest, Answer, Command, Reset
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.records import Ending, StepRecord
from industrynav_ros.navigation.report.story import deed
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.robot.contact_sites import ContactSites
from industrynav_ros.robot.heartbeats import STEPS_ARE_KEPT, node_lost
from industrynav_ros.robot.localization import in_other_frame, place_goal, pose_in
from industrynav_ros.robot.mission import Mission, ending_by, plan_mission, run_mission
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.episode.costs import serve_campaign
from industrynav_ros.ros.episode.external import await_monitor, await_planner
from industrynav_ros.ros.episode.owner import await_viewer, planner_facts, planning_again, report
from industrynav_ros.ros.episode.rig import EPISODE_PATIENCE, GraphRig, expecting
from industrynav_ros.ros.graph import CAMERA, graph_of
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.membership import announced, convene, refuse_rivals
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.process import NodeLostError
from industrynav_ros.ros.robot.heartbeats import beating, monitor_heartbeats

log = logging.getLogger(__name__)
MAX_GOAL_DISTANCE = 1e7
_POLL = 0.05
_SHOWN_REASONING = 200
_MAP_PATIENCE = 2.0
"""Seconds from the start for localisation to be heard on TF, before a goal is pinned without it."""


class Goal(NamedTuple):
    frame: str
    place: Point
    given: int
    """Its stamp. An emergency stop that was still pressed then, or later, outranks it."""


def run(io: NodeIO, settings: RobotSettings) -> None:
    with planning_again():
        plan, robot = plan_mission(settings), settings.robot()

    def drive(mission: Mission) -> None:
        io.output(mission.path)
        ros = GraphIO(io, graph_of(plan, on_a_robot=True, folders={plan.rows[0].label: mission.path}))
        with announced([ros]):
            try:
                convene(ros, planner_facts(plan.rows))
                with beating(ros, robot.safety):
                    _run_mission(ros, settings, robot, mission, began)
            except NodeLostError:
                raise NodeLostError(str(node_lost("Another node of the run has ended."))) from None

    began = time.time_ns()
    report(io, run_mission(robot, plan, drive))


def _run_mission(ros: GraphIO, settings: RobotSettings, robot: Robot, mission: Mission, began: int) -> None:
    dispatcher = _Dispatcher(ros, robot, mission, settings.action_timeout)
    serve_campaign(ros, mission)
    ros.listen(CAMERA, lambda _, mount: mission.note_camera(mount))
    while not mission.camera():
        ros.spin_once(_POLL)
    if settings.rviz:
        await_viewer(ros)
    if not ros.graph.monitor:
        await_monitor(ros, settings.action_timeout)
    if not ros.graph.planner:
        await_planner(ros, settings.action_timeout)
    if robot.goal is None:
        dispatcher.serve()
    else:
        dispatcher.drive(dispatcher.accept(Goal(robot.goal_frame or "", Point(*robot.goal), began)))


class _Dispatcher:
    def __init__(self, ros: GraphIO, robot: Robot, mission: Mission, action_timeout: float) -> None:
        self._ros, self._robot, self._mission, self._action_timeout = ros, robot, mission, action_timeout
        self._sensors = Sensors(ros.node, robot.drivers, {"odom", "tf"}, self._on_odometry)
        self._heartbeats = monitor_heartbeats(ros, robot.safety)
        self._goals: list[Goal] = []
        self._first_odometry = math.inf

    def serve(self) -> None:
        """The subscription is volatile, so a goal that was latched earlier never sets the robot going."""
        goals = self._ros.node.create_subscription(PoseStamped, GOAL_POSE.name, self._on_goal, 1)
        while True:
            log.info(
                "Waiting for a goal on %s. Give one with RViz's goal tool; Ctrl-C ends the run.",
                goals.topic_name,
            )
            while not self._goals:
                self._ros.spin(_POLL)
                refuse_rivals(self._ros)
            try:
                job = self.accept(self._goals.pop())
            except IndustryNavError as error:
                log.warning("The goal is dropped. %s", error)
                self._goals.clear()
                continue
            self.drive(job)
            if reason := self._mission.reason_to_halt(job.key):
                raise IndustryNavError(reason)

    def accept(self, goal: Goal) -> EpisodeJob:
        self._ros.publish(goal.given, [(topics.RESET, Reset())])
        with expecting("safety_monitor_node", 2 * EPISODE_PATIENCE, STEPS_ARE_KEPT):
            if refusal := self._ros.at(topics.RESET_RESULT, goal.given, 2 * EPISODE_PATIENCE).refusal:
                raise IndustryNavError(f"Not started, because of {Stop.ESTOP}: {refusal}")
        deadline = time.monotonic() + self._robot.safety.patience
        while True:
            self._ros.spin(_POLL)
            try:
                return self._job(goal, may_wait=time.monotonic() < deadline)
            except _NotYet:
                continue

    def drive(self, job: EpisodeJob) -> None:
        episode = job.episode
        log.info(
            "%s: to (%.2f, %.2f) in %s, %.1f m away.",
            *(episode.id, *episode.goal, one_line(episode.frame), episode.start.distance_to(episode.goal)),
        )
        if not episode.localized:
            log.info("No localisation is on TF, so the goal is judged by odometry alone, which drifts.")
        rig = _RobotRig(
            self._ros, job, self._action_timeout, self._goals, self._sites(episode.frame), self._sensors
        )
        run_episode(job, rig, self._mission)

    def _sites(self, home: str) -> ContactSites:
        sites = ContactSites(self._robot.protocol, self._robot.safety, self._robot.drivers.base.footprint)
        for frame, pose in self._mission.collisions():
            if not sites.add(pose, frame, home, self._sensors.tree):
                log.warning(
                    "The robot once hit something at (%.2f, %.2f) in %s. TF lacks that frame, so it cannot "
                    "keep away from there.",
                    *(pose.x, pose.y, one_line(frame)),
                )
        return sites

    def _job(self, goal: Goal, may_wait: bool) -> EpisodeJob:
        stop = self._heartbeats.stop(time.monotonic())
        odometry, tree = self._sensors.odom(), self._sensors.tree
        if stop or self._heartbeats.base.moving or not odometry:
            # The base has yet to hear that an emergency stop was released. A new one would stay latched.
            if may_wait and not (stop and stop.is_final and stop is not Stop.ESTOP):
                raise _NotYet
            raise IndustryNavError(
                f"Not started, because of {stop.explained()}" if stop else "The robot is not at rest."
            )
        is_localized = self._sensors.localization_frame() is not None
        if may_wait and not is_localized and time.monotonic() < self._first_odometry + _MAP_PATIENCE:
            raise _NotYet
        try:
            home, placed = place_goal(tree, odometry, goal.frame, goal.place, self._sensors.tf.live_frames())
        except InputError as error:
            raise _NotYet if may_wait else error from None
        return self._mission.add(home, pose_in(home, tree, odometry), placed, is_localized)

    def _on_odometry(self, _stream: str) -> None:
        self._first_odometry = min(self._first_odometry, time.monotonic())

    def _on_goal(self, message: Any) -> None:
        goal = Point(message.pose.position.x, message.pose.position.y)
        if math.hypot(*goal) < MAX_GOAL_DISTANCE:
            self._goals[:] = [Goal(frame_of(message), goal, time.time_ns())]
        else:
            log.warning("The goal is dropped. (%g, %g) is no place.", *goal)


class _NotYet(Exception):
    pass


class _RobotRig(GraphRig):
    advice = STEPS_ARE_KEPT

    def __init__(
        self,
        ros: GraphIO,
        job: EpisodeJob,
        action_timeout: float,
        newer_goals: list[Goal],
        sites: ContactSites,
        sensors: Sensors,
    ) -> None:
        super().__init__(ros, job, ros.io.now(), action_timeout)
        self._newer_goals, self._sites, self._sensors = newer_goals, sites, sensors

    def reset(self) -> Reading:
        episode = self._job.episode
        posts: list[Post] = [
            (topics.EPISODE, self._job.state()),
            (topics.FRAMED_GOAL, (episode.frame, episode.goal)),
        ]
        self._ros.publish(self.stamp, posts)
        return self._read(EPISODE_PATIENCE)

    def ask(self, request: ActionRequest) -> Answer:
        """A stranger's node reads the drivers' topics, so it gets their stamps and their frame."""
        if self._job.agent.planner == EXTERNAL:
            request = replace(request, goal=in_other_frame(self._sight.odom, self._pose, request.goal))
        return super().ask(replace(request, stamps=self._sight.stamps))

    def execute(self, command: Command) -> Reading:
        return super().execute(self._sites.guard(command, self._pose))

    def finish(self, ending: Ending) -> None:
        if self._job.episode.localized and not self._sensors.localization_frame():
            log.warning("Localisation has fallen silent on TF, so the last poses are by odometry alone.")
            self._job = replace(self._job, episode=replace(self._job.episode, localized=False))
        super().finish(ending)

    def store(self, record: StepRecord) -> None:
        super().store(record)
        result = f", {record.result} ({record.stop})" if record.stop else ""
        if record.touches:
            log.warning("Something touched the bumper while the robot stood. That counts as a contact.")
        left = record.pose_after.distance_to(self._job.episode.goal)
        why = "" if record.cause is Cause.ARRIVAL else one_line(record.reasoning[:_SHOWN_REASONING])
        log.info(
            "Step %d: %s%s. %.2f m to go. %s",
            record.step + 1,
            deed(record.action, record.cause),
            result,
            left,
            why,
        )

    def _read(self, _patience: float) -> Reading:
        """The watchdog ends the run long before these waits do."""
        ros, patience = self._ros, 2 * EPISODE_PATIENCE
        with expecting("base_node", patience, self.advice):
            self.stamp, done = ros.take(topics.ACTION_RESULT, timeout=patience)
        with expecting("safety_monitor_node", patience, self.advice):
            self._pose = ros.at(topics.ODOM, self.stamp, patience)
            self._sight = ros.at(topics.SIGHT, self.stamp, patience)
            safety = ros.at(topics.SAFETY, self.stamp, patience)
        ending = Ending("cut", "A new goal took its place.") if self._newer_goals else None
        if self._sight.stop:
            ending = ending_by(self._sight.stop, has_steps=done.action is not None)
            self._newer_goals.clear()  # Only a goal that is given after the stop may undo it.
        return Reading(
            *(self.stamp, self._pose, safety, done.result),
            stop=done.stop,
            ending=ending,
            touches=done.touches,
            ended_by=self._sight.stop,
        )
