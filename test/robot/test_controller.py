"""Driving and stopping, in simulated time, on a base that is 5% slow and 100 ms late."""

import math
from itertools import pairwise

import numpy as np
import pytest

from industrynav_ros.control.stops import Stop
from industrynav_ros.core.readings import Contacts
from industrynav_ros.robot.drivers import Limits
from support.bench import Bench
from support.room import RADIUS, Chassis, box_ahead

FAST = Limits(speed=1.0, acceleration=1.5, turn_speed=1.9, turn_acceleration=4)


def assert_within(limits, sent):
    assert max(abs(speed) for _, speed, _ in sent) <= limits.speed
    assert max(abs(turn) for _, _, turn in sent) <= limits.turn_speed
    for before, after in pairwise([(sent[0][0] - 0.03, 0, 0), *sent]):
        elapsed, speed, turn = np.subtract(after, before)
        assert abs(speed) <= limits.acceleration * elapsed + 1e-9
        assert abs(turn) <= limits.turn_acceleration * elapsed + 1e-9


@pytest.mark.parametrize("limits", [Limits(), FAST], ids=["default", "fast"])
@pytest.mark.parametrize("stride", [0.1, 0.5, 2.55])
def test_a_stride_ends_within_3_cm_and_keeps_to_the_limits(limits, stride):
    bench = Bench(limits=limits, stride=stride)
    assert bench.do("forward").result == "done"
    bench.run(1)
    wanted = (1 + stride * math.cos(math.radians(37)), -2 + stride * math.sin(math.radians(37)))
    assert math.dist(bench.chassis.pose[:2], wanted) < 0.03
    assert_within(limits, bench.sent)


@pytest.mark.parametrize("limits", [Limits(), FAST], ids=["default", "fast"])
@pytest.mark.parametrize(("action", "degrees"), [("turn_left", 90), ("turn_right", -15), ("turn_left", 180)])
def test_a_turn_ends_within_2_degrees_and_keeps_to_the_limits(limits, action, degrees):
    bench = Bench(limits=limits, turn_deg=abs(degrees))
    assert bench.do(action).result == "done"
    bench.run(1)
    assert math.degrees(bench.chassis.pose[2]) == pytest.approx(37 + degrees, abs=2)
    assert_within(limits, bench.sent)


def test_odometry_that_jitters_still_comes_to_rest():
    bench = Bench(Chassis())
    bench.order("forward")
    for tick in range(160):
        bench.slip = 0.006 * (-1) ** tick
        bench.run(0.05)
    assert [done.result for done in bench.results] == ["done"]
    assert bench.chassis.pose[0] == pytest.approx(0.5, abs=0.03)


def test_a_base_that_pulls_to_one_side_is_steered_straight():
    class Pulling(Chassis):
        def command(self, now, speed, turn_speed):
            super().command(now, speed, turn_speed + 0.1 * speed)

    bench = Bench(Pulling(), stride=2)  # Unsteered, it would end 20 cm to the left.
    bench.do("forward")
    assert math.dist(bench.chassis.pose[:2], (2, 0)) < 0.03


FAULTS = [
    # What breaks, the cause, the result, and the seconds within which zero is commanded.
    (lambda b: b.boxes.append(box_ahead(b.chassis.pose, 0.6)), "obstacle", "halted", 0.1),
    (lambda b: setattr(b, "spoil", lambda depth: depth.fill(-np.inf)), "obstacle", "halted", 0.1),
    (lambda b: setattr(b, "spoil", lambda depth: depth.fill(np.nan)), "blind", "halted", 0.1),
    (lambda b: setattr(b, "has_depth", False), "stale_depth", "halted", 0.52),
    (lambda b: setattr(b, "has_odometry", False), "stale_odometry", "halted", 0.52),
    (lambda b: setattr(b, "has_monitor", False), "node_lost", "halted", 0.52),
    (lambda b: setattr(b, "outside", Stop.NO_BASE), "no_base", "halted", 0.01),
    (lambda b: setattr(b, "outside", Stop.RIVAL), "rival", "halted", 0.01),
    (lambda b: setattr(b, "slip", -0.3), "odometry_jump", "halted", 0.05),
    (lambda b: setattr(b, "contacts", Contacts(estop=True)), "estop", "halted", 0.01),
    (lambda b: setattr(b, "contacts", Contacts(hazard="cliff")), "cliff", "halted", 0.01),
    (lambda b: setattr(b, "contacts", Contacts(hazard="wheel_drop")), "wheel_drop", "halted", 0.01),
    (lambda b: setattr(b, "contacts", Contacts(docked=True)), "docked", "halted", 0.01),
    (lambda b: setattr(b, "contacts", Contacts(bumper=True)), "bumper", "blocked", 0.01),
    (lambda b: setattr(b.chassis, "gain", 0.0), "stall", "blocked", 1.2),
    (lambda b: setattr(b.chassis, "gain", -1.0), "stall", "blocked", 1.2),
]


