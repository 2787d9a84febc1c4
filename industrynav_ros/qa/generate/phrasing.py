"""From a query to the text of its question and of its reasoned answer. `families` explains the notation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from industrynav_ros.qa.generate import held_out
from industrynav_ros.qa.generate.families import Family, Query
from industrynav_ros.qa.generate.regions import SubjectRegion
from industrynav_ros.qa.records import MARK
from industrynav_ros.qa.values import Value
from industrynav_ros.world.rng import Rng

_CHOICE, _SLOT = re.compile(r"\[([^]]*)]"), re.compile(r"\{(\w+)}")
TERMS = {
    "buffer": ("buffer zone", "buffer area", "buffer region", "buffer"),
    "near": ("nearest to", "closest to", "nearest"),
    "view": ("in this image", "in the picture", "from the camera's point of view", "as seen here"),
    "units": ("", "", ", in metres", " in meters"),
    "shows": ("The image shows", "Here are", "You can see", "This scene has"),
}
"""Each term keeps one reading throughout a question."""


@dataclass(frozen=True, eq=False)
class Phrased:
    question: str
    regions: tuple[SubjectRegion, ...]
    """In the order of the question's marks."""
    answer: Value
    reasoning: str


def phrase(family: Family, query: Query, is_test: bool, rng: Rng) -> Phrased:
    wordings = held_out.WORDINGS[family.name] if is_test else family.wordings
    terms = held_out.TERMS if is_test else TERMS
    wording = _CHOICE.sub(lambda match: rng.pick(match[1].split("|")), rng.pick(wordings))
    words = _words(query.words, {name: rng.pick(readings) for name, readings in terms.items()})
    regions = tuple(region for name in _SLOT.findall(wording) for region in query.slots.get(name, ()))
    commas = rng.chance(0.3)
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


def _reasoning(
    family: Family, query: Query, regions: tuple[SubjectRegion, ...], words: dict[str, str]
) -> str:
    def named(region: SubjectRegion) -> str:
        return f"[Region {regions.index(region)}]"

    names = {name: _listed([named(region) for region in slot], True) for name, slot in query.slots.items()}
    answer = (
        named(query.answer) if isinstance(query.answer, SubjectRegion) else _normalized(query.answer, regions)
    )
    stored = names.get("Y") or "no pallet"
    return family.reasoning.format_map({**words, **names, "answer": answer, "stored": stored})


def _listed(parts: list[str], commas: bool) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if commas and len(parts) > 1 else " ".join(parts)
