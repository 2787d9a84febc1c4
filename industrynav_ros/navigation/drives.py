"""The metrics of a drive that has no steps, from a bag or live. Its memory does not grow with its length."""

import math
from dataclasses import dataclass

from industrynav_ros.harness.scoring import Scores
from industrynav_ros.navigation.metrics import progress
from industrynav_ros.navigation.protocol import Protocol

STILL = 0.1
"""Metres. A shorter way is no motion."""
PRESS_LASTS = 0.5
"""Metres of path after a bumper's last message. Some sensors send only while they touch, and no release."""
_CHATTER = 0.02
"""Metres within which a second bump is the same one."""
_PAPER = Protocol()


@dataclass(kw_only=True)
class DriveScore:
    goal_radius: float = _PAPER.goal_radius
    stride: float = _PAPER.stride
    length: float | None = None
    """Of the path. None until there is a pose."""
    initial: float | None = None
    """The distance to the goal, from the first pose at which its frame was known."""
    final: float = math.inf
    frames: int = 0
    warnings: int = 0
    bumps: int = 0
    _last_bump: float = 0.0
    """The path's length then."""
    _earlier_forwards: int = 0

    @property
    def has_arrived(self) -> bool:
        return self.final <= self.goal_radius

    def note_distance(self, to_goal: float) -> None:
        self.final = to_goal
        if self.initial is None:
            self.initial = to_goal

    def note_frame(self, is_warning: bool) -> None:
        self.frames += 1
        self.warnings += is_warning

    def note_bump(self) -> None:
        length = self.length or 0.0
        if self.bumps and length - self._last_bump < _CHATTER:
            return
        self._earlier_forwards += max(self._forwards_since_bump(), 1)
        self.bumps, self._last_bump = self.bumps + 1, length

    def scores(self, has_bumper: bool) -> Scores:
        warned = 100 * (self.warnings / self.frames) if self.frames else None
        scores = {"path_length": self.length, "WR": warned}
        if self.initial is not None:
            covered = progress(self.initial, self.final)
            scores["SR"] = 100.0 * self.has_arrived
            scores["DR"] = None if covered is None else 100 * covered
        if has_bumper and self.length is not None:
            scores["CR"] = self.collision_ratio()
            scores["contacts"] = self.bumps
        if "SR" in scores and (has_bumper or not scores["SR"]):  # A failure is no safe success either way.
            scores["safe_SR"] = 0.0 if self.bumps else scores["SR"]
        return scores

    def collision_ratio(self) -> float:
        """In percent. The path is cut into forwards, each of which ends after a stride or at a bump."""
        forwards = self._earlier_forwards + self._forwards_since_bump()
        return 100 * (self.bumps / forwards) if forwards else 0.0

    def _forwards_since_bump(self) -> int:
        return math.ceil(max((self.length or 0.0) - self._last_bump - STILL, 0) / self.stride)
