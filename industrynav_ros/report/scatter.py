"""The layout of the plot of success against a measure of danger."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from industrynav_ros.report.results import Row
from industrynav_ros.scoring.intervals import Interval

_LETTER_WIDTH, _LINE_HEIGHT, _DOT, _LONGEST_LABEL = 7.0, 16, 7, 34


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def nearest_to(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


CANVAS = Box(0, 0, 960, 500)
FRAME = Box(60, 24, 936, 444)


@dataclass(frozen=True)
class Mark:
    row: Row
    x: float
    y: float
    reach: Box
    """The ends of the two intervals."""
    text: str
    label: Box


@dataclass(frozen=True)
class Scatter:
    marks: Sequence[Mark]
    x_ticks: Sequence[tuple[float, float]]
    """Each value with its place."""
    y_ticks: Sequence[tuple[float, float]]


def scatter(rows: Sequence[Row], danger: str) -> Scatter:
    points = [(row, x, y) for row in rows if (x := row.intervals[danger]) and (y := row.intervals["SR"])]
    # One very wide interval must not squeeze all the means into a corner.
    widest = max((x.high or x.mean for _, x, _ in points), default=0.0)
    ticks = _ticks(min(widest, 2 * max((x.mean for _, x, _ in points), default=0.0) or widest) or 1.0)
    taken = [_square(_x(x.mean, ticks[-1]), _y(y.mean)) for _, x, y in points]
    marks = []
    for row, x, y in points:
        marks.append(_mark(row, x, y, ticks[-1], taken))
        taken.append(marks[-1].label)
    return Scatter(marks, [(t, _x(t, ticks[-1])) for t in ticks], [(t, _y(t)) for t in range(0, 101, 20)])


def _mark(row: Row, x: Interval, y: Interval, most: float, taken: Sequence[Box]) -> Mark:
    (least_x, most_x), (least_y, most_y) = _ends(x), _ends(y)
    reach = Box(_x(least_x, most), _y(most_y), _x(most_x, most), _y(least_y))
    text = row.tagged_label
    text = (
        text
        if len(text) <= _LONGEST_LABEL
        else f"{text[: _LONGEST_LABEL // 2]}…{text[1 - _LONGEST_LABEL // 2 :]}"
    )
    place = _x(x.mean, most), _y(y.mean)
    options = list(_places(*place, len(text) * _LETTER_WIDTH))
    return Mark(
        row, *place, reach, text, next((b for b in options if not any(map(b.overlaps, taken))), options[0])
    )


def _places(x: float, y: float, width: float) -> Iterator[Box]:
    """Where a label may go, nearest first. Corners come before sides, where the intervals run."""
    for gap in range(_DOT, 160, 10):
        for across, down in ((1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0)):
            left = x + gap if across > 0 else x - gap - width
            top = y + down * (gap + 3) - _LINE_HEIGHT / 2
            if FRAME.left <= left <= CANVAS.right - width and 0 <= top <= FRAME.bottom - _LINE_HEIGHT:
                yield Box(left, top, left + width, top + _LINE_HEIGHT)


def _ends(found: Interval) -> tuple[float, float]:
    return (found.mean, found.mean) if found.low is None or found.high is None else (found.low, found.high)


def _ticks(most: float) -> list[float]:
    steps = (digit * 10.0**power for power in count(math.floor(math.log10(most)) - 1) for digit in (1, 2, 5))
    step = next(step for step in steps if most / step <= 8)
    return [round(step * index, 9) for index in range(math.ceil(most / step) + 1)]


def _square(x: float, y: float) -> Box:
    return Box(x - _DOT, y - _DOT, x + _DOT, y + _DOT)


def _x(value: float, most: float) -> float:
    return round(FRAME.left + min(value / most, 1) * (FRAME.right - FRAME.left), 1)


def _y(success: float) -> float:
    return round(FRAME.bottom - success / 100 * (FRAME.bottom - FRAME.top), 1)
