"""A report's rows by world, by difficulty, and against their runs without conditions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import get_args

from industrynav_ros.harness.manifest import differences
from industrynav_ros.harness.results import Pair, pair
from industrynav_ros.navigation.protocol import CLEAN
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.results import EpisodeResult, NavigationRow
from industrynav_ros.navigation.run_folder import task_of
from industrynav_ros.world.entries import TaskEntry
from industrynav_ros.world.jobs import JobKind
from industrynav_ros.world.model import Difficulty

_UNRATED = "unrated"


@dataclass(frozen=True)
class Part:
    """The scored episodes of one row in one world, or at one difficulty."""

    results: Sequence[EpisodeResult]
    planned: int


Breakdown = Mapping[str, Sequence[Part]]
"""For each world or difficulty, a part for each row."""


def against_clean(rows: Sequence[NavigationRow]) -> list[Pair]:
    """Each row under conditions minus its clean run: a row that differs from it in nothing else."""
    clean = [row for row in rows if not row.conditions]
    found = []
    for row in (row for row in rows if row.conditions):
        twins = (other for other in clean if differences(row.manifest, other.manifest).keys() <= CLEAN.keys())
        found += [*islice((p for other in twins if not (p := pair(row, other)).refusal), 1)]
    return found


def by_world(rows: Sequence[NavigationRow]) -> Breakdown:
    # Names may hold hyphens, so an ended episode's word on its world beats a match of its id.
    known = {task_of(r.episode.id): r.episode.world for row in rows for r in row.results}
    names = {name for row in rows for name in row.manifest.worlds}

    def world_of(task: str) -> str:
        starts = (task.rsplit("-", parts)[0] for parts in range(1, task.count("-") + 1))
        return known.get(task) or next((start for start in starts if start in names), task)

    return dict(sorted(_breakdown(rows, world_of).items()))


def by_difficulty(rows: Sequence[NavigationRow], rated: Mapping[str, str | None]) -> Breakdown:
    """Jobs in words go by their kind. `rated` has the group of each WORLD-TASK that no row has run yet."""
    known = {**rated, **{task_of(r.episode.id): grade_of(r.episode) for row in rows for r in row.results}}
    parts = _breakdown(rows, lambda task: known.get(task) or _UNRATED)
    return {
        name: parts[name] for name in (*get_args(Difficulty), *get_args(JobKind), _UNRATED) if name in parts
    }


def grade_of(task: Episode | TaskEntry) -> str | None:
    return task.difficulty if task.kind == "point" else task.kind


def _breakdown(rows: Sequence[NavigationRow], group_of: Callable[[str], str]) -> Breakdown:
    planned = [Counter(group_of(task_of(name)) for name in row.manifest.episodes) for row in rows]
    names, parts = set().union(*planned), defaultdict(list)
    for row, counts in zip(rows, planned, strict=True):
        scored = defaultdict(list)
        for result in row.scored:
            scored[group_of(task_of(result.episode.id))].append(result)
        for name in names:
            parts[name].append(Part(scored[name], counts[name]))
    return parts
