"""Goals as they come on a topic: repeated, absurd, or in a frame that TF has yet to tell of."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.core.readings import Odometry, Sample
from industrynav_ros.core.transforms import TransformTree
from industrynav_ros.robot.goal import REPEAT_PAUSE, place_refusal
from industrynav_ros.robot.localization import place_goal

_TF_PATIENCE = 5.0
"""Seconds. A goal that TF placed any later would set a robot going when nobody expects it."""


@dataclass(frozen=True)
class PlacedGoal:
    id: str
    frame: str
    """Localisation's frame where TF has one, and else odometry's."""
    point: Point


class Goals:
    """Times are seconds of a steady clock."""

    def __init__(self) -> None:
        self.current: PlacedGoal | None = None
        self.is_under_way = False
        """Whether the current goal is still driven to. Its owner clears this."""
        self.refusal: str | None = None
        """Why the newest goal was dropped."""
        self._heard: tuple[str, Point] | None = None
        self._heard_at, self._deadline = -math.inf, math.inf
        self._is_pending, self._count = False, 0

    def hear(self, frame: str, point: Point, time: float) -> None:
        """A repeat is no new goal, so it neither starts the score again nor renews a budget of steps."""
        is_same = (frame, point) == self._heard and not self.refusal
        is_repeat = is_same and (self.is_under_way or time < self._heard_at + REPEAT_PAUSE)
        self._heard, self._heard_at = (frame, point), time
        if is_repeat:
            return
        refusal = place_refusal(*point)
        self._is_pending, self._deadline = not refusal, math.inf
        self.refusal = f"The goal is dropped. {refusal}" if refusal else None

    def place(
        self, tree: TransformTree, odometry: Sample[Odometry], live: Collection[str], time: float
    ) -> None:
        """Make the newest goal the `current` one, once TF links its frame. `live` is as for `place_goal`."""
        if not (self._is_pending and self._heard):
            return
        self._deadline = min(self._deadline, time + _TF_PATIENCE)
        try:
            frame, point = place_goal(tree, odometry, *self._heard, live)
        except InputError as error:
            if time >= self._deadline:
                self._is_pending, self.refusal = False, f"The goal is dropped. {error}"
            return
        self._count += 1
        self.current = PlacedGoal(f"g{self._count}", frame, point)
        self._is_pending, self.is_under_way = False, True
