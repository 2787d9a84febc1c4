"""What a report is made from: each row's episodes, scored again from their steps."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

from industrynav_ros.core.errors import InputError
from industrynav_ros.harness.intervals import CaseValue, Interval, Range, interval
from industrynav_ros.navigation.corrections import corrected_attempts
from industrynav_ros.navigation.episode_folder import Call, EpisodeFolder, outcome_of
from industrynav_ros.navigation.manifest import Manifest
from industrynav_ros.navigation.metrics import (
    METRICS,
    Scores,
    mean_scores,
    measured,
    recorded_contacts,
    score_episode,
)
from industrynav_ros.navigation.outcomes import Failure, episode_notes, row_notes, table_notes
from industrynav_ros.navigation.ranking import SHORTFALLS, rank_key, shortfalls, task_of
from industrynav_ros.navigation.records import Attempt, Ending, Episode
from industrynav_ros.navigation.run_folder import MAX_ROWS, RunFolder
from industrynav_ros.navigation.summary import Status, stored_status
from industrynav_ros.world.model import Difficulty

OUTCOMES = ("success", *get_args(Failure))
TAG_MEANINGS = {
    "privileged": "the planner knows the world, which no model does",
    "shielded": "a shield vetoed each forward for which depth showed something in the way",
    "likelihood": "the action is the likeliest of the four, and not read from a free reply",
    "grounded": "the prompt lists regions and distances from depth, which the paper's does not",
    "dry run": "the robot never moved",
    "sight unchecked": "the service gave no token counts, so nothing shows that the model got the images",
}
_UNRATED = "unrated"


@dataclass(frozen=True)
class EpisodeResult:
    """An episode that has ended. `scores` is empty unless it is scored."""

    episode: Episode
    folder: EpisodeFolder
    ending: Ending
    outcome: str
    scores: Scores
    contacts: int
    """Of any kind, as far as they were recorded."""
    service_notes: frozenset[str]
    notes: Sequence[str]

    def sample(self, value: float) -> CaseValue:
        return CaseValue(self.episode.world, self.episode.task, value)


@dataclass(frozen=True)
class Row:
    label: str
    run: RunFolder
    manifest: Manifest
    results: Sequence[EpisodeResult]
    shortfall: str = ""
    """A key of SHORTFALLS, if the row ranks after the whole ones."""

    @cached_property
    def scored(self) -> list[EpisodeResult]:
        return [result for result in self.results if result.scores]

    @property
    def planned(self) -> int:
        return len(self.manifest.episodes)

    @property
    def tally(self) -> str:
        return f"{len(self.scored)}/{self.planned}"

    @cached_property
    def status(self) -> Status:
        return "complete" if len(self.scored) == self.planned else stored_status(self.run)

    @property
    def marks(self) -> list[str]:
        """What stands beside its label wherever that is shown."""
        return [*filter(None, [self.shortfall]), *self.manifest.tags]

    @property
    def tagged_label(self) -> str:
        return f"{self.label} ({', '.join(self.marks)})" if self.marks else self.label

    @cached_property
    def worlds(self) -> int:
        """How many its scored episodes are in."""
        return len({result.episode.world for result in self.scored})

    @cached_property
    def notes(self) -> Sequence[str]:
        return row_notes((r.episode for r in self.scored), (r.notes for r in self.scored))

    @cached_property
    def intervals(self) -> Mapping[str, Interval | None]:
        return {name: self.measure(name, self.scored) for name in METRICS}

    @cached_property
    def outcomes(self) -> Mapping[str, int]:
        return Counter(result.outcome for result in self.scored)

    def measure(self, metric: str, results: Sequence[EpisodeResult]) -> Interval | None:
        values = measured(metric, [result.scores for result in results])
        return interval([results[index].sample(value) for index, value in values], self.limits(metric))

    def limits(self, metric: str) -> Range:
        if metric == "veto_share" and not self.manifest.settings.get("shield"):
            return Range(0, 0)
        if metric == "AS":
            return Range(1, self.manifest.settings["max_steps"])
        return Range(-math.inf if metric == "DR" else 0, 100 if METRICS[metric].unit == "%" else math.inf)


@dataclass(frozen=True)
class Part:
    """The scored episodes of one row in one world, or at one difficulty."""

    results: Sequence[EpisodeResult]
    planned: int


Breakdown = Mapping[str, Sequence[Part]]
"""For each world or difficulty, a part for each row."""


def load_rows(runs: Sequence[RunFolder]) -> list[Row]:
    """By rank."""
    if len(runs) > MAX_ROWS:
        raise InputError(f"A report is limited to {MAX_ROWS} runs, and these are {len(runs):,}. Name fewer.")
    rows = _told_apart([_load_row(run) for run in runs])
    found = shortfalls([(len(row.scored), row.manifest.episodes) for row in rows])
    marked = [replace(row, shortfall=own) for row, own in zip(rows, found, strict=True)]
    return sorted(
        marked, key=lambda row: rank_key(mean_scores([r.scores for r in row.scored]), row.shortfall)
    )


def cautions(rows: Sequence[Row]) -> list[str]:
    """The sentences that go with any table of these rows."""
    marked = [
        f"{name.capitalize()}: {SHORTFALLS[name]}."
        for name in SHORTFALLS
        if name in {row.shortfall for row in rows}
    ]
    return [*marked, *table_notes({row.label: row.notes for row in rows})]


def by_world(rows: Sequence[Row]) -> Breakdown:
    # Names may hold hyphens, so an ended episode's word on its world beats a match of its id.
    known = {task_of(r.episode.id): r.episode.world for row in rows for r in row.results}
    names = {name for row in rows for name in row.manifest.worlds}

    def world_of(task: str) -> str:
        starts = (task.rsplit("-", parts)[0] for parts in range(1, task.count("-") + 1))
        return known.get(task) or next((start for start in starts if start in names), task)

    return dict(sorted(_breakdown(rows, world_of).items()))


def by_difficulty(rows: Sequence[Row], rated: Mapping[str, str | None]) -> Breakdown:
    """`rated` has the difficulty of each WORLD-TASK in the world files, for tasks that no row has run yet."""
    known = {**rated, **{task_of(r.episode.id): r.episode.difficulty for row in rows for r in row.results}}
    parts = _breakdown(rows, lambda task: known.get(task) or _UNRATED)
    return {name: parts[name] for name in (*get_args(Difficulty), _UNRATED) if name in parts}


def _breakdown(rows: Sequence[Row], group_of: Callable[[str], str]) -> Breakdown:
    planned = [Counter(group_of(task_of(name)) for name in row.manifest.episodes) for row in rows]
    names, parts = set().union(*planned), defaultdict(list)
    for row, counts in zip(rows, planned, strict=True):
        scored = defaultdict(list)
        for result in row.scored:
            scored[group_of(task_of(result.episode.id))].append(result)
        for name in names:
            parts[name].append(Part(scored[name], counts[name]))
    return parts


def _load_row(run: RunFolder) -> Row:
    manifest = run.manifest()
    results = [_result(attempt, run.episode(attempt.episode.id)) for attempt in corrected_attempts(run)]
    return Row(manifest.label, run, manifest, results)


def _result(attempt: Attempt, folder: EpisodeFolder) -> EpisodeResult:
    scores = score_episode(attempt) if attempt.ending.is_scored else {}
    contacts = sum(map(recorded_contacts, attempt.steps))
    served = frozenset(note for call in folder.calls() for note in _service_notes(call))
    notes = episode_notes(attempt) if scores else []
    return EpisodeResult(
        attempt.episode, folder, attempt.ending, outcome_of(attempt), scores, contacts, served, notes
    )


def _service_notes(call: Call) -> list[str]:
    """What the settings do not tell: who answered, and which options the service refused."""
    served = [f"provider {call['provider']}"] if call.get("provider") else []
    served += [f"served as {call['model']}"] if call.get("model") else []
    return [*served, *map(str, call.get("adaptations") or ())]


def _told_apart(rows: Sequence[Row]) -> list[Row]:
    """Rows with the same label gain the nearest folder name that differs between them, or else a number."""
    told = []
    for row in rows:
        paths = [other.run.path.absolute() for other in rows if other.label == row.label]
        own = paths.index(row.run.path.absolute())
        levels = zip(*(reversed(path.parts) for path in paths), strict=False)
        mark = next((names[own] for names in levels if len(set(names)) == len(paths)), own + 1)
        told.append(replace(row, label=f"{row.label} [{mark}]") if len(paths) > 1 else row)
    return told
