"""Driving a real robot."""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.harness.settings import check_rows
from industrynav_ros.harness.summary import Status, Summary, status_after
from industrynav_ros.models.connect import check
from industrynav_ros.navigation.plan import NavigationPlan, plan_rows
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.report.commands import illustrate
from industrynav_ros.navigation.results import write_results
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.navigation.suite import Suite
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.mission import Mission
from industrynav_ros.robot.settings import Robot, RobotSettings, load_robot_settings
from industrynav_ros.ros.environment import require_ros
from industrynav_ros.ros.namespaces import held_robot, remapped
from industrynav_ros.ros.start import run_on_robot

log = logging.getLogger(__name__)


def drive_robot(config: str | Path | None = None, **settings: Any) -> Evaluation:
    """Drive to a goal, as `industrynav robot` does. Keywords are robot settings, and override `config`."""
    return drive(load_robot_settings(config, settings))


def drive(settings: RobotSettings) -> Evaluation:
    robot, plan = _prepare(settings)
    cmd_vel = remapped(settings.namespace, robot.drivers.base.cmd_vel)
    with (
        held_robot(settings.namespace, cmd_vel) as namespace,
        (out := plan.folder()).locked([plan.rows[0].label]),
    ):
        mission = Mission(robot, plan, out)
        log.info("%s Results go to %s", _introduction(robot, settings.shield), out.path)
        out.withdraw_reports()
        try:
            run_on_robot(
                robot,
                mission,
                namespace,
                has_planner=settings.planner_name.lower() != EXTERNAL,
                record=settings.record,
                action_timeout=settings.action_timeout,
                rviz=settings.rviz,
            )
        except BaseException as error:
            with suppress(IndustryNavError):  # A full disk must not hide the first error.
                if mission.begun:
                    _conclude(mission, out, status_after(error), str(error) or "The run was interrupted.")
                elif out.runs():
                    illustrate(out)
            raise
        summary = _conclude(mission, out, "incomplete", "The run ended.")
        return Evaluation(out.path, summary, mission.problem(out.path))


def _prepare(settings: RobotSettings) -> tuple[Robot, NavigationPlan]:
    drivers = load_drivers(settings.drivers)
    rules = settings.as_evaluation(drivers)
    (row,) = plan_rows(rules)
    if "privileged" in row.tags:
        raise InputError(f"The planner {row.label} needs a simulated world. Choose another --planner.")
    check_rows([(row.label, row.agent)], rules.cost_limit)
    check(row.agent)
    require_ros("robot")
    return settings.robot(drivers, rules.protocol), NavigationPlan(rules, [row], Suite([], {}))


def _introduction(robot: Robot, has_shield: bool) -> str:
    if robot.dry_run:
        return "This is a dry run: no velocity is published."
    pace = f"{robot.drivers.base.limits.speed:g} m/s, {robot.protocol.stride:g} m at a time"
    shield = "" if has_shield else ", with the shield off"
    return f"The robot will move at up to {pace}{shield}. Ctrl-C stops it."


def _conclude(mission: Mission, out: NavigationRun, status: Status, reason: str) -> Summary:
    mission.close(reason)
    summary = write_results(out, status)
    illustrate(out)
    return summary
