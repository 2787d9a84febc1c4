"""A run folder holds one row's results. Several rows are a run folder each, inside `--out`."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from pydantic import AliasPath, BaseModel, Field

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import links_at, require_inside, writing
from industrynav_ros.core.json_files import read_json, require_format, write_json
from industrynav_ros.core.outputs import is_locked, locked
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.campaign import Note
from industrynav_ros.harness.costs import Ledger
from industrynav_ros.harness.journal import JournalFile
from industrynav_ros.harness.manifest import FORMAT, M, Manifest, differences
from industrynav_ros.models.credentials import Secrets, hidden_values, moved_to_variables, shown_message
from industrynav_ros.models.journal import Line
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.usage import Usage

MAX_EPISODES = 200_000
"""Of one row."""
MAX_ROWS = 500
_MANIFEST, _LOCK = "run.json", ".lock"
_OF_A_ROW = ("episodes", "worlds", "prompt_used.j2", "summary.json", "results.csv", _MANIFEST)
"""The manifest is last, so a move that was cut short is taken up again."""
_OWN_FILES = (*reversed(_OF_A_ROW), "report.html", "report")
_LONGEST_NAME = 120
"""Of a row's folder, in bytes."""

R = TypeVar("R", bound="RunFolder")


class _Endpoint(BaseModel):
    """Of a run.json, with nothing hidden."""

    base_url: str | None = Field(None, validation_alias=AliasPath("settings", "base_url"))
    extra_body: dict[str, Any] = Field({}, validation_alias=AliasPath("settings", "extra_body"))


@dataclass(frozen=True)
class CaseFolder:
    """One case's files, in `episodes/ID`."""

    path: Path

    @property
    def journal(self) -> JournalFile:
        return JournalFile(self.path / "calls.jsonl")

    def calls(self) -> list[Line]:
        return list(self.journal.calls())

    def add_call(self, call: Line) -> None:
        self.journal.add(call)

    def journal_path(self) -> Path:
        return self.journal.path

    def ledger(self) -> Ledger:
        return self.journal.ledger

    def usage(self) -> Usage:
        return self.journal.usage()

    def shown(self, message: str) -> str:
        """A stored error, without the credentials that a run.json of 0.1.0 may hold."""

        def hide(said: str) -> str:
            if not (path := self.path.parent.parent / _MANIFEST).exists():
                return said
            settings = validate(_Endpoint, read_json(path), str(path))
            return Secrets(hidden_values(settings.base_url or "", settings.extra_body)).hide(said)

        return shown_message(message, hide)


