"""Navigation as a product of the harness: every row on every episode, less what is scored already."""

import json
import logging
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import writing
from industrynav_ros.harness.manifest import WorldEntry, sha256
from industrynav_ros.harness.plan import Plan, PlannedRow
from industrynav_ros.harness.run_folder import folder_name
from industrynav_ros.harness.settings import row_settings
from industrynav_ros.harness.summary import Status, Summary
from industrynav_ros.models.backend import Request
from industrynav_ros.models.connect import chooses_by_likelihood
from industrynav_ros.models.journal import unvetted_replies
from industrynav_ros.models.token_check import lost_input
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.jobs import EpisodeJob, code_hashes
from industrynav_ros.navigation.planners.prompt import check_prompt, grounding_source, prompt_source
from industrynav_ros.navigation.planners.registry import EXTERNAL, NAMES, planner_class
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.results import write_results
from industrynav_ros.navigation.run_folder import NavigationManifest, NavigationRun
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.suite import Suite, plan_suite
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


@dataclass
class NavigationPlan(Plan[NavigationRun, EpisodeJob]):
    settings: Settings
    rows: Sequence[PlannerRow]
    suite: Suite

    @property
    def out(self) -> NavigationRun | None:
        """The folder that the user named."""
        return NavigationRun(self.settings.out) if self.settings.out else None

    def folder(self) -> NavigationRun:
        """The folder that the user named, or else a new one."""
        label = folder_name(self.rows[0].label) if len(self.rows) == 1 else "comparison"
        return NavigationRun((self.settings.out or _new_folder(label)).absolute())

    def manifest(self, label: str) -> NavigationManifest:
        row = next(row for row in self.rows if row.label == label)
        protocol, episodes = self.settings.protocol.model_dump(mode="json"), self.suite.episodes
        rules = {episode.world: episode.protocol for episode in episodes}
        # Without defaults, so that the hash stays when a later version adds a rule.
        chosen = self.settings.protocol.model_dump(mode="json", exclude_defaults=True)
        return NavigationManifest(
            label=label,
            tags=row.tags,
            settings={"seed": self.settings.seed, **row.agent.model_dump(mode="json"), **protocol},
            hashes={"protocol": sha256(json.dumps(chosen, sort_keys=True)), **row.hashes},
            worlds={
                name: WorldEntry(sha256(text), KIT_VERSION, rules[name].stride, rules[name].goal_radius)
                for name, text in self.suite.world_texts.items()
            },
            tasks={f"{e.world}-{e.task}": {"start": tuple(e.start), "goal": tuple(e.goal)} for e in episodes},
            episodes=tuple(episode.id for episode in episodes),
        )

    def jobs(self, runs: Mapping[str, NavigationRun]) -> dict[str, list[EpisodeJob]]:
        """Episodes that met an outage go last. If they always do, they then keep no other from running."""
        worlds = runs[self.rows[0].label]  # All rows read one copy, and so share a loaded world.
        jobs = {}
        for row in self.rows:
            (run := runs[row.label]).keep_copies(self.suite.world_texts, row.prompt)
            first, last = list[EpisodeJob](), list[EpisodeJob]()
            for episode in self.suite.episodes:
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
        return EpisodeJob(
            row=row.label,
            id=episode.id,
            agent=row.agent,
            seed=episode.seed,
            store=run.episode(episode.id),
            episode=episode,
            world_file=world_file,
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
        agent, size = row.agent, self.settings.image_size
        # Only their size counts. What a user's planner sent is not known.
        images = (np.empty((size, size, 3), np.uint8),) * (agent.image + agent.top_down) * bool(row.prompt)
        return all(
            reply.is_finished() and not lost_input(Request(prompt, images, 0, 0), reply, agent)
            for prompt, reply in unvetted_replies(folder.calls(), str(folder.path / "calls.jsonl"))
        )


def make_plan(settings: Settings) -> NavigationPlan:
    """Check all that can be checked without a model. It reads files, and writes none."""
    plan = NavigationPlan(settings, plan_rows(settings), plan_suite(settings))
    plan.check(plan.out)
    return plan


def plan_rows(settings: Settings) -> list[PlannerRow]:
    rows = row_settings(settings, Agent, lambda own: str(own.get("planner")).lower() in _MODELLESS)
    return [_planned(label, values) for label, values in rows]


def _planned(label: str | None, values: dict[str, Any]) -> PlannerRow:
    if (name := Agent(**values).planner_name).lower() in NAMES:
        name = name.lower()
    agent, is_vlm = Agent(**values | {"planner": name}), name == "vlm"
    if is_vlm and not agent.model:
        raise InputError("The vlm planner needs a model. Name one with --model.")
    if name in _MODELLESS and agent.model:
        raise InputError(f"The {name} planner asks no model. Leave out --model or --planner.")
    if is_vlm:
        check_prompt(agent)
    tags = {
        "privileged": name != EXTERNAL and planner_class(name).privileged,
        "shielded": agent.shield,
        "grounded": is_vlm and agent.grounded,
        "likelihood": is_vlm and chooses_by_likelihood(agent),
    }
    prompt = prompt_source(agent) if is_vlm else None
    hashes = {
        "prompt": None if prompt is None else sha256(prompt + grounding_source(agent)),
        **code_hashes(name),
    }
    default_label = agent.model if is_vlm and agent.model else name.rpartition(":")[2]
    held = tuple(tag for tag, holds in tags.items() if holds)
    return PlannerRow(label or default_label, agent, held, hashes, prompt)


def _new_folder(label: str) -> Path:
    stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{label}"
    folder, numbers = Path("runs", stem), count(2)
    while True:
        with writing(folder), suppress(FileExistsError):
            folder.mkdir(parents=True)
            return folder
        folder = Path("runs", f"{stem}-{next(numbers)}")
