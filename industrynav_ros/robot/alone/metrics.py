"""The running score of whatever drives, by the rules that score a bag."""

from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.harness.scoring import Scores
from industrynav_ros.messages.bags.track import FASTEST
from industrynav_ros.navigation.drives import PRESS_LASTS, DriveScore
from industrynav_ros.robot.alone.goals import PlacedGoal
from industrynav_ros.robot.alone.settings import MetricsParameters
from industrynav_ros.robot.localization import pose_in

_CHORD = 0.05
"""Metres. The path is measured in such pieces, or a sensor's tremor would add up while the robot stands."""


class LiveScore:
    """One drive at a time. A new goal begins the next, and so does a reset of odometry."""

    def __init__(self, settings: MetricsParameters) -> None:
        self._settings = settings
        self._last: Sample[Odometry] | None = None
        self._press_left: dict[str, float] = {}
        """For each source of contacts that has been heard, the metres until its press lapses."""
        self.begin(None)

    def begin(self, goal: PlacedGoal | None) -> None:
        self.goal = goal
        self._drive = DriveScore(goal_radius=self._settings.goal_radius, stride=self._settings.stride)
        self._anchor: Pose | None = None
        self._settled = self._seconds = self._timed_length = 0.0
        self.has_reached_goal = False
        """Whether it has been there, even if it has driven on since."""

    def move(self, odometry: Sample[Odometry], tree: TransformTree) -> None:
        last, self._last = self._last or odometry, odometry
        pose = odometry.value.pose
        elapsed = (odometry.stamp - last.stamp) / 1e9 if odometry.stamp else odometry.arrived - last.arrived
        elapsed = max(elapsed, 0.0)
        if odometry.frame != last.frame or pose.distance_to(last.value.pose) > 1 + FASTEST * elapsed:
            self.begin(self.goal)
        if self._anchor is None:
            self._anchor, elapsed = pose, 0.0
        chord = pose.distance_to(self._anchor)
        self._drive.length = self._settled + chord
        if chord >= _CHORD:
            self._anchor, self._settled = pose, self._settled + chord
            self._press_left = {source: left - chord for source, left in self._press_left.items()}
        if self.goal:
            self._drive.note_distance(pose_in(self.goal.frame, tree, odometry).distance_to(self.goal.point))
        if not self.has_reached_goal:  # An episode ends there, and waiting for the next goal is not its time.
            self._seconds, self._timed_length = self._seconds + elapsed, self._drive.length
            self.has_reached_goal = self._drive.has_arrived

    def note_frame(self, is_warning: bool) -> None:
        self._drive.note_frame(is_warning)

    def note_contact(self, source: str, is_pressed: bool) -> None:
        """`source` is "bumper" or "collision". A contact counts once, however long it lasts."""
        if is_pressed and not any(left > 0 for left in self._press_left.values()):
            self._drive.note_bump()
        self._press_left[source] = PRESS_LASTS if is_pressed else 0.0

    def scores(self) -> Scores:
        """Only a bumper feels every contact, so `contacts` and `safe_SR` need one."""
        has_bumper = "bumper" in self._press_left
        scores = dict(self._drive.scores(has_bumper))
        if not has_bumper:
            scores.pop("safe_SR", None)
        if self._press_left and self._drive.length is not None:
            scores["CR"] = self._drive.collision_ratio()
        if self.goal and self._seconds:
            scores |= {"time": self._seconds, "mean_speed": self._timed_length / self._seconds}
        return {name: value for name, value in scores.items() if value is not None}
