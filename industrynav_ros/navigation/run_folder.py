"""A run folder holds one row's results. Several rows are a run folder each, inside `--out`."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import (
    links_at,
    read_json,
    require_format,
    require_inside,
    write_atomically,
    write_json,
    writing,
)
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.manifest import FORMAT, Manifest, require_same
from industrynav_ros.navigation.records import Attempt

_MANIFEST = "run.json"
_PROMPT = "prompt_used.j2"
_OF_A_ROW = ("episodes", "worlds", _PROMPT, "summary.json", "results.csv", _MANIFEST)
"""The manifest is last, so a move that was cut short is taken up again."""
OWN_FILES = (*reversed(_OF_A_ROW), "report.html", "report")
MAX_EPISODES = 100_000
"""Of one row."""
MAX_ROWS = 500
_HOW_TO_RESUME = (
    "Restore them to resume, or choose another --out. The run keeps copies of its worlds and prompt, for "
    f"--worlds RUN/worlds/NAME.yaml and --set prompt=RUN/{_PROMPT}. To add a model, list it with the first "
    "under `models:` in a settings file."
)
_LONGEST_NAME = 120
"""Of a row's folder, in bytes."""
_NAME = re.compile(r"\w[\w.-]*")
_NAME_BYTES = 240


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def exists(self) -> bool:
        return os.path.lexists(self.path / _MANIFEST)

    def manifest(self) -> Manifest:
        path = self.path / _MANIFEST
        data = read_json(path)
        if isinstance(data, dict) and data.get("kind") == "embodied":
            raise InputError(
                f"{self.path} is the folder of an `embodied eval`. "
                "`industrynav embodied score` computes its metrics and writes its report."
            )
        require_format(data, FORMAT, path)
        manifest = validate(Manifest, data, str(path)).completed(f"{path}: settings")
        _check_names(manifest, path)
        return manifest

    def episode(self, episode_id: str) -> EpisodeFolder:
        return EpisodeFolder(self.path / "episodes" / episode_id)

    def world_file(self, name: str) -> Path:
        """The run's own copy, so that its pictures can be drawn whatever becomes of the original."""
        return self.path / "worlds" / f"{name}.yaml"

    def plan_file(self, name: str) -> Path:
        """The world seen from above."""
        return self.world_file(name).with_suffix(".jpg")

    def attempts(self) -> list[Attempt]:
        """The episodes that have ended, scored or not, in the planned order."""
        return list(self.each_attempt())

    def each_attempt(self) -> Iterator[Attempt]:
        manifest = self.manifest()
        for attempt in filter(None, (self.episode(name).attempt() for name in manifest.episodes)):
            if attempt.episode.world not in manifest.worlds:
                raise InputError(f"{self.path / _MANIFEST}: worlds: {attempt.episode.world!r} is missing.")
            yield attempt

    def check_resumable(self, manifest: Manifest) -> None:
        if not self.exists():
            return
        earlier = self.manifest()
        if unknown := [key for key in earlier.settings if key not in manifest.settings]:
            raise InputError(
                f"{self.path} was run with the setting {unknown[0]!r:.60}, which this version lacks. "
                f"To resume it, install industrynav_ros {earlier.version.split(', ')[-1]!r:.40}."
            )
        advice = "Restore them, or choose another --out." if manifest.robot else _HOW_TO_RESUME
        require_same(earlier, manifest, self.path, advice)
        _check_names(earlier.extended_by(manifest), self.path / _MANIFEST)

    def open(self, manifest: Manifest, world_texts: Mapping[str, str], prompt: str | None = None) -> None:
        """Start the run, or add the manifest's episodes to it."""
        self._write(self.manifest().extended_by(manifest) if self.exists() else manifest)
        for name, text in world_texts.items():
            write_atomically(self.world_file(name), text)
        if prompt is not None:
            write_atomically(self.path / _PROMPT, prompt)

    def links(self) -> Iterator[Path]:
        """Those through which a run would write elsewhere. A folder from anyone may hold some."""
        return (link for name in OWN_FILES for link in links_at(self.path / name))

    def add_renderer(self, name: str) -> None:
        manifest = self.manifest()
        if name not in manifest.renderers:
            self._write(replace(manifest, renderers=(*manifest.renderers, name)))

    def _write(self, manifest: Manifest) -> None:
        write_json(self.path / _MANIFEST, to_data(manifest))


def _check_names(manifest: Manifest, path: Path) -> None:
    if len(manifest.episodes) > MAX_EPISODES:
        raise InputError(f"{path} is past the limit of {MAX_EPISODES:,} episodes. Use several folders.")
    for name in (*manifest.episodes, *manifest.worlds):
        if not _NAME.fullmatch(name) or len(name.encode()) > _NAME_BYTES:
            raise InputError(f"{path}: {name!r:.100} cannot be the name of an episode or a world.")
    if twice := [name for name, count in Counter(manifest.episodes).items() if count > 1]:
        raise InputError(f"{path}: episodes: {twice[0]} is listed twice. Remove one.")


def find_runs(out: Path) -> list[RunFolder]:
    """The run at `out`, or the runs directly inside it. Raises an InputError if one links out of `out`."""
    if RunFolder(out).exists():
        require_inside(out, (out / name for name in OWN_FILES))
        return [RunFolder(out)]
    runs = [run for run in map(RunFolder, sorted(out.iterdir())) if run.exists()] if _is_listable(out) else []
    if len(runs) > MAX_ROWS:
        raise InputError(f"{out} is past the limit of {MAX_ROWS} runs. Name fewer of them.")
    if runs:
        require_inside(out, [out / "summary.json", *filter(Path.is_symlink, (run.path for run in runs))])
        require_inside(out, (run.path / name for run in runs for name in OWN_FILES))
    return runs


def holds_results(out: Path) -> bool:
    """Whether an evaluation made this folder, so that its summary and report are ours to replace."""
    if RunFolder(out).exists():
        return True
    if not find_runs(out):
        return False
    with suppress(InputError):
        summary = read_json(out / "summary.json")
        return isinstance(summary, dict) and {"format", "rows"} <= summary.keys()
    return False


def _is_listable(folder: Path) -> bool:
    return os.access(folder, os.R_OK | os.X_OK) and folder.is_dir()


def folder_name(label: str) -> str:
    plain = re.sub(r"[^\w.+-]+", "_", label.lower())
    name = plain.encode()[:_LONGEST_NAME].decode(errors="ignore").strip("._-") or "row"
    return f"{name}_" if name in OWN_FILES else name


def run_for(out: Path, label: str, alone: bool) -> RunFolder | None:
    """The run in `out` that a row with this label would resume."""
    root, own = RunFolder(out), RunFolder(out / folder_name(label))
    if root.exists() and (alone or folder_name(root.manifest().label) == own.path.name):
        return root
    return own if own.exists() else None


def place_rows(out: Path, labels: Sequence[str]) -> list[RunFolder]:
    """Where each row's results go. A run that gains a second row first moves into a folder of its own."""
    root = RunFolder(out)
    if len(labels) == 1 and find_runs(out) in ([], [root]):
        return [root]
    if root.exists():
        _move_down(root)
    return [RunFolder(out / folder_name(label)) for label in labels]


def _move_down(root: RunFolder) -> None:
    target = root.path / folder_name(root.manifest().label)
    with writing(target):
        target.mkdir(exist_ok=True)
        for name in _OF_A_ROW:
            if (root.path / name).exists():
                (root.path / name).replace(target / name)
