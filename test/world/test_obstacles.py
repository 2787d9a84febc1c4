import gc
import weakref

import numpy as np
import pytest

from industrynav_ros.world.obstacles import obstacles
from support.floors import block, floor


def test_only_colliders_between_the_floor_and_the_body_s_top_count():
    world = floor(block(2, 2, 1, 1, bottom=1.5), block(4, 2, 1, 1, top=0.14), block(6, 2, 1, 1, z=1.3))
    assert obstacles(world, 1.2).things.tolist() == [1]
    assert obstacles(world, 1.8).things.tolist() == [0, 1, 2]


def test_a_footprint_is_turned_and_moved_with_its_thing():
    (shape,) = obstacles(floor(block(10, 5, 4, 2, yaw_deg=90)), 1.2).shapes
    assert shape.bounds == (9, 3, 11, 7)


def test_clearance_is_to_the_nearer_of_a_thing_and_the_bounds():
    found = obstacles(floor(block(10, 10, 2, 2)), 1.2)
    points = np.array([[14.0, 15.0], [0.5, 10.0], [10.0, 10.0], [-1.0, 3.0]])
    assert found.clearance(points) == pytest.approx([5, 0.5, 0, -1])


def test_the_grid_starts_in_the_south_west_and_marks_a_thing_to_within_a_cell():
    grid = obstacles(floor(block(3, 1.5, 2, 1), size=(6, 4)), 1.2).grid(0.1)
    assert grid.shape == (40, 60)
    assert grid[10:20, 20:40].all()
    assert grid.sum() == grid[9:21, 19:41].sum()


def test_an_empty_floor_has_an_empty_grid():
    assert not obstacles(floor(), 1.2).grid(0.5).any()


def test_obstacles_are_shared_but_do_not_keep_their_world_alive():
    world = floor(block(3, 3, 1, 1))
    assert obstacles(world, 1.2) is obstacles(world, 1.2)
    reference = weakref.ref(world)
    del world
    gc.collect()
    assert reference() is None
