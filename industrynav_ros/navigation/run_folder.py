"""The run folder of navigation: its episodes, and its copies of the worlds and the prompt."""

import os
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import remove_drafts, write_atomically, writing
from industrynav_ros.core.json_files import append_line, numbered_lines, read_json, require_format, write_json
from industrynav_ros.core.schema import plain, to_data, validate
from industrynav_ros.harness.manifest import FORMAT, Manifest
from industrynav_ros.harness.run_folder import CaseFolder, RunFolder
from industrynav_ros.navigation.metrics import overlooks_standing, score_episode
from industrynav_ros.navigation.outcomes import outcome_of
from industrynav_ros.navigation.protocol import CLEAN, Protocol
from industrynav_ros.navigation.records import Attempt, Ending, Episode, StepRecord, check_episode, check_step
from industrynav_ros.navigation.settings import SHIPPED, Agent, TaskChoice
from industrynav_ros.world.contacts import contact_kind
from industrynav_ros.world.file import read_world_file

ROBOT = "robot"
"""What stands for the world in a run on a robot."""
_PROMPT, _SECRET = "prompt_used.j2", "answer.json"
_NAME = re.compile(r"\w[\w.-]*")
_NAME_BYTES = 240


@dataclass(frozen=True, kw_only=True)
class NavigationManifest(Manifest):
    kind: str = "navigation"
    robot: Mapping[str, Any] | None = None
    """Its drivers and safety settings. None in simulation."""

    @property
    def suite(self) -> str:
        chosen = {"suite": self.settings.get("suite", SHIPPED)}
        return validate(TaskChoice, chosen, "run.json: settings").suite

    @property
    def search_budgets(self) -> Mapping[str, tuple[float, ...]]:
        """The steps and the seconds of each job in words, by its WORLD-TASK."""
        return {name: task["budget"] for name, task in self.tasks.items() if task.get("budget")}

    @property
    def most_steps(self) -> int:
        return int(max([self.settings["max_steps"], *(budget[0] for budget in self.search_budgets.values())]))

    def facts(self) -> Iterator[tuple[str, Any]]:
        yield "suite", self.suite
        yield from CLEAN.items()  # They are stored only if they are in force, and then come again below.
        yield "camera.antialias", None  # Likewise.
        for name, value in super().facts():
            if name == "planner" and self.hashes.get("planner"):  # Its code counts, wherever its file lies.
                yield name, str(value).rpartition(":")[2]
            elif not (self.robot and name.startswith("world ")):
                yield name, value
        yield "robot", self.robot is not None
        yield from leaves(self.robot or {})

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
class EpisodeFolder(CaseFolder):
    """One episode's files."""

    @property
    def bag(self) -> Path:
        return self.path / "bag"

    @property
    def trace(self) -> Path:
        return self.path / "trace.jsonl"

    @property
    def trajectory(self) -> Path:
        return self.path / "trajectory.png"

    def keep_secret(self, episode: Episode) -> None:
        """On ROS no topic has the answer to a job in words, so the nodes that store it read it here."""
        if episode.key:
            write_json(self.path / _SECRET, to_data(episode))

    def with_secret(self, told: Episode) -> Episode:
        """The whole episode, given what its planner was told."""
        path = self.path / _SECRET
        return validate(Episode, read_json(path), str(path)) if told.job else told

    def begin(self) -> None:
        """Start from step 0. The calls stay, and answer the planner again."""
        with writing(self.path):
            (self.path / "episode.json").unlink(missing_ok=True)
            self.trajectory.unlink(missing_ok=True)
            remove_drafts(self.path)
        write_atomically(self.path / "steps.jsonl", "")

    def add_step(self, record: StepRecord) -> None:
        append_line(self.path / "steps.jsonl", to_data(record))

    def add_trace(self, lines: str, is_first: bool = False) -> None:
        """The simulator alone writes trace.jsonl, so on ROS it may begin before the steps do."""
        with writing(self.trace):
            if is_first:
                self.path.mkdir(parents=True, exist_ok=True)
                self.trace.unlink(missing_ok=True)
            with self.trace.open("ab") as file:
                file.write(lines.encode())

    def add_to_bag(self, name: str, offset: int, piece: bytes) -> None:
        """Take a piece of a bag that was recorded on another machine."""
        path = self.bag / Path(name).name
        with writing(path):
            self.bag.mkdir(exist_ok=True)
            with path.open("ab" if offset else "wb") as file:
                file.write(piece)

    def finish(self, episode: Episode, ending: Ending) -> None:
        """Write episode.json, which marks the episode as ended: call this after all else is stored."""
        attempt = Attempt(episode, self.steps(), ending, self.usage())
        described = {
            "format": FORMAT,
            "id": episode.id,
            "outcome": outcome_of(attempt),
            "steps": len(attempt.steps),
            "ending": to_data(ending),
            "metrics": score_episode(attempt) if ending.is_scored else None,
        }
        write_json(self.path / "episode.json", described | to_data(episode))
        with writing(self.path):
            (self.path / _SECRET).unlink(missing_ok=True)

    def steps(self) -> tuple[StepRecord, ...]:
        path, steps = self.path / "steps.jsonl", list[StepRecord]()
        for line, data in numbered_lines(path):
            step = validate(StepRecord, data, source := f"{path}, line {line}")
            if step.step != len(steps):
                raise InputError(
                    f"{source}: this is step {step.step}, where step {len(steps)} belongs. Restore the file."
                )
            check_step(step, source)
            steps.append(step)
        return tuple(steps)

    def ending(self) -> Ending | None:
        """None if the episode has not ended."""
        return stored[1].ending if (stored := self._stored()) else None

    def is_scored(self) -> bool:
        return (ending := self.ending()) is not None and ending.is_scored

    def attempt(self) -> Attempt | None:
        """What happened, or None if the episode has not ended."""
        if not (stored := self._stored()):
            return None
        (episode, end), steps = stored, self.steps()
        if end.ending.is_scored and not 0 < len(steps) == end.steps:
            raise InputError(
                f"{self.path} has lost its steps, or gained some: steps.jsonl has {len(steps)}, and "
                f"episode.json counts {end.steps}. Restore them, or delete episode.json to run it again."
            )
        return Attempt(episode, steps, end.ending, self.usage())

    def _stored(self) -> tuple[Episode, "_End"] | None:
        if not os.path.lexists(path := self.path / "episode.json"):
            return None
        require_format(data := read_json(path), FORMAT, path)
        episode = validate(Episode, data, str(path))
        check_episode(episode, path)
        if episode.id != self.path.name:
            raise InputError(f"{path} is that of another episode, {episode.id!r:.100}. Move or delete it.")
        end = validate(_End, data, str(path))
        message = self.shown(end.ending.message)
        return episode, replace(end, ending=replace(end.ending, message=message))


