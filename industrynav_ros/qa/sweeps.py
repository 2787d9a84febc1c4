"""A sweep of `qa answer`: what it may cost, and the file that gives each submission its place in it."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import read_json, require_format, write_json
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.costs import typical_price
from industrynav_ros.harness.manifest import FORMAT, sha256
from industrynav_ros.harness.settings import require_affordable
from industrynav_ros.harness.sweep import SweepPoint
from industrynav_ros.models.credentials import shown_settings
from industrynav_ros.models.settings import Connection
from industrynav_ros.qa.answers import calls_path
from industrynav_ros.qa.records import read_named
from industrynav_ros.qa.settings import QaSettings, SolverRow, SolverSettings
from industrynav_ros.qa.submission import Submission

_TYPICAL_TURNS = 4
"""Of the agent."""
_USUAL_PIXELS = 1024**2


@dataclass(frozen=True)
class SweepNote:
    format: int
    label: str
    sweep: SweepPoint
    asked: str = ""
    """A hash of all that shapes its replies."""


def begin_sweep(
    questions: Path, settings: QaSettings, submissions: Collection[Submission], spent_by_others: float
) -> None:
    """Refuse a sweep that would pass the cost limit or buy a row again. Otherwise give each its note."""
    _refuse_relabelled(submissions)
    if settings.cost_limit is not None:
        records = sum(1 for _ in islice(read_named(questions), settings.limit))
        to_come = sum(max(records - own.asked, 0) * _typical_cost(own.agent) for own in submissions)
        require_affordable(settings, spent_by_others + sum(own.tally.cost for own in submissions), to_come)
    for own in submissions:
        read_note(own.file)  # A file of that name that is not ours is never replaced.
        if own.row.sweep:
            note = SweepNote(FORMAT, own.row.label, own.row.sweep, _asked(own.row))
            write_json(_note_path(own.file), to_data(note))


def _refuse_relabelled(submissions: Collection[Submission]) -> None:
    """Another key, or another order of the keys, gives every row a new label and so a new journal."""
    listed = {own.path for own in submissions}
    new = {_asked(own.row): own.row.label for own in submissions if not own.asked}
    file = next(iter(submissions)).file
    for folder in sorted(set(file.parent.parent.glob("*")) - listed):
        note = read_note(folder / file.name) if calls_path(folder / file.name).exists() else None
        if note and note.asked in new:
            raise InputError(
                f"{folder} holds the row {new[note.asked]!r} already, as {note.label!r}. "
                "Leave that value out, and `qa score` shows both. Or choose another --out."
            )


def _asked(row: SolverRow) -> str:
    settings = row.agent.model_dump(mode="json", exclude=Connection.model_fields.keys() - {"base_url"})
    return sha256(json.dumps([shown_settings(settings), row.seed], sort_keys=True))


def read_note(submission: Path) -> SweepNote | None:
    """None if the submission is of no sweep."""
    if not (path := _note_path(submission)).exists():
        return None
    try:
        require_format(data := read_json(path), FORMAT, path)
        return validate(SweepNote, data, str(path))
    except InputError as error:
        raise InputError(f"{error} Move that file away, or delete it.") from None


def _note_path(submission: Path) -> Path:
    return submission.with_name(f"{submission.stem}.sweep.json")


def _typical_cost(agent: SolverSettings) -> float:
    """Of one record."""
    if agent.solver == "agent":
        return (typical_price(agent, images=0) or 0.0) * min(agent.max_turns, _TYPICAL_TURNS)
    return typical_price(agent, (1 + agent.depth) * agent.image_size**2 / _USUAL_PIXELS) or 0.0
