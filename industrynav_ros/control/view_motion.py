"""Whether two depth images show the motion that odometry says lies between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from industrynav_ros.control.depth_grid import DepthGrid, GridCamera
from industrynav_ros.core.arrays import Floats, Indices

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
        left, right = inverse[1:-1, :-2], inverse[1:-1, 2:]
        above, below = inverse[:-2, 1:-1], inverse[2:, 1:-1]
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
    most_if_still = _STILL * np.minimum(size, _MOST_CHANGE * seen.inverse) + 2 * seen.noise
    least_if_moved = np.maximum(_MOVED[0] * size, _SIGMAS * seen.noise)
    still = telling & (np.abs(change) < most_if_still)
    moved = telling & (change > least_if_moved) & (change < _MOVED[1] * size)
    if moved.sum() >= max(_LEAST_MOVED * count, still.sum() / _OUTVOTED):
        return Evidence(moved=True)
    difference = np.abs(now.grid.inverse - before.grid.inverse)
    differs = difference > _DIFFERENT * before.grid.inverse + _SIGMAS * seen.noise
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