@dataclass(frozen=True)
class _End:
    ending: Ending
    steps: int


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

    def attempts(self, leave_out: Collection[str] = ()) -> Iterator[Attempt]:
        """The episodes that have ended, scored or not, in the planned order and as they are scored today.

        Version 0.1.0 measured nearness to movers alone. That is all of it in a world where nobody stands.
        """
        manifest, nobody_stands = self.manifest(), cache(self._nobody_stands)
        names = [name for name in manifest.episodes if name not in leave_out]
        for attempt in filter(None, (self.episode(name).attempt() for name in names)):
            if (world := attempt.episode.world) not in manifest.worlds:
                raise InputError(f"{self.path / 'run.json'}: worlds: {world!r} is missing.")
            is_trusted = overlooks_standing(attempt) and nobody_stands(world)
            yield attempt.with_nearness_trusted() if is_trusted else attempt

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


def task_facts(episode: Episode) -> dict[str, tuple[float, ...]]:
    """What run.json lists of a task."""
    facts = {"start": tuple(episode.start)} | ({"goal": tuple(episode.goal)} if episode.goal else {})
    rules = episode.protocol
    budget = (rules.max_steps, rules.time_limit) if rules.is_continuous else (rules.max_steps,)
    return facts | ({"budget": budget} if episode.instruction else {})


def task_of(episode_id: str) -> str:
    """WORLD-TASK"""
    return episode_id.rpartition("-r")[0]


def leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each value of nested settings, by its dotted key."""
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
