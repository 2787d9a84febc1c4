"""Picks the questions for a frame, and puts them into words. `families` explains the notation."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from industrynav_ros.qa.generate import held_out
from industrynav_ros.qa.generate.facts import FrameFacts, SubjectRegion, UnclearError
from industrynav_ros.qa.generate.families import FAMILIES, Family, Query
from industrynav_ros.qa.generate.staging_area import MOST_IN_BUFFER
from industrynav_ros.qa.records import MARK
from industrynav_ros.qa.values import CATEGORIES, Category, Value
from industrynav_ros.world.rng import Rng

MOST_PER_FRAME = 10
_DRAWS = 6
_CATEGORY_LEAD = 3
_FRAMES_PER_SLACK = 24
"""After this many frames, a family or an answer may lead by one more: some worlds seldom offer the rest."""
_ANSWERS: dict[Category, tuple[Hashable, ...]] = {
    "left_right": ("left", "right"),
    "count": tuple(range(MOST_IN_BUFFER + 1)),
}
"""A multiple choice needs no tally, because its regions are shuffled."""

_CHOICE, _SLOT = re.compile(r"\[([^]]*)]"), re.compile(r"\{(\w+)}")
TERMS = {
    "buffer": ("buffer zone", "buffer area", "buffer region", "buffer"),
    "near": ("nearest to", "closest to", "nearest"),
    "view": ("in this image", "in the picture", "from the camera's point of view", "as seen here"),
    "units": ("", "", ", in metres", " in meters"),
    "shows": ("The image shows", "Here are", "You can see", "This scene has"),
}
"""Each term keeps one reading throughout a question."""


class Candidate(NamedTuple):
    family: Family
    query: Query

    @property
    def topic(self) -> Hashable:
        return self.query.topic or self.family.name


class Balance:
    """Picks each frame's questions, so that categories, families and answers come equally often."""

    def __init__(self, questions: int) -> None:
        self._quota = Counter(CATEGORIES[i % len(CATEGORIES)] for i in range(questions))
        self._given: Counter[Hashable] = Counter()
        self._frames = 0

    @property
    def open_categories(self) -> list[Category]:
        return [category for category, quota in self._quota.items() if self._given[category] < quota]

    def choose(self, frame: FrameFacts, rng: Rng) -> list[Candidate]:
        candidates, chosen = rng.shuffled(_candidates(frame, rng)), list[Candidate]()
        while len(chosen) < MOST_PER_FRAME and (wanted := list(filter(self._is_wanted, candidates))):
            best = min(wanted, key=lambda candidate: [self._given[key] for key in _keys(candidate)])
            self._given.update(_keys(best))
            chosen.append(best)
            candidates = [candidate for candidate in candidates if candidate.topic != best.topic]
        self._frames += 1
        return chosen

    def _is_wanted(self, candidate: Candidate) -> bool:
        category, family, answer = _keys(candidate)
        kin = [name for name, other in FAMILIES.items() if other.category == category]
        rivals = [(category, value) for value in _ANSWERS.get(candidate.family.category, (None,))]
        slack = 1 + self._frames // _FRAMES_PER_SLACK
        return (
            category in self.open_categories
            and self._lead(category, *self.open_categories) <= _CATEGORY_LEAD
            and self._lead(family, *kin) <= slack
            and self._lead(answer, *rivals) <= slack
        )

    def _lead(self, key: Hashable, *rivals: Hashable) -> int:
        return self._given[key] - min(self._given[rival] for rival in rivals)


def _keys(candidate: Candidate) -> tuple[Hashable, Hashable, Hashable]:
    answer = candidate.query.answer if candidate.family.category in _ANSWERS else None
    return candidate.family.category, candidate.family.name, (candidate.family.category, answer)


def _candidates(frame: FrameFacts, rng: Rng) -> Iterator[Candidate]:
    for family in FAMILIES.values():
        for _ in range(_DRAWS):
            with suppress(UnclearError):
                yield Candidate(family, family.ask(frame, rng))


def phrase(candidate: Candidate, is_test: bool, rng: Rng) -> tuple[str, list[SubjectRegion], Value, str]:
    """The question, the regions in the order of its marks, the answer, and the reasoning that leads to it."""
    family, query = candidate
    wordings = held_out.WORDINGS[family.name] if is_test else family.wordings
    terms = held_out.TERMS if is_test else TERMS
    wording = _CHOICE.sub(lambda match: rng.pick(match[1].split("|")), rng.pick(wordings))
    words = _words(query.words, {name: rng.pick(readings) for name, readings in terms.items()})
    regions = [region for name in _SLOT.findall(wording) for region in query.slots.get(name, ())]
    commas = rng.chance(0.3)
    marks, names = {}, {}
    for name, slot in query.slots.items():
        marks[name] = _listed([MARK] * len(slot), commas)
        names[name] = _listed([f"[Region {regions.index(region)}]" for region in slot], commas=True)
    answer: Value
    if isinstance(query.answer, SubjectRegion):
        answer = str(regions.index(query.answer))
        names["answer"] = f"[Region {answer}]"
    else:
        answer = round(query.answer, 2) if isinstance(query.answer, float) else query.answer
        names["answer"] = str(answer)
    names["stored"] = names.get("Y") or "no pallet"
    return wording.format_map(words | marks), regions, answer, family.reasoning.format_map(words | names)


def _words(given: Mapping[str, str], terms: dict[str, str]) -> dict[str, str]:
    words = {**terms, **given}
    for name in given.keys() & {"side", "place"}:
        middle = given[name] == "middle"
        words[f"{name}_most"] = "middle" if middle else f"{given[name]}most"
        words[f"{name}_at"] = "in the middle" if middle else f"on the {given[name]}"
    if "kind" in given:
        words["kind"] = terms.get(given["kind"], given["kind"])
        words["kinds"] = words["kind"] + "s"
    return words


def _listed(parts: list[str], commas: bool) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if commas and len(parts) > 1 else " ".join(parts)
