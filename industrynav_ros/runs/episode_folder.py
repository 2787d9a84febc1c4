"""One episode's files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import (
    append_line,
    read_json,
    read_lines,
    write_atomically,
    write_json,
    writing,
)
from industrynav_ros.core.records import Attempt, Ending, Episode, StepRecord, Usage
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.scoring.failures import failure_kind
from industrynav_ros.scoring.metrics import score_episode

Call = dict[str, Any]
"""A line of calls.jsonl."""


@dataclass(frozen=True)
class EpisodeFolder:
    path: Path

    @property
    def bag(self) -> Path:
        return self.path / "bag"

    @property
    def trajectory(self) -> Path:
        return self.path / "trajectory.png"

    def begin(self) -> None:
        """Start from step 0. The calls stay, and answer the planner again."""
        with writing(self.path):
            (self.path / "episode.json").unlink(missing_ok=True)
            self.trajectory.unlink(missing_ok=True)
        write_atomically(self.path / "steps.jsonl", "")

    def add_step(self, record: StepRecord) -> None:
        append_line(self.path / "steps.jsonl", to_data(record))

    def add_call(self, call: Call) -> None:
        append_line(self.path / "calls.jsonl", call)

    def add_to_bag(self, name: str, offset: int, piece: bytes) -> None:
        """Take a piece of a bag that was recorded on another machine."""
        path = self.bag / Path(name).name
        with writing(path):
            self.bag.mkdir(exist_ok=True)
            with path.open("ab" if offset else "wb") as file:
                file.write(piece)

    def finish(self, episode: Episode, ending: Ending) -> None:
        """Write episode.json, which marks the episode as ended: call this after all else is stored."""
        write_json(self.path / "episode.json", describe(Attempt(episode, self.steps(), ending, self.usage())))

    def steps(self) -> tuple[StepRecord, ...]:
        path = self.path / "steps.jsonl"
        return tuple(
            validate(StepRecord, row, f"{path}, line {n}") for n, row in enumerate(read_lines(path), 1)
        )

    def calls(self) -> list[Call]:
        path = self.path / "calls.jsonl"
        return validate(list[Call], read_lines(path), str(path))

    def usage(self) -> Usage:
        return Usage.total(
            validate(Usage, {**call, "calls": 1}, f"{self.path}/calls.jsonl") for call in self.calls()
        )

    def ending(self) -> Ending | None:
        """None if the episode has not ended."""
        path = self.path / "episode.json"
        return validate(_Ended, read_json(path), str(path)).ending if path.exists() else None

    def is_scored(self) -> bool:
        return (ending := self.ending()) is not None and ending.is_scored

    def attempt(self) -> Attempt | None:
        """What happened, or None if the episode has not ended."""
        if not (ending := self.ending()):
            return None
        path, steps = self.path / "episode.json", self.steps()
        if ending.is_scored and not steps:
            raise InputError(
                f"{self.path} has lost its steps. Restore them, or delete {path.name} to run it again."
            )
        return Attempt(validate(Episode, read_json(path), str(path)), steps, ending, self.usage())


@dataclass(frozen=True)
class _Ended:
    ending: Ending


def outcome_of(attempt: Attempt) -> str:
    """`success`, the kind of failure, or the reason why the episode is not scored."""
    if not attempt.ending.is_scored:
        return attempt.ending.reason
    return failure_kind(attempt) or "success"


def describe(attempt: Attempt) -> dict[str, Any]:
    """The content of episode.json."""
    return {
        "id": attempt.episode.id,
        "outcome": outcome_of(attempt),
        "ending": to_data(attempt.ending),
        "metrics": score_episode(attempt) if attempt.ending.is_scored else None,
        **to_data(attempt.episode),
    }
