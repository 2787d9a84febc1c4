"""One stored episode, and the scores that the version which stored it gave."""

import os
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any

from industrynav_ros.core.json_files import read_json, read_lines
from industrynav_ros.core.schema import to_data
from industrynav_ros.harness.scoring import Scores
from industrynav_ros.navigation.metrics import METRICS, score_episode, succeeded
from industrynav_ros.navigation.outcomes import outcome_of
from industrynav_ros.navigation.records import Attempt, Ending, Episode
from industrynav_ros.navigation.sim.trace import platform_facts
from industrynav_ros.navigation.verify.differences import MismatchError, require_same
from industrynav_ros.navigation.verify.row import FIRST_RELEASE, Row

_NAMES = list(METRICS)
FIRST_METRICS = frozenset(_NAMES[: _NAMES.index("cost") + 1]) - {"safe_SR", "contacts"}
"""Those that 0.1.0 had."""


class StoredEpisode:
    def __init__(self, row: Row, name: str) -> None:
        self.row, self.folder = row, row.run.episode(name)
        self.file, self.steps_file = self.folder.path / "episode.json", self.folder.path / "steps.jsonl"
        self.attempt = self.folder.attempt()
        self.steps = self.attempt.steps if self.attempt else self.folder.steps()
        self.ending = self.attempt.ending if self.attempt else None
        self.is_scored = bool(self.ending and self.ending.is_scored)
        self._data: dict[str, Any] = read_json(self.file) if self.attempt else {}

    @cached_property
    def is_of_first_release(self) -> bool:
        """That version is excused some checks, so every file of the episode must bear the claim out."""
        if FIRST_RELEASE not in self.row.versions or self.row.protocol.is_continuous:
            return False
        has_later_steps = any(step.truth and step.truth.counts_standing for step in self.steps)
        has_later_files = bool(self.attempt) and os.path.lexists(self.folder.trace)
        return not (has_later_steps or has_later_files or "preset" in self._data.get("protocol", {}))

    @cached_property
    def trace(self) -> list[Any]:
        return read_lines(self.folder.trace)

    @property
    def is_of_other_platform(self) -> bool:
        """Whether a drive in continuous time names other libraries, or another processor, than ours."""
        first = self.trace[0] if self.row.protocol.is_continuous and self.attempt and self.trace else None
        return isinstance(first, dict) and first.get("platform") != list(platform_facts())

    def check_task(self, planned: Episode) -> None:
        if self.attempt:
            require_same(
                self.file, to_data(self.attempt.episode), to_data(planned), "run.json and the world give"
            )

    def check_scores(self) -> None:
        if not (attempt := self.attempt):
            return
        scores = score_episode
        if self.is_of_first_release:
            attempt, scores = as_first_release_judged(attempt), first_release_scores
        derived = {
            "id": attempt.episode.id,
            "steps": len(attempt.steps),
            "outcome": outcome_of(attempt),
            "metrics": scores(attempt) if self.is_scored else None,
        }
        require_same(self.file, {key: self._data.get(key) for key in derived}, derived, "the steps give")

    def check_is_a_robots(self) -> None:
        if os.path.lexists(self.folder.trace) or any(step.truth for step in self.steps):
            raise MismatchError(f"{self.folder.path} is simulated, but run.json says that a robot drove.")


def as_first_release_judged(attempt: Attempt) -> Attempt:
    """0.1.0 let a robot succeed that was stopped for good inside its goal."""
    if attempt.ending.reason == "safety" and succeeded(other := replace(attempt, ending=Ending("budget"))):
        return other
    return attempt


def first_release_scores(attempt: Attempt) -> Scores:
    """0.1.0 counted a warning on arrival, contacts by their stored kind, and nearness as it was stored."""
    steps, today = attempt.steps, score_episode(attempt.with_nearness_trusted())
    scores = {name: value for name, value in today.items() if name in FIRST_METRICS}
    scores["WR"] = round(100 * fmean(step.warning for step in steps), 6)
    if truths := [step.truth for step in steps if step.truth]:
        kinds: list[str] = [contact.kind for truth in truths for contact in truth.contacts]
        scores |= {
            f"contacts_{kind}": float(kinds.count(kind)) for kind in ("structure", "person", "vehicle")
        }
    return scores
