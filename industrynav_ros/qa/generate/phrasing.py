"""From a query to the text of its question and of its reasoned answer.

In a wording, `[a|b]` is a choice and `{A}` a slot of the family. `{side}` and `{place}` are bare words, with
`{side_most}` and `{place_most}` for their adjectives and `{place_at}` for "on the left". Other names in
braces are terms, which keep one reading throughout a question.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from industrynav_ros.qa.generate import wordings, wordings_held_out
from industrynav_ros.qa.generate.families import Query
from industrynav_ros.qa.generate.regions import SubjectRegion
from industrynav_ros.qa.records import MARK
from industrynav_ros.qa.values import Value
from industrynav_ros.world.rng import Rng

_CHOICE, _SLOT = re.compile(r"\[([^]]*)]"), re.compile(r"\{(\w+)}")
_STORED = "It holds {stored}, so the count is {answer}."
_APART = "They are {answer} meters apart."
_REASONS = {
    "side_of": "The {kind} {A} is to the {answer} of the {kind} {B}.",
    "outermost": "The {side_most} of the three is the {kind} {answer}.",
    "buffer_by_shelf": "The {buffer} {answer} is the nearest to the shelf {A}.",
    "pallet_for_transporter": "The pallet {answer} is the nearest to the transporter {A}.",
    "pallet_for_empty_transporter": "The transporter {X} is empty, and the pallet {answer} is nearest to it.",
    "count_by_place": "The {place_most} {buffer} is {X}. " + _STORED,
    "count_by_shelf": "The {buffer} {X} is the nearest to the shelf {A}. " + _STORED,
    "count_by_outer_shelf": "The {side_most} shelf is {A}, and the {buffer} nearest to it is {X}. " + _STORED,
    "pallet_to_pallet": "The pallets {A} and {B} are {answer} meters apart.",
    "across_pallets": "The leftmost pallet is {X} and the rightmost is {Y}. " + _APART,
    "pallet_to_shelf": "The {side_most} pallet is {X}. It is {answer} meters from the shelf {A}.",
    "pallet_to_buffer": "The {side_most} pallet is {X} and the {place_most} {buffer} is {Y}. " + _APART,
    "transporter_to_buffer": "The transporter is {A} and the {place_most} {buffer} is {Y}. " + _APART,
}


@dataclass(frozen=True, eq=False)
class Phrased:
    question: str
    regions: tuple[SubjectRegion, ...]
    """In the order of the question's marks."""
    answer: Value
    reasoning: str


def phrase(family: str, query: Query, held_out: bool, dice: Rng) -> Phrased:
    book = wordings_held_out if held_out else wordings
    wording = _CHOICE.sub(lambda match: dice.pick(match[1].split("|")), dice.pick(book.QUESTIONS[family]))
    words = _words(query.words, {name: dice.pick(terms) for name, terms in book.TERMS.items()})
    regions = tuple(region for name in _SLOT.findall(wording) for region in query.slots.get(name, ()))
    commas = dice.chance(0.3)
    marks = {name: _listed([MARK] * len(slot), commas) for name, slot in query.slots.items()}
    answer = _normalized(query.answer, regions)
    reasoning = _reasoning(family, query, regions, words)
    return Phrased(wording.format_map(words | marks), regions, answer, reasoning)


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


def _normalized(answer: SubjectRegion | Value, regions: tuple[SubjectRegion, ...]) -> Value:
    if isinstance(answer, SubjectRegion):
        return str(regions.index(answer))
    return round(answer, 2) if isinstance(answer, float) else answer


def _reasoning(family: str, query: Query, regions: tuple[SubjectRegion, ...], words: dict[str, str]) -> str:
    def named(region: SubjectRegion) -> str:
        return f"[Region {regions.index(region)}]"

    names = {name: _listed([named(region) for region in slot], True) for name, slot in query.slots.items()}
    answer = (
        named(query.answer) if isinstance(query.answer, SubjectRegion) else _normalized(query.answer, regions)
    )
    stored = names.get("Y") or "no pallet"
    return _REASONS[family].format_map({**words, **names, "answer": answer, "stored": stored})


def _listed(parts: list[str], commas: bool) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if commas and len(parts) > 1 else " ".join(parts)
