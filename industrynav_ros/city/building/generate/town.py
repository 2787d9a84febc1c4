"""A town on a river: an uneven grid of streets, with towers in the middle and houses at the edge."""

import math
from collections.abc import Callable, Iterator
from itertools import cycle, pairwise
from typing import NamedTuple

import numpy as np
import shapely

from industrynav_ros.city.building.generate import blocks
from industrynav_ros.city.building.generate.blocks import MapDraft, Plot
from industrynav_ros.city.building.street_map import MAX_AREA, MAX_SIDE, StreetMap
from industrynav_ros.core.errors import InputError
from industrynav_ros.world.geography import Origin
from industrynav_ros.world.model import Bounds

SHIPPED_SEED, SHIPPED_SIZE = 1, (640.0, 520.0)
SHORTEST_SIDE = 200.0
_OPEN_OCEAN = Origin(45.0, -30.0)
"""So that nobody takes its coordinates for a real town's."""
_BLOCK, _OUTER = 104.0, 58.0
_OVERHANG = 20.0
"""Streets and the river are drawn this far past the bounds, which they still reach once they are warped."""
_KINDS: dict[str, tuple[str, float, dict[str, object]]] = {
    "primary": ("Avenue", 12.1, {"lanes": 4, "cycleway": "lane", "tree_lined": "both"}),
    "tertiary": ("Road", 8.9, {"lanes": 2, "cycleway": "lane"}),
    "residential": ("Street", 9.5, {"lanes": 2}),
}
"""The word for it, half its width between buildings, and its tags."""
Filler = Callable[[MapDraft, Plot], None]


class _Line(NamedTuple):
    """A line of the grid. The first and the last are the edges of the town, and no streets."""

    at: float
    kind: str = ""
    name: str = ""

    @property
    def half(self) -> float:
        return _KINDS[self.kind][1] if self.kind else 12.0


def generate_town(seed: int, size: tuple[float, float]) -> StreetMap:
    width, depth = size
    if not (min(size) >= SHORTEST_SIDE and max(size) <= MAX_SIDE and width * depth <= MAX_AREA):
        raise InputError(
            f"A city of {width:g} x {depth:g} m is out of range. Choose sides from {SHORTEST_SIDE:g} to "
            f"{MAX_SIDE:g} m, and at most {MAX_AREA / 1e6:g} square km."
        )
    draft = MapDraft(seed)
    columns, rows = _lines(draft, width), _lines(draft, depth)
    river = 1 + (len(rows) - 4) // 4 if len(rows) > 4 else None
    closed = _closed(draft, columns, rows, river)
    _streets(draft, columns, rows, closed)
    _fill(draft, list(_plots(columns, rows, closed, river)), size)
    if river:
        south, north = rows[river], rows[river + 1]
        reach = width / 2 + _OVERHANG
        _river(draft, Plot(-reach, south.at + south.half, reach, north.at - north.half))
    town = Plot(columns[1].at, rows[1].at, columns[-2].at, rows[-2].at)
    draft.add((town.inset(-2 * _OUTER).shape - town.shape).segmentize(50), landuse="meadow")
    features = draft.warped()
    points, lines, areas = (
        [each for each in features if shapely.get_dimensions(each.shape) == count] for count in range(3)
    )
    return StreetMap(_OPEN_OCEAN, Bounds(-width / 2, -depth / 2, width / 2, depth / 2), points, lines, areas)


