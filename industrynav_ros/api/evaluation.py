"""Running an evaluation. Each engine, and the report, is imported only once it is needed."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.harness.campaign import HOW_TO_GO_ON, Progress
from industrynav_ros.harness.engines import require_engine, run_campaign
from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.models.connect import check
from industrynav_ros.models.endpoint import MissingKeyError
from industrynav_ros.navigation.estimate import Estimate, estimate_plan, refuse_dear_sweep
from industrynav_ros.navigation.parallel import WHOLE_SUITE, runs_all_at_once, uses_topics
from industrynav_ros.navigation.plan import NavigationPlan, make_plan
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.settings import MAX_GRAPHS, Settings, load_settings

log = logging.getLogger(__name__)


def evaluate(config: str | Path | None = None, **settings: Any) -> Evaluation:
    """Run navigation episodes and score them, as `industrynav eval` does.

    Args:
        config: A settings file, or the name of a shipped one.
        **settings: Any setting, such as `model="openai/gpt-6-luna"` or `limit=4`. They override the file.

    Returns:
        The run folder `out`, its `summary`, and the `problem` that left episodes unscored, if any did.

    Raises:
        InputError: A setting or a file is wrong, or `out` holds a run with other settings.
    """
    return execute(prepare(load_settings(config, settings)))


def estimate(config: str | Path | None = None, **settings: Any) -> Estimate:
    """Work out the calls, time and money that `evaluate` may take. It needs no key and writes nothing.

    Args:
        config: A settings file, or the name of a shipped one.
        **settings: Any setting, as for `evaluate`.

    Returns:
        The episodes, calls and cost of each of its `rows`, and the `seconds` and `highest_cost` of all.

    Raises:
        InputError: A setting or a file is wrong.
    """
    return forecast(prepare(load_settings(config, settings), to_run=False))


def prepare(settings: Settings, to_run: bool = True) -> NavigationPlan:
    """Check all that can be checked before a run starts, and settle its engine. An estimate needs no key."""
    plan = make_plan(settings)
    refuse_dear_sweep(plan)
    for row in plan.rows:
        with suppress(*(() if to_run else (MissingKeyError,))):
            check(row.agent)
    if runs_all_at_once(plan):
        plan = replace(plan, settings=plan.settings.model_copy(update={"parallel": WHOLE_SUITE}))
    engine = _engine(plan)
    planners = {row.agent.planner for row in plan.rows}
    if EXTERNAL in planners and engine != "ros":
        raise InputError("An external planner is a ROS node, so it needs --engine ros.")
    if settings.monitor == EXTERNAL and engine != "ros":
        raise InputError("An external monitor is a ROS node, so it needs --engine ros.")
    if settings.rviz and engine != "ros":
        raise InputError("rviz shows ROS topics, so it needs --engine ros. Every run also has a report.html.")
    if "human" in planners and (settings.parallel > 1 or engine == "dask"):
        raise InputError(
            "A person drives one episode at a time, here. Leave out --parallel and --engine dask."
        )
    require_engine(settings)
    return replace(plan, settings=plan.settings.model_copy(update={"engine": engine}))


def forecast(plan: NavigationPlan) -> Estimate:
    """The estimate of a prepared plan, with as many episodes at once as its engine runs."""
    if plan.settings.engine != "ros":
        return estimate_plan(plan, plan.settings.parallel)
    return estimate_plan(plan, min(plan.settings.parallel, MAX_GRAPHS))


def execute(
    plan: NavigationPlan, on_progress: Callable[[Progress], None] = lambda progress: None
) -> Evaluation:
    """Run a prepared plan on its engine."""
    if plan.settings.engine != "ros":
        from industrynav_ros.navigation.local import run_job

        engine = partial(run_campaign, run=run_job, settings=plan.settings, threads=plan.settings.parallel)
        return plan.execute(plan.folder(), engine, on_progress)
    from industrynav_ros.ros.launching.layouts import eval_layout
    from industrynav_ros.ros.launching.runs import run_on_nodes

    return run_on_nodes(
        eval_layout(plan), plan, lambda how: IndustryNavError(f"{how} {HOW_TO_GO_ON}"), on_progress
    )


def _engine(plan: NavigationPlan) -> str:
    settings, needs_ros = plan.settings, plan.scores_a_stack
    if settings.engine in ("local", "dask"):
        return settings.engine
    if settings.engine is None and settings.parallel > MAX_GRAPHS and not uses_topics(plan):
        return "local"
    from industrynav_ros.ros.environment import GET_ROS, require_ros, ros_is_available

    if settings.engine or needs_ros or ros_is_available():
        require_ros("--planner cmd_vel" if needs_ros else "The ros engine")
        return "ros"
    log.warning("ROS 2 is not here, so this runs in one process, with the same results. %s", GET_ROS)
    return "local"
