"""What follows from a contact, in simulated time."""

import math
from dataclasses import replace

import pytest

from industrynav_ros.control.intents import Waypoint
from industrynav_ros.core.readings import Contacts
from support.bench import Bench
from support.room import Chassis, box_ahead

PRESSED, FREE = Contacts(bumper=True), Contacts()


def press(bench, seconds):
    bench.contacts = PRESSED
    bench.run(seconds)
    bench.contacts = FREE


@pytest.mark.parametrize("action", ["forward", "turn_left"])
def test_after_a_bump_the_robot_stands_until_the_next_goal_though_the_bumper_is_free(action):
    bench = Bench(Chassis())
    bench.order(action)
    bench.run(1)
    press(bench, 0.05)
    done = bench.finish()
    bench.run(2)
    bench.sent.clear()
    assert [bench.do(again).stop for again in ("forward", "turn_right")] == ["bumper"] * 2
    assert (bench.sent, done.result, done.touches, done.ends_episode) == ([], "blocked", 0, True)
    bench.next_goal()
    assert bench.do("turn_left").result == "done"


def test_the_release_of_a_hardware_stop_that_nobody_publishes_moves_nothing():
    bench = Bench(Chassis())
    bench.chassis.gain = 0.0
    done = bench.do("forward")
    bench.chassis.gain, bench.sent = 0.95, []
    assert (bench.do("forward").stop, bench.sent) == ("stall", [])
    assert (done.stop, done.result, done.ends_episode) == ("stall", "blocked", True)


def test_a_bump_is_a_collision_even_if_the_emergency_stop_comes_with_it():
    bench = Bench(Chassis())
    bench.order("forward")
    bench.run(1)
    bench.contacts = Contacts(bumper=True, estop=True)
    done = bench.finish()
    assert (done.stop, done.result) == ("estop", "blocked")


def test_a_bump_stays_a_collision_while_the_base_backs_away_by_itself():
    class Recoiling(Chassis):
        is_backing = False

        def command(self, now, speed, turn_speed):
            super().command(now, -0.05 if self.is_backing else speed, turn_speed)

    bench = Bench(Recoiling())
    bench.order("forward")
    bench.run(1)
    bench.chassis.is_backing = True
    press(bench, 0.2)
    done = bench.finish()
    assert (done.stop, done.result) == ("bumper", "blocked")


def test_a_brief_touch_while_the_planner_thinks_is_counted_and_the_planner_decides_again():
    bench = Bench(Chassis())
    press(bench, 0.01)
    bench.run(3)
    touched = bench.do("forward")
    assert (touched.stop, touched.result, bench.sent) == ("bumper", "halted", [])
    assert (touched.touches, touched.ends_episode) == (1, False)
    onward = bench.do("forward")
    assert (onward.result, onward.touches) == ("done", 0)


def test_a_touch_while_the_robot_waits_on_its_way_is_none_that_it_drove_into():
    bench = Bench(Chassis())
    bench.boxes.append(box_ahead((0, 0, 0), 0.7))
    bench.do(Waypoint(3, 0))
    bench.run(3)
    press(bench, 0.05)
    done = bench.do(Waypoint(3, 0))
    assert (done.stop, done.result, done.touches, done.ends_episode) == ("bumper", "halted", 1, False)


def test_a_long_touch_counts_once_and_holds_the_robot_until_it_ends():
    bench = Bench(Chassis())
    bench.contacts = PRESSED
    held = [bench.do("forward") for _ in range(3)]
    assert ([(done.stop, done.touches) for done in held], bench.sent) == (
        [("bumper", 1), ("bumper", 0), ("bumper", 0)],
        [],
    )
    bench.contacts = FREE
    assert bench.do("forward").result == "done"


@pytest.mark.parametrize(("pause", "touches"), [(0.05, 1), (1.0, 3)])
def test_each_touch_counts_but_no_bounce_of_the_switch(pause, touches):
    bench = Bench(Chassis())
    for _ in range(3):
        press(bench, 0.05)
        bench.run(pause)
    done = bench.do("stop")
    assert (done.result, done.touches) == ("done", touches)


def test_without_a_bumper_touches_are_unknown():
    bench = Bench(Chassis())
    bench.contacts = Contacts(has_bumper=False)
    assert bench.do("stop").touches is None


def test_a_silent_switch_stops_a_forward_and_the_robot_goes_on_once_it_is_heard_again():
    bench = Bench(Chassis())
    bench.order("forward")
    bench.run(1)
    bench.contacts = Contacts(silent=True)
    bench.run(0.01)
    assert bench.sent[-1][1:] == (0, 0)
    done = bench.finish()
    assert (done.stop, done.result, done.ends_episode) == ("stale_switch", "halted", False)
    bench.contacts = FREE
    assert bench.do("forward").result == "done"


def test_odometry_in_a_cameras_axes_is_a_fault_and_no_collision():
    bench = Bench(Chassis())
    sense = bench.gate.sense

    def with_z_forward(sample):
        pose = sample.value.pose
        sense(replace(sample, value=replace(sample.value, pose=pose._replace(x=0.0), height=pose.x)))

    bench.gate.sense = with_z_forward
    done = bench.do("forward")
    assert (done.stop, done.result) == ("off_course", "fault")
    assert math.hypot(*bench.chassis.pose[:2]) < 0.25
