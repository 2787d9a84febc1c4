"""Driving a real robot."""

from pathlib import Path
from typing import Any

from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.navigation.plan import NavigationPlan
from industrynav_ros.robot.heartbeats import node_lost
from industrynav_ros.robot.mission import plan_mission
from industrynav_ros.robot.settings import RobotSettings, load_robot_settings
from industrynav_ros.ros.environment import require_ros
from industrynav_ros.ros.launching.layout import Layout
from industrynav_ros.ros.launching.layouts import robot_layout
from industrynav_ros.ros.launching.runs import run_on_nodes


def drive_robot(config: str | Path | None = None, **settings: Any) -> Evaluation:
    """Drive a real robot to a goal, as `industrynav robot` does.

    Args:
        config: A settings file, or the name of a shipped one.
        **settings: Any robot setting, such as `drivers="turtlebot4"` or `goal`. They override the file.

    Returns:
        The run folder `out`, its `summary`, and the `problem` that kept the robot from its goal, if any did.

    Raises:
        InputError: A setting or a driver file is wrong, or ROS is missing.
        IndustryNavError: A node was lost.
    """
    return drive(load_robot_settings(config, settings))


def drive(settings: RobotSettings) -> Evaluation:
    return run_on_nodes(*prepare_robot(settings), explain=node_lost)


def prepare_robot(settings: RobotSettings) -> tuple[Layout, NavigationPlan]:
    plan = plan_mission(settings)
    require_ros("robot")
    return robot_layout(settings, plan), plan
