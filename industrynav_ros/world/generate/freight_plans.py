"""Plans whose goods stand on the floor. Each furnishes a hall of any size from 30 by 20 m."""

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.dressing import dress_row_ends, leave_things
from industrynav_ros.world.generate.partitions import Partition, between_walls, inside, somewhere
from industrynav_ros.world.generate.rack_plans import behind_docks
from industrynav_ros.world.generate.site import PASSAGE, Site
from industrynav_ros.world.generate.storage import (
    RACK,
    Racking,
    block_stack,
    container_row,
    drum_store,
    rack_row,
)
from industrynav_ros.world.generate.workplaces import ROAD, apron
from industrynav_ros.world.kit.palette import RED, YELLOW

HAZARD_SIGNS = ("flammable", "toxic", "no_smoking")


def broken(site: Site, strip: Area, about: float, gap: float) -> list[Area]:
    """Runs of roughly `about` metres with gaps between them, which seldom line up from strip to strip."""
    runs, start = [], site.dice.pick((0.1, gap))
    length = about * site.dice.between(0.4, 1.1)
    while strip.length - start >= 3:
        runs.append(strip.part(start, 0, min(length, strip.length - start - 0.1), strip.depth))
        start, length = start + length + gap, about * site.dice.between(0.75, 1.25)
    return runs


def bulk_storage(site: Site, hall: Area) -> None:
    wall, store = behind_docks(site, hall).from_back.peel(RACK, 4.0)
    rack_row(site, wall.inset(0.1), Racking(3, ("sacks", "crate", "mixed")))
    for strip in store.rows(3.3, 3.9):
        for run in broken(site, strip, 19, 4.4):
            block_stack(site, run.from_back if site.dice.chance(0.5) else run)


def cross_dock(site: Site, hall: Area) -> None:
    """Doors in both long walls. Freight waits in long lanes, either side of a fenced spine."""
    dice, spine = site.dice, Partition(signs=("shipping", "receiving"))
    inbound, outbound = hall.peel(hall.depth * dice.between(0.44, 0.56))
    gates = [somewhere(site, stretch) for stretch in hall.pieces(22)]
    spine.build(site, outbound, [gate + index * hall.length / len(gates) for index, gate in enumerate(gates)])
    apron(site, inbound.inset(back=0.3))
    apron(site, outbound.from_back.from_end.inset(back=0.3), with_office=False)
    leave_things(site, outbound.inset(front=0.2).slots(5.0), 0.3)


def container_yard(site: Site, hall: Area) -> None:
    dice = site.dice
    yard = behind_docks(site, hall.crosswise).crosswise
    across, along = yard.cut(dice.between(0.3, 0.45) * yard.length, ROAD)
    for bank in (across.crosswise, along):
        for strip in bank.rows(2.5, dice.between(4.0, 4.8)):
            for run in broken(site, strip, 21, PASSAGE):
                row = container_row(site, run)
                dress_row_ends(site, [row] * (row.length > 0))
                leave_things(site, row.before(1).from_back.slots(4.0), 0.15)


def hazardous_materials(site: Site, hall: Area) -> None:
    """Fire cells along the back wall, and cages of drums before them."""
    dice = site.dice
    store = behind_docks(site, hall).from_back
    cells, cages = store.peel(min(10.0, store.depth), ROAD)
    for index, cell in enumerate(cells.from_back.pieces(dice.between(11, 16))):
        wall = Partition("block", 4.4, RED, HAZARD_SIGNS)
        wall.build(site, cell, [somewhere(site, cell)])
        if index:
            wall.build(site, between_walls(cell.crosswise).inset(end=-0.2))
        back = inside(cell).from_back.inset(0.3, 0.3, -0.1)
        rack_row(site, back.peel(RACK)[0], Racking(2, ("hazardous", "ibc", "barrels"), YELLOW))
        drum_store(site, back.part(0, 4.6, 1.4, 2.2))
    if cages.depth >= 6:
        for row in cages.crosswise.pieces(16, ROAD):
            for cage in row.crosswise.inset(0, ROAD * dice.integer(0, 1)).pieces(dice.between(15, 20), ROAD):
                _cage(site, cage)


def _cage(site: Site, cage: Area) -> None:
    fence, dice = Partition(signs=HAZARD_SIGNS), site.dice
    gated = dice.shuffled(range(4))[:2]
    for index, side in enumerate(cage.sides):
        side = between_walls(side) if index > 1 else side
        fence.build(site, side, [side.length / 2 if index > 1 else somewhere(site, side)] * (index in gated))
    for side in inside(cage).sides[:2]:
        for bay in side.inset(0.4, 0.4, 0.4).peel(2.2)[0].slots(2.7, 0.6):
            if site.is_free(bay.polygon):
                drum_store(site, bay)
