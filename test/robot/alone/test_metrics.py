"""The running score of someone else's drive."""

import pickle

import pytest

from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.robot.alone.goals import PlacedGoal
from industrynav_ros.robot.alone.metrics import LiveScore
from industrynav_ros.robot.alone.settings import MetricsParameters


def bound_for(x, **rules):
    score = LiveScore(MetricsParameters(**rules))
    score.begin(PlacedGoal("g1", "odom", Point(x, 0)))
    return score


def move(score, x, seconds):
    stamp = round((100 + seconds) * 1e9)
    score.move(Sample(Odometry(Pose(x, 0, 0), 0, 0), stamp, "odom", 0.0), TransformTree())


def test_only_what_the_data_gives_is_scored_and_time_ends_on_arrival():
    score = bound_for(10, goal_radius=2)
    assert score.scores() == {}
    for x in range(5):
        move(score, x, 2 * x)
    assert score.scores() == {"path_length": 4, "SR": 0, "DR": 40, "time": 8, "mean_speed": 0.5}
    for x in (8, 9, 9):
        move(score, x, 2 * x)
    assert score.scores() == {"path_length": 9, "SR": 100, "DR": 90, "time": 16, "mean_speed": 0.5}


@pytest.mark.parametrize(("source", "felt"), [("collision", {}), ("bumper", {"contacts": 1, "safe_SR": 0})])
def test_a_contact_counts_once_and_only_a_bumper_tells_of_every_one(source, felt):
    score = bound_for(4, stride=1)
    move(score, 0, 0)
    move(score, 1.5, 1)
    for is_pressed in (True, True, False, True, False):
        score.note_contact(source, is_pressed)
    move(score, 3.5, 2)
    scores = score.scores()
    assert scores["CR"] == 25  # Two forwards up to the contact, and two after it.
    assert {name: scores[name] for name in scores.keys() & {"contacts", "safe_SR"}} == felt


def test_each_contact_counts_even_if_the_bumper_never_sends_a_release():
    score = bound_for(10)
    for second, x in enumerate((0, 0.2, 0.4, 2, 4)):
        move(score, x, second)
        score.note_contact("bumper", True)
    assert score.scores()["contacts"] == 3


def test_a_tremor_is_no_path_and_a_reset_begins_the_drive_again():
    score = bound_for(10)
    for tick in range(1001):
        move(score, 0.01 * (tick % 2), tick / 50)
    assert score.scores()["path_length"] == 0
    move(score, 5, 20.02)
    move(score, 6, 21)
    assert (score.scores()["path_length"], score.scores()["DR"]) == (1, 20)


def test_a_long_drive_takes_no_more_memory_than_a_short_one():
    score, sizes = bound_for(1e6), []
    for tick in range(3000):
        move(score, tick / 10, tick / 10)
        score.note_frame(tick % 4 == 0)
        score.note_contact("bumper", tick % 2 == 0)
        sizes += [len(pickle.dumps(score))] if tick in (299, 2999) else []
    assert sizes[1] < sizes[0] + 20
    assert (score.scores()["WR"], score.scores()["contacts"]) == (25, 1500)
