"""`industrynav eval`"""

import logging
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING, Any

import click

from industrynav_ros.cli.options import (
    base_url_option,
    config_option,
    gather_settings,
    record_option,
    scheduler_option,
    set_option,
    summary_option,
)

if TYPE_CHECKING:
    from industrynav_ros.navigation.plan import NavigationPlan

log = logging.getLogger(__name__)


@click.command("eval")
@click.option(
    "--planner",
    metavar="NAME",
    help="Who drives: vlm, mapper, navigator, oracle, spotter, learned, bug, greedy, blind, random, human, "
    "external, cmd_vel, or your module:Class.  [default: mapper, or navigator in the preset industrial]",
)
@click.option(
    "--model",
    metavar="NAME",
    multiple=True,
    help="A model at --base-url, or local:NAME on this machine. Repeat it to compare several.",
)
@base_url_option
@click.option(
    "--suite",
    metavar="NAME",
    help="The set of worlds: shipped, or unseen:SEED for twelve new ones.  [default: shipped]",
)
@click.option(
    "--jobs",
    metavar="KIND,...",
    help="point gives coordinates; place, object, route and pick_list give words.  [default: point]",
)
@click.option(
    "--worlds",
    metavar="NAME_OR_FILE,...",
    help="As `world list` names them, or your files.  [default: the whole suite]",
)
@click.option("--tasks", metavar="ID,...", help="The tasks to run, such as t1 or WORLD-t1.  [default: all]")
@click.option("--start", metavar="X,Y,YAW", help="A task of your own, in metres and degrees. Needs --goal.")
@click.option("--goal", metavar="X,Y", help="The goal of that task, in metres.")
@click.option("--limit", metavar="N", help="Run only N episodes, spread over worlds and grades.")
@click.option("--repeats", metavar="N", help="Attempts at each task.  [default: 1]")
@click.option("--seed", metavar="N", help="Sets all randomness.  [default: 0]")
@click.option(
    "--engine",
    metavar="ros|local|dask",
    help="Where the episodes run.  [default: ros if it is installed, for up to 4 at once]",
)
@click.option("--parallel", metavar="N", help="Episodes at once.  [default: 48 for a hosted model, else 1]")
@scheduler_option
@click.option("--namespace", metavar="NS", help="The ROS namespace of the run's topics.")
@click.option(
    "--out", metavar="DIR", help="The run folder. One that exists is resumed.  [default: a new one in runs/]"
)
@record_option
@click.option("--rviz/--no-rviz", default=None, help="Pace and animate the steps, and show them in RViz.")
@click.option("--real-time-factor", metavar="X", help="With --rviz or cmd_vel, world seconds in a second.")
@config_option
@set_option("max_steps=30")
@click.option("--dry-run", is_flag=True, help="Check the settings, print what the run may take, and stop.")
@summary_option
def eval_command(
    config: str | None,
    pairs: tuple[str, ...],
    model: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Run navigation episodes and score them. Nothing spends money unless a model is named.

    \b
    industrynav eval --limit 2
    industrynav eval --set preset=industrial --worlds cross_dock
    industrynav eval --model openai/gpt-6-luna --limit 4 --out runs/first
    """
    from industrynav_ros.api.evaluation import execute, prepare
    from industrynav_ros.cli.results import print_summary, progress_display
    from industrynav_ros.navigation.settings import load_settings

    settings = load_settings(config, gather_settings(pairs, given) | _naming(model))
    # Whatever a user's planner prints must not mix with the results.
    with redirect_stdout(sys.stderr):
        plan = prepare(settings, to_run=not dry_run)
    introduce(plan, shows_estimate=not dry_run)
    if dry_run:
        _show_estimate(plan, as_json, to_stderr=False)
        return
    with redirect_stdout(sys.stderr), progress_display(plan) as on_progress:
        evaluation = execute(plan, on_progress)
    if as_json or evaluation.summary.episodes:
        print_summary(evaluation.summary, as_json)
    if evaluation.problem:
        raise evaluation.problem
    log.info("Results are in %s", evaluation.out)
    if (report := evaluation.out / "report.html").is_file():
        log.info("For error bars and the episode player, open %s", report)


def _naming(models: tuple[str, ...]) -> dict[str, Any]:
    """The settings that `--model` stands for. Several models are a sweep, which gives each a row."""
    if len(models) > 1:
        return {"model": None, "sweep.model": list(models)}
    return {"model": models[0]} if models else {}


def introduce(plan: "NavigationPlan", shows_estimate: bool = True) -> None:
    """Say who drives, or what the models may cost."""
    settings = plan.settings
    if not (settings.planner or settings.model or settings.has_rows):
        told = "No model is named, so the built-in %s drives. It needs no key. To test a model, add --model."
        log.info(told, plan.rows[0].agent.planner)
    if shows_estimate and any(row.agent.model for row in plan.rows):
        _show_estimate(plan, as_json=False, to_stderr=True)


def _show_estimate(plan: "NavigationPlan", as_json: bool, to_stderr: bool) -> None:
    from industrynav_ros.api.evaluation import forecast
    from industrynav_ros.cli.results import duration, print_estimate
    from industrynav_ros.navigation.estimate import estimate_plan
    from industrynav_ros.navigation.parallel import WHOLE_SUITE, could_go_faster

    print_estimate(expected := forecast(plan), as_json, to_stderr)
    if could_go_faster(plan) and (seconds := estimate_plan(plan, WHOLE_SUITE).seconds) < expected.seconds:
        told = "Episodes run one at a time. If the server takes many requests at once, %s needs about %s."
        log.info(told, f"--engine local --parallel {WHOLE_SUITE}", duration(seconds))
