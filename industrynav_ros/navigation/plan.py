"""From settings to jobs: every row on every episode, less what an earlier start has scored."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, count
from pathlib import Path

import numpy as np

from industrynav_ros import __version__
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import writing
from industrynav_ros.core.locks import locked
from industrynav_ros.harness.pricing import call_price
from industrynav_ros.models.backend import Request
from industrynav_ros.models.journal import unvetted_replies
from industrynav_ros.models.sight import is_unchecked, lost_input
from industrynav_ros.navigation.campaign import Job
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.manifest import FORMAT, Manifest, WorldEntry, differences, sha256
from industrynav_ros.navigation.rows import PlannedRow, plan_rows
from industrynav_ros.navigation.run_folder import (
    OWN_FILES,
    RunFolder,
    find_runs,
    folder_name,
    holds_results,
    place_rows,
    run_for,
)
from industrynav_ros.navigation.settings import Settings
from industrynav_ros.navigation.suite import Suite, plan_suite
from industrynav_ros.world.kit.catalog import KIT_VERSION

log = logging.getLogger(__name__)
_LOCK = ".lock"


@dataclass(frozen=True)
class Plan:
    """Making one reads files and writes none."""

    settings: Settings
    rows: list[PlannedRow]
    suite: Suite

    def manifest(self, row: PlannedRow) -> Manifest:
        protocol, episodes = self.settings.protocol.model_dump(mode="json"), self.suite.episodes
        rules = {episode.world: episode.protocol for episode in episodes}
        # Without defaults, so that the hash stays when a later version adds a rule.
        chosen = self.settings.protocol.model_dump(mode="json", exclude_defaults=True)
        return Manifest(
            format=FORMAT,
            version=__version__,
            label=row.label,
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

    def earlier_run(self, row: PlannedRow) -> RunFolder | None:
        """Where an earlier start left this row, if one did."""
        out = self.settings.out
        return run_for(out, row.label, alone=len(self.rows) == 1) if out else None

    def open(self, out: Path) -> list[Job]:
        """Write the run folders. Rows take turns, so that all advance together and share a loaded world."""
        runs = place_rows(out, [row.label for row in self.rows])
        for row, run in zip(self.rows, runs, strict=True):
            run.open(self.manifest(row), self.suite.world_texts, row.prompt)
            if row.agent.model:
                self._review(row, run)
        jobs = [
            Job(row.label, row.agent, episode, run, runs[0].world_file(episode.world))
            for episode in self.suite.episodes
            for row, run in zip(self.rows, runs, strict=True)
            if not run.episode(episode.id).is_scored()
        ]
        # Episodes that met an outage go last. If they always do, they then keep no other from running.
        return sorted(
            jobs, key=lambda job: (ending := job.folder.ending()) is not None and ending.reason == "outage"
        )

    def is_done(self, row: PlannedRow, folder: EpisodeFolder) -> bool:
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

    def _review(self, row: PlannedRow, run: RunFolder) -> None:
        """Bring what an earlier version stored up to today's rules."""
        folders = [run.episode(episode.id) for episode in self.suite.episodes]
        if any(is_unchecked(call) for folder in folders for call in folder.calls()):
            run.open(run.manifest().with_unchecked_sight(), {})
        for folder in folders:
            if folder.is_scored() and not self.is_done(row, folder):
                cause = "an unfinished reply, or from a model that did not get the whole prompt"
                log.info("%s runs again: a step came from %s.", folder.path.name, cause)
                folder.begin()


def spent_in(out: Path) -> float:
    """What earlier starts count against the cost limit, rows that are no longer listed included."""
    total = 0.0
    for run in find_runs(out):
        manifest = run.manifest()
        agent = manifest.agent(str(run.path))
        total += sum(
            folder.ledger.spent(agent, folder.calls()) for folder in map(run.episode, manifest.episodes)
        )
    return total


def make_plan(settings: Settings) -> Plan:
    plan = Plan(settings, plan_rows(settings), plan_suite(settings))
    if settings.out:
        find_runs(settings.out)  # It refuses links that lead outside, before anything is read.
    for row in plan.rows:
        require_prices(settings, row)
        if run := plan.earlier_run(row):
            run.check_resumable(plan.manifest(row))
        elif settings.out:
            _refuse_relabelled(plan, row, settings.out)
    return plan


def require_prices(settings: Settings, row: PlannedRow) -> None:
    if settings.cost_limit is not None and call_price(row.agent, 0) is None:
        raise InputError(
            f"cost_limit needs the prices of {row.label}. Set its input_price and output_price, "
            "in dollars per million tokens."
        )


def _refuse_relabelled(plan: Plan, row: PlannedRow, out: Path) -> None:
    listed, new = {folder_name(other.label) for other in plan.rows}, plan.manifest(row)
    for old in (run.manifest() for run in find_runs(out)):
        is_same = not differences(old, new) and old.settings.get("base_url") == new.settings["base_url"]
        if is_same and folder_name(old.label) not in listed:
            raise InputError(
                f"{out} holds the row {row.label!r} already, as {old.label!r}. Give it that label, "
                "or it would be run and paid for again."
            )


@contextmanager
def locked_folder(plan: Plan) -> Iterator[Path]:
    """The folder for this run, which no other process may write to meanwhile."""
    out = (plan.settings.out or _new_folder(plan)).absolute()
    with writing(out):
        _require_ours(out, plan)
        _refuse_links(out, plan)
    with locked(out / _LOCK, out):
        yield out


def _refuse_links(out: Path, plan: Plan) -> None:
    runs = find_runs(out)
    labels = [*(row.label for row in plan.rows), *(run.manifest().label for run in runs)]
    folders = {*(run.path for run in runs), *(out / folder_name(label) for label in labels)} - {out}
    inner = (link for folder in (out, *folders) for link in RunFolder(folder).links())
    if link := next(chain(filter(Path.is_symlink, (out / _LOCK, *folders)), inner), None):
        raise InputError(f"{link} is a link, and a run writes through none. Put a copy in its place.")


def _require_ours(out: Path, plan: Plan) -> None:
    """Other files may lie in `--out`, but none that a run would replace, move or take for a row."""
    runs, listed = find_runs(out), {folder_name(row.label) for row in plan.rows}
    stays_on_top = len(listed) == 1 and runs in ([], [RunFolder(out)])
    for name in () if stays_on_top else sorted(listed):
        taken = [file for file in OWN_FILES if (out / name / file).exists()]
        if taken and not run_for(out, name, alone=False):
            raise InputError(f"{out / name} is no run folder, and holds {taken[0]}. Choose another --out.")
    if holds_results(out):
        return
    taken = [name for name in OWN_FILES if (out / name).exists()]
    if taken := taken + [run.path.name for run in runs if run.path.name not in listed]:
        raise InputError(f"{out} is no run folder, and holds {taken[0]}. Choose another --out.")


def _new_folder(plan: Plan) -> Path:
    label = folder_name(plan.rows[0].label) if len(plan.rows) == 1 else "comparison"
    stem = f"{datetime.now().astimezone():%Y%m%d-%H%M%S}-{label}"
    for number in count(1):
        folder = Path("runs") / (stem if number == 1 else f"{stem}-{number}")
        with writing(folder):
            try:
                folder.mkdir(parents=True)
            except FileExistsError:
                continue
        break
    return folder
