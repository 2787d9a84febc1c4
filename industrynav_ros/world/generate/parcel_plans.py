"""Plans for small goods: conveyors, shelves and benches. Each fits any hall from 30 by 20 m up."""

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.dressing import dress_row_ends, spill
from industrynav_ros.world.generate.freight_plans import broken
from industrynav_ros.world.generate.partitions import Partition, somewhere
from industrynav_ros.world.generate.rack_plans import behind_docks
from industrynav_ros.world.generate.site import PASSAGE, Site
from industrynav_ros.world.generate.stock import pallet, varied
from industrynav_ros.world.generate.storage import (
    RACK,
    SHELF,
    Racking,
    aisles_between,
    block_stack,
    edge_lines,
    rack_row,
    shelf_row,
)
from industrynav_ros.world.generate.workplaces import CONVEYOR, ROAD, benches, conveyor

_DOUBLE_SHELF = 2 * SHELF


def conveyor_sorting(site: Site, hall: Area) -> None:
    """Trunk lines run down the hall, and spurs carry parcels from them to pallets."""
    dice = site.dice
    wall, floor = behind_docks(site, hall).from_back.peel(RACK, ROAD)
    rack_row(site, wall.inset(0.1), Racking(3, ("cartons",)))
    for band in floor.crosswise.pieces(11, PASSAGE + 0.4):
        for stretch in broken(site, band.crosswise, 26, ROAD):
            run = dice.pick((stretch, stretch.from_back))
            conveyor(site, run)
            for spur in run.inset(front=CONVEYOR).crosswise.rows(CONVEYOR, dice.between(5.2, 6.4)):
                _spur(site, spur.cut(spur.length * dice.between(0.65, 1))[0])


def _spur(site: Site, spur: Area) -> None:
    dice = site.dice
    line, end = spur.cut(spur.length - 1.4, 0.15)
    conveyor(site, line)
    site.place(pallet(dice, "cartons"), end.centre)
    beside = [
        pallet(dice, "cartons", 2),
        varied("shelf", dice),
        varied("carton", dice, stack=3),
        pallet(dice),
    ]
    things = [*dice.shuffled(beside)[:2], varied(dice.pick(("worker", "worker", "bin")), dice)]
    site.line_up(things, line.from_back.before(1.2).inset(0.3), 0.2)


def robot_fulfilment(site: Site, hall: Area) -> None:
    """A fenced field of shelves that robots serve, with pick stations along the fence."""
    dice = site.dice
    floor = behind_docks(site, hall.crosswise)
    stations, field = floor.peel(3.0)
    gates = [somewhere(site, half) + index * half.length for index, half in enumerate(field.pieces(20))]
    Partition(signs=("no_entry", "voltage")).build(site, field, gates)
    benches(site, stations.from_back.inset(0.3, 0.3, 0.05), 0.7)
    for index, bank in enumerate(field.inset(front=4.2).crosswise.pieces(dice.between(13, 22), 4.0)):
        strips = (bank.crosswise if index % 2 else bank).rows(_DOUBLE_SHELF, PASSAGE + 0.1)
        runs = [broken(site, strip, 16, PASSAGE) if index % 2 else [strip] for strip in strips]
        for run in (run for row in runs for run in row):
            edge_lines(site, shelf_row(site, run))


def packing_and_returns(site: Site, hall: Area) -> None:
    """Packing lines, the shelves that feed them, and a walled room for returned goods."""
    dice = site.dice
    lines, stores = behind_docks(site, hall).cut(dice.between(0.5, 0.6) * hall.length, ROAD)
    for strip in lines.inset(back=0.1).rows(CONVEYOR + 1.7, PASSAGE + 0.3):
        for run in broken(site, strip.from_back, 20, PASSAGE + 0.4):
            conveyor(site, run)
            benches(site, run.inset(front=CONVEYOR + 0.05))
    returns, shelves = stores.from_back.peel(min(11.0, stores.depth), PASSAGE + 0.6)
    _returns_room(site, returns.from_back)
    if shelves.depth >= 4:
        rows = [shelf_row(site, strip) for strip in shelves.crosswise.rows(_DOUBLE_SHELF, PASSAGE)]
        aisles_between(site, rows)
        dress_row_ends(site, rows)


def _returns_room(site: Site, room: Area) -> None:
    wall = Partition("block", 3.0, (0.5, 0.25, 0.6), ("receiving",))
    wall.build(site, room, [somewhere(site, room)])
    side = room.crosswise.inset(0.2)
    wall.build(site, side, [side.length / 2 - 1] * site.dice.chance(0.6))
    goods, desks = room.from_back.inset(0.5, 0.3, 0.3).cut(room.length / 2, 0.5)
    block_stack(site, goods.peel(2.2)[0], ("cartons", "mixed"), 2)
    spill(site, goods.part(0, 2.6, goods.length, 0.6), 9)
    benches(site, desks, 0.6)
