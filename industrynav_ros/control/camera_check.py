"""Checking the camera's view against odometry, to detect a frozen image and wheel slip."""

import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.control.depth_grid import DepthGrid
from industrynav_ros.control.view_motion import Keyframe, ViewMotion, compare
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.core.pose import Pose, wrap

_BASELINES = (
    ViewMotion(0.1, math.radians(6)),
    ViewMotion(0.3, math.radians(15)),
    ViewMotion(0.7, math.radians(30)),
)
"""A near thing shows the shortest motion, and a far one only the longest."""
_PERIOD = 0.09
_VERDICTS = 2
_REMEMBERED = 20.0
"""Seconds of driving."""
_AT_REST = ViewMotion(0.002, 0.002)
_NOISY_FRAMES, _NOISY_SHARE, _NOISE = 3, 0.6, 0.1
_BRIGHTNESS_STEP, _LEAST_EDGES = 12, 0.005
"""A step in brightness of 255, and the share of a colour picture that must have one."""


class OdometryHistory:
    """Recent distance and turn by odometry. Its clock stops at a standstill, so waiting ages nothing."""

    def __init__(self, camera_delay: float, odometry_delay: float) -> None:
        self._delays = np.array([camera_delay, 0.0, -odometry_delay])
        self._settling = camera_delay + odometry_delay
        self._totals: deque[tuple[float, float, float]] = deque([(0.0, 0.0, 0.0)])
        self._last: tuple[float, Pose] | None = None
        self._rest = (-math.inf, 0.0, 0.0)

    @property
    def time(self) -> float:
        return self._totals[-1][0]

    @property
    def is_standing(self) -> bool:
        return self.time - self._rest[0] > self._settling

    def add(self, time: float, pose: Pose, jumped: bool) -> None:
        then, before = self._last if self._last and not jumped else (time, pose)
        self._last = time, pose
        clock, forward, turn = self._totals[-1]
        forward += (pose.x - before.x) * math.cos(pose.yaw) + (pose.y - before.y) * math.sin(pose.yaw)
        turn += wrap(pose.yaw - before.yaw)
        if abs(forward - self._rest[1]) > _AT_REST.forward or abs(turn - self._rest[2]) > _AT_REST.turn:
            self._rest = clock, forward, turn
        if self.is_standing or time <= then:
            self._totals[-1] = clock, forward, turn
        else:
            self._totals.append((clock + min(time - then, self._settling), forward, turn))
        while self._totals[0][0] < self.time - _REMEMBERED:
            self._totals.popleft()

    def least_motions(self, since: Floats) -> Floats:
        """Forward and turn, 2 x N, between the frames that came at `since` and one that comes now.

        Either stream may be later than the other by its time-out, and the least that this leaves is taken.
        """
        times, *totals = np.array(self._totals).T
        ends, starts = self.time - self._delays[:, None], since - self._delays[:, None]
        motions = np.array([np.interp(ends, times, part) - np.interp(starts, times, part) for part in totals])
        return np.asarray(np.maximum(motions.min(axis=1), 0) + np.minimum(motions.max(axis=1), 0))

    def has_moved(self, since: float) -> bool:
        return bool(np.any(np.abs(self.least_motions(np.array([since]))[:, 0]) >= _BASELINES[0]))


class FrozenImageDetector:
    """Tracks whether a stream repeats one image, bit for bit."""

    def __init__(self) -> None:
        self.count, self.since = 0, 0.0
        """How often the picture has repeated, and since when on the trail."""
        self.is_frozen = False
        """Set by whoever finds that the picture should have changed. The next new picture clears it."""
        self._picture: NDArray[Any] = np.empty(0)
        self._noisy_frames = 0

    @property
    def is_noisy(self) -> bool:
        """Whether its images differed even at a standstill. Two equal ones are then a fault."""
        return self._noisy_frames >= _NOISY_FRAMES

    def add(self, picture: NDArray[Any], trail: OdometryHistory, is_late: bool) -> None:
        """Take in an image. While a stream `is_late`, it cannot be placed in the odometry's history."""
        now = math.inf if is_late else trail.time
        last, self._picture = self._picture, picture
        bits = f"u{picture.itemsize}"  # As integers, NaN equals NaN.
        is_alike = last.shape == picture.shape
        if is_alike and np.array_equal(last.view(bits), picture.view(bits)):
            self.count, self.since = self.count + 1, min(self.since, now)
            return
        if is_alike and trail.is_standing and not is_late:
            self._noisy_frames = self._noisy_frames + 1 if _differ_by_noise(last, picture) else 0
        self.count, self.since, self.is_frozen = 0, now, False


