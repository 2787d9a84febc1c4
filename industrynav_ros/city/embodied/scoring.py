"""From a run's results to its numbers. A metric is named for its task, as in `question/accuracy`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import get_args

from industrynav_ros.city.embodied.baselines import BLIND, ORACLE, blind_replies, oracle_replies
from industrynav_ros.city.embodied.cases import TASKS, Case, Category
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.city.embodied.flight import FlightStep, route_class, score_flight
from industrynav_ros.city.embodied.run_folder import MODEL, CaseResult
from industrynav_ros.city.embodied.text_metrics import TEXT_METRICS, TextSample, Unavailable, measure
from industrynav_ros.navigation.manifest import Manifest

ACCURACIES = ("accuracy", *get_args(Category))
FLIGHT_METRICS = ("safe_SR", "SR", "SPL", "NE", "collisions")
ROUTES = ("navigation", "navigation/short", "navigation/long")
_GROUPS = [group for task in TASKS for group in (ROUTES if task == "navigation" else (task,))]
_NO_STRIKES = "version 0.1.0 did not store whether a mover struck the drone. Fly again in a new folder"
Scores = dict[str, float]


@dataclass(frozen=True)
class Row:
    """The model or a baseline, on every scored case."""

    label: str
    tags: tuple[str, ...]
    replies: Mapping[str, tuple[str, ...]]
    flights: Mapping[str, tuple[FlightStep, ...]]
    scores: dict[str, Scores] = field(default_factory=lambda: defaultdict(dict))
    """By case."""
    missing: dict[str, str] = field(default_factory=dict)


def score_rows(manifest: Manifest, results: Mapping[str, CaseResult]) -> list[Row]:
    """The model first, if there is one. All rows have the same cases."""
    cases = scored_cases(results)

    def flights(key: str) -> dict[str, tuple[FlightStep, ...]]:
        return {
            name: results[name].flights.get(key, ()) for name, case in cases.items() if case.task == ROUTES[0]
        }

    given = {name: results[name].replies for name in cases}
    rows = [
        Row(manifest.label, manifest.tags, given, flights(MODEL)),
        Row(BLIND, (), blind_replies(cases, manifest.settings.get("seed", 0)), flights(BLIND)),
        Row(ORACLE, ("privileged",), {name: oracle_replies(c) for name, c in cases.items()}, flights(ORACLE)),
    ][not manifest.settings.get("model") :]
    for row in rows:
        _score(row, cases)
    return rows


def scored_cases(results: Mapping[str, CaseResult]) -> dict[str, Case]:
    return {name: result.case for name, result in results.items() if result.case and not result.problem}


def groups_of(cases: Mapping[str, Case]) -> dict[str, list[str]]:
    """The ids of each task that has any, and of the short and the long routes."""
    groups: dict[str, list[str]] = {name: [] for name in _GROUPS}
    for name, case in cases.items():
        groups[case.task].append(name)
        if case.task == "navigation":
            groups[f"navigation/{route_class(case)}"].append(name)
    return {group: ids for group, ids in groups.items() if ids or (group in ROUTES and groups[ROUTES[0]])}


def metrics_of(group: str) -> tuple[str, ...]:
    return FLIGHT_METRICS if group in ROUTES else (*ACCURACIES, *TEXT_METRICS)


def means(row: Row, groups: Mapping[str, Sequence[str]]) -> dict[str, float | None]:
    found: dict[str, float | None] = {}
    for group, ids in groups.items():
        found[f"{group}/cases"] = len(ids)
        for metric in metrics_of(group):
            values = [row.scores[name][metric] for name in ids if metric in row.scores[name]]
            found[f"{group}/{metric}"] = fmean(values) if values else None
    return found


def _score(row: Row, cases: Mapping[str, Case]) -> None:
    for name, case in cases.items():
        flown = row.flights.get(name)
        row.scores[name] = (
            _accuracies(case, row.replies[name]) if flown is None else score_flight(case, flown)
        )
    if any(step.struck is None for flown in row.flights.values() for step in flown):
        for name in row.flights:
            del row.scores[name]["safe_SR"]
        row.missing.update({f"{group}/safe_SR": _NO_STRIKES for group in ROUTES})
    for task, ids in groups_of(cases).items():
        samples = [
            TextSample(" ".join(row.replies[name]), cases[name].references)
            for name in ids
            if task not in ROUTES
        ]
        for metric in TEXT_METRICS if samples else ():
            try:
                for name, value in zip(ids, measure(metric, samples), strict=True):
                    row.scores[name][metric] = value
            except Unavailable as reason:
                row.missing[f"{task}/{metric}"] = str(reason)


def _accuracies(case: Case, replies: Sequence[str]) -> Scores:
    marks = defaultdict(list)
    for turn, reply in zip(case.turns, replies, strict=False):
        if (right := is_right(turn, reply)) is not None:
            for key in filter(None, ("accuracy", turn.category)):
                marks[key].append(100.0 * right)
    return {key: fmean(values) for key, values in marks.items()}
