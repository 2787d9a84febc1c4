"""The scores of navigation runs, worked out from their steps."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import get_args

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Goal
from industrynav_ros.core.files import user_path
from industrynav_ros.core.pose import Point
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.harness import summary
from industrynav_ros.harness.intervals import Range
from industrynav_ros.harness.results import ScoredCase, ranked
from industrynav_ros.harness.run_folder import MAX_ROWS
from industrynav_ros.harness.scoring import Scoring
from industrynav_ros.harness.summary import RunResults, Status, Summary
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.metrics import METRICS, recorded_contacts, score_episode, scoring_of
from industrynav_ros.navigation.outcomes import UNJUDGED, Failure, episode_notes, outcome_of, row_notes
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Attempt, Ending, Episode
from industrynav_ros.navigation.run_folder import EpisodeFolder, NavigationManifest, NavigationRun, task_of
from industrynav_ros.navigation.stack import REAL_TIME

OUTCOMES = ("success", *get_args(Failure), UNJUDGED)
TAG_MEANINGS = {
    "privileged": "the planner knows the world, which no model does",
    "shielded": "a shield vetoed each forward for which depth showed something in the way",
    "likelihood": "the action is the likeliest of a fixed few, and not read from a free reply",
    "grounded": "the prompt lists regions and distances from depth, which the paper's does not",
    "arrows": "the model chose among numbered moves, which depth showed to be free",
    "point": "the model pointed into the image, and depth placed that point on the floor",
    "conversation": "the model also saw its earlier replies and its latest frames",
    "own monitor": "the warnings are those of the user's own node, and not of the paper's rule",
    REAL_TIME: "a stack drove on cmd_vel against the clock, so its episodes do not repeat exactly",
    "conditions": "the light, the depth, the odometry or the number of movers was not the usual one",
    "dry run": "the robot never moved",
    "sight unchecked": "the service gave no token counts, so nothing shows that the model got the images",
}
_SERVED = {"provider": "provider", "model": "served as"}


@dataclass(frozen=True, kw_only=True)
class EpisodeResult(ScoredCase):
    episode: Episode
    folder: EpisodeFolder
    ending: Ending
    outcome: str
    contacts: int
    """Of any kind, as far as they were recorded."""
    usage: Usage
    notes: Sequence[str]

    @property
    def shown_problem(self) -> str:
        return f"{self.outcome.capitalize()}: {self.problem}"

    @cached_property
    def service_notes(self) -> set[str]:
        """What the settings do not tell: who answered, and which options the service refused."""
        notes: set[str] = set()
        for call in self.folder.calls():
            notes.update(map(str, call.get("adaptations") or ()))
            notes.update(f"{said} {call[key]}" for key, said in _SERVED.items() if call.get(key))
        return notes


@dataclass(frozen=True, kw_only=True)
class NavigationRow(RunResults[EpisodeResult]):
    run: NavigationRun
    manifest: NavigationManifest

    @property
    def tasks(self) -> int:
        return len(set(map(task_of, self.planned_ids)))

    @property
    def samples_worlds(self) -> bool:
        return not self.manifest.robot

    @property
    def notes(self) -> Sequence[str]:
        return row_notes((r.episode for r in self.scored), (r.notes for r in self.scored))

    @cached_property
    def conditions(self) -> Mapping[str, float]:
        return self.manifest.part(Protocol, self.run.path).conditions_in_force

    @cached_property
    def outcomes(self) -> Mapping[str, int]:
        return Counter(result.outcome for result in self.scored)

    @cached_property
    def usage(self) -> Usage:
        ended = {result.id: result.usage for result in self.results}
        return Usage.total(ended.get(name) or self.run.episode(name).usage() for name in self.planned_ids)

    def limits(self, metric: str) -> Range:
        if metric == "veto_share" and not self.manifest.settings.get("shield"):
            return Range(0, 0)
        return Range(1, self.manifest.most_steps) if metric == "AS" else super().limits(metric)

    def changes_from(self, baseline: RunResults[EpisodeResult]) -> tuple[list[str], str]:
        """A `max_steps` that was set to its default looks like none, but gives a job in words fewer steps."""
        changes, refusal = super().changes_from(baseline)
        budgets = [change for change in changes if change.startswith("the budget of ")]
        if budgets and not any(change.startswith(("max_steps:", "time_limit:")) for change in changes):
            return budgets[:1], "the protocols differ"
        return [change for change in changes if change not in budgets], refusal

    def table(self) -> list[list[object]]:
        head = ["label", "episode", "world", "task", "repeat", "difficulty", "outcome", *METRICS]
        lines: list[list[object]] = [[*head, "notes", "shortfall", "tags", "job"]]
        for r in self.results:
            named = [self.label, r.id, r.world, r.task, r.episode.repeat, r.episode.difficulty, r.outcome]
            marks = [" ".join(r.notes), self.shortfall, "; ".join(self.tags), r.episode.kind]
            lines.append([*named, *map(r.scores.get, METRICS), *marks])
        return lines


def load_rows(runs: Sequence[NavigationRun]) -> list[NavigationRow]:
    """Score the runs as the rows of one table, in the order of their rank."""
    if len(runs) > MAX_ROWS:
        raise InputError(f"A report is limited to {MAX_ROWS} runs, and these are {len(runs):,}. Name fewer.")
    rows = [load_row(run) for run in runs]
    scoring = _scoring([row.manifest for row in rows])  # A table has one set of columns.
    return ranked(_told_apart([replace(row, scoring=scoring) for row in rows]))


def _scoring(manifests: Sequence[NavigationManifest]) -> Scoring:
    is_driving = all(manifest.settings["preset"] == "industrial" for manifest in manifests)
    return scoring_of(
        is_driving, any(manifest.search_budgets and not manifest.robot for manifest in manifests)
    )


def write_results(out: NavigationRun, unfinished: Status) -> Summary:
    """Write summary.json and results.csv. `unfinished` is the status of a row that is not complete."""
    return summary.write_results(out, [load_row(run) for run in out.runs()], unfinished)


def load_row(run: NavigationRun, known: Sequence[EpisodeResult] = ()) -> NavigationRow:
    """`known` has the results of the first episodes, which are then not read again."""
    manifest, attempts = run.manifest(), run.attempts(leave_out={result.id for result in known})
    return NavigationRow(
        scoring=_scoring([manifest]),
        label=manifest.label,
        tags=manifest.tags,
        planned_ids=manifest.episodes,
        results=[*known, *(_result(attempt, run.episode(attempt.episode.id)) for attempt in attempts)],
        run=run,
        manifest=manifest,
        sweep=manifest.sweep,
    )


def _result(attempt: Attempt, folder: EpisodeFolder) -> EpisodeResult:
    episode, is_scored = attempt.episode, attempt.ending.is_scored
    return EpisodeResult(
        id=episode.id,
        scores=score_episode(attempt) if is_scored else {},
        problem="" if is_scored else attempt.ending.message,
        world=episode.world,
        task=episode.task,
        episode=episode,
        folder=folder,
        ending=attempt.ending,
        outcome=outcome_of(attempt),
        contacts=sum(map(recorded_contacts, attempt.steps)),
        usage=attempt.usage,
        notes=episode_notes(attempt) if is_scored else [],
    )


def _told_apart(rows: Sequence[NavigationRow]) -> list[NavigationRow]:
    """Rows with the same label gain the nearest folder name that differs between them, or else a number."""
    told = []
    for row in rows:
        paths = [other.run.path.absolute() for other in rows if other.label == row.label]
        own = paths.index(row.run.path.absolute())
        levels = zip(*(reversed(path.parts) for path in paths), strict=False)
        mark = next((names[own] for names in levels if len(set(names)) == len(paths)), own + 1)
        told.append(replace(row, label=f"{row.label} [{mark}]") if len(paths) > 1 else row)
    return told


class _Options(Schema):
    goal: Goal | None


def score(
    path: str | Path,
    *,
    goal: str | Sequence[float] | None = None,
    odom: str | None = None,
    depth: str | None = None,
    bumper: str | None = None,
) -> Summary:
    """Compute the metrics again: a run folder's from its steps, and a bag's from the bag alone.

    Args:
        path: A run folder, or a bag: a rosbag2 folder, one of its files, the episode folder that holds it,
            or a ROS 1 bag.
        goal: x and y in the odometry's frame, for a bag that has no goal.
        odom: The odometry's topic, in a bag that has several.
        depth: The depth image's topic, in a bag that has several.
        bumper: A bumper of any type, as TOPIC:FIELD.

    Returns:
        The summary. A metric that the data cannot give is None, and for a bag `missing` says why.

    Raises:
        InputError: `path` is neither, or is damaged, or the bag has several odometries and none is chosen.
    """
    path, place = user_path(path), validate(_Options, {"goal": goal}, "Options").goal
    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{path} does not exist. Give a run folder or a bag.")
    if runs := NavigationRun(path).runs():
        if place or odom or depth or bumper:
            raise InputError(
                f"{path} is a run folder, not a bag. Leave out --goal, --odom, --depth and --bumper."
            )
        return summary.summarize(NavigationRun(path), [load_row(run) for run in runs])
    # A run folder is scored sooner without these.
    from industrynav_ros.messages.bags.storage import bag_files
    from industrynav_ros.navigation.bags.scores import score_bag

    bag = next((candidate for candidate in (path, path / "bag") if bag_files(candidate)), None)
    if bag is None:
        raise InputError(f"{path} is neither a run folder (with a run.json) nor a bag (.mcap, .db3 or .bag).")
    return score_bag(bag, Point(*place) if place else None, odom, depth, bumper)
