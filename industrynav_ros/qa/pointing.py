"""The wording `pointing`, in which a reply repeats the centres of the regions that it uses before it answers.

A small model that is taught a region's number alone stays at chance for thousands of examples. It soon
learns to copy the leftmost or the nearest centre, and then the number that follows that centre in the prompt.
"""

import re

from industrynav_ros.qa.masks import Mask
from industrynav_ros.qa.records import Record

_MOST_POINTS = 2
_NAMED_REGION = re.compile(r"(?i)\bregion (\d{1,3})\b")
_POINT = re.compile(r"\bx\d\d y\d\d\b|#")


def centre(mask: Mask) -> str:
    """Always two digits after a letter, so that a small model finds the ones to compare."""
    left, top, right, bottom = mask.box
    return f"x{50 * (left + right) // mask.width:02d} y{50 * (top + bottom) // mask.height:02d}"


def pointing_reply(record: Record) -> str:
    """What a model is taught to reply, such as `x33 y42 x27 y32 #2`."""
    points = [centre(record.masks[number]) for number in _regions_used(record)]
    return " ".join([*points, _answer(record)])


def without_points(reply: str) -> str:
    return _POINT.sub("", reply)


def _regions_used(record: Record) -> list[int]:
    """The first that the free-form label names. A chosen region comes last, next to its number."""
    if record.category == "left_right":  # There is nothing to look for.
        return []
    reasoning = record.freeform or ""
    if record.category == "count":  # Its first sentence says where to count. The next lists the things.
        reasoning = reasoning.partition(". ")[0]
    named = dict.fromkeys(int(number) for number in _NAMED_REGION.findall(reasoning))
    chosen = [int(str(record.answer))] if record.category == "mcq" else []
    others = [number for number in named if number not in chosen]
    used = others[: _MOST_POINTS - len(chosen)] + chosen
    return [number for number in used if 0 <= number < len(record.masks)]


def _answer(record: Record) -> str:
    if record.category == "mcq":
        return f"#{record.answer}"
    if isinstance(record.answer, float):
        # Without the leading zero, 1 begins both 1.8 and 11.8, and so is the likeliest digit of any distance.
        return f"{record.answer:04.1f}" if record.answer >= 1 else f"{record.answer:05.2f}"
    return str(record.answer)
