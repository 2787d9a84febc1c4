"""Cleans a robot's recorded odometry: drops glitches, finds jumps and resets, and measures the path.

Positions are complex numbers, x + iy. Step i leads from position i to i + 1, and takes `seconds[i]`.
"""

import math
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats
from industrynav_ros.messages.bags.poses import CLOCK_TOLERANCE, PoseSource, body_frames, read_in_order

Positions: TypeAlias = NDArray[np.complex128]

FASTEST = 40.0
"""In m/s. A step more than a metre longer than this speed allows is a reset."""
_NEIGHBOURS = 3
"""Steps on each side that tell how the robot was moving."""
_JUMP, _SURGE, _BRISK = 0.1, 3.0, 0.7
"""A jump exceeds _JUMP metres plus _SURGE times the usual step, which is at least a step at _BRISK m/s."""
_TWITCH = 0.02
"""Metres. A shorter step is a sensor's noise."""
_HARDEST_TURN = 5.0
"""In m/s², about what tyres can do."""
_REVERSALS, _WITHIN = 6, 10.0
"""This many impossible reversals within this many seconds mean two sources, not single glitches."""
_TREMORS, _STEADY_CHORD = 50, 0.1
"""With this many tiny reversals, and one in ten steps, the path is measured in chords of this length."""
_CHORD = 0.5
_CLIMB = 1.0


def step_limits(positions: Positions, seconds: Floats) -> Floats:
    """The longest plausible length of each step, judged by its neighbours. Infinite for a lone step."""
    lengths, limits = np.abs(np.diff(positions)), np.full(len(seconds), np.inf)
    if len(seconds) < 2:
        return limits
    # Stamps come in bursts, and a slow tracker's pose is often repeated until it has the next.
    seconds, moves = np.maximum(seconds, np.median(seconds)), np.flatnonzero(lengths)
    usual = _BRISK * seconds[moves]
    if len(moves) > 1:
        speeds = _usual(lengths[moves] / np.maximum(seconds[moves], 1e-3))
        usual = np.maximum.reduce([usual, _usual(lengths[moves]), speeds * seconds[moves]])
    limits[moves] = _JUMP + _SURGE * usual
    return np.asarray(np.minimum(limits, np.maximum(1 + FASTEST * seconds, _SURGE * _usual(lengths))))


