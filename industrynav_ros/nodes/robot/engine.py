"""Starts a robot's graph, and watches over it."""

import os
from contextlib import ExitStack

from industrynav_ros.core.robot_settings import Robot
from industrynav_ros.nodes.graph import Graph
from industrynav_ros.nodes.processes.graphs import supervise
from industrynav_ros.nodes.wheels import ros_environment
from industrynav_ros.planners.registry import EXTERNAL
from industrynav_ros.runs.robot.mission import Mission


def run_on_robot(robot: Robot, mission: Mission, namespace: str) -> None:
    """DDS is left exactly as the user set it, since that is how the robot is reached."""
    settings = robot.settings
    has_planner = settings.planner_name.lower() != EXTERNAL
    graph = Graph(namespace, settings.record, has_planner, False, settings.action_timeout, robot=robot)
    environment = {"OPENBLAS_NUM_THREADS": "1"} | dict(os.environ) | ros_environment()
    with ExitStack() as stack:
        if settings.rviz:
            from industrynav_ros.nodes.viewer import watching

            stack.enter_context(watching(namespace, robot.drivers))
        supervise([graph], mission, environment, {})
