"""The run folder of navigation: its episodes, and its copies of the worlds and the prompt."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.schema import plain, to_data, validate
from industrynav_ros.harness.manifest import Manifest
from industrynav_ros.harness.run_folder import CaseFolder, RunFolder
from industrynav_ros.navigation.agent import Agent
from industrynav_ros.navigation.episode_folder import EpisodeFolder
from industrynav_ros.navigation.metrics import overlooks_standing
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Attempt
from industrynav_ros.world.contacts import contact_kind
from industrynav_ros.world.file import read_world_file

ROBOT = "robot"
"""What stands for the world in a run on a robot."""
_PROMPT = "prompt_used.j2"
_NAME = re.compile(r"\w[\w.-]*")
_NAME_BYTES = 240


@dataclass(frozen=True, kw_only=True)
class NavigationManifest(Manifest):
    kind: str = "navigation"
    robot: Mapping[str, Any] | None = None
    """Its drivers and safety settings. None in simulation."""

    def facts(self) -> Iterator[tuple[str, Any]]:
        for name, value in super().facts():
            if name == "planner" and self.hashes.get("planner"):  # Its code counts, wherever its file lies.
                yield name, str(value).rpartition(":")[2]
            elif not (self.robot and name.startswith("world ")):
                yield name, value
        yield "robot", self.robot is not None
        yield from _leaves(self.robot or {})

    @property
    def how_to_resume(self) -> str:
        if self.robot:
            return "Restore them, or choose another --out."
        return (
            "Restore them to resume, or choose another --out. The run keeps copies of its worlds and prompt, "
            f"for --worlds RUN/worlds/NAME.yaml and --set prompt=RUN/{_PROMPT}. To add a model, list it with "
            "the first under `models:` in a settings file."
        )


@dataclass(frozen=True)
class NavigationRun(RunFolder):
    kind: str = "navigation"
    unwritten = ()

    def manifest(self) -> NavigationManifest:
        """With its settings checked, and the default of each that its version did not have yet."""
        stored, source = self._read_manifest(NavigationManifest), f"{self.path / 'run.json'}: settings"
        seed = validate(int, stored.settings.get("seed", 0), f"{source}: seed")
        known = {
            "seed": seed,
            **to_data(stored.part(Agent, source)),
            **to_data(stored.part(Protocol, source)),
        }
        return replace(stored, settings={**stored.settings, **known})

    def episode(self, name: str) -> EpisodeFolder:
        return EpisodeFolder(self.path / "episodes" / name)

    def paid_cases(self) -> list[CaseFolder]:
        """No episode ever leaves the manifest."""
        return [self.episode(name) for name in self.manifest().episodes] if self.exists() else []

    def world_file(self, name: str) -> Path:
        """The run's own copy, so that its pictures can be drawn whatever becomes of the original."""
        return self.path / "worlds" / f"{name}.yaml"

    def plan_file(self, name: str) -> Path:
        """The world seen from above."""
        return self.world_file(name).with_suffix(".jpg")

    def keep_copies(self, world_texts: Mapping[str, str], prompt: str | None = None) -> None:
        for name, text in world_texts.items():
            write_atomically(self.world_file(name), text)
        if prompt is not None:
            write_atomically(self.path / _PROMPT, prompt)

    def attempts(self) -> Iterator[Attempt]:
        """The episodes that have ended, scored or not, in the planned order and as they are scored today.

        Version 0.1.0 measured nearness to movers alone. That is all of it in a world where nobody stands.
        """
        manifest, nobody_stands = self.manifest(), cache(self._nobody_stands)
        for attempt in filter(None, (self.episode(name).attempt() for name in manifest.episodes)):
            if (world := attempt.episode.world) not in manifest.worlds:
                raise InputError(f"{self.path / 'run.json'}: worlds: {world!r} is missing.")
            steps = attempt.steps
            if overlooks_standing(attempt) and nobody_stands(world):
                steps = tuple(
                    replace(s, truth=s.truth and replace(s.truth, counts_standing=True)) for s in steps
                )
            yield replace(attempt, steps=steps)

    def _nobody_stands(self, world: str) -> bool:
        try:
            things = read_world_file(self.world_file(world)).things
        except InputError:
            return False
        labels = (str(thing.options.get("label", plain(thing.asset))) for thing in things)
        return all(contact_kind(label) == "structure" for label in labels)

    def _check(self, manifest: Manifest) -> None:
        for name in (*manifest.episodes, *manifest.worlds):
            if not _NAME.fullmatch(name) or len(name.encode()) > _NAME_BYTES:
                path = self.path / "run.json"
                raise InputError(f"{path}: {name!r:.100} cannot be the name of an episode or a world.")
        super()._check(manifest)


def task_of(episode_id: str) -> str:
    """WORLD-TASK"""
    return episode_id.rpartition("-r")[0]


def _leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
