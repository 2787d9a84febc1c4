import math

import numpy as np
import pytest

from industrynav_ros.control.regions import find_regions
from industrynav_ros.core.camera import Intrinsics, Mount
from support.blocks import INTRINSICS, MOUNT, THREE, depth_of

NEAREST = [math.hypot(4, 1.5), 2, math.hypot(6, 2.5)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("intrinsics", "mount"),
    [(INTRINSICS, MOUNT), (Intrinsics(848, 480, 430, 425, 440, 230), Mount(x=0.2, z=0.3, pitch=0.15))],
)
def test_each_block_is_one_region_with_its_distance_and_sides(intrinsics, mount):
    regions = find_regions(depth_of(THREE, intrinsics, mount), intrinsics, mount)
    assert [region.distance for region in regions] == pytest.approx(NEAREST, abs=0.08)
    assert [region.ahead for region in regions] == pytest.approx([4, 2, 6], abs=0.02)
    sides = [edge for region in regions for edge in region.sides]
    assert sides == pytest.approx([2.5, 1.5, 0.3, -0.3, -2.5, -3.5], abs=0.09)


def test_a_box_is_in_shares_of_the_image():
    # At 90 degrees, 0.3 m at 2 m is 0.075 of the width. The top's far edge is 0.3 m below the lens at 2.6 m.
    expected = (0.425, 0.5 + 0.3 / 2.6 * 2 / 3, 0.575, 0.5 + 0.72 / 2 * 2 / 3)
    assert find_regions(depth_of(THREE[1:2]), INTRINSICS, MOUNT)[0].box == pytest.approx(expected, abs=0.012)


def test_floor_roof_far_things_and_invalid_depth_are_no_regions():
    roof, far = ((0, 30), (-9, 9), (3, 4)), ((13, 14), (-2, 2), (0, 2))
    assert not find_regions(depth_of([roof, far], mount=Mount(z=0.8, pitch=0.015)), INTRINSICS, MOUNT)
    for nothing in (np.nan, np.inf, -np.inf, 0):
        assert not find_regions(np.full((240, 320), nothing, np.float32), INTRINSICS, MOUNT)


def test_a_stereo_cameras_noise_holes_and_smeared_edges_change_little():
    rng, depth = np.random.default_rng(0), np.minimum(depth_of(THREE), 30)
    edges, share = np.abs(np.roll(depth, 2, 1) - depth) > 0.5, rng.random(depth.shape)
    depth = np.where(edges, depth + share * (np.roll(depth, 2, 1) - depth), depth)
    depth += rng.normal(size=depth.shape) * 0.002 * depth**2
    depth[rng.random(depth.shape) < 0.05] = np.nan
    regions = find_regions(depth.astype(np.float32), INTRINSICS, MOUNT)
    assert [region.distance for region in regions] == pytest.approx(NEAREST, abs=0.15)


def test_the_end_of_a_dead_end_is_a_region_of_its_own():
    walls = [((0, 8), (2, 3), (0, 2)), ((7, 8), (-3, 3), (0, 2)), ((0, 8), (-3, -2), (0, 2))]
    (ahead,) = [
        one for one in find_regions(depth_of(walls), INTRINSICS, MOUNT) if one.sides[0] > 0 > one.sides[1]
    ]
    assert ahead.distance == pytest.approx(7, abs=0.02)


def test_what_shows_through_a_racks_gap_is_left_out():
    rack = [((3, 3.1), (-1, 1), (0, 0.6)), ((3, 3.1), (-1, 1), (1.0, 2))]
    assert len(find_regions(depth_of([*rack, ((6, 7), (-1, 1), (0, 1.5))]), INTRINSICS, MOUNT)) == 1


def test_only_the_nearest_twelve_are_kept():
    posts = [((3 + i / 10, 3.1 + i / 10), (i * 0.4 - 2.8, i * 0.4 - 2.7), (0, 1)) for i in range(15)]
    regions = find_regions(depth_of(posts), INTRINSICS, MOUNT)
    assert [region.ahead for region in regions] == pytest.approx([4.1 - i / 10 for i in range(12)], abs=0.01)
