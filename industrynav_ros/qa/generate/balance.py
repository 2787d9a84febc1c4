"""Choosing a frame's questions, so that categories, families and answers come equally often."""

from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

from industrynav_ros.qa.generate.arrangement import MOST_IN_BUFFER
from industrynav_ros.qa.generate.facts import FrameFacts, UnclearError
from industrynav_ros.qa.generate.families import FAMILIES, Query
from industrynav_ros.qa.values import CATEGORIES, Category
from industrynav_ros.world.rng import Rng

MOST_PER_FRAME = 10
_DRAWS = 6
_CATEGORY_LEAD = 3
_PATIENCE = 24
"""After this many frames, a family or an answer may lead by one more: some yards seldom offer the rest."""
_ANSWERS: dict[Category, tuple[Hashable, ...]] = {
    "left_right": ("left", "right"),
    "count": tuple(range(MOST_IN_BUFFER + 1)),
}
"""A multiple choice needs no tally, because its regions are shuffled."""


class Draft(NamedTuple):
    family: str
    query: Query

    @property
    def category(self) -> Category:
        return FAMILIES[self.family].category

    @property
    def topic(self) -> Hashable:
        """No frame is asked about a topic twice."""
        slots = self.query.slots
        if self.category == "count":
            return slots["X"][0]
        return frozenset((*slots["A"], *slots["B"])) if self.family == "side_of" else self.family


class Balance:
    """What one world has given so far."""

    def __init__(self, questions: int) -> None:
        self._quota = Counter(CATEGORIES[i % len(CATEGORIES)] for i in range(questions))
        self._given: Counter[Hashable] = Counter()
        self._frames = 0

    @property
    def open_categories(self) -> list[Category]:
        return [category for category, quota in self._quota.items() if self._given[category] < quota]

    def choose(self, frame: FrameFacts, dice: Rng) -> list[Draft]:
        drafts, chosen = dice.shuffled(_drafts(frame, dice)), list[Draft]()
        while len(chosen) < MOST_PER_FRAME and (wanted := list(filter(self._is_wanted, drafts))):
            best = min(wanted, key=lambda draft: [self._given[key] for key in _keys(draft)])
            self._given.update(_keys(best))
            chosen.append(best)
            drafts = [draft for draft in drafts if draft.topic != best.topic]
        self._frames += 1
        return chosen

    def _is_wanted(self, draft: Draft) -> bool:
        category, family, answer = _keys(draft)
        kin = [name for name, other in FAMILIES.items() if other.category == category]
        rivals = [(category, value) for value in _ANSWERS.get(draft.category, (None,))]
        slack = 1 + self._frames // _PATIENCE
        return (
            category in self.open_categories
            and self._lead(category, *self.open_categories) <= _CATEGORY_LEAD
            and self._lead(family, *kin) <= slack
            and self._lead(answer, *rivals) <= slack
        )

    def _lead(self, key: Hashable, *rivals: Hashable) -> int:
        return self._given[key] - min(self._given[rival] for rival in rivals)


def _keys(draft: Draft) -> tuple[Hashable, Hashable, Hashable]:
    answer = draft.query.answer if draft.category in _ANSWERS else None
    return draft.category, draft.family, (draft.category, answer)


def _drafts(frame: FrameFacts, dice: Rng) -> Iterator[Draft]:
    for name, family in FAMILIES.items():
        for _ in range(_DRAWS):
            with suppress(UnclearError):
                yield Draft(name, family.ask(frame, dice))
