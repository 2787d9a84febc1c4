"""The layout of the plot of success against a measure of danger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from industrynav_ros.harness.intervals import Interval
from industrynav_ros.harness.results import INCOMPLETE
from industrynav_ros.harness.sweep_plot import round_ticks
from industrynav_ros.navigation.report.breakdowns import by_world
from industrynav_ros.navigation.results import NavigationRow

_LETTER_WIDTH, _LINE_HEIGHT, _DOT, _LONGEST_LABEL = 7.0, 16, 7, 34


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: "Rectangle") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def nearest_to(self, x: float, y: float) -> tuple[float, float]:
        return min(max(x, self.left), self.right), min(max(y, self.top), self.bottom)


CANVAS = Rectangle(0, 0, 960, 500)
FRAME = Rectangle(60, 24, 936, 444)


@dataclass(frozen=True)
class Dot:
    name: str
    tally: str
    danger: Interval
    success: Interval
    kind: Literal["row", "tagged", "world"]
    shortfall: str


@dataclass(frozen=True)
class Mark:
    dot: Dot
    x: float
    y: float
    reach: Rectangle
    """The ends of the two intervals."""
    text: str
    label: Rectangle


@dataclass(frozen=True)
class Scatter:
    marks: Sequence[Mark]
    x_ticks: Sequence[tuple[float, float]]
    """Each value with its place."""
    y_ticks: Sequence[tuple[float, float]]


def scatter(rows: Sequence[NavigationRow], danger: str, success: str = "safe_SR") -> Scatter:
    dots = list(_dots(rows, danger, success))
    # One very wide interval must not squeeze all the means into a corner.
    widest = max((_ends(dot.danger)[1] for dot in dots), default=0.0)
    farthest = max((dot.danger.mean for dot in dots), default=0.0)
    ticks = round_ticks(0.0, min(widest, 2 * farthest or widest), 8)
    centres = [(_x(dot.danger.mean, ticks[-1]), _y(dot.success.mean)) for dot in dots]
    taken = [Rectangle(x - _DOT, y - _DOT, x + _DOT, y + _DOT) for x, y in centres]
    marks = []
    for dot in dots:
        marks.append(_mark(dot, ticks[-1], taken))
        taken.append(marks[-1].label)
    return Scatter(marks, [(t, _x(t, ticks[-1])) for t in ticks], [(t, _y(t)) for t in range(0, 101, 20)])


def _dots(rows: Sequence[NavigationRow], danger: str, success: str) -> Iterator[Dot]:
    """Each row. A row that is alone is shown among its worlds."""
    for row in rows:
        if (x := row.intervals[danger]) and (y := row.intervals[success]):
            name = f"{row.label} ({', '.join(row.manifest.tags)})" if row.manifest.tags else row.label
            yield Dot(name, row.tally, x, y, "tagged" if row.manifest.tags else "row", row.shortfall)
    if len(rows) == 1 and len(rows[0].manifest.worlds) > 1:
        for world, (part,) in by_world(rows).items():
            if (x := rows[0].measure(danger, part.results)) and (y := rows[0].measure(success, part.results)):
                tally = f"{len(part.results)}/{part.planned}"
                means, short = (Interval(x.mean), Interval(y.mean)), len(part.results) < part.planned
                yield Dot(world.replace("_", " "), tally, *means, "world", INCOMPLETE if short else "")


def _mark(dot: Dot, most: float, taken: Sequence[Rectangle]) -> Mark:
    (least_x, most_x), (least_y, most_y) = _ends(dot.danger), _ends(dot.success)
    reach = Rectangle(_x(least_x, most), _y(most_y), _x(most_x, most), _y(least_y))
    text, half = dot.name, _LONGEST_LABEL // 2
    text = text if len(text) <= _LONGEST_LABEL else f"{text[:half]}…{text[1 - half :]}"
    text += f", {dot.shortfall}: {dot.tally}" if dot.shortfall else ""
    place = _x(dot.danger.mean, most), _y(dot.success.mean)
    options = list(_places(*place, len(text) * _LETTER_WIDTH))
    free = (box for box in options if not any(map(box.overlaps, taken)))
    return Mark(dot, *place, reach, text, next(free, options[0]))


def _places(x: float, y: float, width: float) -> Iterator[Rectangle]:
    """Where a label may go, nearest first. Corners come before sides, where the intervals run."""
    for gap in range(_DOT, 260, 10):
        for across, down in ((1, -1), (1, 1), (-1, -1), (-1, 1), (1, 0), (-1, 0)):
            left = x + gap if across > 0 else x - gap - width
            top = y + down * (gap + 3) - _LINE_HEIGHT / 2
            if FRAME.left <= left <= CANVAS.right - width and 0 <= top <= FRAME.bottom - _LINE_HEIGHT:
                yield Rectangle(left, top, left + width, top + _LINE_HEIGHT)


def _ends(found: Interval) -> tuple[float, float]:
    return (found.mean, found.mean) if found.low is None or found.high is None else (found.low, found.high)


def _x(value: float, most: float) -> float:
    return round(FRAME.left + min(value / most, 1) * (FRAME.right - FRAME.left), 1)


def _y(success: float) -> float:
    return round(FRAME.bottom - success / 100 * (FRAME.bottom - FRAME.top), 1)
