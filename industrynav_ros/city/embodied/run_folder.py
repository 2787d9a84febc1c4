"""The run folder of `embodied eval`. An episode is the run of one case, and holds all that scoring needs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from industrynav_ros.city.embodied.cases import MAX_CASES, MAX_STEPS, MAX_TEXT, MAX_TURNS, Case, is_id
from industrynav_ros.city.embodied.flight import FlightStep
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_json, require_format, require_inside, within, write_json
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.ledger import LEDGER, Ledger
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.episode_folder import EpisodeFolder, shown_ending
from industrynav_ros.navigation.manifest import FORMAT, Manifest, require_same
from industrynav_ros.navigation.run_folder import OWN_FILES

MODEL = "model"
"""The key of the model's flight, beside the baselines'."""
Replies = Annotated[tuple[Annotated[str, Field(max_length=MAX_TEXT)], ...], Field(max_length=MAX_TURNS)]
Steps = Annotated[tuple[FlightStep, ...], Field(max_length=MAX_STEPS)]


@dataclass(frozen=True)
class EmbodiedManifest(Manifest):
    """Its episodes are named by their cases, and its worlds are those that are flown in."""

    kind: Literal["embodied"] = "embodied"


@dataclass(frozen=True)
class CaseResult:
    """What became of one case: the content of episode.json."""

    case: Case | None = None
    replies: Replies = ()
    flights: Mapping[str, Steps] = field(default_factory=dict)
    problem: str = ""
    """Why it is not scored."""
    is_bad: bool = False
    """The fault lies in the case, so that asking again does not help."""


@dataclass(frozen=True)
class EmbodiedRun:
    path: Path

    def manifest(self) -> EmbodiedManifest:
        require_inside(self.path, (self.path / name for name in OWN_FILES))
        data = read_json(path) if (path := self._manifest_path).exists() else None
        if not isinstance(data, dict) or data.get("kind") != "embodied":
            raise InputError(
                f"{self.path} is not the folder of an `embodied eval`. Give one that is, or a new one."
            )
        require_format(data, FORMAT, path)
        manifest = validate(EmbodiedManifest, data, str(path))
        if len(manifest.episodes) > MAX_CASES:
            raise InputError(f"{path} is past the limit of {MAX_CASES:,} episodes.")
        if odd := [name for name in manifest.episodes if not is_id(name)]:
            raise InputError(f"{path}: {odd[0]!r:.80} cannot be the id of a case.")
        return manifest

    def planned(self) -> tuple[str, ...]:
        """The cases of earlier starts, if there were any."""
        return self.manifest().episodes if self._manifest_path.exists() else ()

    def open(self, manifest: Manifest, known: Collection[str]) -> Manifest:
        """Start the run, or add the manifest's episodes to it. Those whose case is not `known` go."""
        if self._manifest_path.exists():
            manifest = self._resumed(manifest, known)
        elif taken := [name for name in OWN_FILES if name != "worlds" and (self.path / name).exists()]:
            raise InputError(
                f"{self.path} holds no run, and its {taken[0]} would be replaced. Choose another --out."
            )
        write_json(self._manifest_path, to_data(manifest))
        return manifest

    def journals(self) -> list[Path]:
        """Also those of cases that were removed, since they were paid for."""
        return sorted(self.path.glob("episodes/*/calls.jsonl"))

    def journal(self, name: str) -> Path:
        return self._file(name, "calls.jsonl")

    @property
    def ledger(self) -> Path:
        return within(self.path, LEDGER, links=False)

    def picture(self, name: str) -> Path:
        return self._file(name, "views.jpg")

    def store(self, name: str, result: CaseResult) -> None:
        write_json(self._file(name, "episode.json"), {"format": FORMAT, **to_data(result)})

    def result(self, name: str) -> CaseResult:
        try:
            return _read_result(self._file(name, "episode.json"))
        except InputError as error:
            return CaseResult(problem=f"{error} Run `embodied eval` again.")

    def usage(self) -> Usage:
        unused = Usage(cost=Ledger(self.ledger).known_cost())
        return Usage.total([unused, *(EpisodeFolder(journal.parent).usage() for journal in self.journals())])

    @property
    def _manifest_path(self) -> Path:
        return self.path / "run.json"

    def _file(self, name: str, file: str) -> Path:
        return within(self.path, f"episodes/{name}/{file}", links=False)

    def _resumed(self, later: Manifest, known: Collection[str]) -> Manifest:
        earlier = self.manifest()
        require_same(earlier, later, self.path, "Restore them to resume, or choose another --out.")
        if not (kept := {name for name in earlier.episodes if name in known}):
            raise InputError(f"{self.path} holds a run of other cases. Choose another --out.")
        renderers = tuple(dict.fromkeys(earlier.renderers + later.renderers))
        episodes = tuple(sorted({*kept, *later.episodes}))
        return replace(earlier.extended_by(later), episodes=episodes, renderers=renderers)


def _read_result(path: Path) -> CaseResult:
    if not path.exists():
        return CaseResult(problem="It has not been run yet.")
    require_format(data := read_json(path), FORMAT, path)
    result = validate(CaseResult, data, str(path))
    if not (result.problem or result.case):
        raise InputError(f"{path} holds no result.")
    return replace(result, problem=shown_ending(result.problem, path.parent))
