import cmath

import numpy as np
import pytest
import shapely
from scipy import ndimage

from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.protocol import protocol_for
from industrynav_ros.navigation.sim.check import route_problems
from industrynav_ros.world.file import build_world
from industrynav_ros.world.floor_plan.grid import read_grid
from industrynav_ros.world.floor_plan.scene import read_scene
from industrynav_ros.world.obstacles import obstacles
from support.maps import UNKNOWN, hall, write_map

THINGS = {
    "pallet_rack": (4, 4, 8.6, 2.3),
    "shelf": (4, 10, 4.8, 0.6),
    "pallet": (16, 4, 2.4, 2.0, UNKNOWN),
    "column": (16, 10, 0.5, 0.5),
    "bollard": (19, 10, 0.2, 0.2),
    "wall": (22, 0, 0.1, 8),
}
REAL = ["aws_small_warehouse_005/map.yaml", "nav2_depot/depot.yaml", "nav2_warehouse/warehouse.yaml"]


def labels_near(world, point):
    found = obstacles(world, 1.2)
    hits = found.tree.query(shapely.Point(point.real, point.imag), "dwithin", 0.15)
    return {world.things[found.things[hit]].asset.label for hit in hits}


@pytest.mark.parametrize("origin", [[0, 0, 0], [-7, 30, 1.0]])
def test_shapes_become_what_they_suggest_in_the_frame_of_the_map(tmp_path, origin):
    world = build_world(read_scene(write_map(tmp_path, hall(26, 14, *THINGS.values()), origin=origin)).file)
    for label, (x, y, length, width, *_) in THINGS.items():
        middle = complex(*origin[:2]) + complex(x + length / 2, y + width / 2) * cmath.rect(1, origin[2])
        assert labels_near(world, middle) == {label}
    assert {"floor", "roof", "lamp", "truss"} <= {thing.asset.label for thing in world.things}
    assert world.movers
    assert list(route_problems(world, protocol_for(world))) == []


def assert_same_floor(path):
    """Wherever the plan has room for a body so has the world, and nowhere else, give or take 0.3 m."""
    grid, world = read_grid(path), build_world(read_scene(path).file)
    room = ndimage.distance_transform_edt(np.pad(grid.free, 1))[1:-1, 1:-1] * grid.resolution
    regions = ndimage.label(room > 0.3)[0]
    main = regions == np.bincount(regions[regions > 0]).argmax()
    west, south, east, north = world.bounds
    points = np.random.default_rng(0).uniform((west, south), (east, north), (6000, 2))
    local = (points @ (1, 1j) - complex(*grid.origin.point)) * cmath.rect(
        1 / grid.resolution, -grid.origin.yaw
    )
    planned = ndimage.map_coordinates(room * main, [local.imag - 0.5, local.real - 0.5], order=0)
    built = obstacles(world, 1.2).clearance(points)
    assert (planned > 0.6).sum() > 1000
    assert built[planned > 0.6].min() > 0.3
    assert planned[built > 0.6].min() > 0.3


def test_unknown_space_and_the_outside_of_a_turned_map_are_solid(tmp_path):
    corner, l_shape = (14, 8, 12, 6, UNKNOWN), [(3, 3, 7, 1), (3, 3, 1, 7)]
    assert_same_floor(write_map(tmp_path, hall(26, 14, corner, *l_shape), origin=[3, 4, -0.6]))


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_a_real_plan_keeps_its_floor(test_data, name):
    assert_same_floor(test_data / "maps" / name)


def test_a_floor_too_far_from_the_origin_is_refused(tmp_path):
    with pytest.raises(InputError, match="Move it nearer"):
        read_scene(write_map(tmp_path, hall(20, 10), origin=[9990, 0, 0]))


def test_a_room_without_a_door_is_filled_in_with_a_note(tmp_path):
    scene = read_scene(write_map(tmp_path, hall(20, 10, (15, 0, 0.2, 10))))
    assert scene.file.bounds[2] < 16
    assert scene.notes == ("46 square metres of floor are cut off from the rest, and are filled in.",)


@pytest.mark.parametrize(
    ("pixels", "stride"),
    [
        (hall(50, 30), 2.55),
        (hall(16, 10), 1.0),
        (hall(50, 30, (25, 0, 0.2, 14), (25, 15.4, 0.2, 14.6)), 1.0),
    ],
    ids=["roomy", "small", "a door of 1.4 m"],
)
def test_the_stride_shrinks_to_fit_the_site(tmp_path, pixels, stride):
    assert read_scene(write_map(tmp_path, pixels)).strides[0] == stride


@pytest.mark.parametrize(
    ("resolution", "expected"),
    [(0.001, "no room for a task"), (0.02, "is 7.5 square"), (5, "past the limit")],
)
def test_a_wrong_scale_is_named(tmp_path, resolution, expected):
    with pytest.raises(InputError, match=f"{expected}.*Check resolution"):
        read_scene(write_map(tmp_path, hall(20, 10), resolution=resolution))
