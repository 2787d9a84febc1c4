import math
from collections import deque

import pytest

from industrynav_ros.control.actions import Action
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.proof import shortest_length, solve
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.world.states import MoverSettings
from support.floors import block, floor, forklift, worker

START, GOAL = Pose(2, 2, 0), Point(12.2, 2)  # Four strides apart.
F, L, R, S = Action.FORWARD, Action.TURN_LEFT, Action.TURN_RIGHT, Action.STOP


def replay(world, protocol, start, actions, seed=0):
    simulator = Simulator(world, protocol)
    simulator.reset(start, seed)
    return [
        contact for action in actions for contact in simulator.step(action).truth.contacts
    ], simulator.pose


def test_open_floor_takes_the_strides_and_a_closing_stop():
    solution = solve(floor(), Protocol(), START, GOAL)
    assert solution == (F, F, F, F, S)
    assert shortest_length(floor(), Protocol(), START, GOAL) == 10.2


def test_a_wall_adds_a_stride_out_a_stride_back_and_three_turns():
    world = floor(block(6, 1.5, 0.5, 3))
    assert len(solve(world, Protocol(), START, GOAL)) == 4 + 2 + 3 + 1
    assert shortest_length(world, Protocol(), START, GOAL) == 15.3


def test_the_budget_includes_the_closing_stop():
    assert solve(floor(), Protocol(max_steps=5), START, GOAL)
    assert solve(floor(), Protocol(max_steps=4), START, GOAL) is None


@pytest.mark.parametrize(("width", "proved"), [(0.82, True), (0.78, False)])
def test_a_door_must_leave_ten_centimetres_on_each_side(width, proved):
    world = floor(block(6, 1 - width / 2, 0.5, 2), block(6, 3 + width / 2, 0.5, 2), size=(14, 4))
    assert bool(solve(world, Protocol(), START, GOAL)) == proved
    assert shortest_length(world, Protocol(), START, GOAL) == 10.2


@pytest.mark.parametrize(("gap", "proved"), [(0.16, True), (0.14, False)])
def test_a_mover_must_be_passed_at_fifteen_centimetres(gap, proved):
    world = floor(worker((6, 2.5 + gap), (9, 2.5 + gap)), size=(14, 4))
    assert bool(solve(world, Protocol(movers=MoverSettings(frozen=True)), START, GOAL)) == proved


def test_a_goal_between_whole_strides_is_out_of_reach_even_on_open_floor():
    middle = Point(2 + 2.55 * 1.5, 2 + 2.55 * 1.5)
    assert solve(floor(), Protocol(max_steps=1_000_000), START, middle) is None
    assert shortest_length(floor(), Protocol(), START, middle) is None


def test_the_route_waits_for_a_crossing_vehicle():
    walls = [block(x, 12, length, 17) for x, length in ((2.5, 5), (10.5, 7))]
    world = floor(*walls, forklift((6, 9.5), (6, 1.1)), size=(14, 20))  # It is at y = 2 after 3 s.
    assert replay(world, Protocol(), START, (F, F, F, F, S))[0]
    solution = solve(world, Protocol(), START, GOAL)
    assert len(solution) > 5
    assert solution.count(F) == 4
    assert replay(world, Protocol(), START, solution) == ([], Pose(12.2, 2, 0))


def test_the_closing_stop_is_free_of_contact_too():
    world = floor(worker((12.2, 13.4), (12.2, 0.5)))  # It nears the goal at 9 s, during the fifth step.
    assert replay(world, Protocol(), START, (F, F, F, F))[0] == []
    solution = solve(world, Protocol(), START, GOAL)
    assert len(solution) > 5
    assert replay(world, Protocol(), START, solution)[0] == []


def fewest_steps_by_trial(world, goal):
    """Breadth-first through the simulator itself."""
    queue, seen = deque([()]), set()
    while True:
        actions = queue.popleft()
        contacts, pose = replay(world, Protocol(), START, actions)
        if contacts or (pose, len(actions)) in seen:
            continue
        seen.add((pose, len(actions)))
        if pose.distance_to(goal) > 1.5:
            queue += [(*actions, action) for action in Action]
        elif not replay(world, Protocol(), START, (*actions, S))[0]:
            return len(actions) + 1


def test_no_sequence_of_actions_is_shorter_than_the_proof():
    world = floor(block(5.8, 2, 0.4, 2), forklift((4.55, 12), (4.55, 1)), size=(9, 14))
    goal = Point(7.1, 4.55)
    assert len(solve(world, Protocol(), START, goal)) == fewest_steps_by_trial(world, goal)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"turn_deg": 45},
        {"turn_deg": 60},
        {"turn_deg": 37.3},
        {"stride": 0.7, "goal_radius": 0.5},
        {"movers": {"shuffled": True}},
        {"movers": {"frozen": True}},
    ],
    ids=str,
)
def test_a_proof_from_any_heading_replays_without_contact(settings):
    traffic = forklift((5, 9), (30, 9), (30, 3), (18, 3)), worker((9, 1), (9, 19)), worker((22, 19), (22, 1))
    world, protocol = floor(block(13, 5, 1, 6), *traffic), Protocol(**settings)
    start, goal = Pose(3, 4, math.radians(17)), Point(24.9, 10.8)
    contacts, pose = replay(world, protocol, start, solve(world, protocol, start, goal, seed=5), seed=5)
    assert contacts == []
    assert pose.distance_to(goal) <= protocol.goal_radius
