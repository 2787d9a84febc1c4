import math

import pytest

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.mapper import MapperPlanner
from support.drives import Drive, darkness
from support.floors import block, floor, worker

START, GOAL = Pose(2, 10, 0), Point(22.4, 10)
POCKET = floor(block(12, 10, 0.5, 8), block(9, 6, 6, 0.5), block(9, 14, 6, 0.5))


def drive(world, start=START, goal=GOAL, **settings):
    return Drive(MapperPlanner, world, start, goal, **settings)


def test_open_floor_takes_no_spare_step():
    assert drive(floor()).actions == ["forward"] * 8 + ["stop"]


@pytest.mark.parametrize(
    "settings",
    [{}, {"image_size": 32}, {"turn_deg": 45}, {"stride": 1.0}, {"camera": {"pitch_deg": 15, "height": 0.4}}],
    ids=str,
)
def test_it_goes_round_a_pocket_without_touching_it(settings):
    episode = drive(POCKET, **settings)
    assert (episode.arrived, episode.contacts) == (True, [])


def test_it_starts_from_any_heading():
    episode = drive(POCKET, Pose(6, 10, math.radians(160)), Point(21.2, 10))
    assert (episode.arrived, episode.contacts) == (True, [])


def test_it_remembers_an_empty_pallet_that_has_slipped_below_the_camera():
    episode = drive(floor(block(7.9, 10, 0.4, 1.2, top=0.14)))  # 0.6 m beyond the second stride.
    assert (episode.arrived, episode.contacts) == (True, [])


def test_it_walks_under_a_beam():
    assert len(drive(floor(block(12, 10, 1, 20, bottom=1.3))).steps) == 9


def test_it_uses_a_door_that_leaves_ten_centimetres_on_each_side():
    episode = drive(floor(block(11, 4.8, 1, 9.6), block(11, 15.2, 1, 9.6)))
    assert (len(episode.steps), episode.contacts) == (9, [])


def test_a_person_who_crosses_its_path_leaves_no_wall_behind():
    episode = drive(floor(worker((12, 5.2), (12, 19))))  # Dead ahead in the third frame.
    assert (episode.arrived, episode.contacts) == (True, [])
    assert episode.actions.count("forward") == 8


def test_it_learns_from_bumps_what_the_camera_misses():
    episode = drive(floor(block(12, 10, 0.5, 2)), Pose(2.41, 10, 0), eye=darkness)
    assert episode.arrived
    assert episode.bumps <= 4


def test_it_goes_round_a_place_where_it_is_always_vetoed():
    episode = drive(floor(), veto=lambda seen: seen.pose == START)
    assert episode.arrived
    assert [step.cause for step in episode.steps].count("veto") <= 3


def test_it_does_not_wait_for_ever_for_a_person_who_keeps_coming_back():
    assert drive(floor(worker((9.5, 10), (4, 10))), max_steps=30).arrived


def test_it_plans_no_forward_that_would_end_within_a_robots_gap_of_a_wall():
    world = floor(block(7.85, 10, 0.5, 3))  # 0.2 m beyond the body after the second stride.

    def reach(episode):
        return max(step.pose.x for step in episode.steps if abs(step.pose.y - 10) < 1 and step.pose.x < 7.6)

    goal = Point(7.1, 10)
    assert reach(drive(world, goal=goal, goal_radius=0.5)) == pytest.approx(7.1)
    assert reach(drive(world, goal=goal, goal_radius=0.5, gap=0.1)) == pytest.approx(7.1)
    wary = drive(world, goal=goal, goal_radius=0.5, gap=0.25)
    assert (wary.arrived, wary.contacts) == (True, [])
    assert abs(wary.steps[-1].pose.yaw) == pytest.approx(math.pi / 2)  # It came along the wall.
