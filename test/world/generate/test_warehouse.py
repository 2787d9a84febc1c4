import math
from collections import Counter
from functools import cache
from itertools import combinations

import numpy as np
import pytest
import shapely

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.file import build_world, read_world_file
from industrynav_ros.world.generate.layouts import LAYOUTS, RESERVED_SEEDS, SHIPPED_SEEDS
from industrynav_ros.world.generate.warehouse import generate_warehouse
from industrynav_ros.world.library import shipped_worlds
from industrynav_ros.world.obstacles import footprint, obstacles, placed

SIZES = dict(zip(LAYOUTS, [(30, 20), (47, 27), (33, 45)] * 4, strict=True))
KINDS = """wall dock_door column truss lamp stairs floor_marking pallet_rack shelf carton barrel container
conveyor forklift reach_truck hand_truck cargo_robot worker chair sign bin extinguisher"""


@cache
def shipped(layout):
    return read_world_file(shipped_worlds()[layout])


@cache
def unseen(layout):
    return build_world(generate_warehouse(layout, 77, SIZES[layout]))


def test_the_twelve_are_named_after_their_layouts_and_take_the_reserved_seeds():
    assert sorted(shipped_worlds()) == sorted(LAYOUTS)
    assert set(range(1, 13)) == RESERVED_SEEDS


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["fishbone_aisles", "hazardous_materials", "obstructed_paths"])
def test_a_seed_still_gives_the_scene_that_was_shipped(layout):
    scene = generate_warehouse(layout, SHIPPED_SEEDS[layout])
    assert (scene.things, scene.movers) == (shipped(layout).things, shipped(layout).movers)


def test_the_twelve_hold_every_kind_of_thing_and_each_is_busy():
    files = [shipped(layout) for layout in LAYOUTS]
    assert {entry.asset for file in files for entry in (*file.things, *file.movers)} >= set(KINDS.split())
    assert all(8 <= len(file.movers) <= 14 for file in files)


def test_no_two_of_the_twelve_have_much_the_same_plan_even_mirrored():
    inside_the_outer_walls = np.s_[2:-2, 2:-2]
    grids = [obstacles(build_world(shipped(name)), 1.2).grid(0.2)[inside_the_outer_walls] for name in LAYOUTS]
    for a, b in combinations(grids, 2):
        assert all((a & c).sum() < (a | c).sum() / 2 for c in (b, b[::-1], b[:, ::-1], b[::-1, ::-1]))


def test_another_seed_moves_the_structure_itself():
    other = generate_warehouse("cold_store", 500)
    walls = [
        {abs(t.at[0] - 32.5) for t in f.things if t.asset == "wall"} for f in (other, shipped("cold_store"))
    ]
    assert len(walls[0] - walls[1]) > 5


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_nothing_stands_in_anything_else_or_outside_the_hall(layout):
    world = unseen(layout)
    found = obstacles(world, 2.0)
    first, second = found.tree.query(found.shapes, "intersects")
    pairs = first < second
    assert (
        shapely.area(shapely.intersection(found.shapes[first[pairs]], found.shapes[second[pairs]])).max()
        < 0.01
    )
    assert shapely.box(*world.bounds).buffer(0.01).covers(shapely.union_all(found.shapes))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_passages_wider_than_a_stride_and_a_body_join_nearly_all_open_floor(layout):
    world = unseen(layout)
    floor = shapely.box(*world.bounds).difference(shapely.union_all(obstacles(world, 1.2).shapes))
    areas = shapely.area(shapely.get_parts(floor.buffer(-(2.55 + 0.6) / 2, 2)))
    assert areas.max() > 0.85 * areas.sum()


@pytest.mark.slow
@pytest.mark.parametrize("layout", LAYOUTS)
def test_routes_clear_the_structure_and_share_no_floor(layout):
    world = unseen(layout)
    routes = {mover.route.waypoints.tobytes(): mover for mover in world.movers}
    swept = []
    for mover in routes.values():
        poses = mover.route.poses(np.arange(0, mover.route.length, 0.13))
        swept.append(shapely.union_all(placed(np.full(len(poses), footprint(mover.asset, math.inf)), poses)))
    assert len(swept) >= 3
    assert not obstacles(world, 3.1).tree.query(swept, "dwithin", 0.1).size
    assert all(a.distance(b) > 0.1 for a, b in combinations(swept, 2))


def test_movers_that_share_a_loop_keep_their_distance_for_ever():
    movers = [mover for layout in LAYOUTS for mover in build_world(shipped(layout)).movers]
    pairs = [
        (a, b) for a, b in combinations(movers, 2) if np.array_equal(a.route.waypoints, b.route.waypoints)
    ]
    assert pairs
    for a, b in pairs:
        assert (a.route.closed, a.asset.gait, a.speed_factor) == (True, b.asset.gait, b.speed_factor)
        assert abs(math.remainder(a.offset - b.offset, a.route.period)) > 15


@pytest.mark.slow
def test_four_times_the_floor_holds_about_four_times_the_racks_and_movers():
    small, large = shipped("orderly_aisles"), generate_warehouse("orderly_aisles", 77, (130, 78))
    racks = [Counter(thing.asset for thing in file.things)["pallet_rack"] for file in (small, large)]
    assert racks[1] / racks[0] == pytest.approx(4, rel=0.25)
    assert len(large.movers) == 4 * len(small.movers)


@pytest.mark.parametrize(
    ("layout", "size", "expected"),
    [
        ("cold_stor", (65, 39), "Did you mean 'cold_store'?"),
        ("cold_store", (29, 39), "Choose from 30 x 20 m to 260 x 160 m"),
        ("cold_store", (65, math.nan), "Choose from"),
    ],
)
def test_a_hall_that_cannot_be_made_is_refused(layout, size, expected):
    with pytest.raises(InputError, match=expected):
        generate_warehouse(layout, 77, size)
