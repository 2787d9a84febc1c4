"""The ground's light, on a map fine enough to show where things touch it."""

import math

import cv2
import numpy as np

from industrynav_ros.render.arrays import Floats
from industrynav_ros.render.light.field import Field
from industrynav_ros.render.light.grid import LightGrid, scatter
from industrynav_ros.render.light.transport import UP, blurred

_CONTACTS = ((0.06, 0.7), (0.22, 0.55))
"""Each is a reach in metres, both upwards and sideways, and how strongly surfaces within it darken."""
_HIGHEST_CONTACT = 0.5
_DARKEST_CONTACT = 0.3


def ground_light(grid: LightGrid, field: Field, corners: Floats) -> tuple[Floats, Floats]:
    """Linear brightness and tint for each cell of the flat `grid`, which starts where the field does."""
    light = grid.resampled(np.asarray(cv2.GaussianBlur(field.light[UP, 0], (3, 3), 0)), field.grid)
    return light * _contact_shade(grid, corners), grid.resampled(field.tint, field.grid)


def _contact_shade(grid: LightGrid, corners: Floats) -> Floats:
    """Ambient occlusion at short range: the more surface is near a spot, the darker it is."""
    nearby = np.zeros((len(_CONTACTS), math.prod(grid.shape)), np.float32)
    for points, areas in scatter(corners[corners[..., 2].min(axis=1) < _HIGHEST_CONTACT], grid.cell * 0.8):
        low = (points[2] < _HIGHEST_CONTACT) & (points[2] > -0.01)
        cells, heights, shares = grid.cells(points[:, low]), points[2, low], areas[low] / grid.cell**2
        for total, (reach, strength) in zip(nearby, _CONTACTS, strict=True):
            np.add.at(total, cells, shares * np.exp(-heights / reach) * strength)
    shade = np.full(grid.shape, 1 - _DARKEST_CONTACT, np.float32)
    for total, (reach, _) in zip(nearby, _CONTACTS, strict=True):
        shade *= np.exp(-2 * blurred(total.reshape(grid.shape), reach / grid.cell))
    shade += _DARKEST_CONTACT
    return shade
