"""Replaces each obstacle of a floor plan with things that its shape suggests, on nearly the same floor."""

from collections.abc import Sequence

import shapely
from shapely import Polygon
from shapely.geometry.polygon import orient

from industrynav_ros.core.fields import Body
from industrynav_ros.world.entries import Placement
from industrynav_ros.world.floor_plan.grid import TOLERANCE
from industrynav_ros.world.floor_plan.outline import (
    TracedFloor,
    parts,
    rectangle,
    thick_parts,
    without_holes,
    without_necks,
)
from industrynav_ros.world.generate.area import Area, fitting
from industrynav_ros.world.generate.furnishing import RACK, SHELF, Racking, line_racks, shelf_row
from industrynav_ros.world.generate.site import Item, Site, item, outline, pallet

_RESERVE = 0.05
"""Of the tolerance, for the painted faces of walls, for rounding, and for arcs that are drawn as chords."""
_CRACK = 0.002
"""Half the width of a joint between two things that counts as shut."""
_BODY = Body().radius
_DOORS = {0.9: 0.03, 1.2: 0.1}
"""What each side may take of a passage under this width. More would shut it, and the room behind it."""


class ToleranceBudget:
    """What is left of the tolerance once the floor is traced. Blur takes floor, but opens no wall."""

    def __init__(self, traced: TracedFloor) -> None:
        floor = self._floor = traced.shape
        self._slack = TOLERANCE - _RESERVE - traced.smoothing
        overhang = max(self._slack - traced.blur, 0.01)
        self._open, centres = floor.buffer(-overhang, 4), floor.buffer(-_BODY, 4)
        for width, allowed in _DOORS.items():
            doorways = centres.difference(without_necks(floor, width))
            self._open |= doorways.buffer(_BODY - allowed, 4)
        shapely.prepare(self._open)

    def allows(self, footprint: Polygon) -> bool:
        return not self._open.intersects(footprint)

    def trimmed(self, shape: Polygon) -> Polygon:
        return shape.difference(self._open)

    def gaps(self, plot: Polygon, footprints: Sequence[Polygon]) -> list[Polygon]:
        """The bare parts of obstacles that lie too far from the floor, or from any footprint."""
        built = shapely.union_all(shapely.buffer(footprints, _CRACK, join_style="mitre"))
        bare = plot.difference(self._floor).difference(built)
        deep = bare.difference(self._floor.buffer(self._slack, 4))
        alone = bare.difference(built.buffer(self._slack, 4))
        around = shapely.union_all([deep, alone]).buffer(self._slack, join_style="bevel")
        return [gap.buffer(_CRACK, join_style="bevel").simplify(_CRACK / 2) for gap in parts(bare & around)]


_SLACK = 0.15
"""How far a thing's side may be from the side that the plan shows."""
_WIDEST_GAP = 0.5
"""Between things that stand for one obstacle. No body fits in."""
_DEEPEST_STORE = 6.0
"""Anything deeper is a room that was not mapped."""
_PARTITION = 3.0
_FACING = 0.04


class _Draft(Site):
    """Things that are tried out for one obstacle. None is left out for grazing a neighbour."""

    def __init__(self, site: Site) -> None:
        super().__init__(site.hall, site.height, site.rng)
        self.tried: list[tuple[Item, Placement]] = []

    def put(self, thing: Item, at: Placement, z: float = 0.0) -> None:
        self.tried.append((thing, at))

    def place(self, thing: Item, at: Placement) -> bool:
        self.put(thing, at)
        return True


def furnish(
    site: Site, shape: Polygon, budget: ToleranceBudget, thicknesses: tuple[float, ...] = (1.4, 0.6)
) -> None:
    """Put things where an obstacle is. A compound shape is taken apart, thickest parts first."""
    box = rectangle(shape)
    is_boxy = shapely.hausdorff_distance(box.polygon.exterior, shape.exterior, 0.25) <= 2 * _SLACK
    if is_boxy and box.depth > _DEEPEST_STORE:
        build_solid(site, shape, _PARTITION)
    elif is_boxy and _try_box(site, box, budget):
        return
    elif not thicknesses and box.length < 4:
        _prisms(site, shape, height=1.4, texture="cartons", label="goods")
    elif not thicknesses:
        build_solid(site, shape, _PARTITION)
    else:
        thick = thick_parts(shape, thicknesses[0])
        core = shapely.union_all(thick)
        rest = parts(shape.difference(core.buffer(0.01, join_style="mitre")))
        with_rim = core.buffer(_SLACK)
        rest = [part for part in rest if not with_rim.covers(part)]
        joined = (piece for part in rest for piece in parts(shape & part.buffer(0.01, join_style="mitre")))
        for part in [*thick, *joined]:
            furnish(site, part, budget, thicknesses[1:])


