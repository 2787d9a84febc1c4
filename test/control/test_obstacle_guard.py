import numpy as np
import pytest

from industrynav_ros.control.obstacle_guard import ObstacleGuard
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.fields import Body
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.monitor import SafetyMonitor
from industrynav_ros.navigation.protocol import Protocol
from support.bench import view_of
from support.room import DepthCamera, box_ahead

CAMERA, HERE = DepthCamera(640, 480), Pose(0.0, 0.0, 0.0)
CLEAR = 1.25


def look(boxes, spoil=lambda depth: None, guard=None, pose=HERE, radius=0.175):
    view = view_of(CAMERA, pose, boxes)
    spoil(view.depth)
    guard = guard or ObstacleGuard(Body(radius=radius, height=0.36), Safety(), stride=0.5, min_range=0.3)
    return guard.look(pose, view)


@pytest.mark.parametrize(
    ("box", "free"),
    [
        ({}, 0.9 - 0.175),
        ({"half": 0.005}, 0.995 - 0.175),  # A rod of 1 cm.
        ({"top": 0.08}, 0.9 - 0.175),
        ({"left": 0.3}, 0.9),  # It would pass the body's side by 2.5 cm.
        ({"left": 0.35}, CLEAR),
        ({"top": 0.02}, CLEAR),
        ({"bottom": 0.45}, CLEAR),
    ],
    ids=str,
)
def test_the_free_distance_ends_at_what_the_body_would_touch(box, free):
    assert look([box_ahead(HERE, 1.0, **box)]).free == pytest.approx(free, abs=0.02)


@pytest.mark.parametrize("height", [0.2, 0.203, 0.206, 0.209])
def test_a_thin_rail_before_a_wall_is_seen(height):
    rail = [0.7, -1, 0.71, 1, height, height + 0.006]
    assert look([rail, [1.2, -2, 1.3, 2, 0, 2]]).free == pytest.approx(0.7 - 0.175, abs=0.02)


def test_noise_holes_and_speckle_are_neither_obstacles_nor_blindness():
    def spoil(depth):
        rng = np.random.default_rng(0)
        depth *= rng.normal(1, 0.02, depth.shape).astype(np.float32)
        depth[rng.random(depth.shape) < 0.2] = np.nan
        depth[rng.random(depth.shape) < 0.001] = 0.4
        depth[:, :60] = np.nan  # A stereo camera's left edge.

    assert (look([], spoil).free, look([], spoil).blind) == (CLEAR, False)
    assert look([box_ahead(HERE, 1.0)], spoil).free == pytest.approx(0.9 - 0.175, abs=0.08)


@pytest.mark.parametrize(("half", "top"), [(0.15, 1.0), (0.04, 1.0), (0.05, 0.24)])
def test_a_thing_that_appears_inside_the_minimum_range_is_blindness(half, top):
    room = look([box_ahead(HERE, 0.28 + half, half=half, top=top)])
    assert (room.blind, room.free) == (True, 0)


def test_a_person_who_leaves_takes_the_unseen_feet_along_but_not_a_box_beside_them():
    guard, near = ObstacleGuard(Body(radius=0.175, height=0.36), Safety(), 0.5, 0.3), Pose(0.5, 0.0, 0.0)
    person, box = (
        box_ahead(HERE, 1.02, half=0.05, left=-0.1),
        box_ahead(HERE, 1.0, half=0.03, top=0.07, left=0.15),
    )
    for staying, is_clear in (([], True), ([box], False)):
        look([person, *staying], guard=guard)
        look([person, *staying], guard=guard, pose=near)
        assert (look(staying, guard=guard, pose=near).free == CLEAR) == is_clear


@pytest.mark.parametrize("distance", [0.6, 1.2])
def test_a_person_who_leaves_a_view_into_a_hall_is_forgotten_but_not_behind_a_covered_lens(distance):
    guard = ObstacleGuard(Body(radius=0.175, height=0.36), Safety(), 0.5, 0.3)
    hall, covered = view_of(CAMERA, HERE, []), view_of(CAMERA, HERE, [])
    hall.depth[hall.depth > 4] = covered.depth[:] = np.nan
    look([box_ahead(HERE, distance, bottom=0.24)], guard=guard)  # Of which no pixel has floor behind it.
    for _ in range(12):
        guard.look(HERE, covered)
    frees = [guard.look(HERE, hall).free for _ in range(12)]
    assert (frees[0], frees[-1]) == (pytest.approx(distance - 0.275, abs=0.02), CLEAR)


def test_a_pole_inside_the_minimum_range_is_remembered_until_it_is_taken_away():
    guard = ObstacleGuard(Body(radius=0.175, height=0.36), Safety(), 0.5, 0.3)
    look([box_ahead(HERE, 1.0, half=0.006)], guard=guard)
    drifted = box_ahead(HERE, 1.0, half=0.006, left=0.02)  # By an error of odometry.
    assert look([drifted], guard=guard, pose=Pose(0.65, 0, 0)).free == pytest.approx(0.17, abs=0.02)
    assert look([], guard=guard, pose=Pose(0.65, 0, 0)).free > 0.17 + 0.5


def test_a_post_beside_the_view_is_not_forgotten_when_a_person_leaves_its_other_side():
    guard, near = ObstacleGuard(Body(radius=0.3, height=1.2), Safety(), 0.5, 0.3), Pose(0.6, 0.0, 0.0)
    post, person = box_ahead(HERE, 1.0, half=0.02, left=0.28), box_ahead(HERE, 1.2, half=0.15, left=-0.1)
    for boxes, pose in (([post], HERE), ([post, person], near), ([post], near)):
        room = look(boxes, guard=guard, pose=pose)
    assert room.free == pytest.approx(0.38 - (0.3**2 - 0.26**2) ** 0.5, abs=0.04)


@pytest.mark.parametrize("step", [0.007, 0.02])
def test_a_fixed_box_that_slips_past_the_edge_of_a_noisy_view_is_remembered(step):
    guard, rng = ObstacleGuard(Body(radius=0.5, height=1.2), Safety(), 0.5, 0.3), np.random.default_rng(0)
    for x in np.arange(0.1, 0.6, step):
        view = view_of(DepthCamera(64, 48), (x, 0, 0), [[1.0, 0.4, 1.1, 0.6, 0, 1]])
        view.depth[:] *= rng.normal(1, 0.03, view.depth.shape)
        room = guard.look(Pose(x, 0.0, 0.0), view)
    assert room.free < 1.0 - x - 0.3 + 0.05  # Noise only brings it nearer.


def test_something_inside_the_circle_of_a_long_robot_forbids_a_turn():
    assert not look([box_ahead(HERE, 0.55, left=0.2)], radius=0.6).can_turn
    assert look([box_ahead(HERE, 0.75, left=0.2)], radius=0.6).can_turn


def test_a_low_camera_takes_the_floor_for_no_warning():
    def warns(boxes, knows_its_place):
        view = view_of(CAMERA, HERE, boxes)
        monitor = SafetyMonitor(Protocol(), view.mount if knows_its_place else None)
        return monitor.warning(view.depth, view.intrinsics)[0]

    assert (warns([], False), warns([], True), warns([box_ahead(HERE, 1.0)], True)) == (True, False, True)
