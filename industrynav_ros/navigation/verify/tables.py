"""summary.json and results.csv, of a row and of a folder of rows, against the steps."""

import csv
import io
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from industrynav_ros.core.files import read_text
from industrynav_ros.core.json_files import MAX_LINES_BYTES, read_json
from industrynav_ros.core.schema import to_data
from industrynav_ros.harness.exports import csv_text
from industrynav_ros.harness.summary import joint_table, stored_status, summarize
from industrynav_ros.models.token_check import UNCHECKED
from industrynav_ros.navigation.outcomes import outcome_of
from industrynav_ros.navigation.results import OUTCOMES, NavigationRow, load_row
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.navigation.verify.differences import MismatchError, require_same
from industrynav_ros.navigation.verify.row import FIRST_RELEASE, Row
from industrynav_ros.navigation.verify.stored import (
    FIRST_METRICS,
    as_first_release_judged,
    first_release_scores,
)

_SOURCE = "the steps give"


def check_tables(out: NavigationRun, rows: Sequence[Row]) -> None:
    """`out` is the one row's own folder, or holds all the rows."""
    if not (out.exists() or any(os.path.lexists(out.path / n) for n in ("summary.json", "results.csv"))):
        return  # Separate runs side by side.
    summary = read_json(file := out.path / "summary.json")
    lines = _lines(read_text(table := out.path / "results.csv", MAX_LINES_BYTES), table)
    if not isinstance(summary, dict):
        raise MismatchError(f"{file} is no summary.")
    is_first_release = "shortfall" not in summary and all(FIRST_RELEASE in row.versions for row in rows)
    is_stale = any(stored_status(row.run) == "running" for row in rows)
    scored = [_scored(row, lines if is_stale else None, is_first_release) for row in rows]
    derived = to_data(summarize(out, scored, "running" if is_stale else None))
    derived_lines = _lines(csv_text(joint_table(scored)), table)
    if is_first_release:
        derived = _as_first_release(derived)
        derived_lines = [_first_columns(line) for line in derived_lines]
        summary["rows"] = _by_label(summary.get("rows"))
        lines, derived_lines = _by_label(lines), _by_label(derived_lines)
    if is_stale:
        summary, derived = _lasting(summary), _lasting(derived)
        lines, derived_lines = ([_lasting(n) for n in own if _is_scored(n)] for own in (lines, derived_lines))
    require_same(file, summary, derived, _SOURCE)
    require_same(f"{table}: the number of episodes", len(lines), len(derived_lines), _SOURCE)
    for line, derived_line in zip(lines, derived_lines, strict=True):
        require_same(f"{table}, {derived_line['episode']}", line, derived_line, _SOURCE)


def _scored(row: Row, listed: list[dict[str, Any]] | None, is_first_release: bool) -> NavigationRow:
    """The row as it was scored. `listed` are the lines of a table that was written before the run's end."""
    loaded = load_row(row.run)
    results = list(loaded.results)
    if listed is not None:
        names = {(line.get("label"), line.get("episode")) for line in listed if _is_scored(line)}
        own = _lines(csv_text(loaded.table()), row.file)
        results = [
            r for r, line in zip(results, own, strict=True) if (line["label"], line["episode"]) in names
        ]
        if len(results) < len(loaded.scored):
            row.cannot_check(
                f"Its final scores. It was killed or is running, and its summary has only {len(results)} of "
                f"the {len(loaded.scored)} episodes that are scored. `score` counts them all."
            )
    for index, result in enumerate(results if is_first_release else ()):
        if result.scores and (attempt := result.folder.attempt()):
            judged = as_first_release_judged(attempt)
            results[index] = replace(result, scores=first_release_scores(judged), outcome=outcome_of(judged))
    return replace(loaded, results=results, tags=row.tags)


def _lines(text: str, path: Path) -> list[dict[str, Any]]:
    try:
        head, *lines = [cells for cells in csv.reader(io.StringIO(text, newline="")) if cells] or [[]]
    except csv.Error as error:
        raise MismatchError(f"{path} is no table: {error}.") from None
    if len(set(head)) < len(head) or any(len(cells) != len(head) for cells in lines):
        raise MismatchError(f"{path}: its lines do not fit its head.")
    return [{key: _value(cell) for key, cell in zip(head, cells, strict=True)} for cells in lines]


def _value(cell: str) -> object:
    with suppress(ValueError):
        if cell.lstrip("-")[:1].isdigit():
            return float(cell)
    return cell


def _is_scored(line: dict[str, Any]) -> bool:
    return line.get("outcome") in OUTCOMES


def _by_label(entries: Any) -> Any:
    """0.1.0 had rows in another order."""
    if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
        return entries
    return sorted(entries, key=lambda entry: str(entry.get("label")))


def _as_first_release(summary: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in summary.items() if key not in ("shortfall", "notes")}
    kept["metrics"] = {name: value for name, value in summary["metrics"].items() if name in FIRST_METRICS}
    return kept | {"rows": _by_label([_as_first_release(row) for row in summary["rows"]])}


def _first_columns(line: dict[str, Any]) -> dict[str, Any]:
    names = list(line)
    kept = {*names[: names.index("outcome") + 1], *FIRST_METRICS}
    return {key: value for key, value in line.items() if key in kept}


def _lasting(entry: Any) -> Any:
    """Without what changes while a run goes on. Its tables are written only at its start and its end."""
    if not isinstance(entry, dict):
        return entry
    kept = {key: value for key, value in entry.items() if key not in ("unscored", "usage")}
    if isinstance(tags := kept.get("tags"), list | str):
        listed = tags.split("; ") if isinstance(tags, str) else tags
        kept["tags"] = [tag for tag in listed if tag not in ("", UNCHECKED)]
    if isinstance(kept.get("rows"), list):
        kept["rows"] = [_lasting(row) for row in kept["rows"]]
    return kept
