"""The wrong and flagged answers of a report, each drawn on its frame."""

import base64
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypedDict

import cv2
import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.qa.masks import Mask
from industrynav_ros.render.pictures import shrunk

_WIDTHS = ((200, 800), (1000, 560), (2500, 400))
"""Up to so many frames are so many pixels wide."""
_NARROWEST = 320
_QUALITY = 60
_TOLERANCE = 1 / 800
"""How far an outline may stray from its mask, in frame widths."""
_MOST_RINGS = 12
_MOST_STEPS, _MOST_CHARACTERS = 40, 2_000
_THREADS = 4


class DrawnOutline(TypedDict):
    path: str
    """For SVG, in pixels of the frame."""
    at: tuple[int, int]
    """The point deepest inside it, for its number."""


def outline_of(shape: Mask) -> DrawnOutline:
    pixels, corner = np.pad(shape.patch(), 1).astype(np.uint8), np.subtract(shape.box[:2], 1)
    rings = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    largest = sorted(rings, key=cv2.contourArea)[-_MOST_RINGS:]
    simple = (cv2.approxPolyDP(ring, _TOLERANCE * shape.width, closed=True) + corner for ring in largest)
    x, y = (cv2.minMaxLoc(cv2.distanceTransform(pixels, cv2.DIST_L1, 3))[3] + corner).tolist()
    return {"path": "".join(f"M{' '.join(map(str, ring.ravel()))}Z" for ring in simple), "at": (x, y)}


def width_for(frames: int) -> int:
    return next((width for most, width in _WIDTHS if frames <= most), _NARROWEST)


def data_url(frame: Rgb, longest_side: int) -> str:
    small = cv2.cvtColor(shrunk(frame, longest_side, cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    encoded = cv2.imencode(".webp", small, (cv2.IMWRITE_WEBP_QUALITY, _QUALITY))[1]
    return f"data:image/webp;base64,{base64.b64encode(encoded.tobytes()).decode()}"


@dataclass(frozen=True)
class AnswerCard:
    """An answer that is wrong, or flagged for review, or both."""

    id: str
    category: str
    label: str
    answer: str | None
    is_right: bool
    review: bool = False
    steps: Sequence[str] = ()
    question: str = ""
    """Its k-th `<mask>` is `regions[k]`."""
    regions: Sequence[Mask] = ()
    image: str = ""
    problem: str = ""
    """Why there is no question to show."""


def card_data(shown: Sequence[AnswerCard], load_frame: Callable[[str], Rgb | None]) -> dict[str, Any]:
    """For the page's script. `load_frame` takes a card's `image`, and gives None if there is none."""
    shapes = {shape: i for i, shape in enumerate(dict.fromkeys(s for card in shown for s in card.regions))}
    frames = _frames([card.image for card in shown if card.regions and card.image], load_frame)
    numbers = {image: i for i, image in enumerate(frames)}
    data = {
        "outlines": [outline_of(shape) for shape in shapes],
        "cases": [_entry(card, shapes, numbers.get(card.image)) for card in shown],
    }
    return {"data": data, "frames": frames.values()}


def _frames(images: Sequence[str], load_frame: Callable[[str], Rgb | None]) -> dict[str, str]:
    names = list(dict.fromkeys(images))

    def encoded(image: str) -> str:
        frame = load_frame(image)
        return "" if frame is None else data_url(frame, width_for(len(names)))

    with ThreadPoolExecutor(_THREADS) as pool:
        return {image: url for image, url in zip(names, pool.map(encoded, names), strict=True) if url}


def _entry(card: AnswerCard, shapes: Mapping[Mask, int], frame: int | None) -> dict[str, Any]:
    texts = {name: _cut(getattr(card, name)) for name in ("id", "question", "image", "problem")}
    left_out = len(card.steps) - _MOST_STEPS
    steps = [f"({left_out} earlier steps are left out.)"] * (left_out > 0) + list(card.steps[-_MOST_STEPS:])
    return {
        **texts,
        **{name: getattr(card, name) for name in ("category", "label", "answer", "is_right", "review")},
        "steps": [_cut(step) for step in steps],
        "size": (card.regions[0].width, card.regions[0].height) if card.regions else None,
        "regions": [shapes[shape] for shape in card.regions],
        "frame": frame,
    }


def _cut(text: str) -> str:
    """The middle goes, since a reply's answer is at its end."""
    half = _MOST_CHARACTERS // 2
    return text if len(text) <= _MOST_CHARACTERS + 100 else f"{text[:half]} [...] {text[-half:]}"
