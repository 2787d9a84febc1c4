"""A run folder holds one row's results. Several rows are a run folder each, inside `--out`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_json, require_format, write_atomically, write_json, writing
from industrynav_ros.core.records import Attempt
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.runs.episode_folder import EpisodeFolder
from industrynav_ros.runs.manifest import FORMAT, Manifest, differences

_MANIFEST = "run.json"
OWN_FILES = (_MANIFEST, "summary.json", "results.csv", "report.html", "report", "worlds", "episodes")
_HOW_TO_RESUME = (
    "Restore them to resume, or choose another --out. To add a model, list it with the first under `models:` "
    "in a settings file."
)
_LONGEST_NAME = 80
_NAME = re.compile(r"\w[\w.-]*")


@dataclass(frozen=True)
class RunFolder:
    path: Path

    def exists(self) -> bool:
        return (self.path / _MANIFEST).is_file()

    def manifest(self) -> Manifest:
        path = self.path / _MANIFEST
        data = read_json(path)
        if isinstance(data, dict) and data.get("kind") == "embodied":
            raise InputError(
                f"{self.path} is the folder of an `embodied eval`. "
                "`industrynav embodied score` computes its metrics and writes its report."
            )
        require_format(data, FORMAT, path)
        manifest = validate(Manifest, data, str(path))
        for name in (*manifest.episodes, *manifest.worlds):
            if not _NAME.fullmatch(name):
                raise InputError(f"{path}: {name!r} cannot be the name of an episode or a world.")
        return manifest

    def episode(self, episode_id: str) -> EpisodeFolder:
        return EpisodeFolder(self.path / "episodes" / episode_id)

    def world_file(self, name: str) -> Path:
        """The run's own copy, so that its pictures can be drawn whatever becomes of the original."""
        return self.path / "worlds" / f"{name}.yaml"

    def attempts(self) -> list[Attempt]:
        """The episodes that have ended, scored or not, in the planned order."""
        attempts = (self.episode(episode_id).attempt() for episode_id in self.manifest().episodes)
        return [attempt for attempt in attempts if attempt]

    def check_resumable(self, manifest: Manifest) -> None:
        if changes := differences(self.manifest(), manifest) if self.exists() else {}:
            named = "; ".join(f"{key} was {old!r} and is now {new!r}" for key, (old, new) in changes.items())
            advice = "Restore them, or choose another --out." if manifest.robot else _HOW_TO_RESUME
            raise InputError(f"{self.path} holds a run with other settings: {named}. {advice}")

    def open(self, manifest: Manifest, world_texts: dict[str, str]) -> None:
        """Start the run, or add the manifest's episodes to it."""
        self._write(self.manifest().extended_by(manifest) if self.exists() else manifest)
        for name, text in world_texts.items():
            write_atomically(self.world_file(name), text)

    def add_renderer(self, name: str) -> None:
        manifest = self.manifest()
        if name not in manifest.renderers:
            self._write(replace(manifest, renderers=(*manifest.renderers, name)))

    def _write(self, manifest: Manifest) -> None:
        write_json(self.path / _MANIFEST, to_data(manifest))


def find_runs(out: Path) -> list[RunFolder]:
    """The run at `out`, or the runs directly inside it."""
    if RunFolder(out).exists():
        return [RunFolder(out)]
    return [RunFolder(path.parent) for path in sorted(out.glob(f"*/{_MANIFEST}"))]


def folder_name(label: str) -> str:
    name = re.sub(r"[^\w.+-]+", "_", label.lower())[:_LONGEST_NAME].strip("._-") or "row"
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
        # The manifest goes last, so a move that was cut short is taken up again.
        for name in ("episodes", "worlds", "summary.json", "results.csv", _MANIFEST):
            if (root.path / name).exists():
                (root.path / name).replace(target / name)
