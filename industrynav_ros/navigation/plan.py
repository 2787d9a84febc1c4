"""Navigation as a product of the harness: its rows, and the episodes that each has left."""

import json
import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import writing
from industrynav_ros.harness.manifest import WorldEntry, sha256
from industrynav_ros.harness.plan import Plan, PlannedRow
from industrynav_ros.harness.run_folder import folder_name
from industrynav_ros.harness.settings import RowSpec, row_settings
from industrynav_ros.harness.summary import Status, Summary
from industrynav_ros.harness.sweep import Values, with_values
from industrynav_ros.models.backend import Request
from industrynav_ros.models.connect import chooses_by_likelihood, require_no_credential
from industrynav_ros.models.journal import unvetted_replies
from industrynav_ros.models.token_check import lost_input
from industrynav_ros.navigation.demos.settings import as_trained
from industrynav_ros.navigation.jobs import EpisodeJob, code_hashes
from industrynav_ros.navigation.planners.prompt import check_prompt, prompt_hash, prompt_source
from industrynav_ros.navigation.planners.registry import EXTERNAL, NAMES, learned_class, planner_class
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.results import write_results
from industrynav_ros.navigation.run_folder import EpisodeFolder, NavigationManifest, NavigationRun, task_facts
from industrynav_ros.navigation.settings import SHIPPED, Agent, Settings, check_stack
from industrynav_ros.navigation.stack import REAL_TIME, STACK
from industrynav_ros.navigation.suite import Suite, plan_suites
from industrynav_ros.world.file import copy_meshes, mesh_file
from industrynav_ros.world.kit.catalog import KIT_VERSION

_MODELLESS = set(NAMES) - {"vlm"}
_SECONDS_AFTER_A_STOP = 1.5
"""For trajectories, and again for frames. Whoever interrupts a run does not want to wait for pictures."""
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class PlannerRow(PlannedRow):
    agent: Agent
    hashes: Mapping[str, str | None] = field(default_factory=dict)
    prompt: str | None = None
    """The text of its template."""
    settings: Settings = field(kw_only=True)
    """The run's, with this row's values of the sweep. Its protocol and seed are the row's."""


