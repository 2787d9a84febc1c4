"""`industrynav robot`"""

import logging
import sys
from contextlib import redirect_stdout
from typing import Any

import click

from industrynav_ros.cli.options import (
    base_url_option,
    config_option,
    gather_settings,
    model_option,
    record_option,
    set_option,
    summary_option,
)

log = logging.getLogger(__name__)


@click.command("robot")
@click.option(
    "--drivers", metavar="NAME_OR_FILE,...", help="A base and a camera, as in turtlebot4,realsense."
)
@click.option(
    "--goal",
    metavar="X,Y",
    help="Where to go, in metres. It exits with 1 if the robot does not get there.  "
    "[default: each goal from RViz's goal tool]",
)
@click.option(
    "--goal-frame",
    metavar="FRAME",
    help="The TF frame of --goal, such as map or base_link.  [default: the odometry's]",
)
@click.option("--instruction", metavar="TEXT", help="A job in words, in place of --goal. It needs a model.")
@click.option("--stops", metavar="N", help="How many places the instruction names to stop at.  [default: 1]")
@click.option(
    "--planner",
    metavar="NAME",
    help="Who drives: navigator, vlm, mapper, greedy, blind, random, human, external, or your module:Class.  "
    "[default: navigator]",
)
@model_option
@base_url_option
@click.option("--seed", metavar="N", help="Sets the planner's randomness.")
@click.option("--namespace", metavar="NS", help="The robot's ROS namespace.")
@click.option("--out", metavar="DIR", help="The run folder. One that exists gains an episode.")
@click.option("--dry-run/--no-dry-run", default=None, help="Decide and log, and publish no velocity.")
@record_option
@click.option("--rviz/--no-rviz", default=None, help="Show the run in RViz.")
@config_option
@set_option("stride=0.3")
@summary_option
def robot_command(config: str | None, pairs: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Drive a real robot to a goal. This is no certified safety function: keep an emergency stop in reach.

    \b
    industrynav doctor --drivers turtlebot4
    industrynav robot --drivers turtlebot4 --goal 2,0 --goal-frame base_link --dry-run
    """
    from industrynav_ros.api.robot import drive
    from industrynav_ros.cli.results import print_summary
    from industrynav_ros.robot.settings import load_robot_settings

    settings = load_robot_settings(config, gather_settings(pairs, given))
    if not (settings.planner or settings.model):
        log.info("No model is named, so the built-in navigator drives. It needs no key.")
    with redirect_stdout(sys.stderr):
        evaluation = drive(settings)
    # A dry run never moves, so a table would show it as a failure.
    if as_json or (evaluation.summary.episodes and not settings.dry_run):
        print_summary(evaluation.summary, as_json)
    log.info("Results are in %s", evaluation.out)
    if evaluation.problem:
        raise evaluation.problem
