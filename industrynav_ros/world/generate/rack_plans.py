"""Plans that are mostly pallet racks. Each furnishes a hall of any size from 30 by 20 m."""

from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.dressing import dress_row_ends, obstruct, spill
from industrynav_ros.world.generate.partitions import Partition, between_walls, inside, somewhere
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
    store, racking, aisle = behind_docks(site, hall), Racking(), site.dice.between(3.8, 4.3)
    wall, store = store.from_back.peel(RACK, aisle)
    rack_row(site, wall.inset(0.1), racking)
    west, east = store.cut(site.dice.between(0.36, 0.56) * store.length - 2, _CROSS_AISLE)
    for bank in (west.from_end, east.inset(end=_CROSS_AISLE)):
        rows = [rack_row(site, strip, racking) for strip in bank.rows(DOUBLE_RACK, aisle)]
        aisles_between(site, rows)
        dress_row_ends(site, rows)


def narrow_aisles(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking(5, ("cartons", "wrapped", "mixed"), GREY)
    store = behind_docks(site, hall.crosswise).from_back.crosswise
    road, store = store.cut(_CROSS_AISLE)
    road_markings(site, road.crosswise.from_back)
    rows, crossing = [], dice.between(0.35, 0.6)
    for index, strip in enumerate(store.rows(DOUBLE_RACK, PASSAGE)):
        if index % 3 == 0:
            crossing = dice.between(0.25, 0.7)
        rows.append(rack_row(site, strip.cut(crossing * (strip.length - 2))[0], racking))
        rack_row(site, strip.inset(rows[-1].length + PASSAGE + 0.6).from_end, racking)
    aisles_between(site, rows)
    dress_row_ends(site, rows)


def obstructed_paths(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking(3, ("mixed",), GREEN)
    store = behind_docks(site, hall).from_back
    for index, bank in enumerate(store.pieces(dice.between(17, 21), _CROSS_AISLE)):
        lengthwise = index % 2 == 0
        bank = bank.inset(front=PASSAGE + 0.4) if lengthwise else bank.crosswise.inset(PASSAGE + 0.6)
        aisles = dice.shuffled(rack_block(site, bank, racking, 3.7))
        for aisle in aisles[: (len(aisles) + 1) // 2]:
            obstruct(site, aisle)
        for aisle in aisles[(len(aisles) + 1) // 2 :]:
            spill(site, aisle.part(0, 0.25, aisle.length, 0.1), 2)


def fishbone_aisles(site: Site, hall: Area) -> None:
    """Two diagonal aisles fan out from the docks. Rows run sideways below them, and to the back above."""
    dice, racking = site.dice, Racking(4, color=RED)
    store = behind_docks(site, hall)
    root, half = dice.between(0.42, 0.58) * store.length, dice.between(4.2, 4.8)
    west, east = store.cut(root)
    for wing in (west, east.from_end):
        strips = wing.inset(back=PASSAGE).rows(DOUBLE_RACK, 3.6)
        for index, strip in enumerate(strips):
            reach = half + (wing.depth - PASSAGE) * index / max(1, len(strips) - 0.6) + DOUBLE_RACK
            dress_row_ends(site, [rack_row(site, strip.inset(0.1, reach), racking)])
    for u in range(-int(root // 6), int((store.length - root) // 6) + 1):
        strip = store.from_back.part(root + 6 * u - DOUBLE_RACK / 2, 0, DOUBLE_RACK, store.depth).crosswise
        if 0 < root + 6 * u - DOUBLE_RACK < store.length - 2 * DOUBLE_RACK:
            start = 0.1 if dice.chance(0.5) else PASSAGE + 0.4
            dress_row_ends(site, [rack_row(site, strip.inset(start, half + abs(6 * u) - 1), racking)])


def cold_store(site: Site, hall: Area) -> None:
    dice, racking = site.dice, Racking(3, ("wrapped", "wrapped", "cartons"), GREY)
    wall = Partition("panel", 5.4, (0.2, 0.6, 0.8), ("wet_floor", "forklifts", "vest"))
    store = behind_docks(site, hall)
    tiers = [tier.crosswise for tier in store.crosswise.pieces(15)]
    for tier in tiers:
        rooms = tier.pieces(dice.between(15, 22))
        for room in rooms:
            wall.build(site, room, [somewhere(site, room)])
        for room in rooms[1:]:
            side = between_walls(room.crosswise).inset(end=-0.2)
            wall.build(site, side, [side.length / 2] * dice.chance(0.8))
        for room in rooms:
            floor = inside(room)
            _stock_room(site, floor, racking)


def _stock_room(site: Site, floor: Area, racking: Racking) -> None:
    """Racks on the walls wherever no door is, and an island of racks or pallets."""
    island = floor.inset(4.4, 4.4, 5.0, 5.0)
    if island.depth >= DOUBLE_RACK and island.length > 3:
        middle = island.inset(front=(island.depth - DOUBLE_RACK) / 2).peel(DOUBLE_RACK)[0]
        if site.dice.chance(0.6):
            rack_row(site, middle, racking)
        else:
            block_stack(site, middle, ("wrapped", "cartons", "sacks"), 2)
    site.line_up(
        [racking.section(site, 1, "wrapped") for _ in range(12)], floor.from_back.inset(0.3).peel(RACK)[0]
    )
