"""run.json: what was asked for, exactly enough to refuse a resume that would mix unlike results."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.models.credentials import moved_to_variables, shown_settings
from industrynav_ros.models.settings import Connection
from industrynav_ros.models.sight import UNCHECKED, has_passed
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.protocol import Protocol

FORMAT = 1
"""Of a run folder and its bags. A key may be added to it if its default means what was done before."""
ROBOT = "robot"
"""What stands for the world in a run on a robot."""
MODULE = "module "
"""Before its name, the key of the hash of a module that a user's planner imports."""
# The prompt, like a user's planner, is compared by its content, wherever its file lies.
_FREE_TO_CHANGE = {f"settings.{key}" for key in (*Connection.model_fields, "prompt")}
_NAMED = {"hashes.prompt": "the prompt's text", "hashes.planner": "the planner's code"}


@dataclass(frozen=True)
class WorldEntry:
    sha256: str
    kit: int
    """The version of the assets that the file names."""
    stride: float
    goal_radius: float


@dataclass(frozen=True)
class Manifest:
    format: int
    version: str
    """Of this package. If the run was resumed under others, all of them, between commas."""
    label: str
    tags: tuple[str, ...]
    """What a reader must know: privileged, shielded, likelihood, grounded, dry run, sight unchecked."""
    settings: Mapping[str, Any]
    """Whatever may be a credential is hidden, also where the stored file has it."""
    hashes: Mapping[str, str | None]
    worlds: Mapping[str, WorldEntry]
    tasks: Mapping[str, Mapping[str, tuple[float, ...]]]
    episodes: tuple[str, ...]
    renderers: tuple[str, ...] = field(default=())
    robot: Mapping[str, Any] | None = None
    """Its drivers and safety settings. None in simulation."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", shown_settings(self.settings))
        if UNCHECKED in self.tags and has_passed(self.settings.get("model"), self.settings.get("base_url")):
            object.__setattr__(self, "tags", tuple(tag for tag in self.tags if tag != UNCHECKED))

    def with_unchecked_sight(self) -> "Manifest":
        """Tagged so, unless its model has passed the check."""
        return replace(self, tags=tuple(dict.fromkeys((*self.tags, UNCHECKED))))

    def agent(self, source: str) -> Agent:
        return validate(Agent, self._settings_of(Agent), source)

    def protocol(self, source: str) -> Protocol:
        return validate(Protocol, self._settings_of(Protocol), source)

    def completed(self, source: str) -> "Manifest":
        """With its settings checked, and the default of each that its version did not have yet."""
        seed = validate(int, self.settings.get("seed", 0), f"{source}: seed")
        known = {"seed": seed, **to_data(self.agent(source)), **to_data(self.protocol(source))}
        return replace(self, settings={**self.settings, **known})

    def _settings_of(self, part: type[Agent | Protocol]) -> dict[str, Any]:
        return {key: value for key, value in self.settings.items() if key in part.model_fields}

    def extended_by(self, later: "Manifest") -> "Manifest":
        return replace(
            later.with_unchecked_sight() if UNCHECKED in self.tags else later,
            version=", ".join(dict.fromkeys(f"{self.version}, {later.version}".split(", "))),
            worlds={**self.worlds, **later.worlds},
            tasks={**self.tasks, **later.tasks},
            episodes=tuple(dict.fromkeys(self.episodes + later.episodes)),
            renderers=self.renderers,
        )


def sha256(content: str | bytes) -> str:
    data = content.encode(errors="surrogatepass") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()


def require_same(earlier: Manifest, later: Manifest, folder: Path, advice: str) -> None:
    """Refuse to resume `earlier` as `later` if that would mix unlike results."""
    changes = differences(earlier, later)
    if "extra_body" in changes and moved_to_variables(*changes["extra_body"]):
        del changes["extra_body"]
    if changes:
        named = "; ".join(f"{key} was {old!r} and is now {new!r}" for key, (old, new) in changes.items())
        raise InputError(f"{folder} holds a run with other settings: {named}. {advice}")


def differences(first: Manifest, second: Manifest) -> dict[str, tuple[Any, Any]]:
    """Each thing that both name, that can affect results, and that differs."""
    ours, theirs = dict(_facts(first)), dict(_facts(second))
    return {
        _NAMED.get(key, key.removeprefix("settings.")): (value, theirs[key])
        for key, value in ours.items()
        if key in theirs and theirs[key] != value and key not in _FREE_TO_CHANGE
    }


def _facts(manifest: Manifest) -> Iterator[tuple[str, Any]]:
    for key, value in manifest.settings.items():
        if isinstance(value, Mapping) and key != "extra_body":
            yield from ((f"settings.{key}.{part}", inner) for part, inner in value.items())
        elif key == "planner" and manifest.hashes.get("planner"):
            yield "settings.planner", str(value).rpartition(":")[2]
        else:
            yield f"settings.{key}", list(value) if isinstance(value, tuple) else value
    for key in _NAMED:
        yield key, (manifest.hashes.get(key.removeprefix("hashes.")) or "none")[:12]
    for key, digest in manifest.hashes.items():
        if key.startswith(MODULE):
            yield f"the planner's {key}", (digest or "none")[:12]
    yield "robot", manifest.robot is not None
    yield from _leaves(manifest.robot or {})
    for name, world in () if manifest.robot else manifest.worlds.items():
        yield (
            f"world {name}",
            f"{world.sha256[:12]}, kit {world.kit}, stride {world.stride}/{world.goal_radius}",
        )
    for name, task in manifest.tasks.items():
        yield from ((f"the {end} of {name}", list(place)) for end, place in task.items())


def _leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        yield from (
            _leaves(value, f"{prefix}{key}.") if isinstance(value, Mapping) else [(prefix + key, value)]
        )
