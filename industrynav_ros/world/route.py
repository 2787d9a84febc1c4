"""A mover's path: a spline through waypoints, measured by distance along it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from industrynav_ros.core.arrays import Floats

_SAMPLES_PER_SPAN = 24


class Route:
    """A quadratic B-spline over its waypoints.

    It runs straight along a leg and rounds each corner between the midpoints of the two legs that meet
    there, so it never swings wide of the waypoints. A closed route is a loop. An open one runs from the
    first waypoint to the last and is then retraced.
    """

    def __init__(self, waypoints: Sequence[Sequence[float]], closed: bool) -> None:
        self.waypoints = np.array(waypoints, dtype=float)
        self.closed = closed
        self.points, tangents = _sampled(self.waypoints, closed)
        self._headings = np.unwrap(np.arctan2(tangents[:, 1], tangents[:, 0]))
        self._distances = np.r_[0.0, np.cumsum(np.hypot(*np.diff(self.points, axis=0).T))]
        self.length = float(self._distances[-1])

    @property
    def period(self) -> float:
        """The distance after which the motion repeats."""
        return self.length if self.closed else 2 * self.length

    def poses(self, distances: ArrayLike) -> Floats:
        """Rows of x, y and heading after any distances, negative too. The heading is the outbound one."""
        along = np.mod(distances, self.period)
        along = np.where(along > self.length, self.period - along, along)
        columns = (self.points[:, 0], self.points[:, 1], self._headings)
        return np.stack([np.interp(along, self._distances, column) for column in columns], axis=-1)

    def is_returning(self, distance: float) -> bool:
        """Whether an open route is being retraced after this distance."""
        return distance % self.period > self.length


def _sampled(waypoints: Floats, closed: bool) -> tuple[Floats, Floats]:
    """Points and tangents, by de Boor's rule. Loading SciPy's splines would add 0.3 s to every start."""
    if closed:
        controls, knots = np.vstack([waypoints, waypoints[:2]]), np.arange(-2.0, len(waypoints) + 3)
    else:
        controls = np.linspace(waypoints[0], waypoints[1], 3) if len(waypoints) == 2 else waypoints
        knots = np.clip(np.arange(-2.0, len(controls) + 1), 0, len(controls) - 2)
    spans = len(controls) - 2
    at = np.linspace(0, spans, spans * _SAMPLES_PER_SPAN + 1)[:, None]
    span = np.minimum(at[:, 0].astype(int), spans - 1)
    before, start, end, after = (knots[span + index, None] for index in range(1, 5))
    falling, rising = (end - at) / (end - before), (at - start) / (after - start)
    a, b, c = (controls[span + index] for index in range(3))
    middle = falling * (at - before) + rising * (after - at)
    points = a * (falling * (end - at)) + b * middle + c * (rising * (at - start))
    return points + 0.0, b * (falling - rising) - a * falling + c * rising + 0.0
