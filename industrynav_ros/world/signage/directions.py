"""Direction signs over a site's junctions. Each arrow shows how a shortest way by the rules begins."""

from collections import defaultdict
from itertools import product
from typing import Any

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.kit.signage import DIRECTION_ROW, DIRECTION_WIDTH, MOST_ROWS
from industrynav_ros.world.signage.places import Target
from industrynav_ros.world.signage.site import Site
from industrynav_ros.world.signage.ways import STEPS, Ways

_HEIGHT = 3.75
"""Just above the aisles' boards."""
_APART, _FARTHEST = 11.0, 90.0
_SIGHT_LINES = ((8.01, 1.71), (6.01, 0.91))
"""Metres before and beside a board in which no other sign may hang: if that can be had, and at least."""
_LONGEST_ROW = 16
_ARROWS = {1: "left", 0: "ahead", 3: "right"}


def add_direction_signs(site: Site, targets: list[Target]) -> None:
    ways, spots = site.ways, _spots(site)
    pointers: list[list[tuple[float, int, Target]]] = [[] for _ in spots]
    for target in targets:
        if not len(cells := ways.largest_piece(target.cells)):
            continue
        distances = ways.distances(cells, limit=_FARTHEST)
        for found, (cell, _, _) in zip(pointers, spots, strict=True):
            if (heading := _first_heading(ways, distances, cell, site.stride)) is not None:
                found.append((float(distances[cell]), heading, target))
    for found, (cell, heading, options) in zip(pointers, spots, strict=True):
        # The front faces along the heading, so its reader looks the other way.
        front, back = _rows(found, heading + 2), _rows(found, heading)
        if front or back:
            point = complex(ways.points[cell])
            at = (point.real, point.imag, ways.frame.heading + 90 * heading)
            site.add("direction_sign", at, front=front, back=back, **options)


def _spots(site: Site) -> list[tuple[int, int, dict[str, float]]]:
    """The cell, heading and options of each sign. It hangs across the longer of two ways that meet."""
    ways, spots = site.ways, list[tuple[int, int, dict[str, float]]]()
    runs = np.array([ways.runs(heading) for heading in range(4)])
    lengths = np.array([runs[0] + runs[2], runs[1] + runs[3]])
    branches = np.count_nonzero(runs >= 2 * site.stride, axis=0)
    cells = site.rng.shuffled(
        np.flatnonzero(ways.open & (branches >= 2) & (lengths.min(axis=0) >= 4)).tolist()
    )
    worth = (
        branches * 100 + np.minimum(lengths.max(axis=0) // 10, 9) * 10 + np.minimum(ways.clearance // 0.7, 3)
    )
    is_far = np.ones(len(ways.points), dtype=bool)
    for (along, aside), cell in product(_SIGHT_LINES, sorted(cells, key=lambda cell: -worth[cell])):
        if not is_far[cell]:
            continue
        point, heading = complex(ways.points[cell]), int(lengths[:, cell].argmax())
        spot = ways.spot(point, heading)
        if site.has_sign_over(spot.inset(-along, -along, -aside, -aside).polygon):
            continue
        shape = spot.inset(-0.1, -0.1, -DIRECTION_WIDTH / 2, -DIRECTION_WIDTH / 2).polygon
        if options := site.hang(shape, MOST_ROWS * DIRECTION_ROW, _HEIGHT):
            spots.append((cell, heading, options))
            is_far &= np.abs(ways.points - point) > _APART + 0.013
    return spots


def _first_heading(ways: Ways, distances: Floats, cell: int, stride: float) -> int | None:
    """That in which a shortest way goes straight on the longest, if that is for a stride at least."""
    grid, (row, column) = distances.reshape(ways.shape), divmod(cell, ways.shape[1])
    if not 0 < grid[row, column] < np.inf:
        return None
    lengths = []
    for down, right in STEPS:
        count = 0
        while True:
            at = (row + (count + 1) * down, column + (count + 1) * right)
            is_on_grid = 0 <= at[0] < ways.shape[0] and 0 <= at[1] < ways.shape[1]
            if not (is_on_grid and grid[at] == grid[row, column] - (count + 1) * ways.cell):
                break
            count += 1
        lengths.append(count * ways.cell)
    is_plain = max(lengths) >= min(stride, grid[row, column])
    return lengths.index(max(lengths)) if is_plain else None


def _rows(pointers: list[tuple[float, int, Target]], looking: int) -> list[dict[str, Any]]:
    """What one side says: rows for each kind of place and arrow. If too many, those that name the most."""
    groups: dict[tuple[int, str], list[Target]] = defaultdict(list)
    for _, heading, target in pointers:
        if (turn := (heading - looking) % 4) in _ARROWS:
            groups[turn, target.kind].append(target)
    rows = [(key, *row) for key, targets in groups.items() for row in _texts(targets)]
    kept = sorted(rows, key=lambda row: -row[2])[:MOST_ROWS]
    kept.sort(key=lambda row: (list(_ARROWS).index(row[0][0]), row[0][1]))
    return [{"text": text, "arrow": _ARROWS[turn]} for (turn, _), text, _ in kept]


def _texts(targets: list[Target]) -> list[tuple[str, int]]:
    """Rows such as "AISLES A-D, F", each with the number of places that it names."""
    ranges: list[list[Target]] = []
    for target in sorted(targets, key=lambda target: target.rank):
        if ranges and ranges[-1][-1].rank == target.rank - 1:
            ranges[-1].append(target)
        else:
            ranges.append([target])
    rows = [[ranges[0]]]
    for run in ranges[1:]:
        if len(_text([*rows[-1], run])) <= _LONGEST_ROW:
            rows[-1].append(run)
        else:
            rows.append([run])
    return [(_text(row), sum(map(len, row))) for row in rows]


def _text(ranges: list[list[Target]]) -> str:
    names = ", ".join(run[0].name if len(run) == 1 else f"{run[0].name}-{run[-1].name}" for run in ranges)
    return f"{ranges[0][0].kind}{'S' * (sum(map(len, ranges)) > 1)} {names}"
