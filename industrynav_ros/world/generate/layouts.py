"""The twelve layouts. Each is a floor plan that furnishes a hall of any size from 30 by 20 m."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from industrynav_ros.world.generate.area import Area, fitting
from industrynav_ros.world.generate.dressing import dress_row_ends, leave_things, obstruct, spill
from industrynav_ros.world.generate.furnishing import (
    CONTAINER,
    CONVEYOR,
    DOUBLE_RACK,
    RACK,
    ROAD,
    SHELF,
    Racking,
    aisles_between,
    apron,
    behind_docks,
    benches,
    block_stack,
    container_row,
    conveyor,
    drum_store,
    edge_lines,
    rack_row,
    road_markings,
    shelf_row,
)
from industrynav_ros.world.generate.routing import DIAGONAL, SQUARE, Cell
from industrynav_ros.world.generate.shell import THICKNESS, HallFinish, Partition, door_position
from industrynav_ros.world.generate.site import PASSAGE, Site, pallet, varied
from industrynav_ros.world.kit.palette import GREEN, GREY, ORANGE, RED, YELLOW

FLEET = ("forklift", "reach_truck", "cargo_robot", "worker")
_CROSS_AISLE = 4.6
_DOUBLE_SHELF = 2 * SHELF
_HAZARD_SIGNS = ("flammable", "toxic", "no_smoking")
_WARM, _COOL = (1.0, 0.95, 0.86), (0.92, 0.97, 1.0)
Plan = Callable[[Site, Area], None]


@dataclass(frozen=True)
class Layout:
    plan: Plan
    description: str
    fleet: Sequence[int]
    """How many of each mover in FLEET work in a hall of the paper's size."""
    finish: HallFinish
    signs: Sequence[str]
    ways: Sequence[Cell]


LAYOUTS: dict[str, Layout] = {}
"""In the order of this file, which gives the shipped worlds their seeds. Add a new one last."""


def _layout(
    fleet: Sequence[int], finish: HallFinish, signs: Sequence[str] = (), ways: Sequence[Cell] = SQUARE
) -> Callable[[Plan], Plan]:
    """Add a plan to LAYOUTS under its own name. Its docstring is the description in its worlds' files."""

    def register(plan: Plan) -> Plan:
        LAYOUTS[plan.__name__] = Layout(plan, plan.__doc__ or "", fleet, finish, signs, ways)
        return plan

    return register


@_layout((2, 1, 2, 6), HallFinish())
def orderly_aisles(site: Site, hall: Area) -> None:
    """Long rows of pallet racks in two banks, behind a line of docks."""
    rng, racking = site.rng, Racking()
    wall, store = behind_docks(site, hall).from_back.peel(RACK, PASSAGE + 0.2)
    rack_row(site, wall.inset(0.1), racking)
    west, east = store.cut(rng.between(0.34, 0.6) * store.length - 2, _CROSS_AISLE)
    for bank in (west.from_end.inset(end=0.1), east.inset(end=_CROSS_AISLE)):
        strips = bank.rows(DOUBLE_RACK, rng.pick((PASSAGE + 0.1, PASSAGE + 0.1, 4.4)))
        rows = [rack_row(site, strip, racking, rng.chance(0.3)) for strip in strips]
        aisles_between(site, rows)
        dress_row_ends(site, rows)


@_layout((1, 3, 1, 5), HallFinish(11.0, band=ORANGE, floor=(0.92, 0.94, 1.0)))
def narrow_aisles(site: Site, hall: Area) -> None:
    """Tall racks close together, with a cross aisle that does not run straight."""
    rng, racking = site.rng, Racking(5, ("cartons", "wrapped", "mixed"), GREY)
    store = behind_docks(site, hall.crosswise).from_back.crosswise
    road, store = store.cut(_CROSS_AISLE)
    road_markings(site, road.crosswise.from_back)
    rows = []
    for index, strip in enumerate(store.rows(DOUBLE_RACK, PASSAGE)):
        if index % 3 == 0:
            crossing = rng.between(0.25, 0.7)
        rows.append(rack_row(site, strip.cut(crossing * (strip.length - 2))[0], racking))
        rack_row(site, strip.inset(rows[-1].length + PASSAGE + 0.6).from_end, racking)
    aisles_between(site, rows)
    dress_row_ends(site, rows)


