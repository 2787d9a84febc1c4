"""Finding moving things in sweeps, and following them from one sweep to the next.

A thing moves if it is where an earlier sweep saw free space, or if it has left free space behind. Walls
never do that, however the view of them changes, so no map is needed.
"""

from collections import deque

import numpy as np

from industrynav_ros.control.sensing.sweep import Sweep
from industrynav_ros.control.sensing.track import Sighting, Track
from industrynav_ros.core.arrays import Flags, Indices
from industrynav_ros.world.geometry import Points

MOST_TRACKS = 12
"""The nearest are kept, so that a crowd costs no more time than this."""
_LOOK_BACK = (0.1, 0.3, 0.8)
"""Seconds. A fast thing shows in the first, and a slow one in the last."""
_SETTLED = 2.0
"""Seconds after which what has not moved is an obstacle like any other."""
_MOST_SWEEPS = 128
_GATE = 0.55
"""Metres from a track's outline within which a cluster belongs to it."""
_LONGEST, _WIDEST = 5.0, 2.5
"""Metres. What is larger is a part of the building."""
_LEAST_SHARE = 0.2
"""Of a thing's points, that must show it to move. Fewer may be noise."""
_MOST_ERROR = 0.6
"""Metres. Where ranges are less sure, as far depth is, no motion can be told."""
_HIDDEN, _MISSING = 4.5, 0.35
"""Seconds for which a track is kept while it cannot be seen, and while its place is seen to be empty."""