@pytest.mark.parametrize(("breaks", "cause", "result", "seconds"), FAULTS, ids=[fault[1] for fault in FAULTS])
def test_each_fault_ends_a_forward_with_zero_velocity_and_its_name(breaks, cause, result, seconds):
    bench = Bench(stride=1.0)
    bench.order("forward")
    bench.run(1)
    assert bench.chassis.velocity[0] > 0.15
    breaks(bench)
    bench.run(seconds)
    stopped = len(bench.sent) - 1
    done = bench.finish()
    bench.run(1)
    assert (done.stop, done.result) == (cause, result)
    assert {command[1:] for command in bench.sent[stopped:]} == {(0, 0)}
    assert bench.chassis.velocity == (0, 0)


def test_a_base_that_veers_off_or_ignores_zero_is_a_fault():
    class Swapped(Chassis):
        def command(self, now, speed, turn_speed):
            super().command(now, speed, 3 * speed)

    class Deaf(Chassis):
        def command(self, now, speed, turn_speed):
            super().command(now, max(speed, self.commanded[0]), 0)

    for chassis in (Swapped(), Deaf()):
        bench = Bench(chassis)
        done = bench.do("forward")
        assert (done.stop, done.result, bench.sent[-1][1:]) == ("off_course", "fault", (0, 0))


def test_a_computer_that_stalls_for_seconds_as_it_brakes_does_not_blame_the_base():
    bench = Bench(stride=3)
    bench.order("forward")
    bench.run(1)
    bench.outside = Stop.NODE_LOST
    bench.run(0.01)
    bench.now += 4
    assert bench.finish().stop == "node_lost"


@pytest.mark.parametrize(
    ("contacts", "cause"), [(Contacts(estop=True), "estop"), (Contacts(bumper=True), "bumper")]
)
def test_a_stop_that_also_cuts_odometry_is_reported_and_zero_goes_on(contacts, cause):
    bench = Bench(stride=3)
    bench.order("forward")
    bench.run(1)
    bench.contacts, bench.has_odometry = contacts, False
    bench.run(2)
    assert [done.stop for done in bench.results] == [cause]
    assert bench.sent[-1] == pytest.approx((bench.now, 0, 0), abs=0.05)


def test_releasing_the_emergency_stop_does_not_start_the_robot_again():
    bench = Bench()
    bench.contacts = Contacts(estop=True)  # While the planner thinks.
    bench.run(0.01)
    bench.contacts = Contacts()
    bench.run(2)
    assert (bench.do("turn_left").stop, bench.sent) == ("estop", [])
    for rules in (bench.base, bench.monitor):
        rules.end()
        rules.begin()
    bench.run(0.1)
    assert bench.do("turn_left").result == "done"


def test_a_decision_is_void_once_someone_has_moved_the_robot():
    bench = Bench()
    bench.chassis.command(bench.now, 0.0, 0.5)
    bench.run(1)
    bench.chassis.command(bench.now, 0.0, 0.0)
    bench.run(1)
    assert (bench.do("forward").stop, bench.sent) == ("moved", [])
    assert bench.do("forward").result == "done"


def test_a_base_that_was_frozen_does_not_carry_on():
    bench = Bench(stride=1.0)
    bench.order("forward")
    bench.run(1)
    bench.base.hear(bench.now + 0.6, bench.monitor.clearance(Contacts(), 0, 0))
    assert bench.base.step(bench.now + 0.6) == (0, 0)
    assert bench.base.stopped_by == "node_lost"


def test_zero_is_repeated_until_odometry_shows_it_obeyed_and_then_the_topic_is_left_to_others():
    bench = Bench(stride=1.0)
    bench.order("forward")
    bench.run(1)
    bench.has_odometry = False
    bench.finish()
    bench.run(5)
    assert bench.sent[-1] == (pytest.approx(bench.now, abs=0.05), 0, 0)
    bench.has_odometry = True
    bench.run(1)
    bench.sent.clear()
    assert bench.do("stop").result == "done"
    bench.run(5)
    assert bench.sent == []


