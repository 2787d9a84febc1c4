"""A frame's camera from its metric depth.

A plane's inverse depth is linear in the pixel, whatever the lens. That finds the floor and the other flat
surfaces; the focal length is then the one that sets most of them at right angles to each other.
"""

import math

import numpy as np

from industrynav_ros.core.camera import Depth, Intrinsics
from industrynav_ros.tasks.qa.geometry.outline import Points
from industrynav_ros.tasks.qa.geometry.view import View, centred

_SAMPLES = 5000
_MOST_PLANES = 28
_FOCALS = np.exp(np.linspace(math.log(0.25), math.log(2.5), 200))
"""In image widths: from 127 to 23 degrees."""
_USUAL_FOCAL = 0.55


def view_from_depth(depth: Depth, lens: Intrinsics | None = None) -> View | None:
    """None if no floor is in view."""
    height, width = depth.shape
    columns, rows = _grid(depth)
    pixels = np.stack([(columns - (width - 1) / 2) / width, (rows - (height - 1) / 2) / width], axis=-1)
    pixels = np.column_stack([pixels, np.ones(len(pixels))])
    if (floor := _floor(pixels, 1 / depth[rows, columns].astype(np.float64))) is None:
        return None
    lens = lens or centred(width, height, width * _focal(floor, _planes(depth, columns, rows, pixels)))
    ahead = floor @ ((lens.cx - (width - 1) / 2) / width, (lens.cy - (height - 1) / 2) / width, 1)
    right, down = floor[0] * lens.fx / width, floor[1] * lens.fy / width
    pitch = math.atan2(ahead, math.hypot(right, down))
    return View(lens, 1 / math.hypot(right, down, ahead), pitch, math.atan2(right, down))


def _reach(depth: Depth) -> int:
    return max(1, depth.shape[1] // 240)


def _grid(depth: Depth) -> tuple[np.ndarray, np.ndarray]:
    stride, margin = max(1, int(math.sqrt(depth.size / _SAMPLES))), _reach(depth)
    sampled = depth[margin:-margin:stride, margin:-margin:stride]
    rows, columns = np.nonzero(np.isfinite(sampled) & (sampled > 0))
    return columns * stride + margin, rows * stride + margin


def _floor(pixels: Points, nearness: Points) -> Points | None:
    """The plane that faces up, holds many points and has none under it, as inverse depth over the image."""
    if len(pixels) < 50:
        return None
    planes = _trial_planes(pixels, nearness)
    planes = planes[(planes[:, 1] > 2 * np.abs(planes[:, 0])) & (planes[:, 1] > 0.3 * np.abs(planes[:, 2]))]
    ratios = planes @ (pixels[::5] / nearness[::5, None]).T
    support = (np.abs(ratios - 1) < 0.015).mean(axis=1) - 3 * (ratios > 1.05).mean(axis=1)
    if not len(planes) or support.max() < 0.02:
        return None
    plane, tolerance = planes[support.argmax()], 0.015
    for _ in range(3):
        misses = np.abs(pixels @ plane / nearness - 1)
        held = misses < tolerance
        plane = np.linalg.lstsq(pixels[held], nearness[held], rcond=None)[0]
        tolerance = min(tolerance, max(4 * float(np.median(misses[held])), 0.002))
    return np.asarray(plane)


def _trial_planes(pixels: Points, nearness: Points) -> Points:
    """Through three points each, most of them low in the image. The draw is the same every time."""
    draws = (len(pixels) - 1) * np.sqrt(np.random.default_rng(0).uniform(size=(160, 3)))
    draws[:80] = (draws[:80] + 2 * (len(pixels) - 1)) / 3
    triples = draws.astype(int)
    triples = triples[np.abs(np.linalg.det(pixels[triples])) > 1e-3]
    return np.linalg.solve(pixels[triples], nearness[triples][..., None])[..., 0]


def _planes(depth: Depth, columns: np.ndarray, rows: np.ndarray, pixels: Points) -> Points:
    """The commonest directions of flat patches, each as a plane's three coefficients."""
    reach = _reach(depth)
    offsets = np.array([(0, 0), (0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, -1)]) * reach
    near = depth[rows + offsets[:, :1], columns + offsets[:, 1:]].astype(np.float64)
    with np.errstate(all="ignore"):
        inverse = 1 / near
        bend = np.abs(inverse[1::2] + inverse[2::2] - 2 * inverse[0]).max(axis=0) * near[0] ** 2
    flat = bend < 0.0025  # Millimetres round to within this.
    slopes = (inverse[1:5:2, flat] - inverse[2:5:2, flat]).T * depth.shape[1] / (2 * reach)
    planes = np.column_stack([slopes, inverse[0, flat] - (slopes * pixels[flat, :2]).sum(axis=1)])
    planes /= np.linalg.norm(planes * (_USUAL_FOCAL, _USUAL_FOCAL, 1), axis=1, keepdims=True)
    return _commonest(planes)


def _commonest(planes: Points) -> Points:
    normals = planes * (_USUAL_FOCAL, _USUAL_FOCAL, 1)
    _, first, counts = np.unique(np.rint(normals * 30) @ (1, 64, 4096), return_index=True, return_counts=True)
    found: list[Points] = []
    for seed in first[np.argsort(-counts)[: 3 * _MOST_PLANES]]:
        alike = normals @ normals[seed] > math.cos(0.035)
        if np.count_nonzero(alike) > 2 and len(found) < _MOST_PLANES:
            found.append(planes[alike].mean(axis=0))
            planes, normals = planes, np.where(alike[:, None], 0.0, normals)
    return np.reshape(found, (-1, 3))


def _focal(floor: Points, planes: Points) -> float:
    planes = np.vstack([floor, planes])
    first, second = np.triu_indices(len(planes), 1)
    across, along = planes[:, :2] @ planes[:, :2].T, np.outer(planes[:, 2], planes[:, 2])
    squares = _FOCALS[:, None] ** 2
    sizes = np.sqrt(squares * across.diagonal() + along.diagonal())
    cosines = (squares * across[first, second] + along[first, second]) / (sizes[:, first] * sizes[:, second])
    votes = np.exp(-np.minimum((cosines / 0.008) ** 2, 40) / 2)
    votes -= votes.mean(axis=0)
    fit = votes @ np.where(first == 0, 2.0, 1.0) - 0.5 * np.log(_FOCALS / _USUAL_FOCAL) ** 2
    return float(_FOCALS[fit.argmax()])
