"""A spinning LiDAR. Its beams are looked up in four depth images, so it hits just what a camera sees."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from transforms3d.euler import euler2mat

from industrynav_ros.city.vehicles.readings import Lidar
from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import OPTICAL_IN_LINK, Depth, Intrinsics
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.world.states import MoverState

RANGE = 100.0
ELEVATIONS = np.radians(np.linspace(-30, 10, 32))
BEAMS_PER_TURN = 720

_FACE = Intrinsics(width=264, height=148, fx=128.0, fy=128.0, cx=131.5, cy=36.5)
"""A quarter of the turn, and a border from which slopes are taken."""


def scan(sensor_to_map: Floats, renderer: Renderer, movers: Sequence[MoverState]) -> Lidar:
    quarters = []
    for quarter in range(4):
        to_sensor = np.eye(4)
        to_sensor[:3, :3] = euler2mat(0, 0, quarter * math.pi / 2) @ OPTICAL_IN_LINK
        _, depth = renderer.view(sensor_to_map @ to_sensor, _FACE, movers)
        quarters.append(_hits(depth) @ to_sensor[:3, :3].T)
    return Lidar(np.concatenate(quarters).astype(np.float32), sensor_to_map)


@cache
def _beams() -> Floats:
    """Those of one quarter, each as its point at a depth of 1 m in the optical frame."""
    azimuths = np.linspace(-math.pi / 4, math.pi / 4, BEAMS_PER_TURN // 4, endpoint=False)
    azimuth, elevation = (grid.ravel() for grid in np.meshgrid(azimuths, ELEVATIONS, indexing="ij"))
    return np.column_stack([-np.tan(azimuth), -np.tan(elevation) / np.cos(azimuth), np.ones(len(azimuth))])


def _hits(depth: Depth) -> Floats:
    beams = _beams()
    nearness = _sampled(1 / depth.astype(float), beams[:, :2] * (_FACE.fx, _FACE.fy) + (_FACE.cx, _FACE.cy))
    within = nearness * RANGE >= np.linalg.norm(beams, axis=1)
    return np.asarray(beams[within] / nearness[within, None])


def _sampled(nearness: Floats, pixels: Floats) -> Floats:
    """Between pixel centres. On a plane 1 / depth is linear, so that even grazing beams come out exact."""
    whole = np.rint(pixels).astype(np.intp)
    (columns, rows), (right, down) = whole.T, (pixels - whole).T
    centre = nearness[rows, columns]
    across = _gentler(centre - nearness[rows, columns - 1], nearness[rows, columns + 1] - centre)
    along = _gentler(centre - nearness[rows - 1, columns], nearness[rows + 1, columns] - centre)
    return np.asarray(centre + across * right + along * down)


def _gentler(one: Floats, other: Floats) -> Floats:
    """The slope on the side that has no edge, so that no point floats between two surfaces."""
    return np.asarray(np.where(np.abs(one) < np.abs(other), one, other) * (one * other > 0))
