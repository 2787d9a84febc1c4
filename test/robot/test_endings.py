from unittest.mock import Mock

import pytest

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.metrics import succeeded
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import Answer
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Attempt, Ending, Episode
from industrynav_ros.navigation.sequence import Reading, run_episode
from industrynav_ros.robot.mission import ending_by


@pytest.mark.parametrize(("stop", "reason"), [(Stop.ESTOP, "arrival"), (Stop.ODOMETRY_JUMP, "cut")])
def test_a_stop_inside_the_goal_is_an_arrival_unless_odometry_jumped_there(stop, reason):
    """A base that restarts puts itself at the origin, which is a common goal."""
    episode = Episode("robot", "g1", 1, 0, Pose(9.0, 0.0, 0.0), Point(0.0, 0.0), Protocol())
    clear, rig = SafetyStatus(False, None, False, True), Mock()
    home = Reading(1, Pose(0.0, 0.0, 0.0), clear, Result.HALTED, stop=stop, ending=ending_by(stop, True))
    rig.reset.return_value = rig.execute.return_value = home
    run_episode(Mock(episode=episode), rig, Mock())
    assert rig.finish.call_args.args[0].reason == reason


def last_step(stop, pose, max_steps, ended_by=None):
    """The ending of an episode whose first forward, towards the origin, is stopped at `pose`."""
    episode = Episode(
        "robot", "g1", 1, 0, Pose(9.0, 0.0, 0.0), Point(0.0, 0.0), Protocol(max_steps=max_steps)
    )
    clear, rig = SafetyStatus(False, None, False, True), Mock()
    late = {"ended_by": ended_by} if ended_by else {}
    rig.reset.return_value = Reading(0, episode.start, clear)
    rig.ask.return_value = Answer("action", Action.FORWARD)
    rig.execute.return_value = Reading(
        1, pose, clear, stop=stop, ending=ending_by(stop or ended_by, True), **late
    )
    run_episode(Mock(episode=episode), rig, Mock(reason_to_halt=lambda _: None))
    return rig.finish.call_args.args[0]


@pytest.mark.parametrize("max_steps", [1, 9])
def test_a_stall_inside_the_goal_is_no_arrival_since_the_wheels_may_have_spun(max_steps):
    assert last_step(Stop.STALL, Pose(0.0, 0.0, 0.0), max_steps).reason == "safety"
    assert last_step(None, Pose(0.0, 0.0, 0.0), max_steps, ended_by=Stop.STALL).reason == "safety"


@pytest.mark.parametrize("max_steps", [1, 9])
@pytest.mark.parametrize("stop", [Stop.STALE_DEPTH, Stop.STALE_SCAN])
def test_a_sensor_that_stays_stale_inside_the_goal_is_no_arrival_for_the_same_reason(max_steps, stop):
    """Wheels that spin under a camera without noise show as a repeated picture."""
    ending = last_step(stop, Pose(0.0, 0.0, 0.0), max_steps, ended_by=stop)
    assert (ending.reason, ending.is_scored) == ("cut", False)


def test_a_stop_in_the_last_step_of_the_budget_is_named():
    assert "Stopped by bumper" in last_step(Stop.BUMPER, Pose(8.0, 0.0, 0.0), max_steps=1).message


@pytest.mark.parametrize(("stop", "ending", "asks"), [(None, "arrival", 1), (Stop.OFF_COURSE, "cut", 0)])
def test_a_robot_that_comes_to_rest_outside_the_goal_has_not_arrived_yet(stop, ending, asks):
    episode = Episode(
        "robot", "g1", 1, 0, Pose(1.4, 0.0, 0.0), Point(0.0, 0.0), Protocol(preset="industrial")
    )
    clear, rig = SafetyStatus(False, None, False, True), Mock()
    outside = Reading(1, Pose(1.6, 0.0, 0.0), clear, stop=stop, ending=stop and ending_by(stop, True))
    inside = Reading(2, Pose(1.0, 0.0, 0.0), clear)
    rig.reset.return_value, rig.ask.return_value = (
        Reading(0, episode.start, clear),
        Answer("action", Action.FORWARD),
    )
    rig.execute.side_effect = [outside, inside, inside]
    run_episode(Mock(episode=episode), rig, Mock(reason_to_halt=lambda _: None))
    assert (rig.finish.call_args.args[0].reason, rig.ask.call_count) == (ending, asks)
    assert not succeeded(Attempt(episode, rig.store.call_args_list[0].args, Ending("arrival")))
