"""Running an evaluation. Each engine, and the report, is imported only once it is needed."""

import logging
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.extras import require_extra
from industrynav_ros.core.files import writing
from industrynav_ros.models.connect import check
from industrynav_ros.models.endpoint import MissingKeyError
from industrynav_ros.navigation.campaign import HOW_TO_GO_ON, Campaign, Progress
from industrynav_ros.navigation.estimate import Estimate, estimate_plan
from industrynav_ros.navigation.plan import Plan, locked_folder, make_plan, spent_in
from industrynav_ros.navigation.planners.registry import EXTERNAL
from industrynav_ros.navigation.run_folder import find_runs
from industrynav_ros.navigation.settings import Settings, load_settings
from industrynav_ros.navigation.summary import Summary, status_after, write_results

log = logging.getLogger(__name__)
_SECONDS_AFTER_A_STOP = 1.5
"""For trajectories, and again for frames. Whoever interrupts a run does not want to wait for pictures."""


@dataclass(frozen=True)
class Evaluation:
    out: Path
    summary: Summary
    problem: IndustryNavError | None = None
    """Why some planned episodes are not scored. Run the same evaluation again to go on."""


def evaluate(config: str | Path | None = None, **settings: Any) -> Evaluation:
    """Run navigation episodes, as `industrynav eval` does. Keywords are settings, and override `config`."""
    return execute(prepare(load_settings(config, settings)))


def estimate(config: str | Path | None = None, **settings: Any) -> Estimate:
    """The calls, time and money that `evaluate` may take. It calls no model and writes nothing."""
    return forecast(prepare(load_settings(config, settings), to_run=False))


def prepare(settings: Settings, to_run: bool = True) -> Plan:
    """Check all that can be checked before a run starts, and settle its engine. An estimate needs no key."""
    plan = make_plan(settings)
    for row in plan.rows:
        with suppress(*(() if to_run else (MissingKeyError,))):
            check(row.agent)
    engine = _engine(settings)
    planners = {row.agent.planner for row in plan.rows}
    if EXTERNAL in planners and engine != "ros":
        raise InputError("An external planner is a ROS node, so it needs --engine ros.")
    if settings.rviz and engine != "ros":
        raise InputError("rviz shows ROS topics, so it needs --engine ros. Every run also has a report.html.")
    if "human" in planners and (settings.parallel > 1 or engine == "dask"):
        raise InputError(
            "A person drives one episode at a time, here. Leave out --parallel and --engine dask."
        )
    if engine == "dask":
        require_extra("dask", "The dask engine", "distributed")
    return Plan(settings.model_copy(update={"engine": engine}), plan.rows, plan.suite)


def forecast(plan: Plan) -> Estimate:
    if plan.settings.engine != "ros":
        return estimate_plan(plan, plan.settings.parallel)
    from industrynav_ros.ros.engine import MAX_GRAPHS

    return estimate_plan(plan, min(plan.settings.parallel, MAX_GRAPHS))


def execute(plan: Plan, on_progress: Callable[[Progress], None] = lambda progress: None) -> Evaluation:
    with locked_folder(plan) as out:
        campaign = Campaign(plan.open(out), on_progress, plan.settings.cost_limit, spent_in(out))
        log.info("Results go to %s", out)
        withdraw_reports(out)
        write_results(out, "running")
        try:
            _run(campaign, plan.settings)
        except BaseException as error:
            # On a full disk this fails too, and must not hide the first error.
            with suppress(IndustryNavError):
                write_results(out, status_after(error))
                illustrate(out, _SECONDS_AFTER_A_STOP)
            if isinstance(error, SystemExit):
                raise IndustryNavError(f"A planner called exit(). {HOW_TO_GO_ON}") from None
            raise
        summary = write_results(out, "incomplete")
        illustrate(out)
    return Evaluation(out, summary, campaign.problem(out))


def _engine(settings: Settings) -> str:
    if settings.engine in ("local", "dask"):
        return settings.engine
    from industrynav_ros.ros.environment import GET_ROS, require_ros, ros_is_available

    if settings.engine or ros_is_available():
        require_ros("The ros engine")
        return "ros"
    log.warning("ROS 2 is not here, so this runs in one process, with the same results. %s", GET_ROS)
    return "local"


def _run(campaign: Campaign, settings: Settings) -> None:
    if not campaign.jobs:
        log.info("Every episode is scored already.")
    elif settings.engine == "ros":
        from industrynav_ros.ros.engine import run_on_ros

        run_on_ros(campaign, settings)
    elif settings.engine == "dask":
        from industrynav_ros.navigation.cluster import run_on_dask

        run_on_dask(campaign, settings)
    else:
        from industrynav_ros.navigation.local import run_locally

        run_locally(campaign, settings.parallel, settings.record)


def withdraw_reports(out: Path) -> None:
    """They would look current while the run goes on, and after it is killed."""
    for folder in (out, *(run.path for run in find_runs(out))):
        with writing(page := folder / "report.html"):
            page.unlink(missing_ok=True)


def illustrate(out: Path, seconds: float = math.inf) -> None:
    """The scores are stored already, so a machine that cannot draw or has no room fails no run here."""
    from industrynav_ros.navigation.report.page import FRAME_SECONDS, write_report
    from industrynav_ros.navigation.report.trajectory import draw_trajectories

    runs = find_runs(out)
    draw = partial(draw_trajectories, seconds=seconds)
    report = partial(write_report, out=out, frame_seconds=min(seconds, FRAME_SECONDS))
    for what, make in (("trajectories", draw), ("report", report)):
        try:
            make(runs)
        except IndustryNavError as error:
            log.warning("Could not make the %s. %s", what, error)
