"""One moving thing: its outline, and a Kalman filter of its place and velocity."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from industrynav_ros.core.arrays import Floats
from industrynav_ros.world.geometry import Points

PERSON_RADIUS = 0.4
"""With the swing of arms and legs. Whatever is no larger than a person is given this."""
TURNING = 0.15
"""In rad/s. A slower turn is noise."""
_LARGEST_PERSON, _WIDEST_CHEST = 1.05, 0.7
_FASTEST = 5.0
_MOVING = 0.25
_ACCELERATION_NOISE = 0.5
"""The filter's process noise, in m^2/s^3."""
_GLIMPSE, _GLIMPSE_ERROR = 0.75, 0.1
"""A thing of which fewer metres show beside what hides it is placed worse, by so many metres."""
_LEAST_HALF_SIZE = 0.3
_SHRINKING = 0.995
"""For each sighting, so that a box that once took in a neighbour recovers."""
_ANGLES = np.radians(np.arange(-45, 45, 1.5))
_TURNS = np.exp(-1j * _ANGLES)[:, None]
_MOST_FITTED = 32
_CLEAN_FIT = 0.025
"""Metres from the points to the sides of their box, on average, if the thing really is a box."""
_FACE_DEPTH, _FACE_WIDTH = 0.08, 0.25


class Sighting(NamedTuple):
    """The points of one thing in one sweep."""

    points: Points
    cut_ends: Points
    """Those beyond which the thing may go on, behind something else or outside the view."""
    sensor: complex
    error: float
    """Of the place of an edge, in metres."""


class Track:
    """A disc for a person, or a box for something larger.

    The middle of what is visible slides about as the view changes. So the place is measured at the edges
    that face the sensor, and the size is remembered.
    """

    def __init__(self, time: float, sighting: Sighting) -> None:
        self.time = self.born = self.seen = time
        self.moved = time
        """When the tracker last saw it take free space, or leave some."""
        self.left = sighting.points
        """Its points then."""
        self.centre, self.velocity = complex(sighting.points.mean()), 0j
        self.axis, self.turn_speed = 1 + 0j, 0.0
        self.straight_course = 1 + 0j
        """Its course before the turn that it is in, if any."""
        self.half_size = complex(PERSON_RADIUS, PERSON_RADIUS)
        """Along `axis`, and across it."""
        self.is_box = self._fits_cleanly = False
        self.is_confirmed = False
        """Its velocity has been measured well enough to act on."""
        self._seen_radius = 0.3
        """Of a disc, when it was last seen whole."""
        self._place_variance, self._covariance, self._speed_variance = sighting.error**2, 0.0, 4.0
        self.centre += self._measure(sighting, 0.0)

    @property
    def is_moving(self) -> bool:
        return abs(self.velocity) > _MOVING

    @property
    def rounding(self) -> float:
        """The radius of its corners."""
        return 0.0 if self.is_box else PERSON_RADIUS

    @property
    def course(self) -> complex:
        """The velocity to predict with. A vehicle drives along its sides, which are measured more exactly."""
        if not self.is_moving:
            return 0j
        if self._fits_cleanly:
            slip = math.remainder(cmath.phase(self.velocity / self.axis), math.pi / 2)
            if abs(slip) < math.radians(25):
                return self.velocity * cmath.rect(1, -slip)
        return self.velocity

    def distances(self, points: Points) -> Floats:
        """From its outline to each point; negative inside."""
        return box_distances((points - self.centre) / self.axis, self.half_size, self.rounding)

    def extent(self) -> tuple[float, float]:
        """Half its length along its course, and half its width across it."""
        direction = self.velocity / self.axis
        along, across = self.half_size.real, self.half_size.imag
        return (along, across) if abs(direction.real) >= abs(direction.imag) else (across, along)

    def advance(self, time: float) -> None:
        """Carry the estimate on to `time`."""
        dt, self.time = time - self.time, time
        self.centre += self.velocity * dt
        self._place_variance += dt * (2 * self._covariance + dt * self._speed_variance)
        self._place_variance += _ACCELERATION_NOISE * dt**3 / 3
        self._covariance += dt * self._speed_variance + _ACCELERATION_NOISE * dt**2 / 2
        self._speed_variance += _ACCELERATION_NOISE * dt

    def correct(self, sighting: Sighting) -> None:
        """Take in a sighting at the time to which the track was advanced."""
        dt, self.seen = self.time - self.seen, self.time
        surprise = self._measure(sighting, dt)
        is_glimpse = len(sighting.cut_ends) > 0 and abs(sighting.points[-1] - sighting.points[0]) < _GLIMPSE
        spread = self._place_variance + (sighting.error + _GLIMPSE_ERROR * is_glimpse) ** 2
        if abs(surprise) ** 2 > 9 * spread:  # It has stopped or turned back, so the old velocity says little.
            jolt = abs(surprise) ** 2 / 2
            self._place_variance += jolt
            self._covariance += jolt / dt
            self._speed_variance += jolt / dt**2
            spread += jolt
        place_gain, speed_gain = self._place_variance / spread, self._covariance / spread
        self.centre += place_gain * surprise
        self.velocity += speed_gain * surprise
        self.velocity *= _FASTEST / max(abs(self.velocity), _FASTEST)
        self._speed_variance -= speed_gain * self._covariance
        self._covariance *= 1 - place_gain
        self._place_variance *= 1 - place_gain
        is_significant = abs(self.velocity) ** 2 > 3 * self._speed_variance
        self.is_confirmed |= is_significant and self._speed_variance < 1.0
        if self.is_moving:
            has_turned = abs(cmath.phase(self.course / self.straight_course)) > math.pi / 2
            if abs(self.turn_speed) < TURNING or has_turned:
                self.straight_course = self.course

    def _measure(self, sighting: Sighting, dt: float) -> complex:
        """Fit the outline to a sighting. Returns how far the thing is from where it was expected."""
        if self.is_box:
            self._turn_to(sighting.points, dt)
            return self._measure_box(sighting)
        sight_line = cmath.rect(1, cmath.phase(complex(sighting.points.mean()) - sighting.sensor))
        local = (sighting.points - self.centre) / sight_line
        depth, width = float(np.ptp(local.real)), float(np.ptp(local.imag))
        is_flat = width > _WIDEST_CHEST and depth < width / 6
        if math.hypot(depth, width) < _LARGEST_PERSON and not is_flat:
            if not len(sighting.cut_ends):
                self._seen_radius = min(max(width / 2, 0.15), PERSON_RADIUS)
            cut = (sighting.cut_ends - self.centre) / sight_line
            return _disc_centre(local, cut, self._seen_radius) * sight_line
        self.is_box, self.half_size = True, complex(_LEAST_HALF_SIZE, _LEAST_HALF_SIZE)
        self._turn_to(sighting.points, 0.0)
        offset = self._measure_box(sighting)
        self.centre += offset  # The new shape explains this, and no motion does.
        return 0j

    def _turn_to(self, points: Points, dt: float) -> None:
        """Lay the axis along the sides of the box that the points lie nearest to."""
        points = points[:: math.ceil(len(points) / _MOST_FITTED)]
        if len(points) < 5 or abs(points[-1] - points[0]) < 0.6:
            self.turn_speed *= 0.7
            return
        local = (points - self.centre) / self.axis * _TURNS
        both = np.stack([local.real, local.imag])
        to_sides = np.minimum(both - both.min(axis=2, keepdims=True), both.max(axis=2, keepdims=True) - both)
        misfits = to_sides.min(axis=0).mean(axis=1)
        best = int(misfits.argmin())
        was_clean, self._fits_cleanly = self._fits_cleanly, bool(misfits[best] < _CLEAN_FIT)
        turn = float(_ANGLES[best])
        if was_clean and self._fits_cleanly and dt and abs(turn) < 3 * dt:
            self.turn_speed += 0.5 * (turn / dt - self.turn_speed)
            self.velocity *= cmath.rect(1, turn)
        else:
            self.turn_speed *= 0.5
        self.axis *= cmath.rect(1, turn)

    def _measure_box(self, sighting: Sighting) -> complex:
        local = (sighting.points - self.centre) / self.axis
        cut = (sighting.cut_ends - self.centre) / self.axis
        sensor = (sighting.sensor - self.centre) / self.axis
        along = _measure_side(local, cut.real, sensor.real, self.half_size.real)
        across = _measure_side(local * -1j, cut.imag, sensor.imag, self.half_size.imag)
        self.half_size = complex(along.half_size, across.half_size)
        self.centre += complex(along.growth, across.growth) * self.axis
        return complex(along.surprise, across.surprise) * self.axis


