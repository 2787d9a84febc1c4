"""safe_SR, and what is counted when a simulator or a robot recorded the steps."""

from dataclasses import replace

import pytest

from industrynav_ros.control.actions import Cause, Result
from industrynav_ros.control.stops import Stop
from industrynav_ros.navigation.bags.scores import summarize_attempts
from industrynav_ros.navigation.metrics import SCORING, score_episode
from industrynav_ros.navigation.records import Truth
from industrynav_ros.world.contacts import Contact
from support.attempts import attempt, step


def arrival(first, rest, end=10, reason="arrival"):
    """A turn with the fields `first`, and then a forward and a stop with the fields `rest`."""
    steps = [step("turn_left", (0, 0), **first), step("forward", (end, 0), **rest)]
    return attempt((10, 0), [*steps, step("stop", (end, 0), cause=Cause.ARRIVAL, **rest)], reason)


@pytest.mark.parametrize(
    ("contacts", "safe"),
    [
        ((), 100),
        ((Contact("person", "worker", "mover"),), 0),
        ((Contact("vehicle", "forklift", "mover"),), 0),
        ((Contact("structure", "rack", "agent"),), 0),
    ],
)
def test_a_success_is_safe_only_without_any_contact_whoever_moved(contacts, safe):
    scores = score_episode(arrival({"truth": Truth(2, contacts)}, {"truth": Truth(2)}))
    assert next(iter(scores.items())) == ("safe_SR", safe)
    assert (scores["SR"], scores["CR"]) == (100, 0)


@pytest.mark.parametrize(
    ("first", "safe", "contacts"),
    [
        ({"touches": 0}, 100, 0),
        ({"touches": 2}, 0, 2),
        ({"touches": 1, "stop": Stop.BUMPER, "result": Result.HALTED}, 0, 1),
        ({"touches": 0, "stop": Stop.BUMPER, "result": Result.BLOCKED, "collision": True}, 0, 1),
    ],
    ids=["untouched", "touched while it stood", "held back by that touch", "turned into something"],
)
def test_a_robots_bumper_decides_it_and_cannot_tell_a_person(first, safe, contacts):
    scores = score_episode(arrival(first, {"touches": 0}))
    assert (scores.get("safe_SR"), scores.get("contacts"), scores["contacts_person"]) == (
        safe,
        contacts,
        None,
    )


def test_without_a_bumper_a_success_is_not_known_to_be_safe_and_failures_alone_make_no_mean():
    success, failure = arrival({}, {}), arrival({}, {}, end=5, reason="budget")
    scores = [score_episode(success), score_episode(failure)]
    assert [own.get("safe_SR", "absent") for own in scores] == [None, 0]
    assert (SCORING.means(scores)["safe_SR"], SCORING.means(scores)["SR"]) == (None, 50)
    assert "needs a bumper" in " ".join(summarize_attempts([success, failure], "m").notes)


def test_a_robot_that_was_stopped_for_good_has_not_arrived_whatever_its_odometry_says():
    spun = attempt((10, 0), [step("forward", (10, 0), stop=Stop.STALL, collision=True)], "safety")
    assert score_episode(spun)["SR"] == 0


@pytest.mark.parametrize("localized", [True, False, None])
def test_a_result_from_odometry_alone_says_so(localized):
    found = arrival({"touches": 0}, {"touches": 0})
    found = replace(found, episode=replace(found.episode, localized=localized))
    notes = " ".join(summarize_attempts([found], "m").notes)
    assert ("odometry alone" in notes) == (localized is False)


def test_the_frame_on_arrival_is_no_warning_since_no_planner_saw_it():
    assert score_episode(arrival({}, {"warning": True}))["WR"] == pytest.approx(100 / 3)
