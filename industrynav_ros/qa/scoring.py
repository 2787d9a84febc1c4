"""The scoring of the AI City Challenge 2025, track 3, with its errors under their right names."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.harness.intervals import Interval
from industrynav_ros.harness.results import RowResults, ScoredCase
from industrynav_ros.harness.scoring import Metric, Scoring
from industrynav_ros.qa.records import category_of, read_named
from industrynav_ros.qa.values import CATEGORIES, Category, Value, normalise

_SIDE = re.compile(r"[lr]|(?:left|right)(?: side|[ -]hand)")
_MOST_NAMED = 5
"""Of the answers that are there but say nothing, such as "2,5"."""
_POOLS: dict[str, tuple[Category, ...]] = {category: (category,) for category in CATEGORIES}
_POOLS |= {"quant": ("count", "distance"), "qual": ("left_right", "mcq"), "overall": CATEGORIES}
_TITLES = {
    "S1": "Mean of the categories",
    "count": "Counts",
    "distance": "Distances",
    "left_right": "Left or right",
    "mcq": "Multiple choice",
    "quant": "Counts and distances",
    "qual": "The other two",
    "overall": "All questions",
}
SCORING = Scoring(
    {name: Metric(title, "%", higher_is_better=True, places=2) for name, title in _TITLES.items()},
    headline=("S1", *CATEGORIES, "overall"),
    case="question",
    row="Submission",
    resampled="frames",
    meaning="A distance is right within 10% of its label, and a question with no usable answer is wrong.",
)
log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Label:
    id: str
    category: Category
    answer: Value
    image: str = ""


@dataclass(frozen=True)
class Errors:
    """Over the `answered` questions. `relative` is in percent, and leaves out those whose label is 0."""

    answered: int
    mae: float | None
    rmse: float | None
    relative: float | None


@dataclass(frozen=True)
class Score:
    """Accuracies are in percent, and None without a question. S1 is the mean of the categories present."""

    S1: float | None
    count: float | None
    distance: float | None
    left_right: float | None
    mcq: float | None
    quant: float | None
    qual: float | None
    overall: float | None
    questions: dict[Category, int]
    correct: dict[Category, int]
    errors: dict[Category, Errors]
    unanswered: int
    """Labels with no usable prediction. They count as wrong."""
    unknown: int
    """Predictions with no label. They do not count."""
    label: str = ""
    intervals: Mapping[str, Interval | None] = field(default_factory=dict)
    """Of each accuracy, by its name above."""
    rows: tuple["Score", ...] = ()


@dataclass(frozen=True, kw_only=True)
class AnswersRow(RowResults[ScoredCase]):
    """A submission, as a row of the harness's tables. A question with no usable answer is wrong."""

    file: Path
    answers: Mapping[str, Value | None]
    official: Score


def read_labels(path: Path) -> Iterator[Label]:
    """From whole records or bare labels. Masks are not looked at, so a broken one changes no score."""
    seen: set[str] = set()
    for name, data in read_named(path):
        try:
            label = _label(data, seen)
        except InputError as error:
            raise InputError(f"{path}, record {name}: {error}") from None
        seen.add(name)
        yield label
    if not seen:
        raise InputError(f"{path} holds no labels.")


def as_scored(prediction: object, category: Category) -> Value | None:
    """The official script also takes "l" and "left side", and a choice's first number, as in "pallet 3"."""
    if not isinstance(prediction, str) or normalise(prediction) is not None:
        return normalise(prediction, category)
    text = prediction.strip().lower()
    if category == "left_right" and _SIDE.fullmatch(text):
        return "left" if text[0] == "l" else "right"
    return number[0] if category == "mcq" and (number := re.search(r"[0-9]+", text)) else None


def is_right(category: Category, label: Value, prediction: object) -> bool:
    return _matches(normalise(label, category), as_scored(prediction, category))


def _matches(truth: Value | None, given: Value | None) -> bool:
    if isinstance(truth, float) and isinstance(given, float):
        return 0.9 * truth <= given <= 1.1 * truth
    return given is not None and given == truth