@dataclass
class NavigationPlan(Plan[NavigationRun, EpisodeJob]):
    settings: Settings
    rows: Sequence[PlannerRow]
    suites: Mapping[str, Suite]
    """By the row's label. All have the same worlds and tasks."""

    @property
    def suite(self) -> Suite:
        return self.suites[self.rows[0].label]

    @property
    def out(self) -> NavigationRun | None:
        """The folder that the user named."""
        return NavigationRun(self.settings.out) if self.settings.out else None

    @property
    def scores_a_stack(self) -> bool:
        return any(row.agent.planner == STACK for row in self.rows)

    def folder(self) -> NavigationRun:
        """The folder that the user named, or else a new one."""
        label = folder_name(self.rows[0].label) if len(self.rows) == 1 else "comparison"
        return NavigationRun((self.settings.out or _new_folder(label)).absolute())

    def manifest(self, label: str) -> NavigationManifest:
        row = next(row for row in self.rows if row.label == label)
        protocol, episodes = row.settings.protocol.model_dump(mode="json"), self.suites[label].episodes
        rules = {episode.world: episode.protocol for episode in episodes}
        if self.scores_a_stack:  # A slower world leaves the stack more time to think.
            protocol |= self.settings.model_dump(mode="json", include={"stack", "real_time_factor"})
        if self.settings.suite != SHIPPED:
            protocol["suite"] = self.settings.suite
        return NavigationManifest(
            label=label,
            tags=row.tags,
            settings={"seed": row.settings.seed, **row.agent.model_dump(mode="json"), **protocol},
            hashes={"protocol": protocol_hash(row.settings.protocol), **row.hashes},
            worlds={
                name: WorldEntry(sha256(text), KIT_VERSION, rules[name].stride, rules[name].goal_radius)
                for name, text in self.suite.world_texts.items()
            },
            tasks={f"{e.world}-{e.task}": task_facts(e) for e in episodes},
            episodes=tuple(episode.id for episode in episodes),
            sweep=row.sweep,
        )

    def jobs(self, runs: Mapping[str, NavigationRun]) -> dict[str, list[EpisodeJob]]:
        """Episodes that met an outage go last. If they always do, they then keep no other from running."""
        worlds = runs[self.rows[0].label]  # All rows read one copy, and so share a loaded world.
        jobs = {}
        for row in self.rows:
            (run := runs[row.label]).keep_copies(self.suite.world_texts, row.prompt)
            for name, site in self.suite.imported.items():
                copy_meshes(site.file, site.path, run.world_file(name).parent)
            first, last = list[EpisodeJob](), list[EpisodeJob]()
            for episode in self.suites[row.label].episodes:
                if self.is_done(row, folder := run.episode(episode.id)):
                    continue
                ending = folder.ending()
                if ending and ending.is_scored:  # Today's rules would not have scored it.
                    cause = "an unfinished reply, or from a model that did not get the whole prompt"
                    log.info("%s runs again: a step came from %s.", episode.id, cause)
                    folder.begin()
                queue = last if ending and ending.reason == "outage" else first
                queue.append(self.job(row, episode, run, worlds.world_file(episode.world)))
            jobs[row.label] = first + last
        return jobs

    def job(self, row: PlannerRow, episode: Episode, run: NavigationRun, world_file: Path) -> EpisodeJob:
        site = self.suite.imported.get(episode.world)
        return EpisodeJob(
            row=row.label,
            id=episode.id,
            agent=row.agent,
            seed=episode.seed,
            store=run.episode(episode.id),
            episode=episode,
            world_file=world_file,
            mesh_file=mesh_file(site.file, world_file) if site else None,
            record=self.settings.record,
            hashes=row.hashes,
        )

    def mark(self, out: NavigationRun, status: Status) -> None:
        write_results(out, status)

    def conclude(self, out: NavigationRun, unfinished: Status) -> Summary:
        from industrynav_ros.navigation.report.commands import illustrate  # An estimate needs none of it.

        summary = write_results(out, unfinished)
        illustrate(out, math.inf if unfinished == "incomplete" else _SECONDS_AFTER_A_STOP)
        return summary

    def is_done(self, row: PlannerRow, folder: EpisodeFolder) -> bool:
        """Whether a resumed run keeps this episode: it is scored, from replies that would be used today."""
        if not folder.is_scored():
            return False
        agent, size = row.agent, row.settings.image_size
        # Only their size counts. What a user's planner sent is not known.
        images = (np.empty((size, size, 3), np.uint8),) * (agent.image + agent.top_down) * bool(row.prompt)
        return all(
            reply.is_finished() and not lost_input(Request(prompt, images, 0, 0), reply, agent)
            for prompt, reply in unvetted_replies(folder.calls(), str(folder.path / "calls.jsonl"))
        )


def make_plan(settings: Settings) -> NavigationPlan:
    """Check all that can be checked without a model. It writes nothing outside the cache."""
    rows = plan_rows(settings, may_be_a_stack=True)
    if settings.jobs != ("point",) and (refusal := next(filter(None, map(instruction_refusal, rows)), "")):
        raise InputError(refusal)
    rows = _with_stored_budgets(rows, settings.out)
    suites = plan_suites(settings, [(row.settings.protocol, row.settings.seed) for row in rows], settings.out)
    by_label = {row.label: suite for row, suite in zip(rows, suites, strict=True)}
    plan = NavigationPlan(settings if settings.sweep else rows[0].settings, rows, by_label)
    plan.check(plan.out)
    return plan


def _with_stored_budgets(rows: list[PlannerRow], out: Path | None) -> list[PlannerRow]:
    """0.1.0 gave every stride the paper's `max_steps`. A run of that version resumes with it."""
    paper = Protocol()
    stored = [run.manifest().settings for run in NavigationRun(out).runs()] if out else []
    strides = {
        own["stride"] for own in stored if (own["preset"], own["max_steps"]) == ("paper", paper.max_steps)
    }
    kept = []
    for row in rows:
        rules = row.settings
        is_following = not rules.is_continuous and "max_steps" not in rules.model_fields_set
        if is_following and rules.stride in strides and rules.max_steps != paper.max_steps:
            rules = rules.model_copy(update={"max_steps": paper.max_steps})
        kept.append(replace(row, settings=rules))
    return kept


