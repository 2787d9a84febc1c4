"""The body has a radius of 0.3 m, and a forward is 2.55 m in 2 s, which is 1.275 m/s."""

import math

import pytest

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Truth
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.world.contacts import Contact
from industrynav_ros.world.states import MoverSettings
from support.floors import block, floor, forklift, worker

START = Pose(5, 5, 0)
FROZEN = Protocol(movers=MoverSettings(frozen=True))


def started(*parts, start=START, protocol=None, seed=0):
    simulator = Simulator(floor(*parts), protocol or Protocol())
    simulator.reset(start, seed)
    return simulator


def test_the_four_actions_move_the_body_and_each_takes_two_seconds():
    simulator = started()
    for action in (Action.FORWARD, Action.TURN_LEFT, Action.FORWARD, Action.STOP, *[Action.TURN_RIGHT] * 2):
        outcome = simulator.step(action)
        assert (outcome.result, outcome.truth) == (Result.DONE, Truth(duration=2, counts_standing=True))
    assert (simulator.pose, simulator.time) == (Pose(7.55, 7.55, -math.pi / 2), 12)


def test_a_blocked_forward_stops_a_centimetre_short_of_even_a_thin_wall():
    simulator = started(block(7.0005, 5, 0.001, 4))
    outcome = simulator.step(Action.FORWARD)
    assert simulator.pose.x == pytest.approx(6.69)
    assert outcome.result == Result.BLOCKED
    assert outcome.truth.contacts == (Contact("structure", "crate", "agent"),)


def test_a_corner_stops_the_body_where_its_circle_meets_it():
    simulator = started(block(8, 6.18, 2, 2))  # The corner (7, 5.18) makes a triangle of 0.18, 0.24 and 0.3.
    simulator.step(Action.FORWARD)
    assert simulator.pose.x == pytest.approx(7 - 0.24 - 0.01)


def test_a_body_at_a_wall_can_slide_along_it_but_not_push_into_it():
    simulator = started(block(8, 10, 2, 20))
    for action in (Action.FORWARD, Action.FORWARD, Action.TURN_LEFT):
        simulator.step(action)
    assert simulator.step(Action.FORWARD).truth.contacts == ()
    assert simulator.pose.point == pytest.approx((6.69, 7.55))


def test_a_touch_in_the_last_twentieth_of_a_stride_is_a_contact_but_not_blocked():
    outcome = started(block(8.8, 5, 2, 2)).step(Action.FORWARD)
    assert (outcome.result, len(outcome.truth.contacts)) == (Result.DONE, 1)


def test_the_body_passes_under_a_beam_but_not_over_a_pallet():
    assert started(block(7, 5, 1, 4, bottom=1.25)).step(Action.FORWARD).result == Result.DONE
    assert started(block(7, 5, 1, 4, top=0.14)).step(Action.FORWARD).result == Result.BLOCKED


def test_the_bounds_are_a_wall():
    simulator = started(start=Pose(1, 5, math.pi))
    assert simulator.step(Action.FORWARD).truth.contacts[0].label == "boundary"
    assert simulator.pose.x == pytest.approx(0.31)


@pytest.mark.parametrize(
    ("pose", "cause"),
    [
        (Pose(10, 10, 0), "overlaps a crate"),
        (Pose(12.2, 10, 0), "overlaps a crate"),
        (Pose(-3, 5, 0), "leaves the floor"),
        (Pose(math.nan, 5, 0), "leaves the floor"),
        (Pose(20, 5, 0), "overlaps a forklift"),
    ],
)
def test_a_place_without_room_is_refused(pose, cause):
    simulator = started(block(10, 10, 4, 4), forklift((20, 5), (30, 5)))
    with pytest.raises(InputError, match=cause):
        simulator.reset(pose)
    assert simulator.pose == START


def test_a_start_is_wrapped_and_takes_no_time():
    simulator = started()
    simulator.reset(Pose(9, 9, 1.5 * math.pi))
    assert (simulator.pose, simulator.time) == (Pose(9, 9, -math.pi / 2), 0)


def test_a_vehicle_that_touches_a_standing_body_halts_for_four_seconds_and_backs_away():
    simulator = started(forklift((10.06, 5), (1, 5)))  # 3.75 m to go at 2.5 m/s: it touches at 1.5 s.
    assert simulator.step(Action.STOP).truth.contacts == (Contact("vehicle", "forklift", "mover"),)
    assert simulator.step(Action.STOP).truth.contacts == ()
    assert simulator.movers[0].pose.x == pytest.approx(6.31, abs=0.011)
    simulator.step(Action.STOP)
    assert simulator.movers[0].pose.x == pytest.approx(6.31 + 0.5 * 2.5, abs=0.025)
    assert abs(simulator.movers[0].pose.yaw) == pytest.approx(math.pi)
    assert simulator.pose == START


