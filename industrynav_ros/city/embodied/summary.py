"""summary.json and results.csv of an embodied run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from industrynav_ros.city.embodied.flight import route_class
from industrynav_ros.city.embodied.run_folder import CaseResult, EmbodiedRun
from industrynav_ros.city.embodied.scoring import (
    FLIGHT_METRICS,
    Row,
    groups_of,
    means,
    metrics_of,
    scored_cases,
)
from industrynav_ros.core.files import write_atomically, write_json, writing
from industrynav_ros.core.schema import to_data
from industrynav_ros.navigation.manifest import Manifest
from industrynav_ros.navigation.ranking import INCOMPLETE
from industrynav_ros.navigation.summary import Status, Summary, csv_text, status_after

_COLUMNS = (*metrics_of("question"), *FLIGHT_METRICS)


@dataclass(frozen=True, kw_only=True)
class EmbodiedSummary(Summary):
    """Of the model, or without one, of the blind baseline. Its `episodes` are cases."""

    bad: Mapping[str, str] = field(default_factory=dict)
    """Each case that cannot be used, with the reason. These are not in `unscored`, and not `planned`."""
    baselines: tuple[Summary, ...] = ()
    """On the same cases."""


@contextmanager
def while_running(run: EmbodiedRun, manifest: Manifest) -> Iterator[None]:
    """The summary says so until the run is scored, and no earlier table or report is left to look current."""

    def mark(status: Status) -> None:
        summary = Summary(
            status=status, label=manifest.label, episodes=0, planned=len(manifest.episodes), metrics={}
        )
        write_json(run.path / "summary.json", to_data(summary))

    mark("running")
    for name in ("report.html", "results.csv"):
        with writing(run.path / name):
            (run.path / name).unlink(missing_ok=True)
    try:
        yield
    except BaseException as error:
        mark(status_after(error))
        raise


def write_results(
    run: EmbodiedRun, results: Mapping[str, CaseResult], rows: Sequence[Row], unfinished: Status
) -> EmbodiedSummary:
    """`unfinished` is the status if some cases are not scored."""
    bad = {name: result.problem for name, result in results.items() if result.is_bad}
    usable = {name: result for name, result in results.items() if not result.is_bad}
    first, *baselines = (_summarize(row, usable, unfinished) for row in rows)
    unscored = {name: result.problem for name, result in usable.items() if result.problem}
    own = vars(replace(first, unscored=unscored, usage=run.usage()))
    summary = EmbodiedSummary(**own, bad=bad, baselines=tuple(baselines))
    head = ["label", "episode", "task", "source", "route", *_COLUMNS, "reply", "problem", "shortfall", "tags"]
    lines = [
        [*_line(row, name, result), summary.shortfall, "; ".join(row.tags)]
        for row in rows
        for name, result in results.items()
    ]
    write_atomically(run.path / "results.csv", csv_text([head, *lines]))
    write_json(run.path / "summary.json", to_data(summary))
    return summary


def _summarize(row: Row, results: Mapping[str, CaseResult], unfinished: Status) -> Summary:
    cases = scored_cases(results)
    is_whole = len(cases) == len(results)
    stop = {"interrupted": "The run was interrupted. ", "failed": "The run failed. "}.get(unfinished, "")
    part = (
        f"{stop}Only {len(cases):,} of {len(results):,} cases are scored, and the means leave out the rest."
    )
    return Summary(
        status="complete" if cases and is_whole else unfinished,
        label=row.label,
        tags=row.tags,
        episodes=len(cases),
        planned=len(results),
        metrics=means(row, groups_of(cases)),
        missing=row.missing,
        shortfall="" if is_whole else INCOMPLETE,
        notes=() if is_whole else (part,),
    )


def _line(row: Row, name: str, result: CaseResult) -> list[object]:
    if result.problem or not (case := result.case):
        return [row.label, name, *[None] * (len(_COLUMNS) + 4), result.problem]
    flown = " ".join(step.action or "invalid" for step in row.flights.get(name, ()))
    named = [row.label, name, case.task, case.source, route_class(case) if name in row.flights else None]
    return [*named, *map(row.scores[name].get, _COLUMNS), flown or "\n".join(row.replies[name]), None]
