import pytest

from industrynav_ros.control.stops import Safety, Stop
from industrynav_ros.navigation.payloads import Heartbeat
from industrynav_ros.robot.heartbeats import HeartbeatMonitor


def called(moving):
    heartbeats = HeartbeatMonitor(["base_node", "planner_node"], "ours", Safety(), now=0)
    heartbeats.hear(1, Heartbeat("base_node", "ours", moving), 1)
    heartbeats.hear(1, Heartbeat("planner_node", "ours"), 1)
    assert (heartbeats.stop(1.4), heartbeats.calls_for_brake(1.4)) == (None, False)
    return heartbeats


def test_nothing_may_move_before_every_node_was_heard_and_nothing_is_braked():
    heartbeats = HeartbeatMonitor(["base_node"], "ours", Safety(), now=0)
    assert (heartbeats.stop(0), heartbeats.calls_for_brake(0), heartbeats.given_up(9)) == (
        "node_lost",
        False,
        [],
    )
    assert heartbeats.given_up(11) == ["base_node"]


def test_a_base_that_falls_silent_is_braked_for_good_if_it_moved_and_briefly_if_it_stood():
    assert [called(moving=True).calls_for_brake(now) for now in (1.6, 9)] == [True, True]
    assert [called(moving=False).calls_for_brake(now) for now in (1.6, 9)] == [True, False]


def test_another_silent_node_leaves_a_standing_robot_to_teleop():
    for moving in (False, True):
        heartbeats = called(moving)
        heartbeats.hear(2, Heartbeat("base_node", "ours", moving), 2)
        assert (heartbeats.silent(2), heartbeats.stop(2), heartbeats.calls_for_brake(2)) == (
            ["planner_node"],
            "node_lost",
            moving,
        )


@pytest.mark.parametrize("heeded", [{"moving": True, "stop": Stop.NODE_LOST}, {"moving": False}])
def test_the_brake_outlasts_a_silence_until_the_base_has_given_up_its_action(heeded):
    heartbeats = called(moving=True)
    assert heartbeats.calls_for_brake(1.6)
    heartbeats.hear(1.7, Heartbeat("planner_node", "ours"), 1.7)
    heartbeats.hear(1.7, Heartbeat("base_node", "ours", moving=True), 1.7)
    assert (heartbeats.silent(1.7), heartbeats.calls_for_brake(1.7)) == ([], True)
    heartbeats.hear(1.8, Heartbeat("base_node", "ours", **heeded), 1.8)
    assert not heartbeats.calls_for_brake(1.8)
    heartbeats.hear(1.9, Heartbeat("base_node", "ours", moving=True), 1.9)
    assert not heartbeats.calls_for_brake(1.9)


def test_beats_that_were_queued_or_are_of_another_run_prove_nothing():
    heartbeats = called(moving=True)
    heartbeats.hear(1.1, Heartbeat("base_node", "ours"), 5)
    heartbeats.hear(5, Heartbeat("planner_node", "another"), 5)
    assert (heartbeats.silent(5), heartbeats.stop(5)) == (["base_node", "planner_node"], "rival")


def test_a_node_that_cannot_reach_the_base_forbids_motion():
    heartbeats = called(moving=False)
    heartbeats.hear(1.1, Heartbeat("planner_node", "ours", stop=Stop.NO_BASE), 1.1)
    assert heartbeats.stop(1.2) == "no_base"
