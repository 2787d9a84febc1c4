"""summary.json and results.csv: the scores of one run, or of all the rows in a folder."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_json, write_atomically, write_json
from industrynav_ros.core.schema import to_data
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.corrections import corrected_attempts
from industrynav_ros.navigation.episode_folder import outcome_of
from industrynav_ros.navigation.manifest import FORMAT
from industrynav_ros.navigation.metrics import METRICS, mean_scores, score_episode
from industrynav_ros.navigation.outcomes import episode_notes, row_notes
from industrynav_ros.navigation.ranking import INCOMPLETE, rank_key, shortfalls
from industrynav_ros.navigation.records import Attempt
from industrynav_ros.navigation.run_folder import RunFolder, find_runs

Status = Literal["complete", "incomplete", "running", "interrupted", "failed"]
_UNFINISHED: tuple[Status, ...] = ("running", "interrupted", "failed", "incomplete")


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What summary.json holds. For several rows, each row's own summary is in `rows`, by rank."""

    format: int = FORMAT
    status: Status
    label: str = ""
    tags: tuple[str, ...] = ()
    episodes: int
    """How many were scored."""
    planned: int
    metrics: Mapping[str, float | None]
    """Means over the scored episodes. For several rows they are all None, since no mean spans rows."""
    unscored: Mapping[str, str] = field(default_factory=dict)
    """Each episode that an outage or a stop cut short, with the reason."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """Each metric that a bag's topics cannot give, with the reason."""
    usage: Usage = Usage()
    rows: tuple["Summary", ...] = ()
    shortfall: str = ""
    """Why the row ranks after the whole ones: "incomplete", or "fewer tasks" than another row ran."""
    notes: tuple[str, ...] = ()
    """What a reader of the metrics must know."""


def summarize_attempts(attempts: Sequence[Attempt], planned: int, unfinished: Status, **rest: Any) -> Summary:
    scored = [attempt for attempt in attempts if attempt.ending.is_scored]
    return Summary(
        status="complete" if len(scored) == planned else unfinished,
        episodes=len(scored),
        planned=planned,
        metrics=mean_scores([score_episode(attempt) for attempt in scored]),
        unscored={a.episode.id: a.ending.message for a in attempts if not a.ending.is_scored},
        shortfall=INCOMPLETE if len(scored) < planned else "",
        notes=row_notes([attempt.episode for attempt in scored], map(episode_notes, scored)),
        **rest,
    )


def summarize(out: Path) -> Summary:
    """Score a folder again from its steps. It keeps the status that it was left with."""
    rows = {
        run: _summarize_run(run, [*corrected_attempts(run)], stored_status(run)) for run in find_runs(out)
    }
    return _joined(list(_ranked(rows).values()), out)


def write_results(out: Path, unfinished: Status) -> Summary:
    """Write every row's files, and the joint ones. `unfinished` is the status of an incomplete row."""
    rows, lines = {}, {}
    for run in find_runs(out):
        attempts = list(corrected_attempts(run))
        rows[run] = _summarize_run(run, attempts, unfinished)
        lines[run] = [_line(rows[run].label, attempt) for attempt in attempts]
        _write(run.path, rows[run], _marked(lines[run], rows[run]))
    ranked = _ranked(rows)
    summary = _joined(list(ranked.values()), out)
    if summary.rows:
        _write(out, summary, [line for run, row in ranked.items() for line in _marked(lines[run], row)])
    return summary


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which no text can be taken for a spreadsheet formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell


def _summarize_run(run: RunFolder, attempts: Sequence[Attempt], unfinished: Status) -> Summary:
    manifest = run.manifest()
    ended = {attempt.episode.id: attempt.usage for attempt in attempts}
    usage = Usage.total(ended.get(name) or run.episode(name).usage() for name in manifest.episodes)
    planned = len(manifest.episodes)
    return summarize_attempts(
        attempts, planned, unfinished, label=manifest.label, tags=manifest.tags, usage=usage
    )


def status_after(error: BaseException) -> Status:
    return "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"


def stored_status(run: RunFolder) -> Status:
    """Of a row that is not complete. A summary.json that is lost or damaged stops no scoring."""
    try:
        stored = read_json(run.path / "summary.json")
    except InputError:
        stored = None
    found = stored.get("status") if isinstance(stored, dict) else None
    return next((status for status in _UNFINISHED if status == found), "incomplete")


def _ranked(rows: Mapping[RunFolder, Summary]) -> dict[RunFolder, Summary]:
    found = shortfalls([(row.episodes, run.manifest().episodes) for run, row in rows.items()])
    marked = [(run, replace(rows[run], shortfall=own)) for run, own in zip(rows, found, strict=True)]
    return dict(sorted(marked, key=lambda pair: rank_key(pair[1].metrics, pair[1].shortfall)))


def _joined(rows: Sequence[Summary], out: Path) -> Summary:
    if RunFolder(out).exists():
        return rows[0]
    return Summary(
        status=next((row.status for row in rows if row.status != "complete"), "complete"),
        episodes=sum(row.episodes for row in rows),
        planned=sum(row.planned for row in rows),
        metrics=mean_scores([]),
        usage=Usage.total(row.usage for row in rows),
        rows=tuple(rows),
    )


def _line(label: str, attempt: Attempt) -> list[object]:
    episode = attempt.episode
    scores = score_episode(attempt) if attempt.ending.is_scored else {}
    named = [label, episode.id, episode.world, episode.task, episode.repeat, episode.difficulty]
    notes = " ".join(episode_notes(attempt)) if scores else ""
    return [*named, outcome_of(attempt), *map(scores.get, METRICS), notes]


def _marked(lines: Iterable[Sequence[object]], row: Summary) -> list[list[object]]:
    return [[*line, row.shortfall, "; ".join(row.tags)] for line in lines]


def _write(folder: Path, summary: Summary, lines: Sequence[Sequence[object]]) -> None:
    head = ["label", "episode", "world", "task", "repeat", "difficulty", "outcome", *METRICS]
    write_atomically(folder / "results.csv", csv_text([[*head, "notes", "shortfall", "tags"], *lines]))
    write_json(folder / "summary.json", to_data(summary))
