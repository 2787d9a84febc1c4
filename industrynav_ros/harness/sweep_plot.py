"""The layout of a sweep's plots: each metric against each swept key, with a line for each series of rows."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple

from industrynav_ros.harness.results import RowResults, swept_keys
from industrynav_ros.harness.sweep import described, shown

Row = RowResults[Any]
WIDTH, HEIGHT = 960, 400
LEFT, TOP, RIGHT, BOTTOM = 64, 16, 944, 344
_PADDING, _LETTER_WIDTH, _LONGEST_TICK = 50, 7, 28
_MOST_ROWS_FOR_ALL_METRICS = 60
_LOGARITHMIC_FROM = 8
"""Positive values that span this factor get a logarithmic axis."""


class Tick(NamedTuple):
    text: str
    place: float


@dataclass(frozen=True)
class Dot:
    row: Row
    x: float
    y: float
    low: float
    high: float
    """The places of its interval's ends."""


@dataclass(frozen=True)
class Plot:
    y_ticks: Sequence[Tick]
    lines: Sequence[Sequence[Dot]]
    """One for each series, from left to right."""


@dataclass(frozen=True)
class Chart:
    """All the plots against one key."""

    key: str
    series: Sequence[str]
    """The rows of a series differ in this key alone."""
    scale: str
    """linear, logarithmic, or empty for values that are no numbers."""
    x_ticks: Sequence[Tick]
    plots: Mapping[str, Plot]


def sweep_charts(rows: Sequence[Row]) -> list[Chart]:
    """The headline metrics come first. Of very many rows they are the only ones, to keep the page small."""
    swept, scoring = [row for row in rows if row.sweep], rows[0].scoring
    names = [*scoring.headline, *(scoring.metrics if len(swept) <= _MOST_ROWS_FOR_ALL_METRICS else ())]
    metrics = [name for name in dict.fromkeys(names) if any(row.intervals[name] for row in swept)]
    return [_chart(key, swept, metrics) for key in swept_keys(swept)] if metrics else []


def _chart(key: str, rows: Sequence[Row], metrics: Sequence[str]) -> Chart:
    series: dict[str, list[tuple[str, Row]]] = defaultdict(list)
    values = {}
    for row in rows:
        if row.sweep and key in row.sweep.values:
            others = {other: value for other, value in row.sweep.values.items() if other != key}
            values[text := shown(key, row.sweep.values[key])] = row.sweep.values[key]
            series[f"{row.sweep.row} {described(others)}".strip()].append((text, row))
    scale, places = _x_places(values)
    names = sorted(series)
    # Side by side, so that no interval hides another.
    gap = min(8.0, 40 / len(names))
    placed = [
        sorted(
            ((round(places[text] + gap * (at - (len(names) - 1) / 2), 1), row) for text, row in series[name]),
            key=lambda pair: pair[0],
        )
        for at, name in enumerate(names)
    ]
    return Chart(key, names, scale, _x_ticks(places), {name: _plot(name, placed) for name in metrics})


def _x_places(values: Mapping[str, Any]) -> tuple[str, dict[str, float]]:
    positions: dict[str, float]
    if not all(type(value) in (int, float) and abs(value) < 1e300 for value in values.values()):
        scale, positions = "", {text: at for at, text in enumerate(sorted(values))}
    elif len(values) > 2 and 0 < min(values.values()) * _LOGARITHMIC_FROM <= max(values.values()):
        scale, positions = "logarithmic", {text: math.log(value) for text, value in values.items()}
    else:
        scale, positions = "linear", dict(values)
    least, most = min(positions.values()), max(positions.values())
    padding = _PADDING if scale else (RIGHT - LEFT) / len(values) / 2
    shares = {text: (at - least) / (most - least) if most > least else 0.5 for text, at in positions.items()}
    return scale, {
        text: LEFT + padding + share * (RIGHT - LEFT - 2 * padding) for text, share in shares.items()
    }


def _x_ticks(places: Mapping[str, float]) -> list[Tick]:
    """At the swept values, but for those whose text would run into the one before."""
    ticks, free_from = [], -math.inf
    for whole, place in sorted(places.items(), key=lambda pair: pair[1]):
        text = whole if len(whole) <= _LONGEST_TICK else f"…{whole[1 - _LONGEST_TICK :]}"
        half = (len(text) + 1) * _LETTER_WIDTH / 2
        if place - half >= free_from:
            ticks.append(Tick(text, round(place, 1)))
            free_from = place + half
    return ticks


def _plot(metric: str, placed: Sequence[Sequence[tuple[float, Row]]]) -> Plot:
    found = [interval for line in placed for _, row in line if (interval := row.intervals[metric])]
    ends = [end for own in found for end in (own.low, own.mean, own.high) if end is not None]
    steps = round_ticks(min([0.0, *ends]), max([0.0, *ends]), 6)

    def y(value: float) -> float:
        return round(BOTTOM - (value - steps[0]) / (steps[-1] - steps[0]) * (BOTTOM - TOP), 1)

    lines: list[list[Dot]] = []
    for line in placed:
        lines.append([])
        for x, row in line:
            if own := row.intervals[metric]:
                low, high = (own.mean if end is None else end for end in (own.low, own.high))
                lines[-1].append(Dot(row, x, y(own.mean), y(low), y(high)))
    return Plot([Tick(f"{step:g}", y(step)) for step in steps], lines)


def round_ticks(least: float, most: float, gaps: int) -> list[float]:
    """Evenly spaced round numbers that enclose `least` and `most`, with up to about so many gaps."""
    most = max(most, least + 1e-6) if most > least else least + 1
    powers = count(math.floor(math.log10(most - least)) - 1)
    sizes = (digit * 10.0**power for power in powers for digit in (1, 2, 5))
    size = next(size for size in sizes if (most - least) / size <= gaps)
    first, last = math.floor(least / size), math.ceil(most / size - 1e-9)
    return [round(size * at, 9) for at in range(first, last + 1)]