@_layout((4, 0, 1, 5), HallFinish(8.0, "block", GREEN, (1.0, 0.98, 0.96), _WARM))
def bulk_storage(site: Site, hall: Area) -> None:
    """Pallets stacked on the floor in long, staggered blocks."""
    wall, store = behind_docks(site, hall).from_back.peel(RACK, 4.0)
    rack_row(site, wall.inset(0.1), Racking(3, ("sacks", "crate", "mixed")))
    for strip in store.rows(site.rng.pick((3.3, 4.4)), 3.8):
        for run in _runs(site, strip, 19, 4.4):
            block_stack(site, site.rng.pick((run, run.from_back)))


def _runs(site: Site, strip: Area, about: float, gap: float) -> list[Area]:
    """Runs of roughly `about` metres with gaps between them, which seldom line up from strip to strip."""
    runs, start = [], site.rng.pick((0.1, gap))
    length = about * site.rng.between(0.4, 1.1)
    while strip.length - start >= 3:
        runs.append(strip.part(start, 0, min(length, strip.length - start - 0.1), strip.depth))
        start, length = start + length + gap, about * site.rng.between(0.75, 1.25)
    return runs


@_layout((4, 0, 2, 6), HallFinish(8.0, band=YELLOW), ("shipping", "receiving"))
def cross_dock(site: Site, hall: Area) -> None:
    """Docks in both long walls, deep staging lanes, and a fence down the middle."""
    rng, spine = site.rng, Partition(signs=("shipping", "receiving"))
    inbound, outbound = hall.peel(hall.depth * rng.between(0.44, 0.56))
    gates = [door_position(site, stretch) for stretch in hall.pieces(22)]
    spine.build(site, outbound, [gate + index * hall.length / len(gates) for index, gate in enumerate(gates)])
    apron(site, inbound.inset(back=0.3))
    apron(site, outbound.from_back.from_end.inset(back=0.3), with_office=False)


@_layout((1, 1, 3, 7), HallFinish(8.0, band=RED, floor=(0.96, 1.0, 1.0)), ("shipping", "voltage"))
def conveyor_sorting(site: Site, hall: Area) -> None:
    """Low conveyor lines whose spurs form pockets that can be seen across but not crossed."""
    # Trunk lines run down the hall, and spurs carry parcels from them to pallets.
    rng = site.rng
    wall, floor = behind_docks(site, hall).from_back.peel(RACK, ROAD)
    rack_row(site, wall.inset(0.1), Racking(3, ("cartons",)))
    for band in floor.crosswise.pieces(11, PASSAGE + 0.4):
        for stretch in _runs(site, band.crosswise, 26, ROAD):
            run = rng.pick((stretch, stretch.from_back))
            conveyor(site, run)
            for spur in run.inset(front=CONVEYOR).crosswise.rows(CONVEYOR, rng.between(5.2, 6.4)):
                _spur(site, spur.cut(spur.length * rng.between(0.65, 1))[0])


def _spur(site: Site, spur: Area) -> None:
    rng = site.rng
    line, end = spur.cut(spur.length - 1.4, 0.15)
    conveyor(site, line)
    site.place(pallet(rng, "cartons"), end.centre)
    beside = [pallet(rng, "cartons", 2), varied("shelf", rng), varied("carton", rng, stack=3), pallet(rng)]
    things = [*rng.shuffled(beside)[:2], varied(rng.pick(("worker", "worker", "bin")), rng)]
    site.line_up(things, line.from_back.before(1.2).inset(0.3), 0.2)


