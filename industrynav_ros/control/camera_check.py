"""Checking the camera's view against odometry, to detect a frozen image and wheel slip."""

import math
from collections import deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.control.depth_grid import DepthGrid, GridCamera
from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.core.camera import Depth, Rgb
from industrynav_ros.core.pose import Pose, wrap

_GLANCING = 0.3
"""Radians. A surface that runs nearer along the motion may slide by unchanged, if the camera is askew."""
_LEAST_CHANGE, _SIGMAS = 0.01, 5
"""A predicted change counts from this share of the depth, and from so many times the noise."""
_SLOPE_SIGMAS, _MEAN_SLOPE_SIGMAS = 2.5, 0.8
"""The most that noise tilts a surface from one cell to the next, and where nine such slopes are averaged."""
_THIRDS = np.full(3, 1 / 3, np.float32)
_DIFFERENT = 0.06
"""Of the depth. A view in which more cells differ by this than stand still is another view."""
_MOST_CHANGE = 0.4
"""No more of one is relied on, since a surface may end."""
_STILL, _MOVED = 0.15, (0.5, 5.0)
"""Multiples of the predicted change. One that is larger still is somebody who has stepped into view."""
_LEAST_STILL, _LEAST_MOVED = 0.01, 0.005
"""Shares of the image."""
_OUTVOTED = 10
"""Things can move along with the robot, so one cell that has moved counts for so many that have not."""
_PERSON, _MOST_OF_THE_VIEW = 1.2, 0.8
"""Metres, and a share of the image's width."""
_EDGE = 0.03
"""Of a cell's inverse depth. Where it bends by more, it shows no one plane."""


class ViewMotion(NamedTuple):
    """One of the two is zero."""

    forward: float
    turn: float


@dataclass(frozen=True)
class Evidence:
    moved: bool = False
    still: bool = False
    is_wide: bool = False
    """What stood still is too large to be a person who keeps pace with the robot."""


class Surfaces(NamedTuple):
    """The cells that show a piece of a plane. Vectors are 3 x N, in the body's axes."""

    cells: Indices
    inverse: Floats
    rays: Floats
    planes: Floats
    """A plane's normal over its distance from the camera. Times a ray, it gives that ray's inverse depth."""
    slope_errors: Floats
    """In inverse depth a cell."""
    noise: float
    """The standard deviation of a cell's inverse depth."""


class Keyframe:
    def __init__(self, time: float, grid: DepthGrid) -> None:
        self.time, self.grid = time, grid

    @cached_property
    def surfaces(self) -> Surfaces:
        camera, inverse = self.grid.camera, self.grid.inverse
        lens, middle = camera.intrinsics, inverse[1:-1, 1:-1]
        left, right, above, below = (
            inverse[1:-1, :-2],
            inverse[1:-1, 2:],
            inverse[:-2, 1:-1],
            inverse[2:, 1:-1],
        )
        bends = np.maximum(np.abs(left + right - 2 * middle), np.abs(above + below - 2 * middle))
        known = np.sort(bends[np.isfinite(bends)])
        noise = float(known[len(known) // 4]) / 1.65 if len(known) else 0.0  # The ratio for Gaussian noise.
        is_flat = bends < _EDGE * middle + _SIGMAS * noise
        rows, columns = (indices + 1 for indices in np.nonzero(is_flat))
        slopes = np.where(is_flat[..., None], np.dstack([right - left, below - above]) / 2, np.float32("nan"))
        means = cv2.sepFilter2D(slopes, -1, _THIRDS, _THIRDS)[is_flat]
        is_inner = np.isfinite(means[:, 0])
        (across, down), depth = np.where(is_inner, means.T, slopes[is_flat].T), middle[is_flat]
        errors = noise * np.where(is_inner, _MEAN_SLOPE_SIGMAS, _SLOPE_SIGMAS)
        ahead = depth - across * (columns - lens.cx) - down * (rows - lens.cy)
        planes = camera.rotation @ np.stack([across * lens.fx, down * lens.fy, ahead])
        cells = rows * lens.width + columns
        rays = camera.rays.reshape(3, -1).take(cells, axis=1)
        return Surfaces(cells, depth.astype(float), rays, planes, errors, noise)


def compare(before: Keyframe, now: Keyframe, motion: ViewMotion) -> Evidence:
    """Move each surface of `before` by `motion`, and see whether `now` shows the change."""
    camera, seen = before.grid.camera, before.surfaces
    if camera.intrinsics != now.grid.camera.intrinsics:
        return Evidence()
    predicted = _predicted_change(seen, motion, camera)
    size, count = np.abs(predicted), before.grid.inverse.size
    change = (now.grid.inverse.take(seen.cells) - seen.inverse) * np.sign(predicted)
    telling = (size > np.maximum(_LEAST_CHANGE * seen.inverse, _SIGMAS * seen.noise)) & np.isfinite(change)
    telling &= _MOST_CHANGE * seen.inverse > _SIGMAS * seen.noise
    still = telling & (
        np.abs(change) < _STILL * np.minimum(size, _MOST_CHANGE * seen.inverse) + 2 * seen.noise
    )
    moved = (
        telling & (change > np.maximum(_MOVED[0] * size, _SIGMAS * seen.noise)) & (change < _MOVED[1] * size)
    )
    if moved.sum() >= max(_LEAST_MOVED * count, still.sum() / _OUTVOTED):
        return Evidence(moved=True)
    differs = (
        np.abs(now.grid.inverse - before.grid.inverse)
        > _DIFFERENT * before.grid.inverse + _SIGMAS * seen.noise
    )
    if still.sum() < max(_LEAST_STILL * count, telling.sum() / 2, differs.sum()):
        return Evidence()
    places = [*(seen.rays[:2, still] / seen.inverse[still]), seen.cells[still] % camera.intrinsics.width]
    x, y, columns = np.ptp(np.percentile(places, (3, 97), axis=1), axis=0)
    is_wide = max(x, y) > _PERSON or columns > _MOST_OF_THE_VIEW * camera.intrinsics.width
    return Evidence(still=True, is_wide=is_wide)


def _predicted_change(seen: Surfaces, motion: ViewMotion, camera: GridCamera) -> Floats:
    """Of each cell's inverse depth, to first order; zero where its surface runs along the motion."""
    x, y = seen.rays[:2] + camera.origin[:2] * seen.inverse
    # How far each ray's end moves, over its depth.
    shift = np.stack([seen.inverse * motion.forward - y * motion.turn, x * motion.turn, np.zeros_like(x)])
    change = np.sum(seen.planes * shift, axis=0)
    glancing = _GLANCING * np.linalg.norm(seen.planes, axis=0) * np.linalg.norm(shift, axis=0)
    cells_crossed = camera.intrinsics.fx * np.linalg.norm(
        shift - seen.rays * (camera.rotation[:, 2] @ shift), axis=0
    )
    return np.where(np.abs(change) > glancing + seen.slope_errors * cells_crossed, change, 0.0)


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
        (then, before), self._last = (time, pose) if jumped or not self._last else self._last, (time, pose)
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
        last, self._picture, bits = self._picture, picture, f"u{picture.itemsize}"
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
