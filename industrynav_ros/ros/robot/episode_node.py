"""The owner of a robot's run: each goal becomes an episode, which runs as a simulated one does."""

import logging
import math
import time

from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.core.text import one_line
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.payloads import Reset
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.sequence import run_episode
from industrynav_ros.robot.contact_sites import ContactSites
from industrynav_ros.robot.goal import Brief, Goal
from industrynav_ros.robot.heartbeats import STEPS_ARE_KEPT, node_lost
from industrynav_ros.robot.localization import home_frame, place_goal, place_heading, pose_in
from industrynav_ros.robot.mission import Mission, failure_of, plan_mission, run_mission
from industrynav_ros.robot.orders import ORDER, Order
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.episode.costs import serve_campaign
from industrynav_ros.ros.episode.external import await_monitor, await_planner
from industrynav_ros.ros.episode.owner import planner_facts, planning_again, report
from industrynav_ros.ros.episode.rig import EPISODE_PATIENCE, expecting
from industrynav_ros.ros.graph import CAMERA, graph_of
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.membership import announced, convene, refuse_rivals
from industrynav_ros.ros.messaging.node_io import NodeIO
from industrynav_ros.ros.process import NodeLost
from industrynav_ros.ros.robot.goals import GoalProgress, GoalServer
from industrynav_ros.ros.robot.heartbeats import beating, monitor_heartbeats
from industrynav_ros.ros.robot.rig import RobotRig, Trip

log = logging.getLogger(__name__)
_POLL = 0.05
_MAP_PATIENCE = 2.0
"""Seconds from the start for localisation to be heard on TF, before a goal is pinned without it."""


def run(io: NodeIO, settings: RobotSettings) -> None:
    with planning_again():
        plan, robot = plan_mission(settings), settings.robot()

    def drive(mission: Mission) -> None:
        io.output(mission.path)
        if (estop := robot.drivers.base.estop) and not robot.dry_run:
            # A namespace or a remapping moves it, and a stop on another topic fails in silence.
            log.info("A true on %s is the emergency stop.", io.node.resolve_topic_name(estop))
        ros = GraphIO(io, graph_of(plan, on_a_robot=True, folders={plan.rows[0].label: mission.path}))
        with announced([ros]):
            try:
                convene(ros, planner_facts(plan.rows))
                with beating(ros, robot.safety):
                    _run_mission(ros, settings, robot, mission, began)
            except NodeLost:
                raise NodeLost(str(node_lost("Another node of the run has ended."))) from None

    began = time.time_ns()
    report(io, run_mission(robot, plan, drive))


def _run_mission(ros: GraphIO, settings: RobotSettings, robot: Robot, mission: Mission, began: int) -> None:
    dispatcher = _Dispatcher(ros, robot, mission, settings.action_timeout)
    serve_campaign(ros, mission)
    ros.listen(CAMERA, lambda _, mount: mission.note_camera(mount))
    while not mission.camera():
        ros.spin_once(_POLL)
    if not ros.graph.monitor:
        await_monitor(ros, settings.action_timeout)
    if not ros.graph.planner:
        await_planner(ros, settings.action_timeout)
    if settings.instruction:
        brief = Brief(instruction=settings.instruction, stops=settings.stops)
        dispatcher.drive(*dispatcher.accept(Goal("", None, began, brief=brief)))
    elif settings.goal is None:
        dispatcher.serve()
    else:
        dispatcher.drive(*dispatcher.accept(Goal(settings.goal_frame or "", Point(*settings.goal), began)))