class Tracker:
    """Give it the sweeps of one sensor, in their order."""

    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._past: deque[tuple[Sweep, Points]] = deque(maxlen=_MOST_SWEEPS)
        """Each sweep, and its points that were neither the map's nor a track's."""

    @property
    def tracks(self) -> list[Track]:
        """Those that were seen well enough to have a velocity."""
        return [track for track in self._tracks if track.is_confirmed]

    def update(self, sweep: Sweep, is_mapped: Flags) -> Flags:
        """Returns which of the sweep's points are on moving things. Those of the map never are."""
        while len(self._past) > 1 and self._past[1][0].time <= sweep.time - _SETTLED:
            self._past.popleft()
        for track in self._tracks:
            track.advance(sweep.time)
        is_sharp = sweep.error(sweep.ranges) < _MOST_ERROR
        loose, is_new = self._loose_points(sweep, np.flatnonzero(is_sharp & ~is_mapped))
        clusters = _clusters(sweep, loose)
        owners = self._owners(sweep.points[loose], clusters)
        is_moving = np.zeros(len(sweep.points), bool)
        for index, track in enumerate(self._tracks):
            if len(own := loose[owners == index]):
                track.correct(_sighting(sweep, own))
                is_shifted = _is_enough(is_new[owners == index]) or _is_enough(sweep.sees_through(track.left))
                if is_shifted and track.is_moving:
                    track.moved, track.left = sweep.time, sweep.points[own]
                is_moving[own] = track.is_confirmed and track.is_moving and not _is_wall(track)
        self._tracks = [track for track in self._tracks if _lasts(track, sweep)]
        is_free = owners < 0
        if is_free.any():
            self._start_tracks(sweep, loose[is_free], clusters[is_free], is_new[is_free])
        self._prune(sweep.origin)
        self._past.append((sweep, sweep.points[loose[is_free]]))
        return is_moving

    def _earlier(self, time: float) -> tuple[Sweep, Points]:
        """The newest that is no later than `time`, or else the oldest."""
        return next((past for past in reversed(self._past) if past[0].time <= time + 1e-3), self._past[0])

    def _loose_points(self, sweep: Sweep, unmapped: Indices) -> tuple[Indices, Flags]:
        """The points that have not stood for long, and which of them are where there was free space."""
        points, is_new = sweep.points[unmapped], np.zeros(len(unmapped), bool)
        if not self._past or not len(points):
            return unmapped, is_new
        for seconds in _LOOK_BACK:
            is_new |= self._earlier(sweep.time - seconds)[0].sees_through(points)
        oldest = self._past[0][0]
        if oldest.time > sweep.time - _SETTLED + 1e-3:
            return unmapped, is_new
        is_loose = is_new | ~oldest.hits(points)
        return unmapped[is_loose], is_new[is_loose]

    def _owners(self, points: Points, clusters: Indices) -> Indices:
        """Each point's track, or -1. A cluster that touches tracks is shared out among them."""
        if not self._tracks or not len(points):
            return np.full(len(points), -1)
        distances = np.array([track.distances(points) for track in self._tracks])
        nearest = distances.min(axis=0)
        is_in_gate = nearest < _GATE
        touches = np.bincount(clusters, is_in_gate) > 0
        is_wall = np.bincount(clusters, nearest > _LONGEST - 1) > 0
        owned = touches[clusters] & (~is_wall[clusters] | (nearest < 0.1))
        return np.where(owned, distances.argmin(axis=0), -1)

    def _start_tracks(self, sweep: Sweep, free: Indices, clusters: Indices, is_new: Flags) -> None:
        if not self._past:
            return
        before = self._earlier(sweep.time - _LOOK_BACK[1])[1]
        vacated = before[sweep.sees_through(before)]
        evidence = is_new
        if len(vacated) > 1:  # What drives straight away from the sensor is never in new space.
            vacated = vacated[:: len(vacated) // 32 + 1]
            evidence = is_new | (np.abs(sweep.points[free, None] - vacated).min(axis=1) < 0.9)
        counts = np.bincount(clusters, evidence)
        is_mover = counts >= np.maximum(_LEAST_SHARE * np.bincount(clusters), 2)
        found = [free[clusters == cluster] for cluster in np.flatnonzero(is_mover).tolist()]
        found.sort(key=lambda own: float(sweep.ranges[own[0]]))
        for own in found[:MOST_TRACKS]:
            if np.abs(sweep.points[own] - sweep.points[own[0]]).max() < _LONGEST:
                self._tracks.append(Track(sweep.time, _sighting(sweep, own)))

    def _prune(self, sensor: complex) -> None:
        """Drop the younger of two tracks of one thing, and the farthest of too many."""
        kept: list[Track] = []
        for track in self._tracks:
            if not any(_is_part_of(track, older) for older in kept):
                kept.append(track)
        if len(kept) > MOST_TRACKS:
            nearest = sorted(kept, key=lambda track: abs(track.centre - sensor))[:MOST_TRACKS]
            kept = [track for track in kept if track in nearest]
        self._tracks = kept


def _clusters(sweep: Sweep, loose: Indices) -> Indices:
    """A number for each point, which neighbours on one surface share."""
    if not len(loose):
        return loose
    points, widest = sweep.points[loose], 0.25 + 4 * sweep.spacing * sweep.ranges[loose]
    is_apart = np.abs(points - np.roll(points, 1)) > widest
    clusters = np.cumsum(is_apart.astype(np.intp))
    if not is_apart[0]:  # One thing lies across the seam of the fan.
        clusters[clusters == clusters[-1]] = 0
    return clusters


def _sighting(sweep: Sweep, own: Indices) -> Sighting:
    beams = sweep.beams[own]
    if beams[-1] - beams[0] > len(sweep.free) / 2 and sweep.is_all_round:
        own = np.roll(own, -1 - int(np.diff(beams).argmax()))
    ends = ((own[0], -1), (own[-1], 1))
    cut = [end for end, side in ends if sweep.is_cut_off(sweep.beams[end], side)]
    distance = float(sweep.ranges[own].min())
    error = 0.02 + 0.4 * sweep.spacing * distance + sweep.noise * distance * (2 + distance / 2)
    return Sighting(sweep.points[own], sweep.points[cut], sweep.origin, error)


def _is_enough(evidence: Flags) -> bool:
    return bool(np.count_nonzero(evidence) >= max(_LEAST_SHARE * len(evidence), 2))


def _is_wall(track: Track) -> bool:
    width, length = sorted((2 * track.half_size.real, 2 * track.half_size.imag))
    return length > _LONGEST or width > _WIDEST


def _lasts(track: Track, sweep: Sweep) -> bool:
    if _is_wall(track):
        return False
    unseen = sweep.time - track.seen
    if not unseen:
        return sweep.time - track.moved < _SETTLED
    # A velocity from a glimpse is not worth following for long.
    if unseen > min(_HIDDEN, 3 * (track.seen - track.born) + 0.15) or not track.is_moving:
        return False
    return unseen < _MISSING or not sweep.sees_through(np.array([track.centre]))[0]


def _is_part_of(track: Track, other: Track) -> bool:
    offset = (track.centre - other.centre) / other.axis
    return abs(offset.real) < other.half_size.real + 0.1 and abs(offset.imag) < other.half_size.imag + 0.1
