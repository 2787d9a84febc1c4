"""The geometry solver on regions that have numbers but no class, and on questions as people type them."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress

from industrynav_ros.control.regions import Region
from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.geometry.parser import parse
from industrynav_ros.qa.geometry.program import ProgramStep
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import run
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.records import MARK

_NAMED = re.compile(r"\b(?:regions?|objects?) ?#?\d+(?:(?:, ?| and |, and | or |, or )\d+\b)*")
_NUMBER = re.compile(r"\d+")
_SUPERLATIVE = re.compile(r"\w(?:est|most)\b")
_COUNTING = re.compile(r"many|count|number of|second|third|middle")
_COMPARATIVE = re.compile(r"\b(clos|near|farth|furth)er\b")
_PLAIN_WORDS = re.compile(
    r"an?|the|is|are|it|s|does|do|can|could|you|me|i|we|please|tell|give|see|there|what|which|how|many|much|"
    r"of|to|from|on|in|at|and|or|between|among|than|one|number|count|measure|distance|far|away|apart|meters|"
    r"metres|(?:clos|near|farth|furth)(?:e|est)?|(?:left|right)(?:most)?|most|side|middle|second|third|"
    r"(?:region|object|thing|obstacle)s?|camera|robot|image|view"
)
"""Any other word may ask for what depth cannot tell, such as a class or a colour."""
_CUES = {"side": "left|right", "nearest": "near|clos", "farthest": "f[au]rth"}
"""A step that must have been asked for. The data set's questions imply some, but these do not."""
_USE_A_MODEL = "Geometry tells distances, sides, order and counts. For anything else, start with --model."
_NOT_UNDERSTOOD = f"The question was not understood. {_USE_A_MODEL}"


class _Measured(FrameGeometry):
    """The camera's pose is known here, so nothing has to be estimated."""

    def __init__(self, regions: Sequence[Region]) -> None:
        super().__init__([Mask.from_pixels(region.mask) for region in regions])
        self._regions = regions

    def distance(self, region: int, other: int) -> float:
        return math.dist(self._regions[region].centre, self._regions[other].centre)

    def camera_distance(self, region: int) -> float:
        return self._regions[region].distance


def answer_by_geometry(question: str, regions: Sequence[Region]) -> Prediction:
    words = _COMPARATIVE.sub(r"\1est", question.lower())
    text, named = _as_marked(words, len(regions))
    program = parse(text)
    if not _fits(program.step, words):
        raise InputError(_NOT_UNDERSTOOD)
    answer = run(program, _Measured([regions[number] for number in named]))
    value = (
        named[int(answer.value)] if program.category == "mcq" and answer.value is not None else answer.value
    )
    renumbered = [f"{at} is region {number}" for at, number in enumerate(named) if at != number]
    key, doubts = [f"In these steps, {', '.join(renumbered)}."] * bool(renumbered), _doubts(words)
    return Prediction(value, (*key, *answer.steps, *doubts), answer.review or bool(doubts))


def _as_marked(question: str, count: int) -> tuple[str, list[int]]:
    """The question as the data set would put it, and the region behind each mark."""
    if not count:
        raise InputError("The camera shows nothing that stands on the floor nearby.")
    named = [int(number) for mention in _NAMED.findall(question) for number in _NUMBER.findall(mention)]
    if max(named, default=0) >= count:
        raise InputError(f"There is no region {max(named)}. This frame has regions 0 to {count - 1}.")
    text = _NAMED.sub(
        lambda mention: "object " + " ".join(MARK for _ in _NUMBER.findall(mention[0])), question
    )
    if not named or (len(named) == 1 and _is_about_others(text)):
        others = [number for number in range(count) if number not in named]
        if not others:
            raise InputError(f"Region {named[0]} is the only one in this frame.")
        if count <= 2 and not _COUNTING.search(text):
            others *= 3  # The parser would take so few marks for the ones that are asked about.
        text, named = f"Given the objects {' '.join([MARK] * len(others))}, {text}", others + named
    return _with_reference(text), named


def _is_about_others(text: str) -> bool:
    """As "Which is nearest to region 2?" is, and "How far away is region 2?" is not."""
    try:
        return parse(_with_reference(text)).category != "distance" or bool(_SUPERLATIVE.search(text))
    except InputError:
        return True


def _with_reference(text: str) -> str:
    """Both "Which is closest, A or B?" and "How far is the nearest?" are meant from the camera."""
    readings, asked = [text, f"{text.rstrip('?. ')} from the camera?"], text.partition(",")[0]
    if MARK not in asked:
        readings.append(f"Given the objects {' '.join([MARK] * text.count(MARK))}, {asked}?")
    for reading in readings:
        with suppress(InputError):
            parse(reading)
            return reading
    raise InputError(_NOT_UNDERSTOOD)


def _fits(program: ProgramStep, words: str) -> bool:
    """Whether it does what was asked, and no more."""
    steps = program.names()
    if re.search("nearest|closest", words) and "nearest" not in steps:
        return False
    return all(re.search(_CUES[name], words) for name in steps & _CUES.keys())


def _doubts(words: str) -> list[str]:
    unread = [word for word in re.findall(r"[^\W\d]+", words) if not _PLAIN_WORDS.fullmatch(word)]
    return [f"These words played no part: {', '.join(unread)}. {_USE_A_MODEL}"] * bool(unread)
