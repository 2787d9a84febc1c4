"""Plans that are mostly pallet racks. Each furnishes a hall of any size from 30 by 20 m."""

from industrynav_ros.world.generate.area import Area, fitting
from industrynav_ros.world.generate.dressing import dress_row_ends, obstruct, spill
from industrynav_ros.world.generate.partitions import THICKNESS, Partition, somewhere
from industrynav_ros.world.generate.site import PASSAGE, Site
from industrynav_ros.world.generate.storage import (
    DOUBLE_RACK,
    RACK,
    Racking,
    aisles_between,
    block_stack,
    rack_block,
    rack_row,
)
from industrynav_ros.world.generate.workplaces import APRON, apron, road_markings
from industrynav_ros.world.kit.palette import GREEN, GREY, RED

_CROSS_AISLE = 4.6


def behind_docks(site: Site, hall: Area) -> Area:
    """Put an apron along the front edge, and give the rest of the hall."""
    front, rest = hall.peel(APRON)
    apron(site, front)
    return rest


def orderly_aisles(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking()
    wall, store = behind_docks(site, hall).from_back.peel(RACK, PASSAGE + 0.2)
    rack_row(site, wall.inset(0.1), racking)
    west, east = store.cut(dice.between(0.34, 0.6) * store.length - 2, _CROSS_AISLE)
    for bank in (west.from_end.inset(end=0.1), east.inset(end=_CROSS_AISLE)):
        strips = bank.rows(DOUBLE_RACK, dice.pick((PASSAGE + 0.1, PASSAGE + 0.1, 4.4)))
        rows = [rack_row(site, strip, racking, dice.chance(0.3)) for strip in strips]
        aisles_between(site, rows)
        dress_row_ends(site, rows)


def narrow_aisles(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking(5, ("cartons", "wrapped", "mixed"), GREY)
    store = behind_docks(site, hall.crosswise).from_back.crosswise
    road, store = store.cut(_CROSS_AISLE)
    road_markings(site, road.crosswise.from_back)
    rows = []
    for index, strip in enumerate(store.rows(DOUBLE_RACK, PASSAGE)):
        if index % 3 == 0:
            crossing = dice.between(0.25, 0.7)
        rows.append(rack_row(site, strip.cut(crossing * (strip.length - 2))[0], racking))
        rack_row(site, strip.inset(rows[-1].length + PASSAGE + 0.6).from_end, racking)
    aisles_between(site, rows)
    dress_row_ends(site, rows)


def obstructed_paths(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking(3, ("mixed",), GREEN)
    # Every aisle opens at both ends, so that closing it seals no floor off.
    store = behind_docks(site, hall).from_back.inset(PASSAGE + 0.6, PASSAGE + 0.2)
    for index, plot in enumerate(store.pieces(dice.between(15, 20), PASSAGE + 0.4), dice.integer(0, 1)):
        lengthwise = index % 2 and plot.depth > 15
        bank = plot.inset(front=0.1) if lengthwise else plot.crosswise.inset(PASSAGE + 0.6)
        aisles = dice.shuffled(rack_block(site, bank, racking, 3.7))
        for aisle in aisles[: (len(aisles) + 1) // 2]:
            obstruct(site, aisle)
        for aisle in aisles[(len(aisles) + 1) // 2 :]:
            spill(site, aisle.part(0, 0.25, aisle.length, 0.1), 2)


def fishbone_aisles(site: Site, hall: Area) -> None:
    """Two diagonal aisles fan out from the docks. Rows run sideways below them, and to the back above."""
    dice, racking, pitch = site.dice, Racking(4, color=RED), DOUBLE_RACK + PASSAGE + 0.1
    store = behind_docks(site, hall)
    west, east = store.cut(dice.between(0.38, 0.62) * store.length)
    for wing in (west.from_end, east):
        sideways, upwards = wing.from_end, wing.crosswise.from_end
        for v in range(fitting(wing.depth, pitch)):
            strip = sideways.part(0.1, v * pitch, wing.length - v * pitch - 3.4, DOUBLE_RACK)
            dress_row_ends(site, [rack_row(site, strip, racking)])
        for u in range(fitting(wing.length, pitch)):
            strip = upwards.part(0.1, (u + 0.3) * pitch, wing.depth - (u + 0.3) * pitch - 3.6, DOUBLE_RACK)
            dress_row_ends(site, [rack_row(site, strip.inset(PASSAGE * dice.integer(0, 1)), racking)])


def cold_store(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking(3, ("wrapped", "wrapped", "cartons"), GREY)
    wall = Partition("panel", 5.4, (0.2, 0.6, 0.8), ("wet_floor", "forklifts", "vest"))
    tiers = [
        tier.crosswise.pieces(dice.between(17, 26)) for tier in behind_docks(site, hall).crosswise.pieces(15)
    ]
    for rooms in tiers:
        for room in rooms:
            wall.build(site, room, [somewhere(site, room)])
        for room in rooms[1:]:
            side = room.crosswise.inset(THICKNESS)
            wall.build(site, side, [somewhere(site, side)] * dice.chance(0.8))
    for room in (room for rooms in tiers for room in rooms):
        _stock_room(site, room.inset(THICKNESS, 0, THICKNESS), racking)


def _stock_room(site: Site, floor: Area, racking: Racking) -> None:
    """Racks on the long walls wherever no door is, and an island of racks or pallets."""
    for side in (floor, floor.from_back):
        bays = [racking.section(site, 1, site.dice.pick(racking.loads)) for _ in range(int(side.length))]
        site.line_up(bays, side.inset(0.3, 0.1, 0.05).peel(RACK)[0])
    for island in floor.inset(4.2, 4.2, RACK + PASSAGE, RACK + PASSAGE).rows(3.3, PASSAGE):
        if site.dice.chance(0.5):
            rack_row(site, island.inset(0.3, 0, 0.5, 0.5), racking)
        else:
            block_stack(site, island, ("wrapped", "cartons", "sacks"))