def fill_gaps(site: Site, plot: Polygon, budget: ToleranceBudget) -> None:
    """Low goods wherever the things leave too much of an obstacle open, as between two rows of racks."""
    for gap in budget.gaps(plot, site.solids.around(plot)):
        _prisms(site, gap, height=1.0, texture="cartons", label="goods")


def _try_box(site: Site, box: Area, budget: ToleranceBudget) -> bool:
    """Furnish a box, unless its things would stand in others or take floor that must stay open."""
    if site.solids.overlap(box.shrunk(min(0.08, box.depth / 3)).polygon):
        return False
    draft = _Draft(site)
    _furnish_box(draft, box)
    if not draft.tried or not all(budget.allows(outline(*one)) for one in draft.tried):
        return False
    for one in draft.tried:
        site.put(*one)
    return True


def _furnish_box(site: Site, box: Area) -> None:
    if box.length < 0.3:
        site.put(item("bollard"), box.centre)
    elif box.length < 0.5 + 2 * _SLACK and box.depth > 0.25:
        site.put(item("column", height=site.height), box.centre)
    elif box.depth < 0.3:
        _barrier(site, box)
    elif box.length >= 2 * box.depth + 1 and (strip := _whole_rows(box, RACK)):
        _crates(site, strip.inset(line_racks(site, strip, Racking(3))))
    elif box.length >= max(1.2, 2 * box.depth) and box.depth < 1.5 and (strip := _whole_rows(box, SHELF)):
        _crates(site, strip.inset(shelf_row(site, strip).length))
    elif (strip := _whole_rows(box, 1.0)) and (stack := _whole_rows(strip.crosswise, 1.2)):
        for row in stack.crosswise.rows(1.0, 0):
            for spot in row.crosswise.rows(1.2, 0):
                site.put(pallet(site.rng, stack=site.rng.integer(1, 2)), spot.crosswise.centre)
    else:
        _crates(site, box)


def _whole_rows(box: Area, depth: float) -> Area | None:
    """The box made as deep as some rows of this depth, if the slack and the gaps between them allow that."""
    count = fitting(box.depth + 2 * _SLACK, depth)
    fitted = min(max(box.depth - _SLACK, count * depth), count * depth + (count - 1) * _WIDEST_GAP)
    margin = (box.depth - fitted) / 2
    return box.inset(front=margin, back=margin) if count and margin <= _SLACK else None


def _barrier(site: Site, box: Area) -> None:
    if box.length < 0.5:
        site.put(item("cone"), box.centre)
    elif box.length < 2.5:
        site.put(item("guard_rail", length=box.length), box.centre)
    else:
        size = {"length": box.length, "thickness": max(box.depth, 0.1), "height": _PARTITION}
        site.put(item("wall", **size, style="block"), box.centre)


def _crates(site: Site, box: Area) -> None:
    if min(box.length, box.depth) >= 0.1:
        for cell in (cell for piece in box.pieces(1.6) for cell in piece.crosswise.pieces(1.6)):
            size = [max(side, 0.1) for side in (cell.length, cell.depth, site.rng.pick((1.0, 1.3)))]
            site.put(item(site.rng.pick(("crate", "carton")), size=size), cell.centre)


def build_solid(site: Site, shape: Polygon, height: float) -> None:
    """Masonry, with a painted face on each straight side that looks into the hall."""
    _prisms(site, shape, height=height, texture="block")
    inside = site.hall.shrunk(-0.01).polygon
    for ring in shapely.get_rings([orient(part) for part in parts(shape)]):
        for start, end in zip(ring.coords[:-1], ring.coords[1:], strict=True):
            face = Area.along(end, start, 1.0)
            if face.length >= 1 and inside.covers(shapely.LineString([start, end])):
                size = {"length": face.length, "height": height - 0.01, "thickness": _FACING}
                site.put(item("wall", **size), face.at(face.length / 2, 0))
                site.walls.append(face.inset(front=_FACING / 2))


def _prisms(site: Site, shape: Polygon, **options: float | str) -> None:
    for part in without_holes(shape):
        site.put(item("prism", outline=list(part.exterior.coords[:-1]), **options), (0, 0, 0))
