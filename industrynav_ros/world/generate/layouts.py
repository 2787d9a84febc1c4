"""The twelve layouts by name."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from industrynav_ros.world.generate import plans
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.generate.routing import DIAGONAL, SQUARE, Cell
from industrynav_ros.world.generate.shell import HallFinish
from industrynav_ros.world.generate.site import Site
from industrynav_ros.world.kit.palette import GREEN, ORANGE, RED, YELLOW

FLEET = ("forklift", "reach_truck", "cargo_robot", "worker")


@dataclass(frozen=True)
class Layout:
    plan: Callable[[Site, Area], None]
    description: str
    fleet: tuple[int, int, int, int]
    """How many of each mover in FLEET work in a hall of the paper's size."""
    finish: HallFinish
    signs: Sequence[str] = ()
    ways: Sequence[Cell] = SQUARE


_WARM, _COOL = (1.0, 0.95, 0.86), (0.92, 0.97, 1.0)
_ALL = (
    Layout(
        plans.orderly_aisles,
        "Long rows of pallet racks in two banks, behind a line of docks.",
        (2, 1, 2, 6),
        HallFinish(),
    ),
    Layout(
        plans.narrow_aisles,
        "Tall racks close together, with a cross aisle that does not run straight.",
        (1, 3, 1, 5),
        HallFinish(11.0, band=ORANGE, floor=(0.92, 0.94, 1.0)),
    ),
    Layout(
        plans.bulk_storage,
        "Pallets stacked on the floor in long, staggered blocks.",
        (4, 0, 1, 5),
        HallFinish(8.0, "block", GREEN, (1.0, 0.98, 0.96), _WARM),
    ),
    Layout(
        plans.cross_dock,
        "Docks in both long walls, deep staging lanes, and a fence down the middle.",
        (4, 0, 2, 6),
        HallFinish(8.0, band=YELLOW),
        ("shipping", "receiving"),
    ),
    Layout(
        plans.conveyor_sorting,
        "Low conveyor lines whose spurs form pockets that can be seen across but not crossed.",
        (1, 1, 3, 7),
        HallFinish(8.0, band=RED, floor=(0.96, 1.0, 1.0)),
        ("shipping", "voltage"),
    ),
    Layout(
        plans.obstructed_paths,
        "Rack aisles, half of them closed by dropped pallets, spills and parked trucks.",
        (2, 1, 1, 6),
        HallFinish(8.0, "block", ORANGE, (0.98, 0.97, 0.96), _WARM),
        ("wet_floor", "stop"),
    ),
    Layout(
        plans.hazardous_materials,
        "Drums and tanks in fenced cages and walled fire cells.",
        (2, 1, 1, 5),
        HallFinish(8.0, "block", RED, (0.95, 1.0, 0.96)),
        plans.HAZARD_SIGNS,
    ),
    Layout(
        plans.robot_fulfilment,
        "A fenced field of shelves that cargo robots serve, with pick stations at its gates.",
        (1, 0, 10, 3),
        HallFinish(8.0, "panel", ORANGE, (0.95, 0.97, 1.0), _COOL),
        ("voltage",),
    ),
    Layout(
        plans.container_yard,
        "Rows of shipping containers, some stacked two high, under one roof.",
        (4, 0, 1, 5),
        HallFinish(11.0, band=YELLOW, floor=(0.9, 0.9, 0.9)),
    ),
    Layout(
        plans.cold_store,
        "Insulated rooms that open into each other.",
        (1, 3, 2, 5),
        HallFinish(8.0, "panel", (0.2, 0.6, 0.8), (0.97, 0.99, 1.0), _COOL),
        ("wet_floor",),
    ),
    Layout(
        plans.packing_and_returns,
        "Manned packing lines, picking shelves and a room for returned goods.",
        (1, 0, 3, 8),
        HallFinish(8.0, band=(0.5, 0.25, 0.6), floor=(1.0, 0.98, 0.94)),
        ("shipping", "receiving"),
    ),
    Layout(
        plans.fishbone_aisles,
        "Two diagonal aisles that fan out from the docks through racks at right angles.",
        (3, 1, 2, 5),
        HallFinish(band=GREEN),
        ways=SQUARE + DIAGONAL,
    ),
)
LAYOUTS: Mapping[str, Layout] = {layout.plan.__name__: layout for layout in _ALL}
SHIPPED_SEEDS: Mapping[str, int] = {name: seed for seed, name in enumerate(LAYOUTS, 1)}
RESERVED_SEEDS = frozenset(SHIPPED_SEEDS.values())
"""The shipped worlds' seeds. A world for training must use none of them."""
