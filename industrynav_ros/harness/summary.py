"""The scores of a run folder, and its summary.json and results.csv."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import write_atomically, writing
from industrynav_ros.core.json_files import read_json, write_json
from industrynav_ros.core.schema import to_data
from industrynav_ros.harness.exports import csv_text
from industrynav_ros.harness.manifest import FORMAT, Manifest, differences
from industrynav_ros.harness.results import C, RowResults, ranked
from industrynav_ros.harness.run_folder import RunFolder
from industrynav_ros.harness.scoring import Scores
from industrynav_ros.models.usage import Usage

Status = Literal["complete", "incomplete", "running", "interrupted", "failed"]
_UNFINISHED: tuple[Status, ...] = ("running", "interrupted", "failed", "incomplete")
_OF_THE_GROUND = ("world ", "the start of ", "the goal of ")


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What summary.json holds. For several rows, each row's own summary is in `rows`, by rank."""

    format: int = FORMAT
    status: Status
    label: str = ""
    tags: tuple[str, ...] = ()
    episodes: int
    """How many cases were scored."""
    planned: int
    metrics: Scores
    """Means over the scored cases. For several rows they are all None, since no mean spans rows."""
    unscored: Mapping[str, str] = field(default_factory=dict)
    """Each case that an outage or a stop cut short, with the reason."""
    missing: Mapping[str, str] = field(default_factory=dict)
    """Each metric that the data cannot give, with the reason."""
    usage: Usage = Usage()
    rows: tuple[Any, ...] = ()
    shortfall: str = ""
    """Why the row ranks after the whole ones: "incomplete", or "fewer tasks" than another row ran."""
    notes: tuple[str, ...] = ()
    """What a reader of the metrics must know."""


@dataclass(frozen=True, kw_only=True)
class RunResults(RowResults[C]):
    """The scores of one run folder."""

    run: RunFolder
    manifest: Manifest

    @cached_property
    def status(self) -> Status:
        return "complete" if len(self.scored) == self.planned else current_status(self.run)

    @cached_property
    def usage(self) -> Usage:
        return Usage.total(folder.usage() for folder in self.run.paid_cases())

    def summary(self, unfinished: Status) -> Summary:
        """`unfinished` is the status if some cases are not scored."""
        return Summary(
            status="complete" if len(self.scored) == self.planned else unfinished,
            label=self.label,
            tags=self.tags,
            episodes=len(self.scored),
            planned=self.planned,
            metrics=self.means,
            unscored={result.id: result.problem for result in self.results if not result.scores},
            usage=self.usage,
            shortfall=self.shortfall,
            notes=tuple(self.notes),
        )

    def table(self) -> list[list[object]]:
        """results.csv, with its head."""
        metrics, marks = self.scoring.metrics, [self.shortfall, "; ".join(self.tags)]
        lines: list[list[object]] = [["label", "episode", *metrics, "problem", "shortfall", "tags"]]
        lines += [[self.label, r.id, *map(r.scores.get, metrics), r.problem, *marks] for r in self.results]
        return lines

    def changes_from(self, baseline: "RunResults[C]") -> tuple[list[str], str]:
        ours, theirs = self.manifest, baseline.manifest
        changes = {key: _change(key, *values) for key, values in differences(ours, theirs).items()}
        # The effect of a swept rule is what its pair measures, as with a condition.
        swept = (
            ours.sweep.values.keys() & theirs.sweep.values.keys() if ours.sweep and theirs.sweep else set()
        )
        varied = [key for key in changes if any(f"{key}.".startswith(f"{own}.") for own in swept)]
        free = {*self.scoring.conditions, *varied}
        free.update(rule for key in varied for rule in self.scoring.follows.get(key, ()))
        for name, world in ours.worlds.items() if free & {"stride", "goal_radius"} else ():
            if (other := theirs.worlds.get(name)) and (world.sha256, world.kit) == (other.sha256, other.kit):
                changes.pop(f"world {name}", None)
        binding = {key: text for key, text in changes.items() if key not in free}
        if rules := [text for key, text in binding.items() if key.partition(".")[0] in self.scoring.rules]:
            return rules, "the protocols differ"
        if ground := [text for key, text in changes.items() if key.startswith(_OF_THE_GROUND)]:
            return ground, "the worlds or tasks differ"
        unset = {  # No setting, and still they may differ.
            "base_url": (_endpoint(ours), _endpoint(theirs)),
            "version": (ours.version, theirs.version),
            "renderer": (", ".join(ours.renderers), ", ".join(theirs.renderers)),
        }
        remarks = [_change(name, a, b) for name, (a, b) in unset.items() if a and b and a != b]
        if alone := sorted(ours.worlds.keys() ^ theirs.worlds.keys()):
            remarks.append(f"left out, since only one row ran them: {', '.join(alone)}")
        return [*changes.values(), *remarks], ""


