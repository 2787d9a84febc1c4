"""Beam 360 points ahead, beam 540 to the left and beam 0 behind. There are two beams to a degree."""

import math

import numpy as np
import pytest
import shapely

from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.sim.scan import scanner
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world
from industrynav_ros.world.states import MoverState
from industrynav_ros.world.traffic import movers_at
from support.floors import block, floor, forklift

AWAY = [MoverState(Pose(20.5, 10.5, 0), 0)]


def test_a_beam_ends_at_the_first_face_that_it_meets(yard):
    ranges = scanner(load_world(yard)).scan(Pose(8, 3, 0), AWAY).ranges
    assert ranges[[360, 540, 180, 0]].tolist() == [2, 9, 3, 8]
    assert ranges[360 + 2 * 20] == pytest.approx(2 / math.cos(math.radians(20)), abs=5e-4)
    # The crate's corner is at 26.6 degrees. The next beam goes on to the wall.
    assert ranges[360 + 53] < 2.3
    assert ranges[360 + 54] == pytest.approx(15 / math.cos(math.radians(27)), abs=5e-4)


def test_the_beams_turn_with_the_body_and_give_points_in_its_frame(yard):
    scan = scanner(load_world(yard)).scan(Pose(8, 3, math.pi / 2), AWAY)
    assert scan.ranges[180] == 2
    assert np.abs(scan.points() - -2j).min() < 1e-6


def test_nothing_within_twenty_metres_is_infinite(yard):
    ranges = scanner(load_world(yard)).scan(Pose(2, 9, 0), AWAY).ranges
    assert ranges[360] == math.inf


def test_a_mover_is_seen_in_its_pose_unless_a_thing_hides_it():
    world = floor(block(10.5, 3, 1, 2), forklift((30, 2), (30, 9)))

    def ahead(x, yaw=0):
        return scanner(world).scan(Pose(6, 3, 0), [MoverState(Pose(x, 3, yaw), 0)]).ranges[360]

    assert [ahead(8), ahead(8, math.pi / 2), ahead(13), ahead(math.nan)] == [1, 1.5, 4, 4]


def test_what_is_below_or_above_the_plane_is_not_seen():
    low, hung, raised = block(3, 5, 1, 1, top=0.15), block(4, 5, 1, 1, bottom=0.3), block(5, 5, 1, 1, z=0.3)
    world = floor(low, hung, raised, block(7, 5, 1, 1, top=0.25))
    assert scanner(world).scan(Pose(1, 5, 0), []).ranges[360] == 5.5


def test_an_empty_floor_shows_its_bounds():
    assert scanner(floor()).scan(Pose(1, 5, 0), []).ranges[[0, 180]].tolist() == [1, 5]


@pytest.mark.slow
def test_in_a_shipped_world_each_range_is_that_of_a_line_cut_with_every_collider():
    world = load_world(find_world("cross_dock"))
    movers, pose = movers_at(world, 7.0), world.tasks[0].start.turned(0.3)
    figures = [(thing.asset, thing.pose, thing.z) for thing in world.things]
    figures += [(mover.asset, state.pose, 0) for mover, state in zip(world.movers, movers, strict=True)]
    outlines = [
        shapely.LinearRing([at.carried(Pose(x, y, 0).point).point for x, y in part.outline])
        for asset, at, z in figures
        for part in asset.colliders
        if part.bottom + z <= 0.2 < part.top + z
    ]
    lines = shapely.MultiLineString([*outlines, shapely.box(*world.bounds).exterior])
    expected = []
    for beam in range(0, 720, 3):
        ray = shapely.LineString([pose.point, pose.turned(math.radians(beam / 2 - 180)).moved(20).point])
        hits = ray.intersection(lines)
        expected.append(math.inf if hits.is_empty else hits.distance(shapely.Point(pose.point)))
    assert scanner(world).scan(pose, movers).ranges[::3] == pytest.approx(expected, abs=6e-4)