@_layout((2, 1, 1, 6), HallFinish(8.0, "block", ORANGE, (0.98, 0.97, 0.96), _WARM), ("wet_floor", "stop"))
def obstructed_paths(site: Site, hall: Area) -> None:
    """Rack aisles, half of them closed by dropped pallets, spills and parked trucks."""
    rng, racking = site.rng, Racking(3, ("mixed",), GREEN)
    # Every aisle opens at both ends, so that closing it seals no floor off.
    store = behind_docks(site, hall).from_back.inset(PASSAGE + 0.6, PASSAGE + 0.2)
    for index, plot in enumerate(store.pieces(rng.between(15, 20), PASSAGE + 0.4), rng.integer(0, 1)):
        lengthwise = index % 2 and plot.depth > 15
        bank = plot.inset(front=0.1) if lengthwise else plot.crosswise.inset(PASSAGE + 0.6)
        rows = [rack_row(site, strip, racking) for strip in bank.rows(DOUBLE_RACK, 3.7)]
        aisles = rng.shuffled(aisles_between(site, rows))
        for aisle in aisles[: (len(aisles) + 1) // 2]:
            obstruct(site, aisle)
        for aisle in aisles[(len(aisles) + 1) // 2 :]:
            spill(site, aisle.part(0, 0.25, aisle.length, 0.1), 2)


@_layout((2, 1, 1, 5), HallFinish(8.0, "block", RED, (0.95, 1.0, 0.96)), _HAZARD_SIGNS)
def hazardous_materials(site: Site, hall: Area) -> None:
    """Drums and tanks in fenced cages and walled fire cells."""
    rng = site.rng
    store = behind_docks(site, hall).from_back
    cells, cages = store.peel(min(rng.between(8.5, 10.5), store.depth), ROAD)
    for index, cell in enumerate(cells.from_back.pieces(rng.between(11, 16))):
        _fire_cell(site, cell, index > 0)
    if cages.depth >= 8:
        for row in cages.crosswise.pieces(14, ROAD):
            for cage in row.crosswise.inset(0, ROAD * rng.integer(0, 1)).pieces(rng.between(14, 19), ROAD):
                _cage(site, cage)


def _fire_cell(site: Site, cell: Area, has_neighbour: bool) -> None:
    wall = Partition("block", 4.4, RED, _HAZARD_SIGNS)
    wall.build(site, cell, [door_position(site, cell)])
    if has_neighbour:
        wall.build(site, cell.crosswise.inset(THICKNESS))
    back, floor = cell.from_back.inset(0.5, 0.3, 0.05, 0.4).peel(RACK, 0.6)
    rack_row(site, back.inset(0.1), Racking(3, ("hazardous", "ibc", "barrels"), YELLOW))
    for side in (floor.crosswise, floor.crosswise.from_back):
        for bay in side.peel(2.2)[0].slots(2.7, 0.4):
            drum_store(site, bay)


def _cage(site: Site, cage: Area) -> None:
    fence = Partition(signs=_HAZARD_SIGNS)
    inner = [index for index, side in enumerate(cage.sides) if not site.backs_on_outer_wall(side)]
    gated = site.rng.shuffled(inner)[:2]
    for index, whole in enumerate(cage.sides):
        side = whole.inset(THICKNESS, THICKNESS) if index > 1 else whole
        fence.build(site, side, [side.length / 2] * (index in gated))
    # Stock fills the four quarters, and leaves a cross of aisles from gate to gate.
    for half in (cage, cage.from_back):
        for quarter in (half, half.from_end):
            stock = quarter.part(0.5, 0.5, cage.length / 2 - 2.7, cage.depth / 2 - 2.7)
            for bay in (bay for row in stock.rows(2.2, 0.4) for bay in row.pieces(3.0, 0.4)):
                drum_store(site, bay)


@_layout((1, 0, 10, 3), HallFinish(8.0, "panel", ORANGE, (0.95, 0.97, 1.0), _COOL), ("voltage",))
def robot_fulfilment(site: Site, hall: Area) -> None:
    """A fenced field of shelves that cargo robots serve, with pick stations at its gates."""
    rng = site.rng
    floor = behind_docks(site, hall.crosswise)
    stations, field = floor.peel(3.0)
    gates = [door_position(site, half) + index * half.length for index, half in enumerate(field.pieces(20))]
    Partition(signs=("no_entry", "voltage")).build(site, field, gates)
    benches(site, stations.from_back.inset(0.3, 0.3, 0.05), 0.7)
    for index, bank in enumerate(field.inset(front=4.2).crosswise.pieces(rng.between(13, 22), 4.0)):
        strips = (bank.crosswise if index % 2 else bank).rows(_DOUBLE_SHELF, PASSAGE + 0.1)
        runs = [_runs(site, strip, 16, PASSAGE) if index % 2 else [strip] for strip in strips]
        for run in (run for row in runs for run in row):
            edge_lines(site, shelf_row(site, run))


@_layout((4, 0, 1, 5), HallFinish(11.0, band=YELLOW, floor=(0.9, 0.9, 0.9)))
def container_yard(site: Site, hall: Area) -> None:
    """Rows of shipping containers, some stacked two high, under one roof."""
    rng = site.rng
    yard = behind_docks(site, hall.crosswise).crosswise
    across, along = yard.cut(rng.between(0.3, 0.45) * yard.length, ROAD)
    for bank, abreast in ((across.crosswise, 1), (along, 2)):
        for strip in bank.rows(abreast * (CONTAINER + 0.2), rng.between(3.8, 4.6)):
            for run in _runs(site, strip, 24, PASSAGE + 0.4):
                rows = [container_row(site, file) for file in run.rows(CONTAINER, 0.2)]
                dress_row_ends(site, rows)
                leave_things(site, run.before(1).from_back.slots(3.6), 0.3)
                edge_lines(site, run.cut(max(row.length for row in rows))[0])


@_layout((1, 3, 2, 5), HallFinish(8.0, "panel", (0.2, 0.6, 0.8), (0.97, 0.99, 1.0), _COOL), ("wet_floor",))
def cold_store(site: Site, hall: Area) -> None:
    """Insulated rooms that open into each other."""
    rng, racking = site.rng, Racking(3, ("wrapped", "wrapped", "cartons"), GREY)
    wall = Partition("panel", 5.4, (0.2, 0.6, 0.8), ("wet_floor", "forklifts", "vest"))
    store = behind_docks(site, hall)
    tiers = [tier.crosswise.pieces(rng.between(17, 26)) for tier in store.crosswise.pieces(15)]
    for rooms in tiers:
        for room in rooms:
            wall.build(site, room, [door_position(site, room)])
        for room in rooms[1:]:
            side = room.crosswise.inset(THICKNESS)
            wall.build(site, side, [door_position(site, side)] * rng.chance(0.8))
    for room in (room for rooms in tiers for room in rooms):
        _stock_room(site, room.inset(THICKNESS, 0, THICKNESS), racking)


def _stock_room(site: Site, floor: Area, racking: Racking) -> None:
    """Racks on the long walls wherever no door is, and an island of racks or pallets."""
    for side in (floor, floor.from_back):
        bays = [racking.section(site, 1, site.rng.pick(racking.loads)) for _ in range(int(side.length))]
        site.line_up(bays, side.inset(0.3, 0.1, 0.05).peel(RACK)[0])
    for island in floor.inset(4.2, 4.2, RACK + PASSAGE, RACK + PASSAGE).rows(3.3, PASSAGE):
        if site.rng.chance(0.5):
            rack_row(site, island.inset(0.3, 0, 0.5, 0.5), racking)
        else:
            block_stack(site, island, ("wrapped", "cartons", "sacks"))


@_layout(
    (1, 0, 3, 8), HallFinish(8.0, band=(0.5, 0.25, 0.6), floor=(1.0, 0.98, 0.94)), ("shipping", "receiving")
)
def packing_and_returns(site: Site, hall: Area) -> None:
    """Manned packing lines, picking shelves and a room for returned goods."""
    rng = site.rng
    lines, stores = behind_docks(site, hall).cut(rng.between(0.5, 0.6) * hall.length, ROAD)
    for strip in lines.inset(back=0.1).rows(CONVEYOR + 1.7, PASSAGE + 0.3):
        for run in _runs(site, strip.from_back, 20, PASSAGE + 0.4):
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
    wall.build(site, room, [door_position(site, room)])
    side = room.crosswise.inset(0.2)
    wall.build(site, side, [side.length / 2 - 1] * site.rng.chance(0.6))
    goods, desks = room.from_back.inset(0.5, 0.3, 0.3).cut(room.length / 2, 0.5)
    block_stack(site, goods.peel(2.2)[0], ("cartons", "mixed"), 2)
    spill(site, goods.part(0, 2.6, goods.length, 0.6), 9)
    benches(site, desks, 0.6)


@_layout((3, 1, 2, 5), HallFinish(band=GREEN), ways=SQUARE + DIAGONAL)
def fishbone_aisles(site: Site, hall: Area) -> None:
    """Two diagonal aisles that fan out from the docks through racks at right angles."""
    # Rows run sideways below the diagonals, and to the back above them.
    rng, racking, pitch = site.rng, Racking(4, color=RED), DOUBLE_RACK + PASSAGE + 0.1
    store = behind_docks(site, hall)
    west, east = store.cut(rng.between(0.38, 0.62) * store.length)
    for wing in (west.from_end, east):
        sideways, upwards = wing.from_end, wing.crosswise.from_end
        for v in range(fitting(wing.depth, pitch)):
            strip = sideways.part(0.1, v * pitch, wing.length - v * pitch - 3.4, DOUBLE_RACK)
            dress_row_ends(site, [rack_row(site, strip, racking)])
        for u in range(fitting(wing.length, pitch)):
            strip = upwards.part(0.1, (u + 0.3) * pitch, wing.depth - (u + 0.3) * pitch - 3.6, DOUBLE_RACK)
            dress_row_ends(site, [rack_row(site, strip.inset(PASSAGE * rng.integer(0, 1)), racking)])


SHIPPED_SEEDS: Mapping[str, int] = {name: seed for seed, name in enumerate(LAYOUTS, 1)}
RESERVED_SEEDS = frozenset(SHIPPED_SEEDS.values())
"""The shipped worlds' seeds. A world for training must use none of them."""