def _usual(values: Floats) -> Floats:
    """For each value, the upper median of its neighbours."""
    windows = sliding_window_view(np.pad(values, _NEIGHBOURS, constant_values=np.nan), 2 * _NEIGHBOURS + 1)
    others = np.sort(np.delete(windows, _NEIGHBOURS, axis=1), axis=1)
    return np.asarray(others[np.arange(len(values)), np.isfinite(others).sum(axis=1) // 2])


def zigzag(positions: Positions, seconds: Floats) -> float:
    """The width in metres of a zigzag such as two interleaved sources make; 0 if there is none."""
    steps = np.diff(positions)
    if len(steps) <= _REVERSALS:
        return 0.0
    lengths, seconds = np.abs(steps), np.maximum(seconds, max(np.median(seconds), 1e-6))
    # A source may send several messages in a row, so the leaps need not follow each other.
    longest = sliding_window_view(np.pad(lengths, _NEIGHBOURS), 2 * _NEIGHBOURS + 1).max(axis=1)
    leaps = np.flatnonzero((lengths >= _TWITCH) & (lengths >= longest / 2))
    velocities, times = steps[leaps] / seconds[leaps], np.cumsum(seconds)[leaps]
    turns_back = (velocities[1:] * velocities[:-1].conj()).real < 0
    reversals = np.flatnonzero(turns_back & (np.abs(np.diff(velocities)) > _HARDEST_TURN * np.diff(times)))
    spans = times[reversals[_REVERSALS - 1 :]] - times[reversals[: 1 - _REVERSALS]]
    widths = lengths[leaps[reversals]]
    is_habit = (spans <= _WITHIN).any() and widths.sum() > lengths.sum() / 50
    return float(np.median(widths)) if is_habit else 0.0


def moves_by_jumps(steps: Positions, is_jump: NDArray[np.bool_]) -> bool:
    """Whether the jumps are the motion, as where a fast filter waits for each fix of a slow sensor.

    Corrections are few, or point anywhere, or take motion back, or are a small part of the way.
    """
    jumps = steps[is_jump]
    if len(jumps) <= _REVERSALS:
        return False
    gains = np.diff(np.cumsum(steps)[is_jump])
    onward = ((jumps[1:] * jumps[:-1].conj()).real > 0) & ((jumps[1:] * gains.conj()).real > 0)
    return bool(onward.mean() > 0.75 and np.abs(jumps).sum() > step_lengths(steps * ~is_jump).sum() / 4)


def step_lengths(steps: Positions) -> Floats:
    """What each step adds to the path. A sensor's tremor would add up, even while the robot stands."""
    lengths = np.abs(steps)
    twitches = ((steps[1:] * steps[:-1].conj()).real < 0) & (lengths[1:] < _TWITCH)
    if np.count_nonzero(twitches) < max(_TREMORS, np.count_nonzero(lengths) / 10):
        return lengths
    chords, chord = np.zeros(len(steps)), 0j
    for index, step in enumerate(steps):
        chord += step
        if abs(chord) >= _STEADY_CHORD:
            chords[index], chord = abs(chord), 0j
    chords[-1] += abs(chord)
    return chords


def travels_along_z(positions: Positions, heights: Floats, upright_yaws: Floats) -> bool:
    """Whether a good part of the way is steeper than stairs, and nothing shows that z is up.

    A body shows it by turning about z while upright, or by going farther across than along z without
    tilting, since in a camera's axes a turn is a tilt. It then flew or rode a lift, or its z drifts.
    """
    has_turned = (np.cos(upright_yaws - upright_yaws[:1]) < math.cos(math.pi / 4)).any()
    stays_upright = len(upright_yaws) >= 0.95 * len(positions)
    if has_turned or (stays_upright and np.abs(positions - positions[0]).max() > np.ptp(heights)):
        return False
    points = zip(positions.real, positions.imag, heights, strict=True)
    last, whole, steep = next(points), 0.0, 0.0
    for point in points:
        if (chord := math.dist(last, point)) >= _CHORD:
            whole += chord
            steep += chord * (abs(point[2] - last[2]) > math.dist(last[:2], point[:2]))
            last = point
    return steep >= max(_CLIMB, whole / 10)


_HOME = 0.5
"""A jump of over a metre that lands so near the origin, or the first pose, is a reset."""
_LONGEST_GLITCH = 2.0
"""In seconds."""
_SAME_PLACE = 0.15
"""Metres. Poses that disagree by less still tell whether the goal was reached."""
_FEW = 3
"""More changes of frame or clock than this mean two interleaved sources."""
_ROW = np.dtype(
    [
        ("order", np.int64),
        ("log_time", np.int64),
        ("stamp", np.int64),
        ("frames", np.int32),
        ("position", np.complex128),
        ("z", np.float64),
        ("yaw", np.float64),
        ("is_upright", np.bool_),
    ]
)
_Poses: TypeAlias = NDArray[np.void]
"""Rows of `_ROW`, since a shift's odometry is millions of poses. `frames` numbers the pairs of frames."""


class Track:
    """The steps between a source's poses, without those that are no motion of the robot."""

    def __init__(self, path: Path, source: PoseSource, kind: str) -> None:
        self.notes: list[str] = []
        """What was left out or mended."""
        self.problem: str | None = None
        """Why the path has no length. If there are no steps either, it is why nothing can be scored."""
        self.ends_lost = False
        """Whether the robot went on for a while after its last pose."""
        self._source = source
        self._frames: dict[tuple[str, str], int] = {}
        self._lengths, self._resets = np.empty(0), set[int]()
        poses = self._of_one_source(np.fromiter(self._read(path, kind), _ROW))
        if len(poses) and self._is_planar_motion(poses):
            self._follow(self._without_glitches(poses))
        else:
            self.problem = self.problem or f"no message on {source} holds a pose"

    def step_to(self, order: int) -> tuple[float, bool] | None:
        """The metres driven to message number `order`, and whether it is a reset. None if it is rejected."""
        if order >= len(self._lengths) or np.isnan(self._lengths[order]):
            return None
        return float(self._lengths[order]), order in self._resets

    def _read(self, path: Path, kind: str) -> Iterator[tuple[complex, ...]]:
        lost, last_stamp, last_tracked = 0, 0, None
        for message in read_in_order(path, {self._source.topic: kind}, self._source, is_quiet=True):
            if not message.pose:
                continue
            last_stamp, frames, pose, z, is_upright = message.pose
            if not pose:
                lost += 1
                continue
            last_tracked, pair = last_stamp, self._frames.setdefault(frames, len(self._frames))
            when = (message.order, message.log_time % 2**63, last_stamp)
            yield (*when, pair, complex(*pose.point), z, pose.yaw, is_upright)
        if lost and last_tracked is not None:
            self.notes.append(f"Messages with a null or non-finite pose are left out: {lost}.")
            self.ends_lost = last_stamp - last_tracked > _LONGEST_GLITCH * 1e9

    def _of_one_source(self, poses: _Poses) -> _Poses:
        """If sources in different frames are interleaved, keep the one named like a base's odometry."""
        turns = 1 + np.count_nonzero(np.diff(poses["frames"]))
        if turns - len(self._frames) < _FEW:
            return poses
        chosen = [frames for frames in self._frames if "odom" in frames[0] and body_frames([frames])]
        bodies = set(body_frames(chosen))
        chosen = [frames for frames in chosen if frames[1] in bodies]
        named = " and ".join(f"{body!r:.60} in {fixed!r:.60}" for fixed, body in sorted(self._frames)[:4])
        if len(chosen) != 1:
            self.problem = f"{self._source} mixes the poses of {named}. Record each on a topic of its own"
            return poses[:0]
        fixed, body = chosen[0]
        self.notes.append(f"It mixes poses of {named}. Those of {body!r:.60} in {fixed!r:.60} are scored.")
        return poses.compress(poses["frames"] == self._frames[chosen[0]])

    def _is_planar_motion(self, poses: _Poses) -> bool:
        times, positions = poses["stamp"], poses["position"]
        if not times.all() or np.count_nonzero(np.diff(times) < -CLOCK_TOLERANCE) > _FEW + len(poses) / 100:
            times = poses["log_time"]
        if width := zigzag(positions, np.maximum(np.diff(times) / 1e9, 0.0)):
            self.problem = (
                f"the poses on {self._source} leap to and fro by {width:.2f} m, as no robot can. Two nodes "
                "publish them, or they are very noisy. Record one source, or choose another with --odom"
            )
            if width > _SAME_PLACE:
                return False
        if travels_along_z(positions, poses["z"], poses["yaw"][poses["is_upright"]]):
            self.problem = (
                f"the poses on {self._source} travel along z, as in a camera's axes. Scores need odometry "
                "with x forward and z up. Record that, or choose another with --odom"
            )
            return False
        return True

    def _without_glitches(self, poses: _Poses) -> _Poses:
        """A glitch is a jump that the next one takes back: an outlier, or a lost tracker that says 0, 0."""
        positions, seconds = poses["position"], _seconds(poses)
        steps, limits = np.diff(positions), step_limits(positions, seconds)
        is_kept = np.ones(len(poses), bool)
        for out, back in pairwise(np.flatnonzero(np.abs(steps) > limits)):
            away = slice(out + 1, back + 1)
            is_back = (steps[out] * steps[back].conjugate()).real < -abs(steps[out] * steps[back]) / 2
            is_brief = seconds[out + 1 : back].sum() <= _LONGEST_GLITCH
            if is_kept[out] and is_back and (is_brief or not steps[out + 1 : back].any()):
                is_kept[away] = False
        if glitches := np.count_nonzero(~is_kept):
            self.notes.append(f"Poses that lie off the robot's way are left out: {glitches}.")
        return poses.compress(is_kept)

    def _follow(self, poses: _Poses) -> None:
        positions, seconds, orders = poses["position"], _seconds(poses), poses["order"]
        steps, landings = np.diff(positions), positions[1:]
        lengths = np.abs(steps)
        is_jump = lengths > step_limits(positions, seconds)
        is_home = (lengths > 1) & (np.minimum(np.abs(landings), np.abs(landings - positions[0])) < _HOME)
        fixed_frames = np.array([fixed for fixed, _ in self._frames], object)[poses["frames"]]
        is_reset = is_jump & (is_home | (lengths > 1 + FASTEST * seconds))
        is_reset |= fixed_frames[1:] != fixed_frames[:-1]
        if moves_by_jumps(steps * ~is_reset, is_jump & ~is_reset):
            is_jump[:] = False
        self._lengths = np.full(orders.max() + 1, np.nan)
        self._lengths[orders] = np.append(0.0, step_lengths(steps * ~(is_jump | is_reset)))
        self._resets = set(orders[1:][is_reset].tolist())
        if jumps := np.count_nonzero(is_jump & ~is_reset):
            self.notes.append(f"Jumps of the pose, which add nothing to the path: {jumps}.")
        if self._resets:
            self.notes.append(f"Resets, each of which begins an episode: {len(self._resets)}.")


def _seconds(poses: _Poses) -> Floats:
    """From each pose to the next. Without stamps, any step may have had time enough."""
    stamps = poses["stamp"]
    seconds = np.maximum(np.diff(stamps) / 1e9, 0.0)
    return np.where((stamps[:-1] == 0) | (stamps[1:] == 0), 1e12, seconds)
