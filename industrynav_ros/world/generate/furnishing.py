"""Ways of furnishing one area of a hall: racks, shelves, stacks, docks, offices, conveyors and benches."""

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
    if not row.length:
        return row
    for end in (row.crosswise, row.crosswise.from_back):
        guarded = site.place(item("guard_rail", length=row.depth), end.before(_GUARD).centre)
        if guarded and row.depth > 2 * RACK and site.rng.chance(0.6):
            sign = item("sign", kind=site.rng.pick(SAFETY_SIGNS), height=2.0)
            site.put(sign, end.at(end.length / 2, 0, -90))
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


def edge_lines(site: Site, row: Area) -> None:
    for side in (row, row.from_back):
        if not site.backs_on_outer_wall(side):
            site.mark("line", side.part(0, -0.3, side.length, 0.1))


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


_APRON = 8.6
"""The depth of the staging lanes before the dock doors, with the road that passes them."""
ROAD = 4.6
CONVEYOR = 0.9
_OFFICE_PLOT = 11.7


def behind_docks(site: Site, hall: Area) -> Area:
    """Put an apron along the front edge, and give the rest of the hall."""
    front, rest = hall.peel(_APRON)
    apron(site, front)
    return rest


def apron(site: Site, area: Area, with_office: bool = True) -> None:
    """Dock doors in the front edge, staging lanes before them, and a road along the back."""
    road, lanes = area.from_back.peel(ROAD)
    lanes = lanes.from_back
    if with_office:
        plot, lanes = (lanes.from_end if site.rng.chance(0.5) else lanes).cut(_OFFICE_PLOT)
        office(site, plot)
        if plot.depth >= 11:
            block_stack(site, plot.inset(0.3, 1.0, 8.0))
    lanes = lanes.inset(0.4, 0.4)
    for dock in lanes.slots(min(site.rng.pick((7.4, 7.4, 8.6)), lanes.length)):
        way, lane = dock.cut(4.6)
        if site.backs_on_outer_wall(dock):
            _dock_door(site, way)
        _staging_lane(site, lane.inset(0.15, 0.15, 0.6).crosswise)
    road_markings(site, road)
    site.keep_clear(road.inset(back=0.2))


def _dock_door(site: Site, way: Area) -> None:
    rng, loading = site.rng, site.rng.chance(0.35)
    door = item("dock_door", number=next(site.door_numbers), open=loading or None)
    if not site.place(door, way.at(way.length / 2, 0, 90)):
        return
    for u in (0.25, way.length - 0.25):
        site.place(item("bollard"), way.at(u, 0.5))
    site.mark("hatched", way.part(0.5, 0.3, way.length - 1, 1.2))
    if loading:
        site.place(item("pallet_jack"), way.at(1.0, 1.7, 90 + 10 * rng.integer(-2, 2)))
        site.place(varied("worker", rng), way.at(1.9, 1.2, 30 * rng.integer(1, 5)))
    else:
        site.docks.append(way.point(way.length / 2, 2.5))
    site.keep_clear(way)


def _staging_lane(site: Site, lane: Area) -> None:
    rng, load = site.rng, site.rng.pick(GOODS)
    for file in lane.rows(1.1, 0.1):
        count = round(rng.between(0.55, 1.2) * file.length / 1.3)
        site.line_up([pallet(rng, load, rng.pick((1, 1, 2))) for _ in range(count)], file, 0.08)
    site.mark("bay", lane.shrunk(-0.1))


def road_markings(site: Site, road: Area) -> None:
    """A walkway along the front edge, and a dashed line with arrows beside it."""
    site.mark("walkway", road.part(0.5, 0.45, road.length - 1, 1.0))
    for stretch in road.inset(front=1.5).pieces(16):
        arrow = stretch.part(stretch.length / 2, stretch.depth / 2 - 0.5, 2.0, 1.0)
        site.mark("arrow", arrow)
    site.mark("zebra", road.part(road.length / 5, 1.5, 1.6, road.depth - 1.5).crosswise)


def office(site: Site, plot: Area) -> None:
    """A mezzanine over an office in the corner, its stairs, and somewhere to sit."""
    rng = site.rng
    room, stairs = item("office", length=3.2, width=6.0, railing=True), item("stairs")
    site.place(room, plot.at(room.width / 2, room.length / 2, 90))
    site.place(stairs, plot.at(room.width + stairs.length / 2, 0.6 + stairs.width / 2, 180))
    for index in range(3):
        site.place(item("chair"), plot.at(room.width + 0.6 + 0.75 * index, 2.2, 90 + rng.integer(-2, 2) * 8))
    site.place(varied("bin", rng), plot.at(room.width + 3.2, 2.2, 90))
    site.place(varied("worker", rng), plot.at(room.width + 1.4, 3.2, rng.integer(0, 6) * 30))
    site.keep_clear(plot.part(room.width + stairs.length, 0.6, 1.5, stairs.width))


def conveyor(site: Site, strip: Area) -> None:
    """Place a conveyor along the front edge of a strip."""
    line = strip.part(0, 0, strip.length, CONVEYOR)
    if line.length >= 1.5:
        for piece in line.pieces(8):
            site.place(varied("conveyor", site.rng, length=piece.length), piece.centre)
        site.mark("hatched", line.shrunk(-0.2))


def benches(site: Site, strip: Area, manned: float = 0.45) -> None:
    """Benches with their backs to the front edge, and who and what stands at them."""
    rng = site.rng
    for station in strip.slots(3.3):
        bench = varied("workbench", rng)
        if not site.place(bench, station.at(1.0, bench.width / 2, 90 + 90 * station.hand)):
            continue
        spot = station.at(1.0, bench.width + 0.42, -90)
        site.place(varied("worker", rng) if rng.chance(manned) else item("chair"), spot)
        goods = rng.pick((pallet(rng, "cartons"), varied("carton", rng, stack=3), varied("bin", rng)))
        site.place(goods, station.at(2.6, goods.length / 2 + 0.02, 90))