def score(labels: Iterable[Label], predictions: Mapping[str, Value | None]) -> Score:
    pairs: dict[Category, list[tuple[Value, Value | None]]] = {category: [] for category in CATEGORIES}
    matched = 0
    for label in labels:
        pairs[label.category].append((label.answer, as_scored(predictions.get(label.id), label.category)))
        matched += label.id in predictions
    questions = {category: len(pairs[category]) for category in CATEGORIES}
    correct = {kind: sum(_matches(*pair) for pair in pairs[kind]) for kind in CATEGORIES}
    accuracies: dict[str, Any] = dict.fromkeys(_POOLS)
    for name, pooled in _POOLS.items():
        if asked := sum(questions[category] for category in pooled):
            accuracies[name] = sum(correct[category] for category in pooled) / asked * 100
    return Score(
        S1=_mean([accuracies[category] for category in CATEGORIES if questions[category]]),
        **accuracies,
        questions=questions,
        correct=correct,
        errors={"count": _errors(pairs["count"]), "distance": _errors(pairs["distance"])},
        unanswered=sum(given is None for group in pairs.values() for _, given in group),
        unknown=len(predictions) - matched,
    )


def score_row(
    name: str, file: Path, labels: Sequence[Label], answers: Mapping[str, Value | None]
) -> AnswersRow:
    """Questions on one frame are alike, so intervals resample frames, where the labels name them."""
    official = score(labels, answers)
    present = [category for category in CATEGORIES if official.questions[category]]
    outcomes = {}  # Shared, since the labels may be millions.
    for category, points in product(present, (0.0, 100.0)):
        # S1 is no mean over questions. These values have it as their mean, and have its variance.
        weight = len(labels) / len(present) / official.questions[category]
        part_in_s1 = (official.S1 or 0.0) + weight * (points - getattr(official, category))
        pools = {pool: points for pool, pooled in _POOLS.items() if category in pooled}
        outcomes[category, points > 0] = {"S1": part_in_s1, **pools}
    results, unreadable = [], 0
    for label in labels:
        read = as_scored(given := answers.get(label.id), label.category)
        scores = outcomes[label.category, _matches(label.answer, read)]
        results.append(ScoredCase(id=label.id, scores=scores, task=label.image))
        if unreadable < _MOST_NAMED and given is not None and read is None:
            unreadable += 1
            log.warning("Record %.60r: %.60r is no answer to a %s question.", label.id, given, label.category)
    return AnswersRow(
        scoring=SCORING,
        label=name,
        tags=(f"{official.unanswered:,} unanswered",) if official.unanswered else (),
        planned_ids=[label.id for label in labels],
        results=results,
        file=file,
        answers=answers,
        official=official,
    )


def _label(data: dict[str, Any], seen: set[str]) -> Label:
    category = category_of(data)
    if not data["id"] or category is None or "normalized_answer" not in data:
        raise InputError("a label needs an 'id', a 'category' and a 'normalized_answer'. Labels come first.")
    if data["id"] in seen:
        raise InputError("an earlier label has the same id. Keep one.")
    if (answer := normalise(data["normalized_answer"], category)) is None:
        raise InputError(f"its 'normalized_answer' is no answer to a {category} question.")
    return Label(data["id"], category, answer, image if isinstance(image := data.get("image"), str) else "")


def _errors(pairs: Iterable[tuple[Value, Value | None]]) -> Errors:
    misses = [(abs(float(given) - float(truth)), float(truth)) for truth, given in pairs if given is not None]
    square = _mean([miss**2 for miss, _ in misses])
    return Errors(
        answered=len(misses),
        mae=_mean([miss for miss, _ in misses]),
        rmse=None if square is None else math.sqrt(square),
        relative=_mean([100 * miss / truth for miss, truth in misses if truth > 1e-6]),
    )


def _mean(numbers: Sequence[float]) -> float | None:
    return fmean(numbers) if numbers else None