def box_distances(local: Points, half_size: complex | Points, rounding: float | Floats) -> Floats:
    """From a box with rounded corners to points in its own frame; negative inside."""
    along = np.abs(local.real) - (half_size.real - rounding)
    across = np.abs(local.imag) - (half_size.imag - rounding)
    outside = np.sqrt(np.maximum(along, 0) ** 2 + np.maximum(across, 0) ** 2)
    return np.asarray(outside + np.minimum(np.maximum(along, across), 0) - rounding)


def _disc_centre(local: Points, cut: Points, radius: float) -> complex:
    """In a frame whose x runs away from the sensor."""
    right, left = float(local.imag.min()), float(local.imag.max())
    is_right_cut, is_left_cut = (bool(np.any(np.abs(cut.imag - edge) < 1e-6)) for edge in (right, left))
    if is_right_cut == is_left_cut:
        aside = (left + right) / 2
    else:
        aside = left - radius if is_right_cut else right + radius
    depth_of_arc = np.sqrt(np.maximum(radius**2 - (local.imag - aside) ** 2, 0))
    return complex(np.mean(local.real + depth_of_arc), aside)


class _Side(NamedTuple):
    surprise: float
    growth: float
    """How far the centre moves because the size has changed."""
    half_size: float


def _measure_side(local: Points, cut: Floats, sensor: float, half_size: float) -> _Side:
    """Measure a box along the real axis, by the nearest of its two edges that is truly seen."""
    low, high = float(local.real.min()), float(local.real.max())
    new_half = max((high - low) / 2, half_size * _SHRINKING, _LEAST_HALF_SIZE)
    edges = [(low, -1), (high, 1)] if sensor < (low + high) / 2 else [(high, 1), (low, -1)]
    if high - low < _FACE_WIDTH:  # One face is all there is, and it is the near one.
        edges.pop()
    for edge, side in edges:
        is_cut = any(abs(end - edge) < _FACE_DEPTH for end in cut.tolist())
        if not is_cut or np.ptp(local.imag[np.abs(local.real - edge) < _FACE_DEPTH]) > _FACE_WIDTH:
            return _Side(edge - side * half_size, side * (half_size - new_half), new_half)
    return _Side(0.0, min(max(0.0, high - new_half), low + new_half), new_half)
