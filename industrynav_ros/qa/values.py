"""What an answer can be, however it was spelled."""

import math
import re
from typing import Literal, get_args

from industrynav_ros.core.text import SMALL_NUMBERS

Category = Literal["count", "distance", "left_right", "mcq"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
Value = str | int | float
"""As the data set has them: metres as a float, a count as an int, a side or a region's number as a string."""

NUMBER_WORDS = {word: number for number, word in enumerate((*SMALL_NUMBERS, "twenty"))}
_NUMBER = re.compile(
    r"(?:region ?)?\[?([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?|[a-z]+)\]?"
    r"(?: ?(?:m|meters?|metres?|pallets?))?"
)
_LARGEST = 1e12


def normalise(answer: object, category: Category | None = None) -> Value | None:
    """One spelling for "Four", "4" and "4.0", or None for what is no answer of that category."""
    if isinstance(answer, bool) or not isinstance(answer, Value):
        return None
    if isinstance(answer, str):
        text = " ".join(answer.lower().split()).lstrip("\"'`*[(").rstrip("\"'`*]).!")
        if text in ("left", "right"):
            return text if category in (None, "left_right") else None
        number = _number(text)
    else:
        number = float(answer) if abs(answer) < _LARGEST else None
    if number is None or category == "left_right":
        return None
    if category == "mcq":
        return str(int(number)) if number.is_integer() else None
    if category == "count" or (category is None and number.is_integer()):
        return math.trunc(number)
    return number


def _number(text: str) -> float | None:
    if not (match := _NUMBER.fullmatch(text)):
        return None
    if match[1].isalpha():
        return float(NUMBER_WORDS[match[1]]) if match[1] in NUMBER_WORDS else None
    return float(match[1]) if abs(float(match[1])) < _LARGEST else None
