"""Tests of whether a sequence of positions is the motion of one robot on a floor.

Positions are complex numbers, x + iy. Step i leads from position i to position i + 1, and takes `seconds[i]`.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from industrynav_ros.core.arrays import Floats

Positions: TypeAlias = NDArray[np.complex128]

FASTEST = 40.0
"""In m/s. Odometry that gains a metre on this was reset."""
_NEIGHBOURS = 3
"""Steps on each side that tell how the robot was moving."""
_JUMP, _SURGE, _BRISK = 0.1, 3.0, 0.7
"""A jump is so many metres longer than so many times the usual step, or than a step at so many m/s."""
_TWITCH = 0.02
"""Metres. A shorter step is a sensor's noise."""
_HARDEST_TURN = 5.0
"""In m/s², about what tyres can do."""
_REVERSALS, _WITHIN = 6, 10.0
"""So many impossible reversals within so many seconds are no single glitches."""
_TREMORS, _STEADY_CHORD = 50, 0.1
"""Positions that twitch back so many times, and at every tenth step, are measured every so many metres."""
_CHORD = 0.5
_CLIMB = 1.0


def reaches(positions: Positions, seconds: Floats) -> Floats:
    """The longest that each step could be, by the steps round it. Infinite for a lone step."""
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
    """The metres by which positions keep leaping to and fro, as between two sources; 0 if they do not."""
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