def instruction_refusal(row: PlannerRow) -> str:
    """Why the row's planner cannot take a job in words. Empty if it can."""
    name = row.agent.planner_name
    if name == EXTERNAL or (name != STACK and not planner_class(name).needs_coordinates):
        return ""
    return (
        f"The planner {name} needs the goal's coordinates, and a job in words gives none. "
        "Name a model with --model, or another --planner."
    )


def plan_rows(settings: Settings, may_be_a_stack: bool = False, has_rules: bool = True) -> list[PlannerRow]:
    """The checked rows of a run. `has_rules` is false in planner_node, which knows only the preset."""
    rows = []
    for spec in row_settings(settings, Agent, _asks_no_model, _unread):
        rules = {
            key: value for key, value in spec.swept.items() if key.partition(".")[0] not in Agent.model_fields
        }
        known = {key: value for key, value in rules.items() if has_rules or key == "preset"}
        rows.append(_planned(spec, with_values(settings, known)))
    if any(row.agent.planner_options for row in rows) and all(row.agent.planner in NAMES for row in rows):
        raise InputError("planner_options are for a planner of your own. A built-in one takes none.")
    if any(row.agent.planner == STACK for row in rows):
        if not may_be_a_stack:
            raise InputError("The planner cmd_vel is for `eval`, which scores a stack in the simulator.")
        check_stack(settings, [row.agent for row in rows])
    return rows


def _asks_no_model(row: Values) -> bool:
    return str(row.get("planner")).lower() in _MODELLESS


def _unread(row: Values) -> list[str]:
    if _asks_no_model(row):
        return ["planner_options", "model"]
    return ["planner_options"] if str(row.get("planner") or "vlm").lower() == "vlm" else []


def _planned(spec: RowSpec, settings: Settings) -> PlannerRow:
    protocol, values = settings.protocol, as_trained(spec.given)
    if protocol.is_continuous and not (values.get("planner") or values.get("model")):
        values = values | {"planner": "navigator"}
    if (name := Agent(**values).planner_name).lower() in NAMES:
        name = name.lower()
    agent, is_vlm = Agent(**values | {"planner": name}), name == "vlm"
    if is_vlm and not agent.model:
        raise InputError("The vlm planner needs a model. Name one with --model.")
    if name in _MODELLESS and agent.model:
        raise InputError(f"The {name} planner asks no model. Leave out --model or --planner.")
    if name == "navigator" and not protocol.is_continuous:
        raise InputError(
            "The navigator gives waypoints, which need a controller. Add --set preset=industrial."
        )
    if learned := learned_class(name):
        learned.network_for(protocol)
    require_no_credential(agent.planner_options)
    if is_vlm:
        check_prompt(agent, protocol.preset, settings.jobs)
    tags = row_tags(agent, protocol, name not in (EXTERNAL, STACK) and planner_class(name).privileged)
    prompt = prompt_source(agent, protocol, in_words=settings.jobs != ("point",)) if is_vlm else None
    hashes = {
        "prompt": None if prompt is None else prompt_hash(prompt, agent, protocol),
        **code_hashes(name),
    }
    default_label = agent.model if is_vlm and agent.model else name.rpartition(":")[2]
    label, point = spec.labelled(default_label), spec.point(default_label, agent, settings)
    return PlannerRow(label, agent, tags, hashes, prompt, settings=settings, sweep=point)


def row_tags(agent: Agent, protocol: Protocol, is_privileged: bool) -> tuple[str, ...]:
    is_vlm = agent.planner == "vlm"
    tags = {
        "privileged": is_privileged,
        REAL_TIME: agent.planner == STACK,
        "shielded": agent.shield,
        "own monitor": protocol.monitor == EXTERNAL,
        "conditions": bool(protocol.conditions_in_force),
        "grounded": is_vlm and agent.grounded,
        agent.strategy: is_vlm and agent.strategy != "paper",
        "likelihood": is_vlm and chooses_by_likelihood(agent),
    }
    return tuple(tag for tag, holds in tags.items() if holds)


def protocol_hash(protocol: Protocol) -> str:
    """Without defaults, so that the hash stays when a later version adds a rule."""
    return sha256(json.dumps(protocol.model_dump(mode="json", exclude_defaults=True), sort_keys=True))


def _new_folder(label: str) -> Path:
    stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{label}"
    folder, numbers = Path("runs", stem), count(2)
    while True:
        with writing(folder), suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        folder = Path("runs", f"{stem}-{next(numbers)}")
