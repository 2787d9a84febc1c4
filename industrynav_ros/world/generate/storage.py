"""Ways of storing goods. Each function furnishes one area."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from industrynav_ros.world.asset import Color
from industrynav_ros.world.generate.area import Area, fitting
from industrynav_ros.world.generate.site import GOODS, SAFETY_SIGNS, Item, Site, item, pallet, varied

RACK = 1.1
DOUBLE_RACK = 2.3
SHELF = 0.6
CONTAINER = 2.5
_BAYS_A_SECTION = 3
_GUARD = 0.3


@dataclass(frozen=True)
class Racking:
    levels: int = 4
    loads: Sequence[str] = ("mixed", "mixed", "cartons", "wrapped")
    color: Color | None = None

    def section(self, site: Site, bays: int, load: str, tunnel: int | None = None) -> Item:
        options = {"bays": bays, "levels": self.levels, "load": load, "color": self.color, "tunnel": tunnel}
        return item("pallet_rack", **options, seed=site.rng.integer(0, 3))


def rack_row(site: Site, strip: Area, racking: Racking, tunnel: bool = False) -> Area:
    """Racks with guards at their ends and lines along them. Gives the floor that the racks take."""
    row = strip.part(0, 0, line_racks(site, strip, racking, tunnel), strip.depth)
    if row.length:
        _guard_ends(site, row)
        edge_lines(site, row)
    return row


def line_racks(site: Site, strip: Area, racking: Racking, tunnel: bool = False) -> float:
    """Racks from the start of a strip, back to back if it is deep enough. Gives their length."""
    rng, sizes, length = site.rng, _section_sizes(strip.length), 0.0
    pierced = rng.integer(1, len(sizes) - 2) if tunnel and len(sizes) > 2 else None
    for face in strip.rows(RACK, 0):
        load = rng.pick(racking.loads)
        sections = [racking.section(site, n, load, 1 if i == pierced else None) for i, n in enumerate(sizes)]
        length = site.line_up(sections, face)
    return length


def _section_sizes(length: float) -> list[int]:
    whole, one = (item("pallet_rack", bays=bays, levels=2).length for bays in (_BAYS_A_SECTION, 1))
    bay = (whole - one) / (_BAYS_A_SECTION - 1)
    count = fitting(length, whole)
    rest = fitting(length - count * whole - (one - bay), bay)
    return [_BAYS_A_SECTION] * count + [rest] * (rest > 0)


def _guard_ends(site: Site, row: Area) -> None:
    for end in (row.crosswise, row.crosswise.from_back):
        guarded = site.place(item("guard_rail", length=row.depth), end.before(_GUARD).centre)
        if guarded and row.depth > 2 * RACK and site.rng.chance(0.6):
            sign = item("sign", kind=site.rng.pick(SAFETY_SIGNS), height=2.0)
            site.put(sign, end.at(end.length / 2, 0, -90))


def edge_lines(site: Site, row: Area) -> None:
    for side in (row, row.from_back):
        if not site.backs_on_outer_wall(side):
            site.mark("line", side.part(0, -0.3, side.length, 0.1))


def rack_block(site: Site, area: Area, racking: Racking, aisle: float = 3.8) -> list[Area]:
    """Double rows along an area, the first and last on its edges. Gives the aisles between them."""
    strips = area.rows(DOUBLE_RACK, aisle)
    return aisles_between(site, [rack_row(site, strip, racking) for strip in strips])


def aisles_between(site: Site, rows: Sequence[Area]) -> list[Area]:
    """Number the aisles between parallel rows on the floor, at both ends."""
    aisles = []
    for (row, following), number in zip(pairwise(rows), site.aisle_numbers, strict=False):
        width = row.polygon.distance(following.polygon)
        aisles.append(row.part(0, row.depth, min(row.length, following.length), round(width, 3)))
        for end in (aisles[-1], aisles[-1].from_end):
            site.mark("number", end.part(0.6, end.depth / 2 - 0.6, 1.2, 1.2), number=number)
    return aisles


def shelf_row(site: Site, strip: Area) -> Area:
    """Shelves from the start of a strip, back to back if it is deep enough. Gives the floor they take."""
    bay, length = item("shelf", bays=1), 0.0
    whole, rest = divmod(fitting(strip.length, bay.length), 4)
    for face in strip.rows(bay.width, 0.0):
        sizes = [4] * whole + [rest] * (rest > 0)
        length = site.line_up([varied("shelf", site.rng, bays=bays) for bays in sizes], face)
    return strip.part(0, 0, length, strip.depth)


def block_stack(site: Site, area: Area, loads: Sequence[str] = GOODS, tallest: int = 3) -> None:
    """Pallets on the floor, in lanes of one product that are picked from the front."""
    rng = site.rng
    for number, lane in enumerate(area.slots(1.28)):
        if number % 3 == 0:
            load, stack = rng.pick(loads), rng.integer(max(1, tallest - 1), tallest)
        spots = lane.crosswise.slots(1.08)
        picked = rng.pick((0, 0, 0, 1)) * (len(spots) > 2)
        for index, spot in enumerate(spots[picked:]):
            site.place(pallet(rng, load, stack if index else rng.integer(1, stack)), spot.crosswise.centre)
    site.mark("bay", area.shrunk(-0.15))


def drum_store(site: Site, area: Area) -> None:
    """If the floor is free: loose drums, drums on pallets or tanks, on hatching."""
    rng, kind = site.rng, site.rng.pick(("barrel", "hazardous", "hazardous", "ibc"))
    if not site.is_free(area.polygon):
        return
    if kind == "barrel":
        drum = varied("barrel", rng, hazardous=True)
        for cell in area.cells(0.68, 0.68):
            site.place(drum, (*cell.centre[:2], 30 * rng.integer(0, 3)))
    else:
        for cell in area.cells(1.3, 1.08):
            site.place(pallet(rng, kind, rng.integer(1, 2)), cell.centre)
    site.mark("hatched", area.shrunk(-0.15))


def container_row(site: Site, strip: Area) -> Area:
    """Containers end to end from the start of a strip, some two high. Gives the floor that they take."""
    rng, used = site.rng, 0.0
    while lengths := [length for length in (12.19, 6.06, 2.99) if used + length <= strip.length]:
        length = rng.pick([length for length in lengths if length > 3] or lengths)
        at = strip.at(used + length / 2, strip.depth / 2, rng.pick((0, 180)))
        lower, upper = (item("container", length=length, seed=rng.integer(0, 7)) for _ in range(2))
        if site.place(lower, at) and rng.chance(0.5):
            site.put(upper, at, lower.height)
        used += length + 0.2
    return strip.part(0, 0, used, strip.depth)
