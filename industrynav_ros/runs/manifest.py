"""run.json: what was asked for, exactly enough to refuse a resume that would mix unlike results."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from industrynav_ros.core.agent import Agent, Connection
from industrynav_ros.core.schema import validate

FORMAT = 1
ROBOT = "robot"
"""What stands for the world in a run on a robot."""
# The prompt is compared by its content, wherever its file lies.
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
    """What a reader of the results must know: privileged, shielded, likelihood, grounded, dry run."""
    settings: Mapping[str, Any]
    hashes: Mapping[str, str | None]
    worlds: Mapping[str, WorldEntry]
    tasks: Mapping[str, Mapping[str, tuple[float, ...]]]
    episodes: tuple[str, ...]
    renderers: tuple[str, ...] = field(default=())
    robot: Mapping[str, Any] | None = None
    """Its drivers and safety settings. None in simulation."""

    def agent(self, source: str) -> Agent:
        return validate(Agent, {k: v for k, v in self.settings.items() if k in Agent.model_fields}, source)

    def extended_by(self, later: "Manifest") -> "Manifest":
        return replace(
            later,
            version=", ".join(dict.fromkeys([*self.version.split(", "), later.version])),
            worlds={**self.worlds, **later.worlds},
            tasks={**self.tasks, **later.tasks},
            episodes=tuple(dict.fromkeys(self.episodes + later.episodes)),
            renderers=self.renderers,
        )


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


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
        else:
            yield f"settings.{key}", json.loads(json.dumps(value))
    for key in _NAMED:
        yield key, (manifest.hashes.get(key.removeprefix("hashes.")) or "none")[:12]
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
