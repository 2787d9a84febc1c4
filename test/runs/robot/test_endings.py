from unittest.mock import Mock

import pytest

from industrynav_ros.core.actions import Result
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.protocol import Protocol
from industrynav_ros.core.records import Episode
from industrynav_ros.core.stops import Stop
from industrynav_ros.perception.monitor import SafetyStatus
from industrynav_ros.runs.robot.mission import ending_by
from industrynav_ros.runs.sequence import Reading, run_episode


@pytest.mark.parametrize(("stop", "reason"), [(Stop.ESTOP, "arrival"), (Stop.ODOMETRY_JUMP, "cut")])
def test_a_stop_inside_the_goal_is_an_arrival_unless_odometry_jumped_there(stop, reason):
    """A base that restarts puts itself at the origin, which is a common goal."""
    episode = Episode("robot", "g1", 1, 0, Pose(9.0, 0.0, 0.0), Point(0.0, 0.0), Protocol())
    clear, rig = SafetyStatus(False, None, False, True), Mock()
    home = Reading(1, Pose(0.0, 0.0, 0.0), clear, Result.HALTED, stop=stop, ending=ending_by(stop, True))
    rig.reset.return_value = rig.execute.return_value = home
    run_episode(Mock(episode=episode), rig, Mock())
    assert rig.finish.call_args.args[0].reason == reason
