"""Questions about what a camera shows now. Its regions come from depth, and have numbers but no class."""

import json
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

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


@dataclass(frozen=True)
class Question:
    text: str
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
        for number, region in enumerate(self.regions):
            left, top, right, bottom = np.rint(np.multiply(region.box, size * 2)).astype(int).tolist()
            cv2.rectangle(image, (left, top), (right - 1, bottom - 1), _INK, max(1, round(2 * scale)))
            corner = (left + round(5 * scale), top + round(26 * scale))
            (width, _), _ = cv2.getTextSize(str(number), cv2.FONT_HERSHEY_SIMPLEX, 0.8 * scale, 2)
            cv2.rectangle(
                image, (left, top), (left + width + round(10 * scale), top + round(34 * scale)), _INK, -1
            )
            cv2.putText(
                image, str(number), corner, cv2.FONT_HERSHEY_SIMPLEX, 0.8 * scale, _SHADE, 2, cv2.LINE_AA
            )
        return image


@dataclass(frozen=True)
class _Asked:
    question: str
    stamp: int | None = None


def read_question(message: str) -> Question:
    """Plain words, or `{"question": ..., "stamp": ...}`."""
    if len(message) > MAX_QUESTION:
        raise InputError(f"The question is longer than the limit of {MAX_QUESTION} characters.")
    text, stamp = _from_json(message) if message.lstrip().startswith("{") else (message, None)
    if not text.strip() or MARK in text.lower():
        raise InputError(
            'Ask in words, and name regions by number, as in "How far is region 0 from region 1?".'
        )
    return Question(text.strip(), stamp)


def _from_json(message: str) -> tuple[str, int | None]:
    try:
        asked = validate(_Asked, parse_json(message, "The question"), "The question")
    except InputError as error:
        example = '{"question": "...", "stamp": 1500000000}'
        raise InputError(f"{error} Send plain words, or JSON as in {example}.") from None
    return asked.question, asked.stamp


def answer_by_model(question: str, view: LiveView, backend: Backend) -> Prediction:
    """Its reply as it is, since a model can be asked anything."""
    prompt = _PROMPT.format(
        regions="\n".join(map(json.dumps, view.described())) or "(none)", question=question
    )
    reply = Model(backend, Journal([], lambda _: None), seed=0).ask(prompt, [view.marked()])
    text = reply.answer.strip()
    cut = ("The reply was cut. Raise max_tokens.",) if reply.cut else ()
    return Prediction(text or None, cut, review=reply.cut or not text)
