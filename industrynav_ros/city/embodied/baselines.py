"""The two rows beside a model's: an oracle that is given the references, and a guesser that sees nothing."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import median_low, mode

from industrynav_ros.city.embodied.cases import Action, Case, Turn

BLIND, ORACLE = "blind", "oracle"
BLIND_ROUTE: tuple[Action, ...] = 6 * ("forward",)
"""About the length of a short route."""
_MOST_LENDERS = 50


def oracle_replies(case: Case) -> tuple[str, ...]:
    return tuple(turn.references[0] for turn in case.turns)


def blind_replies(cases: Mapping[str, Case], seed: int) -> dict[str, tuple[str, ...]]:
    """What the references of the other cases suggest. It shows how far a score rests on wording alone."""
    alike: dict[object, list[tuple[str, Turn]]] = defaultdict(list)
    for name, case in cases.items():
        for turn in case.turns:
            alike[_kind(case, turn)].append((name, turn))
    replies = {}
    for name, case in cases.items():
        rng = random.Random(f"{seed}/{name}")
        groups = (alike[_kind(case, turn)] for turn in case.turns)
        drawn = [rng.sample(group, min(len(group), _MOST_LENDERS)) for group in groups]
        replies[name] = tuple(
            _guess(turn, [lent for lender, lent in group if lender != name], rng)
            for turn, group in zip(case.turns, drawn, strict=True)
        )
    return replies


def _kind(case: Case, turn: Turn) -> object:
    return case.task, turn.category, type(turn.answer), bool(turn.options)


def _guess(turn: Turn, others: Sequence[Turn], rng: random.Random) -> str:
    if turn.options:
        return f"{rng.choice(turn.options).capitalize()}."
    if numbers := [other.answer for other in others if isinstance(other.answer, float)]:
        usual = median_low(numbers) if turn.category == "distance" else mode(numbers)
        others = [other for other in others if other.answer == usual]
    return others[0].references[0] if others else "I do not know."
