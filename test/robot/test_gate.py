"""The stop rules under the controller, in simulated time, on a base that is 5% slow and 100 ms late."""

import math
from itertools import pairwise

import numpy as np
import pytest

from industrynav_ros.control.intents import IntentStatus, Waypoint
from industrynav_ros.control.motion import Velocity
from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.core.pose import Point
from industrynav_ros.core.readings import Contacts
from industrynav_ros.navigation.payloads import Verdict
from industrynav_ros.robot.drivers import Limits
from industrynav_ros.robot.orders import Order, Steering
from industrynav_ros.robot.own_monitor import OwnMonitor
from support.bench import Bench
from support.room import RADIUS, Chassis, box_ahead

FAULTS = [
    # What breaks, the cause, the result, and the seconds within which zero is commanded.
    (lambda b: b.boxes.append(box_ahead(b.chassis.pose, 0.6)), "obstacle", "halted", 0.1),
    (lambda b: setattr(b, "spoil", lambda depth: depth.fill(-np.inf)), "obstacle", "halted", 0.1),
    (lambda b: setattr(b, "spoil", lambda depth: depth.fill(np.nan)), "blind", "halted", 0.1),
    (lambda b: setattr(b, "has_depth", False), "stale_depth", "halted", 0.52),
    (lambda b: setattr(b, "has_odometry", False), "stale_odometry", "halted", 0.52),
    (lambda b: setattr(b, "has_monitor", False), "node_lost", "halted", 0.52),
    (lambda b: setattr(b, "has_controller", False), "node_lost", "halted", 0.26),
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


@pytest.mark.parametrize(("breaks", "cause", "result", "seconds"), FAULTS[2:], ids=[f[1] for f in FAULTS[2:]])
def test_each_fault_while_the_planner_thinks_stops_the_robot_and_voids_the_next_decision(
    breaks, cause, result, seconds
):
    bench = Bench()
    assert bench.do(Waypoint(5, 0)).goes_on
    breaks(bench)
    bench.run(seconds)
    stopped = len(bench.sent) - 1
    bench.run(2)
    done = bench.do(Waypoint(5, 0))
    assert (done.stop, done.result, done.goes_on) == (cause, result, None)
    assert {command[1:] for command in bench.sent[stopped:]} == {(0, 0)}


def test_a_fault_that_has_passed_does_not_resume_the_point():
    bench = Bench()
    bench.do(Waypoint(5, 0))
    bench.outside = Stop.NO_BASE
    bench.run(0.02)
    bench.outside = None
    bench.run(1)
    assert (bench.chassis.velocity, bench.do(Waypoint(5, 0)).stop) == ((0, 0), "no_base")
    assert bench.do(Waypoint(5, 0)).goes_on


@pytest.mark.parametrize("limits", [Limits(), Limits(speed=2, acceleration=1)], ids=["default", "fast"])
def test_a_controller_that_heads_for_a_wall_is_held_at_the_gap_until_the_wall_has_gone(limits):
    bench = Bench(Chassis(), limits, intents={"lapse": 60})
    wall = 1.5 if limits == Limits() else 6.0
    bench.boxes.append([wall, -1, wall + 0.2, 1, 0, 1])
    bench.do(Waypoint(8, 0))
    bench.run(7)
    assert 0.18 < wall - RADIUS - bench.chassis.pose[0] < 0.3
    held = bench.do(Waypoint(8, 0))
    assert (held.stop, held.result, held.goes_on) == ("obstacle", "halted", True)
    bench.boxes.clear()
    bench.run(1)
    assert bench.chassis.velocity[0] > 0.15


@pytest.mark.parametrize("limits", [(0.5, 0.8), (1.2, 1.0)], ids=["brisk", "fast"])
def test_depth_that_ceases_as_a_wall_nears_leaves_the_room_to_brake_in(limits):
    """The stand-in stops at once. A real base needs its braking distance from each velocity."""
    speed, braking = limits
    bench = Bench(Chassis(), Limits(speed=speed, acceleration=braking))
    bench.boxes.append([3, -1, 3.2, 1, 0, 1])
    bench.order(Waypoint(8, 0))
    spare = []
    while bench.gate.halted_by is None and not any(done.stop for done in bench.results):
        bench.run(0.01)
        spare.append(3 - RADIUS - bench.chassis.pose[0] - bench.chassis.velocity[0] ** 2 / (2 * braking))
        bench.has_depth = spare[-1] > 0.25 + 0.35 * speed
    assert min(spare) > 0.2


def test_what_steps_into_the_gap_gets_a_zero_with_its_frame():
    bench = Bench(Chassis())
    bench.do(Waypoint(5, 0.5))
    bench.boxes.append(box_ahead(bench.chassis.pose, 0.52))
    appeared = bench.now
    bench.run(0.2)
    assert (
        min(time for time, *velocity in bench.sent if time > appeared and velocity == [0, 0])
        < appeared + 0.11
    )


def test_a_controller_that_heads_for_a_past_contact_is_held_short_of_it():
    bench = Bench(Chassis())
    bench.do(Waypoint(3, 0), keep_out=(Point(1, 0),))
    bench.run(5)
    assert bench.do("stop").stop == "past_contact"
    assert 0.18 < 1 - RADIUS - bench.chassis.pose[0] < 0.3


@pytest.mark.parametrize("wish", [(9.0, 0.0), (-1.0, 0.0), (0.0, -9.0), (math.nan, 0.0)], ids=str)
def test_no_wish_of_a_controller_passes_the_limits_or_reverses(wish):
    bench = Bench(Chassis())
    bench.controller.step = lambda _: Steering(
        bench.gate.request.number, Velocity(*wish), IntentStatus.DRIVING
    )
    bench.do(Waypoint(5, 0))
    for time, speed, turn_speed in bench.sent:
        since = time - bench.sent[0][0] + 0.1
        assert 0 <= speed <= min(0.2, 0.4 * since)
        assert abs(turn_speed) <= min(0.6, 1.2 * since)


def test_a_withdrawn_goal_brings_the_robot_to_rest_within_its_limits():
    bench = Bench(Chassis(), stride=3)
    bench.order("forward")
    bench.run(2)
    bench.sent.clear()
    bench.base.obey(Order(None), bench.now)
    done = bench.finish()
    assert (done.drive.status, done.stop, bench.chassis.velocity) == ("cancelled", None, (0, 0))
    assert max(before[1] - after[1] for before, after in pairwise(bench.sent)) < 0.025


def test_the_last_step_of_the_budget_ends_at_rest():
    bench = Bench(Chassis())
    assert (bench.do(Waypoint(5, 0), is_last=True).goes_on, bench.chassis.velocity) == (None, (0, 0))


def test_a_users_own_monitor_says_what_is_in_the_way_and_its_silence_is_a_lost_node():
    bench = Bench(Chassis())
    own, ours, verdicts = OwnMonitor(bench.protocol, Safety()), bench.monitor.clearance, []

    def clearance(*arguments):
        for verdict in verdicts:
            own.hear(verdict, bench.now)
        return own.applied_to(ours(*arguments), bench.now)

    bench.monitor.clearance = clearance
    verdicts[:] = [Verdict(False, free=0.1, can_turn=False)]
    assert [bench.do(intent).stop for intent in ("forward", "turn_left", Waypoint(3, 0))] == ["obstacle"] * 3
    assert bench.chassis.pose == (0, 0, 0)
    verdicts[:] = [Verdict(False, free=5.0, can_turn=True)]
    assert bench.do("turn_left").result == "done"
    verdicts.clear()
    assert bench.do("forward").stop == "node_lost"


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
    bench.next_goal()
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
    bench.gate.hear(bench.now + 0.6, bench.monitor.clearance(Contacts(), 0, 0))
    assert bench.base.step(bench.now + 0.6) == (0, 0)
    assert bench.gate.halted_by == "node_lost"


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
    bench.next_goal()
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
    assert (bench.sent, bench.gate.stop_cause(bench.now, None)) == ([], None)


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
    assert [bench.do("forward").stop for _ in range(2)][-1] == "obstacle"
    assert 0.8 - RADIUS - bench.chassis.pose[0] > 0.02
