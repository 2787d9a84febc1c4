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
    """Drive to a goal, as `industrynav robot` does. Keywords are robot settings, and override `config`."""
    return drive(load_robot_settings(config, settings))


def drive(settings: RobotSettings) -> Evaluation:
    return run_on_nodes(*prepare_robot(settings), explain=node_lost)


def prepare_robot(settings: RobotSettings) -> tuple[Layout, NavigationPlan]:
    plan = plan_mission(settings)
    require_ros("robot")
    return robot_layout(settings, plan), plan
