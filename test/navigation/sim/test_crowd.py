import math

import numpy as np
import pytest

from industrynav_ros.navigation.sim.reactions import attentive_people
from industrynav_ros.world.traffic import movers_at
from support.crowds import drive, track
from support.floors import block, floor, forklift, worker

AWAY = (38, 18, 0)
WALKER = worker((2, 10), (30, 10))
"""At 1.2 m/s. It is 0.4 m square, and the robot 0.6 m across."""
TRUCK = forklift((2, 10), (35, 10))
"""At 2.5 m/s. Its nose is 1 m ahead of its centre."""


@pytest.mark.parametrize("reactive", [True, False])
def test_undisturbed_movers_are_where_the_paper_has_them(reactive):
    world = floor(worker((2, 2), (8, 2), (8, 6)), forklift((14, 3), (24, 3), (24, 12), (14, 12), closed=True))
    truth, lines = drive(world, AWAY, 20, reactive=reactive)
    for line in lines[::7]:
        expected, found = movers_at(world, line["time"]).poses, np.array(line["movers"])
        assert found[:, :2] == pytest.approx(expected[:, :2], abs=1e-3)
        assert np.cos(found[:, 2] - expected[:, 2]) == pytest.approx(1, abs=1e-5)
    assert truth.delay == 0


def test_a_person_steps_round_a_robot_on_their_route_and_returns_to_it():
    truth, lines = drive(floor(WALKER), (10, 10, 0), 14)
    places = track(lines)
    assert not truth.contacts
    assert min(math.dist(place, (10, 10)) for place in places) > 0.3 + 0.2 + 0.15
    assert places[-1][1] == 10
    assert 0 < truth.delay < 1.5
    assert truth.delay == pytest.approx(14 - (places[-1][0] - 2) / 1.2, abs=0.02)


@pytest.mark.parametrize("aside", [-0.05, 0.0, 0.05])
def test_a_person_who_finds_the_robot_right_before_them_gets_round_it(aside):
    truth, lines = drive(floor(WALKER), (2.75, 10 + aside, 0), 6)
    assert not truth.contacts
    assert track(lines)[-1][0] > 6


def test_a_person_waits_where_there_is_no_room_to_pass():
    corridor = block(10, 10.9, 16, 0.4), block(10, 9.1, 16, 0.4)
    truth, lines = drive(floor(WALKER, *corridor), (10, 10, 0), 20)
    x, y = track(lines)[-1]
    assert not truth.contacts
    assert 8.9 < x < 9.6
    assert abs(y - 10) < 0.5
    assert truth.delay == pytest.approx(20 - (x - 2) / 1.2, abs=0.05)


@pytest.mark.parametrize("rules", [{"distracted": 1}, {"reactive": False}])
def test_who_does_not_look_walks_into_the_robot_halts_and_goes_back(rules):
    truth, lines = drive(floor(WALKER), (8, 10, 0), 12, **rules)
    assert [(c.kind, c.moving, c.at_fault) for c in truth.contacts] == [("person", "mover", False)]
    touched = next(line for line in lines if "contacts" in line)
    assert touched["time"] == pytest.approx((8 - 0.3 - 0.2 - 2) / 1.2, abs=0.11)
    assert track(lines)[-1][0] < 4.5
    assert truth.delay == pytest.approx(4, abs=0.4)


def test_a_person_does_not_see_a_robot_that_comes_from_behind():
    truth, _ = drive(floor(worker((4, 10), (30, 10))), (2, 10, 0), 2, speed=2.4)
    assert [(c.moving, c.at_fault) for c in truth.contacts][:1] == [("agent", True)]


@pytest.mark.parametrize(("top", "is_seen"), [(1.0, True), (3.0, False)])
def test_only_a_tall_thing_hides_a_robot_that_is_about_to_cross(top, is_seen):
    world = floor(worker((4, 10), (30, 10)), block(5, 7, 6, 4, top=top))
    _, lines = drive(world, (8.8, 5.2, math.pi / 2), 2, speed=1.2)
    assert (track(lines)[-1] != [6.4, 10]) == is_seen


def test_two_people_who_meet_head_on_pass_each_other_at_no_cost_to_the_robot():
    truth, lines = drive(floor(worker((2, 10), (22, 10)), worker((14, 10), (1, 10))), AWAY, 9)
    first, second = track(lines, 0), track(lines, 1)
    assert min(map(math.dist, first, second)) > math.hypot(0.4, 0.4)
    assert first[-1][0] > 11.5
    assert second[-1][0] < 4.5
    assert truth.delay == 0


def test_people_who_block_each_other_in_a_corridor_turn_back():
    corridor = block(10, 10.6, 20, 0.4), block(10, 9.4, 20, 0.4)
    _, lines = drive(floor(worker((2, 10), (18, 10)), worker((10, 10), (1, 10)), *corridor), AWAY, 13)
    first, second = track(lines, 0), track(lines, 1)
    assert min(map(math.dist, first, second)) > 0.4
    assert math.dist(first[-1], second[-1]) > 3


def test_a_vehicle_brakes_in_its_lane_and_waits():
    truth, lines = drive(floor(TRUCK), (15, 10, 0), 15)
    x, _ = track(lines)[-1]
    assert not truth.contacts
    assert {y for _, y in track(lines)} == {10}
    assert 0.3 < 15 - 0.3 - (x + 1) < 1
    assert truth.delay == pytest.approx(15 - (x - 2) / 2.5, abs=0.01)


def test_a_vehicle_cannot_stop_for_what_it_sees_too_late():
    """It covers 1.75 m while it reacts, and 1.56 m while it brakes."""
    near, _ = drive(floor(TRUCK), (2 + 1 + 0.3 + 3.1, 10, 0), 4)
    far, lines = drive(floor(TRUCK), (2 + 1 + 0.3 + 3.5, 10, 0), 4)
    assert [(c.kind, c.moving) for c in near.contacts] == [("vehicle", "mover")]
    assert not far.contacts
    assert track(lines)[7] == [2 + 0.7 * 2.5, 10]


def test_a_vehicle_passes_what_stands_beside_its_lane():
    truth, lines = drive(floor(TRUCK), (10, 10 + 0.5 + 0.3 + 0.15, 0), 6)
    assert (truth.contacts, truth.delay, track(lines)[-1]) == ((), 0, [17, 10])


def test_a_queue_behind_a_waiting_vehicle_is_delayed_by_the_robot_too():
    truth, lines = drive(floor(forklift((2, 10), (35, 10), offset=6), TRUCK), (20, 10, 0), 14)
    first, second = track(lines, 0)[-1][0], track(lines, 1)[-1][0]
    assert first - second > 2
    assert truth.delay == pytest.approx(28 - (first - 8) / 2.5 - (second - 2) / 2.5, abs=0.3)


def test_one_person_in_five_is_distracted_and_the_seed_says_who():
    is_person = np.array([True] * 10 + [False] * 3)
    draws = [attentive_people(is_person, 0.2, seed) for seed in range(20)]
    assert {int(attentive.sum()) for attentive in draws} == {8}
    assert len({attentive.tobytes() for attentive in draws}) > 10
    alone = [attentive_people(np.array([True]), 0.2, seed)[0] for seed in range(500)]
    assert sum(alone) == pytest.approx(400, abs=30)