def test_a_person_turns_round_after_a_halt_and_at_the_end_of_a_route():
    simulator = started(worker((1, 5), (9, 5)), worker((1, 9), (6, 9)))  # The first touches at 2.9 s.
    facing = []
    for _ in range(4):
        simulator.step(Action.STOP)
        facing.append([round(math.cos(mover.pose.yaw)) for mover in simulator.movers])
    assert facing == [[1, 1], [1, 1], [1, -1], [-1, -1]]


def test_a_vehicle_that_crosses_between_two_poses_is_not_missed():
    simulator = started(forklift((6.5, 2), (6.5, 18)))  # Clear of the body both at 0 s and at 2 s.
    outcome = simulator.step(Action.FORWARD)
    assert (outcome.result, outcome.truth.contacts[0].kind) == (Result.BLOCKED, "vehicle")


def test_meeting_head_on_stops_both():
    simulator = started(worker((7.985, 5), (1, 5)))  # 2.475 m close at 2.475 m/s.
    assert simulator.step(Action.FORWARD).truth.contacts == (Contact("person", "worker", "both"),)
    assert simulator.pose.x == pytest.approx(6.275, abs=0.01)


def test_a_person_who_is_run_into_from_behind_walks_on():
    simulator = started(worker((5.55, 5), (30, 5)))
    assert simulator.step(Action.FORWARD).truth.contacts == (Contact("person", "worker", "agent"),)
    assert simulator.movers[0].pose.x == pytest.approx(5.55 + 2.4)


def test_a_frozen_mover_stays_and_blocks():
    simulator = started(forklift((8, 5), (30, 5)), protocol=FROZEN)
    assert simulator.step(Action.FORWARD).result == Result.BLOCKED
    assert simulator.pose.x == pytest.approx(6.69, abs=0.011)
    assert simulator.movers[0].pose.x == pytest.approx(8)


def test_the_world_moves_on_while_the_body_waits():
    simulator = started(worker((1, 9), (39, 9)))
    assert simulator.step(Action.FORWARD, wait=9.5).truth.duration == 11.5
    assert (simulator.pose.x, simulator.movers[0].pose.x) == pytest.approx((7.55, 1 + 1.2 * 11.5))


def test_clearance_and_time_near_a_passing_person():
    truth = started(worker((1, 5.8), (39, 5.8))).step(Action.STOP, wait=6).truth
    # The person's near side passes 0.6 m from the body's centre, and is 0.4 m long.
    assert truth.person_clearance == pytest.approx(0.3)
    assert truth.intimate_time == pytest.approx((0.4 + 2 * math.sqrt(0.75**2 - 0.6**2)) / 1.2, abs=0.005)
    assert truth.personal_time == pytest.approx((0.4 + 2 * math.sqrt(1.5**2 - 0.6**2)) / 1.2, abs=0.005)
    assert truth.time_to_collision is None


def test_time_to_collision_is_the_last_gap_over_the_closing_speed():
    truth = started(forklift((25, 5), (1, 5))).step(Action.FORWARD).truth
    assert truth.time_to_collision == pytest.approx((20 - 1.3) / 3.775 - 2, abs=1e-3)
    assert truth.person_clearance is None


def test_the_seed_matters_only_to_shuffled_movers_which_start_clear_of_the_body():
    def first_x(seed, shuffled):
        protocol = Protocol(movers=MoverSettings(shuffled=shuffled))
        return started(worker((12, 5), (1, 5)), protocol=protocol, seed=seed).movers[0].pose.x

    assert first_x(1, False) == first_x(2, False) == pytest.approx(12)
    places = [first_x(seed, True) for seed in range(20)]
    assert len(set(places)) == 20
    assert places[3] == first_x(3, True)
    assert min(abs(x - 5) for x in places) >= 2.5


def test_shuffled_movers_leave_time_to_get_out_of_their_lane():
    for seed in range(20):
        simulator = started(
            forklift((38, 5), (2, 5)), protocol=Protocol(movers=MoverSettings(shuffled=True)), seed=seed
        )
        assert simulator.step(Action.STOP, wait=4).truth.contacts == ()
