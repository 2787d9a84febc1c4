"""Starts a robot's graph, and watches over it."""

from contextlib import ExitStack

from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.robot.mission import Mission
from industrynav_ros.robot.settings import Robot
from industrynav_ros.ros.environment import robot_environment
from industrynav_ros.ros.graph import Graph
from industrynav_ros.ros.processes.graphs import supervise
from industrynav_ros.ros.watch.start import watching


def run_on_robot(robot: Robot, mission: Mission, namespace: str) -> None:
    settings = robot.settings
    has_planner = settings.planner_name.lower() != EXTERNAL
    graph = Graph(namespace, settings.record, has_planner, False, settings.action_timeout, robot=robot)
    with ExitStack() as stack:
        if settings.rviz:
            stack.enter_context(watching(namespace, robot.drivers))
        supervise([graph], mission, robot_environment(), {})