@pytest.mark.parametrize(("silence", "goes_on"), [(1.2, True), (3.0, False)])
def test_a_hardware_stop_that_silences_the_base_is_not_undone_by_its_release(silence, goes_on):
    bench = Bench(stride=1.0)
    bench.order("forward")
    bench.run(1)
    bench.has_odometry = False
    bench.run(silence)
    bench.has_odometry = True
    bench.run(2)
    assert bench.do("forward").stop == (None if goes_on else "stale_odometry")
    bench.base.end()
    bench.base.begin()
    assert bench.do("turn_left").result == "done"


def test_a_gap_in_odometry_while_our_own_process_was_frozen_is_no_hardware_stop():
    bench = Bench(stride=3.0)
    bench.order("forward")
    bench.run(1)
    bench.now += 3.0
    assert bench.finish().result == "halted"
    assert bench.do("turn_left").result == "done"


def test_a_contact_while_braking_is_a_collision():
    bench = Bench(stride=1.0)
    bench.order("forward")
    bench.run(1)
    bench.boxes.append(box_ahead(bench.chassis.pose, 0.6))
    bench.run(0.15)
    bench.contacts = Contacts(bumper=True)
    assert bench.finish().result == "blocked"


def test_a_base_whose_clock_is_behind_is_driven_and_its_stall_is_a_collision():
    bench = Bench()
    bench.skew = 2.0
    assert bench.do("forward").result == "done"
    bench.chassis.gain = 0.0
    assert bench.do("forward").result == "blocked"


@pytest.mark.parametrize("delay", [0.8, 2.0, 5.0])
def test_odometry_that_is_as_late_as_its_stamps_say_ends_all_motion_within_the_gap(delay):
    bench = Bench(Chassis())
    bench.skew = bench.odometry_delay = delay
    results = [bench.do("forward") for _ in range(3)]
    assert {(done.stop, done.result) for done in results} == {("stale_odometry", "halted")}
    assert bench.chassis.pose[0] < 0.25


@pytest.mark.parametrize("distance", [0.3, 0.4])
def test_the_way_is_free_again_once_a_person_who_filled_the_view_has_left(distance):
    """While the robot brakes, their flanks slip out of view."""
    bench = Bench(Chassis())
    bench.order("forward")
    bench.run(1)
    bench.boxes.append(box_ahead(bench.chassis.pose, distance + 0.4, half=0.3, top=1.7))
    assert [bench.finish().stop, bench.do("forward").stop] == ["obstacle"] * 2
    bench.boxes.clear()
    bench.run(0.3)
    assert bench.do("forward").result == "done"


def test_a_person_who_strolls_across_the_way_leaves_nothing_behind():
    bench = Bench(Chassis())
    bench.order("forward")
    bench.run(1)
    for y in np.arange(-0.8, 1.0, 0.06):
        bench.boxes[:] = [[0.66, y - 0.2, 0.96, y + 0.2, 0, 1.7]]
        bench.run(0.1)
    assert [bench.finish().stop, bench.do("forward").result] == ["obstacle", "done"]


def test_a_dry_run_sends_nothing_even_on_the_dock():
    bench = Bench(dry_run=True)
    bench.contacts = Contacts(docked=True, estop=True)
    assert [bench.do(action).stop for action in ("forward", "turn_left")] == ["dry_run"] * 2
    assert (bench.sent, bench.base.stop_cause(bench.now, None)) == ([], None)


@pytest.mark.slow
@pytest.mark.parametrize("box", [{"top": 0.07}, {"top": 1.0}, {"bottom": 0.38, "top": 0.5}], ids=str)
def test_what_slips_out_of_view_as_the_robot_closes_in_is_not_forgotten(box):
    """Under the view, inside the minimum range, or above the view. No shield asks, and the gap is small."""
    bench = Bench(Chassis(), stride=0.1, safety={"gap": 0.05})
    bench.boxes.append(box_ahead((0, 0, 0), 1.1, half=0.3, **box))
    stops = [bench.do("forward").stop for _ in range(8)]
    assert stops[-2:] == ["obstacle"] * 2
    assert 0.02 < 0.8 - RADIUS - bench.chassis.pose[0] < 0.2
    assert [bench.do(turn).result for turn in ("turn_left", "turn_right")] == ["done"] * 2
    bench.run(30)
    assert bench.do("forward").stop == "obstacle"