def summarize(out: RunFolder, rows: Sequence[RunResults[Any]], unfinished: Status | None = None) -> Summary:
    """The summary of a folder's rows. `unfinished` replaces the status of each that is not complete."""
    summaries = [row.summary(unfinished or current_status(row.run)) for row in ranked(rows)]
    return summaries[0] if out.exists() else _joined(summaries)


def write_results(out: RunFolder, rows: Sequence[RunResults[Any]], unfinished: Status | None) -> Summary:
    """Write every row's files, and the joint ones."""
    summary = summarize(out, rows, unfinished)
    if summary.rows:
        for row in rows:
            _write(row.run.path, row.summary(unfinished or current_status(row.run)), row.table())
    _write(out.path, summary, joint_table(rows))
    return summary


def joint_table(rows: Sequence[RunResults[Any]]) -> list[list[object]]:
    """results.csv of a folder: one head, and then each row's lines, by rank."""
    tables = [row.table() for row in ranked(rows)]
    return [tables[0][0], *(line for table in tables for line in table[1:])]


def write_status(out: RunFolder, status: Status) -> None:
    """Store a summary with no scores, and remove the tables, which would look current."""
    summaries = {}
    for run in out.runs():
        label, planned = (manifest := run.manifest()).label, len(manifest.episodes)
        summaries[run.path] = Summary(status=status, label=label, episodes=0, planned=planned, metrics={})
    for folder, summary in ({out.path: _joined([*summaries.values()])} | summaries).items():
        write_json(folder / "summary.json", to_data(summary))
        with writing(table := folder / "results.csv"):
            table.unlink(missing_ok=True)


def status_after(error: BaseException) -> Status:
    return "interrupted" if isinstance(error, KeyboardInterrupt) else "failed"


def current_status(run: RunFolder) -> Status:
    """The status of a row that is not complete. One that was killed has left a stale `running`."""
    status = stored_status(run)
    return "interrupted" if status == "running" and not run.is_being_written() else status


def stored_status(run: RunFolder) -> Status:
    """What summary.json says of such a row. A file that is lost or damaged stops no scoring."""
    try:
        stored = read_json(run.path / "summary.json")
    except InputError:
        stored = None
    found = stored.get("status") if isinstance(stored, dict) else None
    return next((status for status in _UNFINISHED if status == found), "incomplete")


def _joined(rows: Sequence[Summary]) -> Summary:
    return type(rows[0])(
        status=next((row.status for row in rows if row.status != "complete"), "complete"),
        episodes=sum(row.episodes for row in rows),
        planned=sum(row.planned for row in rows),
        metrics=dict.fromkeys(name for row in rows for name in row.metrics),
        usage=Usage.total(row.usage for row in rows),
        rows=tuple(rows),
    )


def _write(folder: Path, summary: Summary, table: Sequence[Sequence[object]]) -> None:
    write_atomically(folder / "results.csv", csv_text(table))
    write_json(folder / "summary.json", to_data(summary))


def _change(name: str, *values: object) -> str:
    ours, theirs = ("none" if v is None else v if isinstance(v, str) else json.dumps(v) for v in values)
    return f"{name}: {ours} vs {theirs}"


def _endpoint(manifest: Manifest) -> str:
    return str(manifest.settings.get("base_url") or "the default") if manifest.settings.get("model") else ""
