"""Plans whose goods stand on the floor. Each furnishes a hall of any size from 30 by 20 m."""

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.dressing import dress_row_ends, leave_things
from industrynav_ros.world.generate.partitions import THICKNESS, Partition, somewhere
from industrynav_ros.world.generate.rack_plans import behind_docks
from industrynav_ros.world.generate.site import PASSAGE, Site
from industrynav_ros.world.generate.storage import (
    CONTAINER,
    RACK,
    Racking,
    block_stack,
    container_row,
    drum_store,
    edge_lines,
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
    for strip in store.rows(site.dice.pick((3.3, 4.4)), 3.8):
        for run in broken(site, strip, 19, 4.4):
            block_stack(site, site.dice.pick((run, run.from_back)))


def cross_dock(site: Site, hall: Area) -> None:
    """Doors in both long walls. Freight waits in long lanes, either side of a fenced spine."""
    dice, spine = site.dice, Partition(signs=("shipping", "receiving"))
    inbound, outbound = hall.peel(hall.depth * dice.between(0.44, 0.56))
    gates = [somewhere(site, stretch) for stretch in hall.pieces(22)]
    spine.build(site, outbound, [gate + index * hall.length / len(gates) for index, gate in enumerate(gates)])
    apron(site, inbound.inset(back=0.3))
    apron(site, outbound.from_back.from_end.inset(back=0.3), with_office=False)


def container_yard(site: Site, hall: Area) -> None:
    dice = site.dice
    yard = behind_docks(site, hall.crosswise).crosswise
    across, along = yard.cut(dice.between(0.3, 0.45) * yard.length, ROAD)
    for bank, abreast in ((across.crosswise, 1), (along, 2)):
        for strip in bank.rows(abreast * (CONTAINER + 0.2), dice.between(3.8, 4.6)):
            for run in broken(site, strip, 24, PASSAGE + 0.4):
                rows = [container_row(site, file) for file in run.rows(CONTAINER, 0.2)]
                dress_row_ends(site, rows)
                leave_things(site, run.before(1).from_back.slots(3.6), 0.3)
                edge_lines(site, run.cut(max(row.length for row in rows))[0])


def hazardous_materials(site: Site, hall: Area) -> None:
    """Fire cells along the back wall, and cages of drums before them."""
    dice = site.dice
    store = behind_docks(site, hall).from_back
    cells, cages = store.peel(min(dice.between(8.5, 10.5), store.depth), ROAD)
    for index, cell in enumerate(cells.from_back.pieces(dice.between(11, 16))):
        _fire_cell(site, cell, index > 0)
    if cages.depth >= 8:
        for row in cages.crosswise.pieces(14, ROAD):
            for cage in row.crosswise.inset(0, ROAD * dice.integer(0, 1)).pieces(dice.between(14, 19), ROAD):
                _cage(site, cage)


def _fire_cell(site: Site, cell: Area, has_neighbour: bool) -> None:
    wall = Partition("block", 4.4, RED, HAZARD_SIGNS)
    wall.build(site, cell, [somewhere(site, cell)])
    if has_neighbour:
        wall.build(site, cell.crosswise.inset(THICKNESS))
    back, floor = cell.from_back.inset(0.5, 0.3, 0.05, 0.4).peel(RACK, 0.6)
    rack_row(site, back.inset(0.1), Racking(3, ("hazardous", "ibc", "barrels"), YELLOW))
    for side in (floor.crosswise, floor.crosswise.from_back):
        for bay in side.peel(2.2)[0].slots(2.7, 0.4):
            drum_store(site, bay)


def _cage(site: Site, cage: Area) -> None:
    fence = Partition(signs=HAZARD_SIGNS)
    gated = site.dice.shuffled(i for i, side in enumerate(cage.sides) if not site.backs_on_outer_wall(side))[
        :2
    ]
    for index, whole in enumerate(cage.sides):
        side = whole.inset(THICKNESS, THICKNESS) if index > 1 else whole
        fence.build(site, side, [side.length / 2] * (index in gated))
    # Stock fills the four quarters, and leaves a cross of aisles from gate to gate.
    for half in (cage, cage.from_back):
        for quarter in (half, half.from_end):
            stock = quarter.part(0.5, 0.5, cage.length / 2 - 2.7, cage.depth / 2 - 2.7)
            for bay in (bay for row in stock.rows(2.2, 0.4) for bay in row.pieces(3.0, 0.4)):
                drum_store(site, bay)
