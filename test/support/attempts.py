"""Episodes written by hand."""

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Attempt, Ending, Episode, StepRecord


def step(action, to, **fields):
    """`to` is the position after the step."""
    return {"action": Action(action), "to": to, **fields}


def attempt(goal, steps, reason="budget", optimal_length=None, usage=None):
    """An attempt that starts at the origin."""
    pose, records = Pose(0, 0, 0), []
    for index, given in enumerate(steps):
        fields = {"cause": Cause.PLANNER, "result": Result.DONE, "collision": False, "warning": False} | given
        after = Pose(*fields.pop("to"), 0)
        records.append(StepRecord(index, proposed=fields["action"], pose=pose, pose_after=after, **fields))
        pose = after
    episode = Episode("w", "t", 1, 0, Pose(0, 0, 0), Point(*goal), Protocol(), optimal_length=optimal_length)
    return Attempt(episode, tuple(records), Ending(reason), usage or Usage())
