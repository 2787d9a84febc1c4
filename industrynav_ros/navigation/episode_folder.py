"""One episode's files."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import (
    read_json,
    remove_drafts,
    require_format,
    write_atomically,
    write_json,
    writing,
)
from industrynav_ros.core.json_lines import append_line, numbered_lines
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.ledger import LEDGER, Ledger
from industrynav_ros.models.credentials import hidden_values, shown_message
from industrynav_ros.models.redaction import Secrets
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.manifest import FORMAT
from industrynav_ros.navigation.metrics import score_episode
from industrynav_ros.navigation.outcomes import failure_kind
from industrynav_ros.navigation.records import Attempt, Ending, Episode, StepRecord
from industrynav_ros.navigation.validation import check_episode, check_step, check_usage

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

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.path / LEDGER)

    def begin(self) -> None:
        """Start from step 0. The calls stay, and answer the planner again."""
        with writing(self.path):
            (self.path / "episode.json").unlink(missing_ok=True)
            self.trajectory.unlink(missing_ok=True)
            remove_drafts(self.path)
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
        write_json(
            self.path / "episode.json", _described(Attempt(episode, self.steps(), ending, self.usage()))
        )

    def steps(self) -> tuple[StepRecord, ...]:
        path = self.path / "steps.jsonl"
        lines = enumerate(numbered_lines(path))
        return tuple(_step(data, index, f"{path}, line {line}") for index, (line, data) in lines)

    def calls(self) -> list[Call]:
        path = self.path / "calls.jsonl"
        return [_call(data, f"{path}, line {line}") for line, data in numbered_lines(path)]

    def usage(self) -> Usage:
        """The cost includes what the service reported for replies that were not used."""
        return Usage.total([*map(_usage, self.calls()), Usage(cost=self.ledger.known_cost())])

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
        message = shown_ending(end.ending.message, self.path)
        return episode, replace(end, ending=replace(end.ending, message=message))


@dataclass(frozen=True)
class _End:
    ending: Ending
    steps: int


@dataclass(frozen=True)
class _Endpoint:
    base_url: str | None = None
    extra_body: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class _Run:
    settings: _Endpoint


@dataclass(frozen=True)
class _Figures:
    """What scores, reports and the cost limit take from a call. Its text is the journal's to judge."""

    step: int | None = None
    latency: float = 0.0
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    cost: float | None = None
    options: dict[str, Any] = field(default_factory=dict)
    adaptations: list[str] = field(default_factory=list)


def _step(data: object, index: int, source: str) -> StepRecord:
    step = validate(StepRecord, data, source)
    if step.step != index:
        raise InputError(f"{source}: this is step {step.step}, where step {index} belongs. Restore the file.")
    check_step(step, source)
    return step


def _call(data: Any, source: str) -> Call:
    figures = vars(validate(_Figures, data, source))
    call: Call = data | {key: value for key, value in figures.items() if key in data}
    check_usage(_usage(call), source)
    return call


def _usage(call: Call) -> Usage:
    tokens = call.get("prompt_tokens"), call.get("reply_tokens")
    return Usage(1, call.get("latency", 0.0), *tokens, call.get("cost"))


def shown_ending(message: str, episode: Path) -> str:
    """Why the episode in this folder ended, without the credentials that a run.json of 0.1.0 may hold."""

    def hide(said: str) -> str:
        if not (path := episode.parent.parent / "run.json").exists():
            return said
        settings = validate(_Run, read_json(path), str(path)).settings
        return Secrets(hidden_values(settings.base_url or "", settings.extra_body)).hide(said)

    return shown_message(message, hide)


def outcome_of(attempt: Attempt) -> str:
    """`success`, the kind of failure, or the reason why the episode is not scored."""
    if not attempt.ending.is_scored:
        return attempt.ending.reason
    return failure_kind(attempt) or "success"


def _described(attempt: Attempt) -> dict[str, Any]:
    """The content of episode.json."""
    return {
        "format": FORMAT,
        "id": attempt.episode.id,
        "outcome": outcome_of(attempt),
        "steps": len(attempt.steps),
        "ending": to_data(attempt.ending),
        "metrics": score_episode(attempt) if attempt.ending.is_scored else None,
        **to_data(attempt.episode),
    }
