"""Differences between two rows, episode by episode, where they played the same game."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from industrynav_ros.harness.intervals import Interval, Range, interval
from industrynav_ros.navigation.manifest import Manifest, differences
from industrynav_ros.navigation.metrics import HEADLINE_METRICS, measured
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.ranking import INCOMPLETE
from industrynav_ros.navigation.report.results import EpisodeResult, Row

MAX_BASELINES = 20
_OF_THE_GROUND = ("world ", "the start of ", "the goal of ")


@dataclass(frozen=True)
class Pair:
    """`row` minus `baseline`. With a `refusal` there are no differences."""

    row: Row
    baseline: Row
    changes: Sequence[str]
    refusal: str = ""
    scored: int = 0
    """Episodes that both rows have scored, out of the `planned` that both were to run."""
    planned: int = 0
    differences: Mapping[str, Interval | None] = field(default_factory=dict)
    worlds: int = 0
    """How many the paired episodes are in."""

    @property
    def shortfall(self) -> str:
        return INCOMPLETE if self.scored < self.planned else ""


def pair(row: Row, baseline: Row) -> Pair:
    changed = differences(row.manifest, baseline.manifest)
    changes = {key: f"{key}: {_shown(ours)} vs {_shown(theirs)}" for key, (ours, theirs) in changed.items()}
    if rules := [text for key, text in changes.items() if key.partition(".")[0] in Protocol.model_fields]:
        return Pair(row, baseline, rules, "the protocols differ")
    if ground := [text for key, text in changes.items() if key.startswith(_OF_THE_GROUND)]:
        return Pair(row, baseline, ground, "the worlds or tasks differ")
    if not (planned := len(set(row.manifest.episodes) & set(baseline.manifest.episodes))):
        return Pair(row, baseline, [], "they ran different worlds or tasks")
    theirs = {result.episode.id: result for result in baseline.scored}
    matches = [(ours, theirs[ours.episode.id]) for ours in row.scored if ours.episode.id in theirs]
    found = {name: _difference(name, matches, row.limits(name)) for name in HEADLINE_METRICS}
    told, worlds = [*changes.values(), *_remarks(row, baseline)], {ours.episode.world for ours, _ in matches}
    return Pair(row, baseline, told, "", len(matches), planned, found, len(worlds))


def baselines(rows: Sequence[Row]) -> list[Row]:
    """Of very many rows, only the best and the worst. Every pair of them would be quadratic."""
    half = MAX_BASELINES // 2
    return [*rows[:half], *rows[half:][-half:]]


def pairs_against(baseline: Row, rows: Sequence[Row]) -> list[Pair]:
    return [pair(row, baseline) for row in rows if row is not baseline]


def unlike_rows(rows: Sequence[Row]) -> str:
    """A caution for a table whose rows cannot be read against each other, or nothing."""
    others = pairs_against(rows[0], rows)
    if refused := next((other for other in others if other.refusal), None):
        return f"{refused.row.label} and {rows[0].label} are not comparable: {refused.refusal}."
    if len({frozenset(result.episode.id for result in row.scored) for row in rows}) > 1:
        return "The rows' means are over different episodes. Compare rows by their paired differences."
    return ""


def _difference(
    metric: str, matches: Sequence[tuple[EpisodeResult, EpisodeResult]], limits: Range
) -> Interval | None:
    ours, theirs = (dict(measured(metric, [match[side].scores for match in matches])) for side in (0, 1))
    samples = [matches[index][0].sample(ours[index] - theirs[index]) for index in ours if index in theirs]
    span = limits.most - limits.least
    return interval(samples, Range(-span, span))


def _remarks(row: Row, baseline: Row) -> list[str]:
    """What is no setting, and still may differ."""
    ours, theirs = row.manifest, baseline.manifest
    facts = {
        "base_url": (_endpoint(ours), _endpoint(theirs)),
        "version": (ours.version, theirs.version),
        "renderer": (", ".join(ours.renderers), ", ".join(theirs.renderers)),
    }
    remarks = [f"{name}: {a} vs {b}" for name, (a, b) in facts.items() if a and b and a != b]
    if alone := sorted(ours.worlds.keys() ^ theirs.worlds.keys()):
        remarks.append(f"left out, since only one row ran them: {', '.join(alone)}")
    return remarks


def _endpoint(manifest: Manifest) -> str:
    return str(manifest.settings.get("base_url") or "the default") if manifest.settings.get("model") else ""


def _shown(value: object) -> str:
    return "none" if value is None else value if isinstance(value, str) else json.dumps(value)
