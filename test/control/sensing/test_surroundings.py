"""What is made of scans and depth, seen from a robot that drives east at 1 m/s."""

import math
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.control.sensing.depth import DepthSweep
from industrynav_ros.control.sensing.surroundings import Surroundings
from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.sensing.tracker import MOST_TRACKS
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Scan
from support.driving import EYE_LEVEL, box, scan_of
from support.room import lidar_ranges
from support.scene import Scene

ORIGIN = Pose(0.0, 0.0, 0.0)
RACKS = [box(x, y, 1.2, 0.5) for x in (0, 3, 6, 9) for y in (-4, 4)] + [box(5, -1.5, 0.05)]


def watched(boxes_at, seconds, scene=None, noise=0.0, surroundings=None):
    surroundings, rng = surroundings or Surroundings(), np.random.default_rng(0)
    for time in np.arange(round(10 * seconds) + 1) / 10:
        pose = Pose(time, 0.0, 0.0)
        if scene:
            scene.boxes = boxes_at(time)
            surroundings.add_depth(DepthSweep(time, pose, scene.view(pose), 1.2, Safety()))
        else:
            scan = scan_of(pose, boxes_at(time))
            scan = replace(scan, ranges=scan.ranges + rng.normal(0, noise, 720).astype(np.float32))
            surroundings.add_scan(Sweep.of_scan(time, pose, scan))
    return surroundings


def moving(surroundings):
    return [track for track in surroundings.tracks if track.is_moving]


@pytest.mark.parametrize("velocity", [-1.2, 1.5, 1.2j, 0.8 - 0.8j])
def test_a_person_is_found_with_place_and_velocity_and_leaves_no_trail(velocity):
    start = 6 + 0.5j
    seen = watched(lambda time: [*RACKS, box((at := start + velocity * time).real, at.imag, 0.25)], 1.5)
    (person,) = moving(seen)
    assert abs(person.centre - (start + velocity * 1.5)) < 0.2
    assert abs(person.velocity - velocity) < 0.2
    assert not person.is_box
    assert np.abs(seen.obstacles.points - (start + velocity * 0.5)).min() > 0.8


def test_a_forklift_keeps_its_speed_and_gets_its_size_as_its_side_comes_into_view():
    (forklift,) = moving(watched(lambda time: [*RACKS, box(11 - 2.5 * time, 1.5, 1.6, 0.6)], 3.0))
    assert forklift.course == pytest.approx(-2.5, abs=0.1)
    assert forklift.centre == pytest.approx(3.5 + 1.5j, abs=0.1)
    assert forklift.extent() == pytest.approx((1.6, 0.6), abs=0.1)


def test_a_mover_is_followed_on_behind_what_hides_it():
    (person,) = moving(watched(lambda time: [box(5, -1.5, 0.2, 1.2), box(7, 2 - 1.5 * time, 0.25)], 2.5))
    assert person.seen < 2.0
    assert person.centre == pytest.approx(7 - 1.75j, abs=0.4)


def test_a_person_who_stops_becomes_an_obstacle():
    seen = watched(lambda time: [box(8, 2 - min(time, 1.0), 0.25)], 4.0)
    assert not seen.tracks
    assert np.abs(seen.obstacles.points - (7.75 + 1j)).min() < 0.1


@pytest.mark.parametrize("camera", [False, True])
def test_what_stands_does_not_seem_to_move_in_noisy_readings(camera):
    scene = Scene(mount=EYE_LEVEL, noise=0.003, holes=0.1) if camera else None
    assert not len(watched(lambda time: RACKS, 4.0, scene, noise=0.02).lanes.table())


def test_holes_that_hide_small_things_now_and_then_make_no_movers_of_them():
    cones = [box(x, y, 0.12, top=0.5) for x in (4, 5.5, 7) for y in (-1.5, 1, 2)]
    scene = Scene(mount=EYE_LEVEL, noise=0.01, holes=0.2)
    assert not len(watched(lambda time: RACKS + cones, 4.0, scene).lanes.table())


def test_a_crowd_fills_no_more_than_the_most_tracks_with_the_nearest():
    def crowd(time):
        places = 1 + (3 + np.arange(30) / 4) * np.exp(1j * np.arange(30) * 0.65) + 1j * time
        return [box(at.real, at.imag, 0.2) for at in places]

    tracks = watched(crowd, 1.0).tracks
    assert MOST_TRACKS // 2 < len(tracks) <= MOST_TRACKS
    assert min(abs(track.centre - (4 + 1j)) for track in tracks) < 0.3


def test_what_is_far_behind_is_forgotten():
    points = watched(lambda time: [box(1, 1, 0.2), box(14, 1, 0.2)], 13.0).obstacles.points
    assert len(points) > 0
    assert points.real.min() > 13


def test_a_lidar_that_is_upside_down_and_off_centre_gives_the_same_wall():
    pose, wall = Pose(1.0, 2.0, 0.5), [[4, -20, 5, 20, 0, 2]]
    ranges = lidar_ranges(pose, wall, x=0.2, yaw=1.0, sense=-1, beams=3000)
    scan = Scan(ranges, math.pi, -math.tau / 3000, 0.1, 6.0, Pose(0.2, 0.0, 1.0))
    assert Sweep.of_scan(0.0, pose, scan).points.real == pytest.approx(4, abs=0.03)


@pytest.mark.parametrize("size", [(32, 24), (160, 120), (848, 480)])
@pytest.mark.parametrize("mount", [EYE_LEVEL, Mount(x=0.2, z=1.0, pitch=0.4), Mount(z=0.5, roll=math.pi)])
def test_depth_of_any_size_and_pose_shows_the_box_and_neither_the_floor_nor_a_high_beam(size, mount):
    boxes = [box(3, 0.5, 0.5, top=0.6), [1.5, -3, 1.7, 3, 1.4, 1.6]]
    points = DepthSweep(0.0, ORIGIN, Scene(boxes, mount, size=size).view(ORIGIN), 1.2, Safety()).points
    assert len(points) > 5
    assert points.real == pytest.approx(2.5, abs=0.06)
    assert (points.imag.min(), points.imag.max()) == pytest.approx((0, 1), abs=0.15)


def test_speckle_in_depth_is_no_obstacle_but_a_thin_pole_is():
    view = Scene([box(1.5, 0, 0.012)], EYE_LEVEL, size=(160, 120)).view(ORIGIN)
    view.depth[5::9, 3::11] = 0.6
    points = DepthSweep(0.0, ORIGIN, view, 1.2, Safety()).points
    assert len(points) > 0
    assert points == pytest.approx(1.49, abs=0.03)
