from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.control.footprint import Footprint
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionResult, Answer, Command, EpisodeState
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Ending, Episode
from industrynav_ros.navigation.report.spectator import Spectator

GREEN, AMBER, RED = (20, 179, 104), (240, 180, 41), (255, 90, 71)
TASK = Episode("yard", "t1", 1, 0, Pose(2, 3, 0), Point(17, 3), Protocol())
RUNNING = EpisodeState(TASK.id, "row", "running", TASK, TASK.protocol.mount)
CRASH = (
    Answer("action", Action.FORWARD, "The way looks clear."),
    Command(0, Action.FORWARD, Action.FORWARD, Cause.PLANNER),
    Pose(4, 3, 0),
    ActionResult(0, Action.FORWARD, Result.BLOCKED),
    SafetyStatus(True, 0.31, True, False),
)


def watching(*news, frame=None):
    spectator = Spectator(frame)
    for value in (RUNNING, TASK.start, np.zeros((64, 64, 3), np.uint8), *news):
        spectator.hear(value)
    return spectator


def shown(spectator):
    (_, shapes), (_, picture) = spectator.posts()
    return {shape.group: shape for shape in shapes}, picture


def test_the_region_is_drawn_where_the_rule_has_it_and_turns_amber_with_a_red_frame_on_a_crash():
    calm, crashed = shown(watching())[1], shown(watching(*CRASH))[1]
    for row, column in ((352, 320), (512, 80), (512, 560)):  # 55% and 80% down; 12% and 88% across.
        assert (tuple(calm[row, column]), tuple(crashed[row, column])) == (GREEN, AMBER)
    assert (tuple(calm[2, 2]), tuple(crashed[2, 2])) == ((0, 0, 0), RED)


def test_a_polygon_is_drawn_as_it_is_and_a_collision_at_its_front():
    spectator = Spectator("odom", Footprint(polygon=[[0.4, 0.3], [0.4, -0.3], [-0.9, 0]]))
    for value in (RUNNING, TASK.start, np.zeros((64, 64, 3), np.uint8), *CRASH):
        spectator.hear(value)
    (_, shapes), _ = spectator.posts()
    rings = [shape.points for shape in shapes if (shape.group, shape.kind) == ("body", "line")]
    assert rings == [[(0.4, 0.3), (0.4, -0.3), (-0.9, 0), (0.4, 0.3)]] * 2
    assert shown(spectator)[0]["collisions"].pose.point == pytest.approx((4.4, 3))


def test_a_collision_is_marked_once_at_the_front_of_the_body():
    spectator = watching(*CRASH, *CRASH)
    (mark,) = [shape for shape in spectator.posts()[0][1] if shape.group == "collisions"]
    assert mark.pose.point == pytest.approx((4.3, 3))
    assert shown(spectator)[0]["trail"].points == [(2, 3), (4, 3)]
    caption = spectator.caption
    assert (caption.deed, caption.reasoning) == ("Step 1: forward, blocked", "The way looks clear.")
    assert caption.facts == "Collision in step 1. Warning. Nearest 0.3 m"


@pytest.mark.parametrize("text", ["Left is free.", "x" * 10**6, "word " * 10**5, "\0\x1b[31m 倉庫 \ud800"])
def test_any_reasoning_is_lettered_below_the_camera(text):
    silent, told = shown(watching())[1], shown(watching(Answer("action", Action.STOP, text)))[1]
    assert silent.shape == told.shape
    assert np.nonzero(silent != told)[0].min() > 640


def test_an_end_stays_on_show_until_the_next_episode_has_begun():
    other = replace(RUNNING, id="next", task=replace(TASK, goal=Point(1, 1)))
    spectator = watching(*CRASH, replace(RUNNING, state="ended", ending=Ending("budget")), other)
    assert (spectator.caption.deed, shown(spectator)[0]["goal"].pose.point) == (
        "Ended: out of steps",
        (17, 3),
    )
    spectator.hear(ActionResult(-1, None, Result.DONE))
    shapes = shown(spectator)[0]
    assert (set(shapes), shapes["goal"].pose.point) == ({"body", "warning", "goal"}, (1, 1))


def test_a_robot_is_drawn_in_its_odometrys_frame_and_its_goal_in_the_episodes():
    shapes = shown(watching(*CRASH, frame="r1/odom"))[0]
    assert (shapes["body"].frame, shapes["body"].pose, shapes["goal"].frame) == ("r1/odom", (4, 3, 0), "map")
