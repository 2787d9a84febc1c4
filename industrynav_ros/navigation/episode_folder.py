"""One episode's files."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import remove_drafts, write_atomically, writing
from industrynav_ros.core.json_files import append_line, numbered_lines, read_json, require_format, write_json
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.manifest import FORMAT
from industrynav_ros.harness.run_folder import CaseFolder
from industrynav_ros.navigation.metrics import failure_kind, score_episode
from industrynav_ros.navigation.records import Attempt, Ending, Episode, StepRecord, check_episode, check_step


@dataclass(frozen=True)
class EpisodeFolder(CaseFolder):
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
            remove_drafts(self.path)
        write_atomically(self.path / "steps.jsonl", "")

    def add_step(self, record: StepRecord) -> None:
        append_line(self.path / "steps.jsonl", to_data(record))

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


def outcome_of(attempt: Attempt) -> str:
    """`success`, the kind of failure, or the reason why the episode is not scored."""
    if not attempt.ending.is_scored:
        return attempt.ending.reason
    return failure_kind(attempt) or "success"
