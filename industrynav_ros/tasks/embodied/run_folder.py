"""The folder of one `embodied eval`. It holds all that scoring needs, whatever becomes of the cases."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from industrynav_ros.core.agent import Connection
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_json, read_lines, require_format, write_json
from industrynav_ros.core.records import Usage
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.tasks.embodied.cases import Case
from industrynav_ros.tasks.embodied.flight import Step

FORMAT = 1
_WRITTEN = ("summary.json", "results.csv", "report.html", "calls.jsonl", "cases")
MODEL = "model"
"""The key of the model's flight, beside the baselines'."""


@dataclass(frozen=True)
class WorldEntry:
    sha256: str
    kit: int


@dataclass(frozen=True)
class Manifest:
    format: int
    kind: Literal["embodied"]
    version: str
    """Of this package. If the run was resumed under others, all of them, between commas."""
    label: str
    tags: tuple[str, ...]
    settings: Mapping[str, Any]
    """Those that affect results, how the model was reached, and the hash of the prompts."""
    cases: tuple[str, ...]
    worlds: Mapping[str, WorldEntry] = field(default_factory=dict)
    """Those that are flown in."""
    renderers: tuple[str, ...] = ()
    """What drew the views of the flights."""

    @property
    def facts(self) -> dict[str, Any]:
        """What must stay the same when the run resumes."""
        worlds = {
            f"world {name}": f"{each.sha256[:12]}, kit {each.kit}" for name, each in self.worlds.items()
        }
        return {k: v for k, v in self.settings.items() if k not in Connection.model_fields} | worlds

    def extended_by(self, later: "Manifest") -> "Manifest":
        return replace(
            later,
            version=", ".join(dict.fromkeys([*self.version.split(", "), later.version])),
            worlds={**self.worlds, **later.worlds},
            renderers=tuple(dict.fromkeys(self.renderers + later.renderers)),
        )


@dataclass(frozen=True)
class Result:
    """What became of one case."""

    case: Case | None = None
    replies: tuple[str, ...] = ()
    flights: Mapping[str, tuple[Step, ...]] = field(default_factory=dict)
    problem: str = ""
    """Why it is not scored."""
    is_bad: bool = False
    """The fault lies in the case, so that asking again does not help."""


@dataclass(frozen=True)
class Run:
    path: Path

    @property
    def calls_path(self) -> Path:
        return self.path / "calls.jsonl"

    def exists(self) -> bool:
        return (self.path / "run.json").is_file()

    def manifest(self) -> Manifest:
        data = read_json(path := self.path / "run.json") if self.exists() else None
        if not isinstance(data, dict) or data.get("kind") != "embodied":
            raise InputError(
                f"{self.path} is not the folder of an `embodied eval`. Give one that is, or a new one."
            )
        require_format(data, FORMAT, path)
        manifest = validate(Manifest, data, str(path))
        if odd := [name for name in manifest.cases if Path(name).name != name or "\0" in name]:
            raise InputError(f"{path}: {odd[0]!r} cannot be the id of a case.")
        return manifest

    def earlier_cases(self, facts: Mapping[str, Any], known: Collection[str]) -> list[str]:
        """Those of a run that is resumed, without any whose file was removed."""
        if not self.exists():
            if taken := [name for name in _WRITTEN if (self.path / name).exists()]:
                raise InputError(
                    f"{self.path} holds no run, and its {taken[0]} would be replaced. Choose another --out."
                )
            return []
        earlier = self.manifest()
        if changed := [key for key, value in earlier.facts.items() if facts.get(key, value) != value]:
            named = "; ".join(
                f"{key} was {earlier.facts[key]!r} and is now {facts[key]!r}" for key in changed
            )
            raise InputError(
                f"{self.path} holds a run with other settings: {named}. "
                "Restore them to resume, or choose another --out."
            )
        if not (kept := [name for name in earlier.cases if name in known]):
            raise InputError(f"{self.path} holds a run of other cases. Choose another --out.")
        return kept

    def open(self, manifest: Manifest) -> None:
        whole = self.manifest().extended_by(manifest) if self.exists() else manifest
        write_json(self.path / "run.json", to_data(whole))

    def picture_path(self, name: str) -> Path:
        return self.path / "cases" / f"{name}.jpg"

    def store(self, name: str, result: Result) -> None:
        write_json(self._result_path(name), to_data(result))

    def result(self, name: str) -> Result:
        if not (path := self._result_path(name)).exists():
            return Result(problem="It has not been run yet.")
        try:
            return _whole(validate(Result, read_json(path), str(path)), path)
        except InputError as error:
            return Result(problem=f"{error} Run `embodied eval` again.")

    def usage(self) -> Usage:
        source, lines = str(self.calls_path), read_lines(self.calls_path)
        return Usage.total(
            validate(Usage, {**line, "calls": 1}, source) for line in lines if isinstance(line, dict)
        )

    def _result_path(self, name: str) -> Path:
        return self.path / "cases" / f"{name}.json"


def _whole(result: Result, path: Path) -> Result:
    if not (result.problem or result.case):
        raise InputError(f"{path} holds no result.")
    return result
