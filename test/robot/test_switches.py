"""Switches with several publishers or none, and a base's own stop, in simulated time."""

import pytest

from industrynav_ros.robot.drivers import load_drivers
from industrynav_ros.robot.switches import SafetySwitches

TICK = 0.05
REPORTS = {"estop": "estop", "bumper": "bump", "hazards": "cliff", "dock": "docked"}


class Publisher:
    def __init__(self, robot, key, is_latched, period):
        self._robot, self.key, self.is_latched, self.period = robot, key, is_latched, period
        self.said = None

    def say(self, is_on):
        self.said = {REPORTS[self.key]} if is_on else set()
        self.repeat()
        return self

    def repeat(self):
        for is_live in (True, False)[: 1 + self.is_latched]:
            self._robot.state.hear(self.key, self.said, self._robot.now, is_live)


class Robot:
    """A panel with its publishers, and a base whose service answers a tick later, as its wheels do."""

    def __init__(self, drivers="turtlebot4"):
        self.state = SafetySwitches(load_drivers(drivers).base, self._call)
        self.now, self.publishers, self.calls = 100.0, [], []
        self.wheels_enabled = self.is_served = self.obeys = drivers == "turtlebot4"
        self.tells_wheels, self._ticks, self._requests = self.is_served, 0, []

    def publisher(self, key="estop", latched=False, period=None):
        self.publishers.append(Publisher(self, key, latched, period))
        self.run(TICK)
        return self.publishers[-1]

    def run(self, seconds):
        """Returns each reading."""
        return [self._tick() for _ in range(round(seconds / TICK))]

    def goal(self, meanwhile=lambda: None):
        """Why it is refused, or an empty text."""
        answers = []
        self.state.reset(self.now, self.now, answers.append)
        self.run(1)
        meanwhile()
        self.run(14)
        (answer,) = answers
        return answer

    def _call(self, is_on):
        self.calls.append(is_on)
        self._requests.append(is_on)

    def _tick(self):
        self._ticks, self.now = self._ticks + 1, self.now + TICK
        for key, switch in self.state.switches.items():
            own = [publisher for publisher in self.publishers if publisher.key == key]
            switch.latched_publishers = sum(publisher.is_latched for publisher in own)
            switch.volatile_publishers = len(own) - switch.latched_publishers
            for publisher in (publisher for publisher in own if publisher.said is not None):
                if switch.needs_reread and publisher.is_latched:
                    self.state.hear(key, publisher.said, self.now, is_live=False)
                if publisher.period and self._ticks % round(publisher.period / TICK) == 0:
                    publisher.repeat()
            switch.needs_reread = False
        while self._requests:
            is_on = self._requests.pop(0)
            self.wheels_enabled = not is_on if self.obeys else self.wheels_enabled
            self.state.base_estop.hear_answer(is_on, self.obeys)
        if self.tells_wheels:
            self.state.base_estop.hear_wheels(self.wheels_enabled)
        self.state.update(self.now, self.is_served)
        return self.state.read(self.now)


@pytest.fixture
def robot():
    return Robot("generic,realsense")


def is_pressed(contacts):
    return contacts.bumper or contacts.estop or contacts.docked or bool(contacts.hazard)


HOLDING = [{"latched": True}, {"period": 0.05}, {"period": 1}]


class TestEmergencyStop:
    @pytest.mark.parametrize("button", HOLDING, ids=str)
    @pytest.mark.parametrize("other", HOLDING, ids=str)
    def test_one_true_outweighs_anothers_false_and_only_a_goal_after_its_release_clears_it(
        self, robot, button, other
    ):
        button, other = robot.publisher(**button).say(True), robot.publisher(**other).say(False)
        assert all(contacts.estop for contacts in robot.run(30))
        assert "says true on estop" in robot.goal()
        button.say(False)
        assert all(contacts.estop for contacts in robot.run(30))
        assert robot.goal() == ""
        assert not any(contacts.estop for contacts in robot.run(5))

    @pytest.mark.parametrize("kind", [*HOLDING, {}], ids=str)
    def test_a_goal_that_is_given_before_the_release_is_refused(self, robot, kind):
        button = robot.publisher(**kind).say(True)
        robot.run(1)
        assert robot.goal(meanwhile=lambda: button.say(False))
        assert robot.goal() == ""

    def test_a_volatile_true_that_is_sent_once_holds_until_a_false_follows_it(self, robot):
        robot.publisher(latched=True).say(False)
        button = robot.publisher().say(True)
        assert robot.goal()
        button.say(False)
        assert robot.goal() == ""

    def test_a_true_whose_publisher_has_left_is_cleared_by_a_goal(self, robot):
        robot.publishers.remove(robot.publisher(latched=True).say(True))
        assert all(contacts.estop for contacts in robot.run(10))
        assert robot.goal() == ""

    def test_a_latched_true_still_refuses_the_goal_if_it_takes_seconds_to_be_read_anew(self, robot):
        robot.publisher(period=0.05).say(False)
        slow = robot.publisher(latched=True).say(True)
        robot.run(5)
        slow.said = None

        def deliver():
            robot.run(4)
            robot.state.hear("estop", {"estop"}, robot.now, is_live=False)

        assert "says true on estop" in robot.goal(meanwhile=deliver)

    def test_a_latched_publisher_that_has_never_spoken_does_not_hold_a_goal_for_ever(self, robot):
        robot.publisher(latched=True)
        robot.publisher().say(True).say(False)
        robot.run(1)
        assert robot.goal() == ""

    def test_a_goal_waits_for_nothing_if_the_stop_was_never_set(self, robot):
        answers = []
        robot.state.reset(robot.now, robot.now, answers.append)
        robot.state.update(robot.now)
        assert answers == [""]


