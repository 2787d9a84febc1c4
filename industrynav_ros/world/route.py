"""A mover's path: a spline through waypoints, measured by distance along it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import BSpline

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
        spline, spans = _spline(self.waypoints, closed)
        parameters = np.linspace(0, spans, spans * _SAMPLES_PER_SPAN + 1)
        self.points: NDArray[np.float64] = spline(parameters)
        tangents = spline(parameters, nu=1)
        self._headings = np.unwrap(np.arctan2(tangents[:, 1], tangents[:, 0]))
        self._distances = np.r_[0.0, np.cumsum(np.hypot(*np.diff(self.points, axis=0).T))]
        self.length = float(self._distances[-1])

    @property
    def period(self) -> float:
        """The distance after which the motion repeats."""
        return self.length if self.closed else 2 * self.length

    def poses(self, distances: ArrayLike) -> NDArray[np.float64]:
        """Rows of x, y and heading after any distances, negative too. The heading is the outbound one."""
        along = np.mod(distances, self.period)
        along = np.where(along > self.length, self.period - along, along)
        columns = (self.points[:, 0], self.points[:, 1], self._headings)
        return np.stack([np.interp(along, self._distances, column) for column in columns], axis=-1)

    def is_returning(self, distance: float) -> bool:
        """Whether an open route is being retraced after this distance."""
        return distance % self.period > self.length


def _spline(waypoints: NDArray[np.float64], closed: bool) -> tuple[BSpline, int]:
    if closed:
        controls = np.vstack([waypoints, waypoints[:2]])
        return BSpline(np.arange(-2, len(controls) + 1), controls, 2), len(waypoints)
    if len(waypoints) == 2:
        waypoints = np.linspace(waypoints[0], waypoints[1], 3)
    spans = len(waypoints) - 2
    return BSpline(np.r_[0, 0, np.arange(spans + 1), spans, spans], waypoints, 2), spans