class CameraCheck:
    """Reports a fault only where odometry predicts a change that the view lacks."""

    def __init__(self, camera_delay: float, odometry_delay: float) -> None:
        self.trail = OdometryHistory(camera_delay, odometry_delay)
        self.depth, self.color = FrozenImageDetector(), FrozenImageDetector()
        self.wheels_spin = False
        self.has_late_stream = False
        """Views cannot be matched with odometry then. Those from before and after still can."""
        self._keyframes: deque[Keyframe] = deque()
        self._verdicts = 0
        self._moved_after = -math.inf
        """The view is known to have moved since this time."""

    def restart(self) -> None:
        """Drop the keyframes, so that no later view is compared with an earlier one."""
        self._keyframes.clear()
        self._verdicts, self.wheels_spin = 0, False

    def see_depth(self, depth: Depth) -> None:
        self.depth.add(depth, self.trail, self.has_late_stream)

    def see_color(self, rgb: Rgb) -> None:
        color = self.color
        color.add(rgb, self.trail, self.has_late_stream)
        if not color.is_frozen and self._has_outlasted_a_motion(color):
            color.is_frozen = color.is_noisy or (self._moved_after > color.since and _has_edges(rgb))

    def judge(self, grid: DepthGrid) -> None:
        """Update the verdicts on frozen depth and wheel slip. `grid` is of the depth seen last."""
        depth, now, keyframes = self.depth, Keyframe(self.trail.time, grid), self._keyframes
        if self.has_late_stream or (keyframes and now.time < keyframes[-1].time + _PERIOD):
            return
        if depth.is_noisy and self._has_outlasted_a_motion(depth):
            depth.is_frozen = True
        self._verdicts = self._verdicts + 1 if self._is_still(now) else 0
        if self._verdicts >= _VERDICTS:
            depth.is_frozen |= depth.count > 0
            self.wheels_spin |= depth.count == 0
        keyframes.append(now)
        while keyframes[0].time < now.time - _REMEMBERED:
            keyframes.popleft()

    def _has_outlasted_a_motion(self, picture: FrozenImageDetector) -> bool:
        return picture.count > 0 and not self.has_late_stream and self.trail.has_moved(picture.since)

    def _is_still(self, now: Keyframe) -> bool:
        narrow: ViewMotion | None = None
        baselines = self._baselines()
        for before, motion in baselines:
            evidence = compare(before, now, motion)
            if evidence.moved:
                self._moved_after = before.time
                while self._keyframes[0] is not before:
                    self._keyframes.popleft()
                return False
            if evidence.is_wide:
                return self._was_still_between(before, now, motion)
            narrow = narrow or (motion if evidence.still else None)
        # Nobody who keeps pace holds the distance for so long, and as closely as over a short baseline.
        if not narrow or len(baselines) < len(_BASELINES):
            return False
        oldest = baselines[-1][0]
        return compare(oldest, now, narrow).still and self._was_still_between(oldest, now, narrow)

    def _was_still_between(self, before: Keyframe, now: Keyframe, motion: ViewMotion) -> bool:
        """Check keyframes in between too: a row of posts looks the same again after each spacing."""
        middle = self._keyframes[(self._keyframes.index(before) + len(self._keyframes)) // 2]
        return all(compare(between, now, motion).still for between in (middle, self._keyframes[-1]))

    def _baselines(self) -> list[tuple[Keyframe, ViewMotion]]:
        """For each baseline, the newest keyframe since which the robot should have moved that far."""
        forward, turn = self.trail.least_motions(np.array([keyframe.time for keyframe in self._keyframes]))
        found = []
        for baseline in _BASELINES:
            drove, turned = np.abs(forward) >= baseline.forward, np.abs(turn) >= baseline.turn
            if len(far_enough := np.flatnonzero(drove | turned)):
                index = far_enough[-1]
                motion = ViewMotion(0.0, turn[index]) if turned[index] else ViewMotion(forward[index], 0.0)
                found.append((self._keyframes[index], motion))
        return found


def _differ_by_noise(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Whether most of what both show has changed, and only slightly."""
    skip = max(len(one) // 24, 1)
    first, second = (picture[::skip, ::skip].astype(np.float32) for picture in (one, other))
    shown = np.isfinite(first) & np.isfinite(second)
    change = np.abs(first[shown] - second[shown])
    return bool(np.sum((change > 0) & (change < _NOISE * first[shown])) > _NOISY_SHARE * shown.sum())


def _has_edges(rgb: Rgb) -> bool:
    """Whether motion would change this image. A blank wall, or the dark, looks the same everywhere."""
    skip = max(len(rgb) // 120, 1)
    grey = rgb[::skip, ::skip].mean(axis=2)
    return bool(np.mean(np.abs(np.diff(grey, axis=1)) > _BRIGHTNESS_STEP) > _LEAST_EDGES)
