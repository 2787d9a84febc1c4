"""Questions about what a camera shows now. Its regions come from depth, and have numbers but no class."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import cv2
import numpy as np
from pydantic import Field

from industrynav_ros.control.regions import Region, find_regions
from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.core.readings import DepthView
from industrynav_ros.core.schema import validate
from industrynav_ros.models.backend import Backend
from industrynav_ros.models.client import Model
from industrynav_ros.models.journal import Journal
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.geometry.parser import parse
from industrynav_ros.qa.geometry.program import ProgramStep
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.geometry.solver import run
from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.records import MARK

MAX_QUESTION = 2_000
_INK, _SHADE = (255, 221, 0), (0, 0, 0)
_PROMPT = (
    "The image is from a mobile robot's camera. Numbered boxes mark the regions that its depth camera finds "
    "standing on the floor. Below, `box` is left, top, right and bottom in percent of the image. `distance` "
    "is from the robot to a region's nearest part, `ahead` is how far in front that region begins, and "
    "`left` and `right` are its edges, positive to the robot's left. All are in metres.\n{regions}\n\n"
    "Answer briefly: {question}"
)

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


@dataclass(frozen=True)
class Question:
    text: Annotated[str, Field(alias="question")]
    stamp: int | None = None
    """Of the frame whose region numbers it uses. None is the newest."""


@dataclass(frozen=True, eq=False)
class LiveView:
    stamp: int
    regions: list[Region]
    rgb: Rgb | None

    @classmethod
    def of(cls, stamp: int, seen: DepthView, rgb: Rgb | None) -> "LiveView":
        return cls(stamp, find_regions(seen.depth, seen.intrinsics, seen.mount), rgb)

    def described(self) -> list[dict[str, Any]]:
        return [{"region": number, **region.described()} for number, region in enumerate(self.regions)]

    def marked(self) -> Rgb:
        """The colour image, with each region's box and number."""
        assert self.rgb is not None
        image, size = self.rgb.copy(), self.rgb.shape[1::-1]
        scale = max(size) / 900
        font = cv2.FONT_HERSHEY_SIMPLEX, 0.8 * scale
        for number, region in enumerate(self.regions):
            left, top, right, bottom = np.rint(np.multiply(region.box, size * 2)).astype(int).tolist()
            cv2.rectangle(image, (left, top), (right - 1, bottom - 1), _INK, max(1, round(2 * scale)))
            corner = (left + round(5 * scale), top + round(26 * scale))
            (width, _), _ = cv2.getTextSize(str(number), *font, 2)
            label_end = (left + width + round(10 * scale), top + round(34 * scale))
            cv2.rectangle(image, (left, top), label_end, _INK, -1)
            cv2.putText(image, str(number), corner, *font, _SHADE, 2, cv2.LINE_AA)
        return image


def read_question(message: str) -> Question:
    """Plain words, or `{"question": ..., "stamp": ...}`."""
    if len(message) > MAX_QUESTION:
        raise InputError(f"The question is longer than the limit of {MAX_QUESTION} characters.")
    asked = Question(message)
    if message.lstrip().startswith("{"):
        try:
            asked = validate(Question, parse_json(message, "The question"), "The question")
        except InputError as error:
            example = '{"question": "...", "stamp": 1500000000}'
            raise InputError(f"{error} Send plain words, or JSON as in {example}.") from None
    if not asked.text.strip() or MARK in asked.text.lower():
        raise InputError(
            'Ask in words, and name regions by number, as in "How far is region 0 from region 1?".'
        )
    return Question(asked.text.strip(), asked.stamp)


def answer_by_model(question: str, view: LiveView, backend: Backend) -> Prediction:
    """Its reply as it is, since a model can be asked anything."""
    regions = "\n".join(map(json.dumps, view.described())) or "(none)"
    prompt = _PROMPT.format(regions=regions, question=question)
    reply = Model(backend, Journal.unstored(), seed=0).ask(prompt, [view.marked()])
    text = reply.answer.strip()
    cut = ("The reply was cut. Raise max_tokens.",) if reply.cut else ()
    return Prediction(text or None, cut, review=reply.cut or not text)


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
    is_region = program.category == "mcq"
    value = named[int(answer.value)] if is_region and answer.value is not None else answer.value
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
    text = _NAMED.sub(lambda found: "object " + " ".join(MARK for _ in _NUMBER.findall(found[0])), question)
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
