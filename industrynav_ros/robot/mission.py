"""A robot's campaign. Each goal makes a new episode, so no motion is ever replayed."""

import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.schema import to_data
from industrynav_ros.harness import summary
from industrynav_ros.harness.campaign import CaseEnding, Key, RowJobs
from industrynav_ros.harness.costs import Budget
from industrynav_ros.harness.manifest import WorldEntry, sha256
from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.harness.settings import check_rows
from industrynav_ros.harness.summary import status_after
from industrynav_ros.models.connect import check
from industrynav_ros.navigation.jobs import EpisodeCampaign, EpisodeJob
from industrynav_ros.navigation.metrics import succeeded
from industrynav_ros.navigation.outcomes import UNJUDGED, outcome_of
from industrynav_ros.navigation.plan import NavigationPlan, instruction_refusal, plan_rows
from industrynav_ros.navigation.planners.prompt import prompt_source
from industrynav_ros.navigation.protocol import with_budget
from industrynav_ros.navigation.records import Attempt, Ending, Episode
from industrynav_ros.navigation.report.commands import illustrate
from industrynav_ros.navigation.results import EpisodeResult, load_row, write_results
from industrynav_ros.navigation.run_folder import ROBOT, NavigationManifest, NavigationRun, task_facts
from industrynav_ros.navigation.suite import Suite, episode_seed
from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.goal import Brief, heading_failure
from industrynav_ros.robot.settings import Robot, RobotSettings

log = logging.getLogger(__name__)
_SCORED_STOPS = {Stop.BUMPER, Stop.STALL, Stop.BLIND, Stop.CLIFF, Stop.WHEEL_DROP, Stop.ESTOP}


class Mission(EpisodeCampaign):
    def __init__(self, robot: Robot, plan: NavigationPlan, out: NavigationRun) -> None:
        self._robot, self._plan, self._row, self._run = robot, plan, plan.rows[0], out
        self.path, self._manifest = out.path, _manifest(robot, plan)
        self.begun: list[EpisodeJob] = []
        self._camera: Mount | None = None
        self._last = CaseEnding("arrival")
        self._failure = ""
        """Why the last episode did not reach its goal; empty if it did, or was a dry run."""
        # What ended episodes gave. To read them all again would start each goal later than the last.
        self._results: Sequence[EpisodeResult] = ()
        self._collisions: dict[str, list[tuple[str, Pose]]] = {}
        if out.runs() not in ([], [out]) or (out.exists() and not out.manifest().robot):
            raise InputError(f"{out.path} holds another kind of run. Choose another --out.")
        self._run.check_resumable(self._manifest)
        budget = Budget(plan.settings.cost_limit, out.spent() if out.exists() else 0.0)
        super().__init__([RowJobs(self._row.label, self._row.agent, out, [])], budget)

    def note_camera(self, camera: Mount) -> None:
        self._camera = camera

    def camera(self) -> Mount | None:
        return self._camera

    @property
    def instruction_refusal(self) -> str:
        """Why the planner takes no job in words. Empty if it does."""
        return instruction_refusal(self._row)

    def add(
        self,
        frame: str,
        start: Pose,
        goal: Point | None,
        localized: bool | None = None,
        brief: Brief | None = None,
    ) -> EpisodeJob:
        rules = with_budget(self._robot.protocol) if brief else self._robot.protocol
        with self._lock:
            task = self._next_task()
            seed = episode_seed(self._plan.settings.seed, ROBOT, task, 1)
            episode = Episode(
                *(ROBOT, task, 1, seed, start, goal, rules),
                frame=frame,
                camera=self._camera,
                localized=localized,
                instruction=brief.instruction if brief else None,
                places=brief.stops if brief else None,
            )
            tasks = {f"{ROBOT}-{task}": task_facts(episode)}
            self._run.open(replace(self._manifest, tasks=tasks, episodes=(episode.id,)))
            self._run.keep_copies({}, self._row.prompt)
            job = self._plan.job(self._row, episode, self._run, self._run.world_file(ROBOT))
            job = replace(job, gap=self._robot.safety.gap)
            self.begun.append(job)
            self._begin(job)
            self._write_progress()
            return job

    def note_end(self, key: Key, ending: CaseEnding) -> None:
        super().note_end(key, ending)
        self._last, attempt = ending, self._run.episode(key[1]).attempt()
        self._write_progress()
        outcome = outcome_of(attempt) if attempt and ending.is_scored else "not scored"
        is_done = outcome in ("success", UNJUDGED) or self._robot.dry_run
        self._failure = failure_of(attempt, None) if attempt and not is_done else ""
        if self._robot.dry_run and ending.reason == "budget":
            outcome = "the dry run is over, and report.html shows what the robot saw and decided"
        elif attempt and attempt.episode.goal and attempt.episode.localized is False:
            outcome += ", by odometry alone"
        log.info("%s: %s. %s", key[1], outcome, ending.message)

    def collisions(self) -> list[tuple[str, Pose]]:
        """Where the robot has driven into something, with the frame. Earlier starts in this folder count."""
        for attempt in self._run.attempts(leave_out=self._collisions) if self._run.exists() else ():
            hits = [(attempt.episode.frame, step.pose_after) for step in attempt.steps if step.collision]
            self._collisions[attempt.episode.id] = hits
        return [hit for hits in self._collisions.values() for hit in hits]

    def problem(self, out: Path) -> IndustryNavError | None:
        """Why the last episode failed. An InputError if the user must change something."""
        if self._last.is_scored and self._last.reason != "safety":
            return IndustryNavError(self._failure) if self._failure else None
        advice = f" Start again with --out {out}, so that the robot keeps away from what it hit."
        message = self._last.message + (advice if self.collisions() else "")
        return (InputError if self._faults else IndustryNavError)(message)

    def close(self, reason: str) -> None:
        """End what the nodes left running, so that the report shows how far it got, and why."""
        for job in self.begun:
            ending = job.store.ending()
            if self.is_running(job.key) and not (ending and ending.is_scored):
                job.store.finish(job.episode, Ending("cut", reason))

    def _next_task(self) -> str:
        listed = set(self._run.manifest().episodes if self._run.exists() else ())
        for number in count(1):
            name = f"{ROBOT}-g{number}-r1"
            if name not in listed and not self._run.episode(name).path.exists():
                break
        return f"g{number}"

    def _write_progress(self) -> None:
        row = load_row(self._run, self._results)
        self._results = row.results
        summary.write_results(self._run, [row], "running")