def _lines(draft: MapDraft, extent: float) -> list[_Line]:
    gaps = max(round((extent - 2 * _OUTER) / _BLOCK), 1)
    pitch, lines = (extent - 2 * _OUTER) / gaps, []
    for index in range(gaps + 1):
        slip = draft.rng.between(-0.1, 0.1) if 0 < index < gaps else 0
        kind = ("primary", "residential", "tertiary", "residential")[(index - (gaps + 1) // 2) % 4]
        at = _OUTER - extent / 2 + (index + slip) * pitch
        lines.append(_Line(at, kind, draft.name(_KINDS[kind][0])))
    return [_Line(-extent / 2), *lines, _Line(extent / 2)]


def _closed(
    draft: MapDraft, columns: list[_Line], rows: list[_Line], river: int | None
) -> set[tuple[int, int]]:
    """Where a side street of a column does not cross a row: at the river, and here and there."""
    sides = [index for index, column in enumerate(columns) if column.kind == "residential"]
    inner = range(1, len(rows) - 2)
    return {
        (column, row)
        for column in sides
        for row in inner
        if row == river or (1 < column < len(columns) - 2 and draft.rng.chance(0.12))
    }


def _streets(draft: MapDraft, columns: list[_Line], rows: list[_Line], closed: set[tuple[int, int]]) -> None:
    for row in rows[1:-1]:
        for west, east in pairwise(columns):
            _street(draft, row, (_reach(west), row.at), (_reach(east), row.at))
    for index, column in list(enumerate(columns))[1:-1]:
        for number, (south, north) in enumerate(pairwise(rows)):
            if (index, number) not in closed:
                _street(draft, column, (column.at, _reach(south)), (column.at, _reach(north)))
            if south.kind and ("primary" in (kinds := {column.kind, south.kind}) or kinds == {"tertiary"}):
                draft.node((column.at, south.at), highway="traffic_signals")


def _reach(line: _Line) -> float:
    return line.at if line.kind else line.at + math.copysign(_OVERHANG, line.at)


def _street(draft: MapDraft, line: _Line, start: tuple[float, float], end: tuple[float, float]) -> None:
    shape, (_, half, tags) = shapely.LineString([start, end]), _KINDS[line.kind]
    leafy = {"tree_lined": "both"} if draft.rng.chance(0.25) else {}
    draft.add(shape, highway=line.kind, name=line.name, **(leafy | tags))
    kerb = shape.offset_curve(draft.rng.pick((-1, 1)) * (half - 3.4))
    if line.kind != "residential" and draft.rng.chance(0.35):
        draft.add(kerb.interpolate(0.45, normalized=True), highway="bus_stop", name=draft.name("Stop"))
    for share, amenity in ((0.62, "bench"), (0.67, "waste_basket")) if draft.rng.chance(0.5) else ():
        draft.add(kerb.interpolate(share, normalized=True), amenity=amenity)


def _plots(
    columns: list[_Line], rows: list[_Line], closed: set[tuple[int, int]], river: int | None
) -> Iterator[Plot]:
    for number, (south, north) in enumerate(pairwise(rows)):
        bounding = [column for index, column in enumerate(columns) if (index, number) not in closed]
        for west, east in pairwise(bounding if number != river else []):
            yield Plot(west.at + west.half, south.at + south.half, east.at - east.half, north.at - north.half)


def _fill(draft: MapDraft, plots: list[Plot], size: tuple[float, float]) -> None:
    """From the middle outwards. Every sixth block is one of the public ones, in turn."""
    rng, public = draft.rng, cycle((blocks.square, blocks.park, blocks.market, blocks.park))
    roomy = [plot for plot in plots if min(plot.width, plot.depth) > 50]
    roomy.sort(key=lambda plot: math.hypot(*np.divide(plot.at(), size)) * rng.between(0.8, 1.2))
    towers = max(round(len(roomy) ** 0.6 / 2), 1)
    for index, plot in enumerate(roomy):
        outer: list[Filler] = [blocks.slabs, blocks.houses] * (index > 0.65 * len(roomy))
        usual = rng.pick([blocks.terraces, *(outer or [blocks.terraces, blocks.terraces, blocks.palace])])
        if index < towers:
            blocks.towers(draft, plot)
        elif (index - towers) % 6 == 1:
            next(public)(draft, plot)
        else:
            usual(draft, plot)
    for plot in (plot for plot in plots if min(plot.width, plot.depth) <= 50):
        (blocks.houses if rng.chance(0.5) else blocks.parade)(draft, plot)


def _river(draft: MapDraft, valley: Plot) -> None:
    """It winds between lawns, with a path along each bank."""
    xs, phase = np.linspace(valley.west, valley.east, round(valley.width / 12)), draft.rng.between(0, 6.28)
    course = shapely.LineString(np.c_[xs, valley.at()[1] + valley.depth * 0.08 * np.sin(xs / 70 + phase)])
    draft.add(valley.shape.segmentize(40), leisure="park", name=draft.name("Riverside"))
    water = course.buffer(valley.depth * 0.22, cap_style="flat")
    draft.add(water, natural="water", name=draft.name("River"))
    for side in (-1, 1):
        draft.add(course.offset_curve(side * (valley.depth * 0.22 + 4)), highway="path")
