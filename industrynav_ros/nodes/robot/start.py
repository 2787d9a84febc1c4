"""Starts a robot's graph, and watches over it."""

from contextlib import ExitStack

from industrynav_ros.core.robot_settings import Robot
from industrynav_ros.nodes.environment import robot_environment
from industrynav_ros.nodes.graph import Graph
from industrynav_ros.nodes.processes.graphs import supervise
from industrynav_ros.nodes.watch.start import watching
from industrynav_ros.planners.registry import EXTERNAL
from industrynav_ros.runs.robot.mission import Mission


def run_on_robot(robot: Robot, mission: Mission, namespace: str) -> None:
    settings = robot.settings
    has_planner = settings.planner_name.lower() != EXTERNAL
    graph = Graph(namespace, settings.record, has_planner, False, settings.action_timeout, robot=robot)
    with ExitStack() as stack:
        if settings.rviz:
            stack.enter_context(watching(namespace, robot.drivers))
        supervise([graph], mission, robot_environment(), {})
