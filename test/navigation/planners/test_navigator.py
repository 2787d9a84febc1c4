"""The navigator's routes, for a robot that is put 1.2 m towards each waypoint every second."""

import math

import numpy as np
import pytest

from industrynav_ros.control.footprint import Footprint
from industrynav_ros.control.intents import Waypoint
from industrynav_ros.control.stops import Safety
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.base import Observation, PlannerContext
from industrynav_ros.navigation.planners.navigator import NavigatorPlanner
from industrynav_ros.navigation.planners.navigator_route import RouteFinder
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import Agent
from support.driving import EYE_LEVEL, LARGE, box, map_of, scan_of
from support.scene import Scene

GOAL = Point(9.0, 0.0)
HALL = [[-4, -7, 13, -6, 0, 2], [-4, 6, 13, 7, 0, 2], [-4, -7, -3, 7, 0, 2], [12, -7, 13, 7, 0, 2]]
CUP = [[5, -3, 5.2, 3, 0, 2], [2, 2.8, 5, 3, 0, 2], [2, -3, 5, -2.8, 0, 2]]
"""It opens towards the start."""
WALL = [[5, -6, 5.2, 6, 0, 2]]


def walked(boxes, floor_map, goal=GOAL, stride=1.2, held=0):
    """The places that it went through, and why it gave up, if it did."""
    finder, pose, places = RouteFinder(LARGE, goal_radius=0.5, reach=1.3), Pose(0.0, 0.0, 0.0), []
    for second in range(120):
        view = Scene(boxes, EYE_LEVEL, size=(32, 24)).view(pose)
        found = finder.next_waypoint(second, pose, goal, view, scan_of(pose, boxes), floor_map)
        if not isinstance(found, Waypoint):
            return places, found
        length = math.hypot(found.ahead, found.left)
        assert length <= 1.3
        pose = pose.turned(math.atan2(found.left, found.ahead)).moved(min(length, stride) * (second >= held))
        places.append(pose.point)
        if pose.distance_to(goal) < 0.5:
            return places, None
    pytest.fail("It neither arrived nor gave up.")


@pytest.mark.parametrize("has_map", [True, False])
def test_it_goes_round_a_dead_end(has_map):
    """By the corners, and about 1 m clear of them, the way is some 13 m long."""
    places, reason = walked(HALL + CUP, map_of(HALL + CUP) if has_map else None)
    assert reason is None
    assert len(places) <= 14
    assert all(abs(y) > 3.3 for x, y in places if 2 < x < 5.2)


def test_it_goes_round_what_the_map_lacks_once_that_has_stood_for_a_while():
    places, reason = walked([*HALL, [6.5, -3, 6.7, 3, 0, 2]], map_of(HALL))
    assert reason is None
    assert max(abs(y) for _, y in places) > 3.3


@pytest.mark.parametrize(
    ("boxes", "reason"),
    [
        (WALL, "The map has no way to the goal that is 0.75 m wide."),
        (
            [[5, -6, 5.2, -0.3, 0, 2], [5, 0.3, 5.2, 6, 0, 2]],
            "The map has no way to the goal that is 0.75 m wide.",
        ),
        ([box(9, 0, 1.5)], "On the map, the goal lies inside an obstacle."),
    ],
)
def test_it_gives_up_at_once_where_the_map_shows_no_way(boxes, reason):
    assert walked(HALL + boxes, map_of(HALL + boxes)) == ([], reason)


@pytest.mark.parametrize(
    ("has_map", "reason"),
    [
        (True, "Things that are not on the map have blocked every way to the goal for 20 s."),
        (False, "The robot has explored, and found no way to the goal that is 0.75 m wide."),
    ],
)
def test_it_waits_and_then_gives_up_where_it_sees_that_there_is_no_way(has_map, reason):
    places, given = walked(HALL + WALL, map_of(HALL) if has_map else None)
    assert given == reason
    assert 20 <= len(places) < 45


def test_it_gives_up_if_the_robot_never_gets_on():
    assert walked(HALL, map_of(HALL), stride=0.0)[1].startswith("The robot got stuck")


def test_it_tries_its_only_door_again_after_being_held_up_before_it():
    boxes = [*HALL, [1, -6, 1.2, -0.6, 0, 2], [1, 0.6, 1.2, 6, 0, 2]]
    assert walked(boxes, map_of(boxes), held=15)[1] is None


@pytest.mark.parametrize(("side_gap", "gives_up"), [(0.05, False), (0.4, True)])
def test_a_long_robot_is_routed_through_a_door_by_its_own_width_and_side_gap(side_gap, gives_up):
    """It is 0.5 m wide and the door 1.2 m, but the circle round it is 1.12 m."""
    boxes, start = [*HALL, [5, -6, 5.2, -0.6, 0, 2], [5, 0.6, 5.2, 6, 0, 2]], Pose(0.0, 0.0, 0.0)
    cart = Footprint(polygon=[[0.5, 0.25], [0.5, -0.25], [-0.5, -0.25], [-0.5, 0.25]])
    rules, safety = Protocol(preset="industrial", body=cart.body), Safety(side_gap=side_gap)
    planner = NavigatorPlanner(PlannerContext(rules, Agent(), 0, footprint=cart, safety=safety))
    view = Scene(boxes, EYE_LEVEL, size=(32, 24)).view(start)
    seen = Observation(0, start, GOAL, None, view.depth, view.intrinsics, view.mount, map=map_of(boxes))
    assert planner.decide(seen).gives_up is gives_up


def test_a_short_trip_is_planned_on_a_map_of_two_kilometres():
    cells = np.broadcast_to(False, (40_000, 40_000))
    assert walked([], OccupancyMap(cells, Point(-1000.0, -1000.0), 0.05))[1] is None
