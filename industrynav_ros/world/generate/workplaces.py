"""Where people work: docks, offices, conveyors and packing benches."""

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.site import GOODS, Site, item, pallet, varied
from industrynav_ros.world.generate.storage import block_stack

APRON = 8.6
"""The depth of the staging lanes before the dock doors, with the road that passes them."""
ROAD = 4.6
CONVEYOR = 0.9
_OFFICE_PLOT = 11.7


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
        _dock(site, dock)
    road_markings(site, road)
    site.keep_clear(road.inset(back=0.2))


def _dock(site: Site, dock: Area) -> None:
    way, lane = dock.cut(4.6)
    if site.backs_on_outer_wall(dock):
        _dock_door(site, way)
    _staging_lane(site, lane.inset(0.15, 0.15, 0.6).crosswise)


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