@pytest.mark.parametrize("key", ["bumper", "hazards", "dock"])
class TestOtherSwitches:
    @pytest.mark.parametrize("kind", HOLDING, ids=str)
    def test_anothers_false_does_not_free_it_but_its_own_does(self, robot, key, kind):
        robot.publisher(key, period=0.05).say(False)
        pressed = robot.publisher(key, **kind).say(True)
        assert all(map(is_pressed, robot.run(30)))
        pressed.say(False)
        assert not is_pressed(robot.run(5.2)[-1])

    def test_the_only_publishers_false_frees_it_at_once(self, robot, key):
        robot.publisher(key).say(True).say(False)
        assert not is_pressed(robot.run(2 * TICK)[-1])


@pytest.mark.parametrize("key", REPORTS)
class TestSilence:
    @pytest.mark.parametrize(("period", "within"), [(0.05, 0.7), (1, 3.6)])
    def test_a_switch_that_repeated_false_is_missed_until_it_is_back(self, robot, key, period, within):
        publisher = robot.publisher(key, period=period).say(False)
        assert not any(contacts.silent for contacts in robot.run(10))
        robot.publishers.remove(publisher)
        assert robot.run(within)[-1].silent
        robot.goal()
        assert all(contacts.silent for contacts in robot.run(60))
        robot.publishers.append(publisher)
        assert not robot.run(period)[-1].silent

    @pytest.mark.parametrize("latched", [False, True])
    def test_one_that_speaks_once_in_a_burst_or_on_change_is_never_missed(self, robot, key, latched):
        publisher, seen = robot.publisher(key, latched).say(False), robot.run(60)
        for is_on in [False] * 5 + [True, False] * 30:
            publisher.say(is_on)
            seen += robot.run(0.1)
        robot.goal()
        assert not any(contacts.silent for contacts in seen + robot.run(60))


class TestTheBasesOwnStop:
    @pytest.fixture
    def robot(self):
        return Robot()

    @pytest.mark.parametrize("tells_wheels", [True, False])
    def test_it_is_set_once_and_released_only_for_a_goal_that_is_accepted(self, robot, tells_wheels):
        robot.tells_wheels = tells_wheels
        button = robot.publisher(latched=True, period=0.05).say(True)
        assert robot.goal()
        button.say(False)
        robot.run(30)
        assert (robot.calls, robot.wheels_enabled) == ([True], False)
        assert robot.goal() == ""
        assert (robot.calls, robot.wheels_enabled, robot.run(1)[-1].estop) == ([True, False], True, False)

    def test_one_that_another_has_set_stops_the_robot_and_is_left_to_them(self, robot):
        robot.wheels_enabled = False
        assert robot.run(0.1)[-1].estop
        robot.publisher(latched=True).say(True).say(False)
        assert "ros2 service call e_stop irobot_create_msgs/srv/EStop" in robot.goal()
        robot.wheels_enabled = True
        assert all(contacts.estop for contacts in robot.run(10))
        assert (robot.goal(), robot.calls, robot.run(1)[-1].estop) == ("", [], False)

    def test_one_from_before_the_start_is_not_claimed_though_estop_is_heard_first(self, robot):
        robot.wheels_enabled = robot.tells_wheels = False
        robot.publisher(latched=True).say(True).say(False)
        robot.run(0.5)
        robot.tells_wheels = True
        assert ("not by this run" in robot.goal(), robot.calls) == (True, [])

    def test_ours_is_anothers_once_they_have_released_it_and_set_it_again(self, robot):
        robot.publisher(latched=True).say(True).say(False)
        robot.run(1)
        robot.wheels_enabled = True
        robot.run(1)
        robot.wheels_enabled = False
        assert ("not by this run" in robot.goal(), False in robot.calls) == (True, False)

    def test_a_service_that_is_late_or_fails_is_asked_until_it_obeys(self, robot):
        robot.is_served = robot.obeys = False
        robot.publisher(latched=True).say(True)
        robot.run(5)
        robot.is_served = True
        robot.run(2.5)
        assert (robot.calls, robot.wheels_enabled) == ([True] * 3, True)
        robot.obeys = True
        robot.run(5)
        assert (robot.calls, robot.wheels_enabled) == ([True] * 4, False)

    def test_a_release_that_fails_drops_the_goal_and_is_not_made_later(self, robot):
        robot.publisher(latched=True).say(True).say(False)
        robot.run(1)
        robot.obeys = False
        assert "did not release" in robot.goal()
        robot.obeys = True
        assert all(contacts.estop for contacts in robot.run(30))
        assert not robot.wheels_enabled
        assert robot.goal() == ""

    def test_a_true_that_comes_while_the_release_is_under_way_sets_it_again(self, robot):
        button = robot.publisher(latched=True).say(True).say(False)
        robot.run(1)
        robot.tells_wheels = False
        robot.state.reset(robot.now, robot.now, lambda _: None)
        robot.run(2.8)
        assert (robot.calls, robot.wheels_enabled) == ([True, False], True)
        button.say(True)
        robot.run(0.1)
        assert not robot.wheels_enabled

    def test_a_base_that_nobody_serves_still_takes_the_next_goal(self, robot):
        robot.is_served = False
        robot.publisher(latched=True).say(True).say(False)
        assert robot.goal() == ""
        robot.is_served = True
        robot.run(5)
        assert robot.calls == []