@dataclass(frozen=True)
class RunFolder:
    """A place that may hold a run of this `kind`, or several in folders of their own."""

    path: Path
    kind: str

    unwritten: ClassVar[tuple[str, ...]] = ("worlds", "prompt_used.j2", "report")
    """The names of a run folder that this kind leaves alone."""

    @property
    def own_files(self) -> list[str]:
        return [name for name in _OWN_FILES if name not in self.unwritten]

    def at(self: R, path: Path) -> R:
        return replace(self, path=path)

    def exists(self) -> bool:
        return os.path.lexists(self.path / _MANIFEST)

    def manifest(self) -> Manifest:
        return self._read_manifest(Manifest)

    def episode(self, name: str) -> CaseFolder:
        return CaseFolder(self.path / "episodes" / name)

    def paid_cases(self) -> list[CaseFolder]:
        """Also those that are no longer planned."""
        return [self.episode(path.name) for path in sorted(self.path.glob("episodes/*/"))]

    def stored_calls(self) -> Iterator[Line]:
        return (call for folder in self.paid_cases() for call in folder.journal.calls())

    def spent(self) -> float:
        """What its calls count against the cost limit."""
        agent = self.manifest().part(ModelSettings, self.path)
        return sum(folder.journal.spent(agent) for folder in self.paid_cases())

    def check_resumable(self, manifest: Manifest) -> None:
        """Refuse to go on as `manifest` says if that would mix unlike results."""
        if not self.exists():
            return
        earlier = self.manifest()
        changes = differences(earlier, manifest)
        if "extra_body" in changes and moved_to_variables(*changes["extra_body"]):
            del changes["extra_body"]
        # A preset brings settings of its own, so a missing one is a later version's only if nothing differs.
        if not changes and (unknown := [key for key in earlier.settings if key not in manifest.settings]):
            raise InputError(
                f"{self.path} was run with the setting {unknown[0]!r:.60}, which this version lacks. "
                f"To resume it, install industrynav_ros {earlier.version.split(', ')[-1]!r:.40}."
            )
        if changes:
            named = "; ".join(f"{key} was {old!r} and is now {new!r}" for key, (old, new) in changes.items())
            raise InputError(
                f"{self.path} holds a run with other settings: {named}. {manifest.how_to_resume}"
            )
        self._check(earlier.extended_by(manifest))

    def open(self, manifest: Manifest) -> None:
        """Start the run, or add the manifest's cases to it."""
        self.write(self.manifest().extended_by(manifest) if self.exists() else manifest)

    def write(self, manifest: Manifest) -> None:
        write_json(self.path / _MANIFEST, to_data(manifest))

    def note(self, kind: Note, value: str) -> None:
        manifest = self.manifest()
        if value not in (noted := getattr(manifest, kind)):
            changes: dict[str, Any] = {kind: (*noted, value)}
            self.write(replace(manifest, **changes))

    def runs(self: R) -> list[R]:
        """This run, or the runs directly inside this folder. Raises an InputError if one links out of it."""
        out = self.path
        if self.exists():
            require_inside(out, (out / name for name in self.own_files))
            return [self]
        is_listable = os.access(out, os.R_OK | os.X_OK) and out.is_dir()
        runs = [run for run in map(self.at, sorted(out.iterdir())) if run.exists()] if is_listable else []
        if len(runs) > MAX_ROWS:
            raise InputError(f"{out} is past the limit of {MAX_ROWS} runs. Name fewer of them.")
        if runs:
            require_inside(out, [out / "summary.json", *filter(Path.is_symlink, (run.path for run in runs))])
            require_inside(out, (run.path / name for run in runs for name in self.own_files))
        return runs

    def holds_results(self) -> bool:
        """Whether an evaluation made this folder, so that its summary and report are ours to replace."""
        if self.exists():
            return True
        if not self.runs():
            return False
        with suppress(InputError):
            summary = read_json(self.path / "summary.json")
            return isinstance(summary, dict) and {"format", "rows"} <= summary.keys()
        return False

    def run_of(self: R, label: str, alone: bool) -> R | None:
        """The run in this folder that a row with this label would resume."""
        own = self.at(self.path / folder_name(label))
        if self.exists() and (alone or folder_name(self.manifest().label) == own.path.name):
            return self
        return own if own.exists() else None

    def place_rows(self: R, labels: Sequence[str]) -> list[R]:
        """Where each row's results go. A run that gains a second row first moves into a folder of its own."""
        if len(labels) == 1 and self.runs() in ([], [self]):
            return [self]
        if self.exists():
            with writing(target := self.path / folder_name(self.manifest().label)):
                target.mkdir(exist_ok=True)
                for name in _OF_A_ROW:
                    if name not in self.unwritten and (self.path / name).exists():
                        (self.path / name).replace(target / name)
        return [self.at(self.path / folder_name(label)) for label in labels]

    @contextmanager
    def locked(self, labels: Sequence[str]) -> Iterator[None]:
        """Take the folder for these rows, unless that would harm a user's file or another process has it."""
        with writing(self.path):
            self._require_ours({folder_name(label) for label in labels})
            self._refuse_links(labels)
        with locked(self.path / _LOCK, self.path):
            yield

    def is_being_written(self) -> bool:
        """Whether a process has taken this folder, or the one of which it is a row."""
        return is_locked(self.path / _LOCK) or is_locked(self.path.resolve().parent / _LOCK)

    def withdraw_reports(self) -> None:
        """They would look current while the run goes on, and after it is killed."""
        for run in (self, *self.runs()):
            with writing(page := run.path / "report.html"):
                page.unlink(missing_ok=True)

    def _read_manifest(self, schema: type[M]) -> M:
        data = read_json(path := self.path / _MANIFEST)
        kind = data.get("kind", "navigation") if isinstance(data, dict) else self.kind  # 0.1.0 left it out.
        if kind != self.kind:
            scorer = "score" if kind == "navigation" else f"{kind!s:.40} score"
            raise InputError(
                f"{self.path} holds a run of another kind. `industrynav {scorer}` computes its metrics."
            )
        require_format(data, FORMAT, path)
        self._check(manifest := validate(schema, data, str(path)))
        return manifest

    def _check(self, manifest: Manifest) -> None:
        path = self.path / _MANIFEST
        if len(manifest.episodes) > MAX_EPISODES:
            raise InputError(f"{path} is past the limit of {MAX_EPISODES:,} episodes. Use several folders.")
        if odd := [name for name in manifest.episodes if not is_case_id(name)]:
            raise InputError(f"{path}: {odd[0]!r:.100} cannot be the name of an episode.")
        if twice := [name for name, count in Counter(manifest.episodes).items() if count > 1]:
            raise InputError(f"{path}: episodes: {twice[0]} is listed twice. Remove one.")

    def _require_ours(self, listed: set[str]) -> None:
        """Other files may lie in `--out`, but none that a run would replace, move or take for a row."""
        runs = self.runs()
        stays_on_top = len(listed) == 1 and runs in ([], [self])
        for name in () if stays_on_top else sorted(listed):
            taken = [file for file in self.own_files if (self.path / name / file).exists()]
            if taken and not self.run_of(name, alone=False):
                raise _not_a_run(self.path / name, taken[0])
        if not self.holds_results():
            taken = [name for name in self.own_files if (self.path / name).exists()]
            if taken := taken + [run.path.name for run in runs if run.path.name not in listed]:
                raise _not_a_run(self.path, taken[0])

    def _refuse_links(self, labels: Iterable[str]) -> None:
        """A folder from anyone may hold links through which a run would write elsewhere."""
        out, runs = self.path, self.runs()
        labels = [*labels, *(run.manifest().label for run in runs)]
        folders = {*(run.path for run in runs), *(out / folder_name(label) for label in labels)} - {out}
        inner = (links_at(folder / name) for folder in (out, *folders) for name in self.own_files)
        if link := next(chain(filter(Path.is_symlink, (out / _LOCK, *folders)), *inner), None):
            raise InputError(f"{link} is a link, and a run writes through none. Put a copy in its place.")


def is_case_id(name: str) -> bool:
    """An id names a folder of a run, and a line of its tables."""
    is_plain = name.isprintable() and bool(re.fullmatch(r"[^./\\][^/\\]*", name))
    return is_plain and len(name.encode()) <= 255


def folder_name(label: str) -> str:
    plain = re.sub(r"[^\w.+-]+", "_", label.lower())
    name = plain.encode()[:_LONGEST_NAME].decode(errors="ignore").strip("._-") or "row"
    return f"{name}_" if name in _OWN_FILES else name


def _not_a_run(folder: Path, file: str) -> InputError:
    return InputError(f"{folder} is no run folder, and holds {file}. Choose another --out.")