def plan_mission(settings: RobotSettings) -> NavigationPlan:
    """Check all that can be checked before the nodes start."""
    rules = settings.as_evaluation(load_drivers(settings.drivers))
    (row,) = plan_rows(rules)
    if "privileged" in row.tags:
        raise InputError(f"The planner {row.label} needs a simulated world. Choose another --planner.")
    if settings.instruction and (refusal := instruction_refusal(row)):
        raise InputError(refusal)
    if row.prompt and not settings.goal:  # An instruction may come on the topic.
        row = replace(row, prompt=prompt_source(row.agent, rules.protocol, in_words=True))
    check_rows([(row.label, row.agent)], rules.cost_limit)
    check(row.agent)
    return NavigationPlan(rules, [row], {row.label: Suite([], {})})


def run_mission(robot: Robot, plan: NavigationPlan, drive: Callable[[Mission], None]) -> Evaluation:
    """Open the run folder for `drive`. However that ends, its episodes get their scores and their report."""
    with (out := plan.folder()).locked([plan.rows[0].label]):
        mission = Mission(robot, plan, out)
        log.info("%s Results go to %s", _introduction(robot, plan.rows[0].agent.shield), out.path)
        out.withdraw_reports()
        try:
            drive(mission)
        except BaseException as error:
            with suppress(IndustryNavError):  # A full disk must not hide the first error.
                if mission.begun:
                    mission.close(str(error) or "The run was interrupted.")
                    write_results(out, status_after(error))
                if out.runs():
                    illustrate(out)
            raise
        scores = write_results(out, "incomplete")
        illustrate(out)
        return Evaluation(out.path, scores, mission.problem(out.path))


def _introduction(robot: Robot, has_shield: bool) -> str:
    if robot.dry_run:
        return "This is a dry run: no velocity is published."
    pace = f"{robot.drivers.base.limits.speed:g} m/s"
    shield = "" if has_shield else ", with the shield off"
    return f"The robot will move at up to {pace}{shield}. Ctrl-C stops it."


def ending_by(stop: Stop, has_steps: bool) -> Ending:
    """A crash or a person's intervention counts against the planner. A fault of the equipment does not."""
    is_scored = has_steps and stop in _SCORED_STOPS
    return Ending("safety" if is_scored else "cut", f"Stopped by {stop.explained()}")


def failure_of(attempt: Attempt, heading: float | None) -> str:
    """Why an episode has not reached its goal, as its sender is told; empty if it has."""
    if attempt.ending.is_scored and succeeded(attempt):
        return heading_failure(heading, attempt.steps[-1].pose_after, attempt.steps[-1].stop)
    if attempt.ending.reason == "budget":
        return f"The goal was not reached in {len(attempt.steps)} steps. Raise max_steps for a longer way."
    return attempt.ending.message or "The planner stopped short of the goal."


def _manifest(robot: Robot, plan: NavigationPlan) -> NavigationManifest:
    rules, plain = robot.protocol, plan.manifest(plan.rows[0].label)
    facts: dict[str, Any] = {"dry_run": robot.dry_run, "safety": to_data(robot.safety)}
    facts |= robot.drivers.model_dump(
        mode="json", exclude={"format": True, "base": {"hint"}, "camera": {"hint"}}
    )
    base = facts["base"]  # Each of its facts is compared by name, so none may come and go.
    scan, polygon = base.pop("scan"), base["footprint"].pop("polygon")
    for key in (
        "clock",
        "bumper_release",
        "deck_height",
    ):  # Runs that were stored without these keys must resume.
        if base[key] is None:
            del base[key]
    site = WorldEntry(sha256(json.dumps(facts, sort_keys=True)), 0, rules.stride, rules.goal_radius)
    base["scan"], base["polygon"] = scan or {"topic": None}, polygon
    tags = (*plain.tags, *["dry run"] * robot.dry_run)
    return replace(plain, worlds={ROBOT: site}, tags=tags, robot=facts)