class _Dispatcher:
    def __init__(self, ros: GraphIO, robot: Robot, mission: Mission, action_timeout: float) -> None:
        self._ros, self._robot, self._mission, self._action_timeout = ros, robot, mission, action_timeout
        self._sensors = Sensors(ros.node, robot.drivers, {"odom", "tf"}, self._on_odometry)
        self._heartbeats = monitor_heartbeats(ros, robot.safety)
        self._first_odometry = math.inf
        self._episode: Episode | None = None

    def serve(self) -> None:
        goals = GoalServer(self._ros.io, self._halt, lambda: not self._heartbeats.base.moving, self._progress)
        goals.take_instructions(self._mission.instruction_refusal)
        try:
            while True:
                self._serve_next(goals)
        except (IndustryNavError, NodeLost, KeyboardInterrupt) as error:
            goals.close(f"The run has ended. {error}".strip())
            raise

    def accept(self, goal: Goal) -> tuple[EpisodeJob, Trip]:
        self._ros.publish(goal.given, [(topics.RESET, Reset())])
        with expecting("safety_monitor_node", 2 * EPISODE_PATIENCE, STEPS_ARE_KEPT):
            if refusal := self._ros.at(topics.RESET_RESULT, goal.given, 2 * EPISODE_PATIENCE).refusal:
                raise IndustryNavError(f"Not started, because of {Stop.ESTOP}: {refusal}")
        deadline = clock.now() + self._robot.safety.patience
        while True:
            self._ros.spin(_POLL)
            if goal.withdrawn:
                raise IndustryNavError(goal.withdrawn)
            try:
                return self._job(goal, may_wait=clock.now() < deadline)
            except _NotYet:
                continue

    def drive(self, job: EpisodeJob, trip: Trip) -> RobotRig:
        episode = self._episode = job.episode
        if episode.instruction:
            log.info("%s: %s", episode.id, one_line(episode.instruction))
        elif goal := episode.goal:
            log.info(
                "%s: to (%.2f, %.2f) in %s, %.1f m away.",
                *(episode.id, *goal, one_line(episode.frame), episode.start.distance_to(goal)),
            )
        if episode.goal and not episode.localized:
            log.info("No localisation is on TF, so the goal is judged by odometry alone, which drifts.")
        rig = RobotRig(self._ros, job, self._action_timeout, trip, self._sensors)
        run_episode(job, rig, self._mission)
        self._episode = None
        return rig

    def _serve_next(self, goals: GoalServer) -> None:
        log.info(
            "Waiting for a goal on %s. Give one with RViz's goal tool; Ctrl-C ends the run.", goals.names
        )
        while not (goal := goals.take()):
            self._ros.spin(_POLL)
            refuse_rivals(self._ros)
        try:
            job, trip = self.accept(goal)
        except IndustryNavError as error:
            log.warning("The goal is dropped. %s", error)
            if not goal.withdrawn:
                goals.drop_waiting(str(error))
            goals.finish(str(error))
            return
        rig = self.drive(job, trip)
        attempt = job.store.attempt()
        assert attempt
        goals.finish(failure_of(attempt, trip.heading))
        if rig.ended_by:  # Only a goal that is given after the stop may undo it.
            goals.drop_waiting(f"Stopped by {rig.ended_by.explained()}", given_before=rig.ended_at)
        if reason := self._mission.reason_to_halt(job.key):
            raise IndustryNavError(reason)

    def _halt(self) -> None:
        self._ros.publish(0, [(ORDER, Order(None))])

    def _progress(self) -> GoalProgress | None:
        if not ((episode := self._episode) and episode.goal and (odometry := self._sensors.odom())):
            return None
        pose = pose_in(episode.frame, self._sensors.tree, odometry)
        return GoalProgress(
            episode.frame, pose, pose.distance_to(episode.goal), self._robot.drivers.base.limits.speed
        )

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

    def _job(self, goal: Goal, may_wait: bool) -> tuple[EpisodeJob, Trip]:
        stop = self._heartbeats.stop(clock.now())
        odometry, tree, live = self._sensors.odom(), self._sensors.tree, self._sensors.tf.live_frames()
        if stop or self._heartbeats.base.moving or not odometry:
            # The base has yet to hear that an emergency stop was released. A new one would stay latched.
            if may_wait and not (stop and stop.is_final and stop is not Stop.ESTOP):
                raise _NotYet
            raise IndustryNavError(
                f"Not started, because of {stop.explained()}" if stop else "The robot is not at rest."
            )
        is_localized = self._sensors.localization_frame() is not None
        if may_wait and not is_localized and clock.now() < self._first_odometry + _MAP_PATIENCE:
            raise _NotYet
        home = home_frame(tree, odometry.frame, live)
        try:
            placed = goal.place and place_goal(tree, odometry, goal.frame, goal.place, live)[1]
        except InputError as error:
            raise _NotYet if may_wait else error from None
        heading = (
            None if goal.heading is None else place_heading(tree, odometry, goal.frame, goal.heading, live)
        )
        job = self._mission.add(home, pose_in(home, tree, odometry), placed, is_localized, goal.brief)
        return job, Trip(goal, heading, self._sites(home), self._robot.drivers.base.limits)

    def _on_odometry(self, _stream: str) -> None:
        self._first_odometry = min(self._first_odometry, clock.now())


class _NotYet(Exception):
    pass
