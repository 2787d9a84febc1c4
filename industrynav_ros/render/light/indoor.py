"""Light in a warehouse: lamps, their shadows, ambient light, and the ground's contact shadows.

Light is carried through a voxel grid a layer at a time, so the cost does not depend on the number of lamps.
Every step blurs a little, as light from a broad lamp spreads, and that makes the shadows soft.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from industrynav_ros.render.arrays import Floats
from industrynav_ros.render.light.grid import FACINGS, UP, Grid, blurred, scatter
from industrynav_ros.world.asset import Light

_DIRECT = 0.95
"""What lamps add on open floor. A brightness of 1 shows a colour as it is given."""
_AMBIENT = (0.98, 0.72, 0.36, 0.88, 0.66, 0.88)
"""By facing. The sides differ, so that the corners of a box can be seen in any light."""
_DEEPEST_SHADE = 0.16
"""The share of ambient light that reaches even an enclosed place."""
_BOUNCE_SHARE = 0.35
"""The share of ambient light that follows the brightness of the floor nearby."""
_BOUNCE_REACH = 2.5
_TINT_REACH = 4.0

_STOPPING = 0.8
"""The share of light lost in a voxel that one sheet crosses."""
_SLOPES = np.array(
    [(0.0, 0.0)]
    + [(0.45 * math.cos(turn), 0.45 * math.sin(turn)) for turn in (np.arange(4) + 0.5) * math.tau / 4]
    + [(0.95 * math.cos(turn), 0.95 * math.sin(turn)) for turn in (np.arange(8) + 0.25) * math.tau / 8]
)
"""How far each beam moves sideways as it falls one cell. Under one cell, so that none jumps a wall."""
_SOFTNESS = 0.04
_POOL = 0.2
"""The radius over which a lamp's beams start, as a share of its height. It hides that they are few."""
_OCCLUSION_REACH = 1.6
"""Metres over which a thing stops darkening what lies behind it."""

_CONTACTS = ((0.06, 0.7), (0.22, 0.55))
"""Each is a reach in metres, both upwards and sideways, and how strongly surfaces within it darken."""
_HIGHEST_CONTACT = 0.5
_DARKEST_CONTACT = 0.3


@dataclass(frozen=True, eq=False)
class LightField:
    grid: Grid
    light: Floats
    """Linear brightness, by facing and voxel."""
    tint: Floats
    """The colour of the nearby lamps: rows x columns x 3."""

    @classmethod
    def solve(cls, grid: Grid, corners: Floats, lamps: Sequence[Light]) -> "LightField":
        clear = transmittance(grid, corners)
        light = lamplight(grid, clear, lamps)
        # Like a camera, expose for the floor, however many lamps there are.
        light /= max(float(np.percentile(light[UP, 0], 85)), float(light[UP, 0].max()) / 2, 1e-12)
        bounce = np.minimum(blurred(light[UP, 0], _BOUNCE_REACH / grid.cell), 1)
        fill = 1 - _BOUNCE_SHARE + _BOUNCE_SHARE * bounce
        light *= _DIRECT
        for facing, strength in enumerate(_AMBIENT):
            share = _DEEPEST_SHADE + (1 - _DEEPEST_SHADE) * openness(grid, clear, facing)
            light[facing] += share * (fill * strength)
        return cls(grid, light, _tint(grid, lamps))

    def on(self, points: Floats, normals: Floats) -> Floats:
        """The brightness of surfaces. It is read a voxel in front of them, clear of their own shade."""
        from scipy.ndimage import map_coordinates  # Slow to load, and a cached bake does without.

        places = self.grid.coordinates((points + normals * np.float32(self.grid.cell)).T)
        total = np.zeros(len(points), np.float32)
        for facing, direction in enumerate(FACINGS):
            share = normals[:, facing % 3] * direction.sum()
            lit = np.flatnonzero(share > 0.01)
            light = map_coordinates(self.light[facing], places[:, lit], order=1, mode="nearest")
            total[lit] += light * share[lit] ** 2
        return total

    def tint_at(self, points: Floats) -> Floats:
        return np.asarray(self.tint.reshape(-1, 3)[self.grid.cells(points.T) % self.tint[..., 0].size])


def _tint(grid: Grid, lamps: Sequence[Light]) -> Floats:
    sums = np.zeros((*grid.shape[1:], 4), np.float32)
    for lamp in lamps:
        _, row, column = np.unravel_index(grid.cells(np.array([lamp.position], np.float32).T), grid.shape)
        sums[row, column] += lamp.power * np.array([*lamp.color, 1])
    # Far from every lamp, this faint white is all that is left.
    sums = blurred(sums, _TINT_REACH / grid.cell) + np.float32(grid.cell**2 / 2000)
    return sums[..., :3] / sums[..., 3:]


def transmittance(grid: Grid, corners: Floats) -> Floats:
    """The share of light that passes each voxel."""
    areas = np.zeros(math.prod(grid.shape), np.float32)
    for points, weights in scatter(corners, grid.cell / 2):
        np.add.at(areas, grid.cells(points), weights)
    return np.maximum(1 - areas * np.float32(_STOPPING / grid.cell**2), 0).reshape(grid.shape)


def lamplight(grid: Grid, clear: Floats, lamps: Sequence[Light]) -> Floats:
    """Direct light for each facing and voxel, in no particular unit. With no lamps it falls evenly."""
    sources = _sources(grid, lamps)
    backwards = np.c_[-_SLOPES, np.ones(len(_SLOPES))]
    shares = np.maximum(FACINGS @ (backwards / np.linalg.norm(backwards, axis=1)[:, None]).T, 0)
    kernels = [(_step(x), _step(y)) for x, y in _SLOPES]
    light = np.zeros((len(FACINGS), *grid.shape), np.float32)
    beams = np.zeros((len(_SLOPES), *grid.shape[1:]), np.float32)
    for layer in reversed(range(len(clear))):
        if layer in sources:
            beams += sources[layer]
        light[:, layer] = np.einsum("fb,byx->fyx", shares.astype(np.float32), beams)
        for beam, kernel in zip(beams, kernels, strict=True):
            cv2.sepFilter2D(beam * clear[layer], -1, *kernel, dst=beam, borderType=cv2.BORDER_REPLICATE)
    return light


def openness(grid: Grid, clear: Floats, facing: int) -> Floats:
    """For each voxel, the share of ambient light from one side that nothing nearby blocks."""
    layers = np.ascontiguousarray(np.moveaxis(clear, 2 - facing % 3, 0))
    result = np.empty_like(layers)
    kept = math.exp(-grid.cell / _OCCLUSION_REACH)
    spread = np.full(3, 1 / 3, np.float32)
    light = np.ones_like(layers[0])
    for index in reversed(range(len(layers))) if facing < 3 else range(len(layers)):
        result[index] = light
        light = cv2.sepFilter2D(light * layers[index], -1, spread * kept, spread, delta=1 - kept)
    return np.moveaxis(result, 0, 2 - facing % 3)


def _step(slope: float) -> Floats:
    """The filter that moves a beam by `slope` cells."""
    taps = np.array([max(slope, 0), 1 - abs(slope), max(-slope, 0)]) + _SOFTNESS
    return np.array(taps / taps.sum(), np.float32)


def _sources(grid: Grid, lamps: Sequence[Light]) -> dict[int, Floats]:
    """The light that starts in each layer."""
    if not lamps:
        return {grid.shape[0] - 1: np.ones(grid.shape[1:], np.float32)}
    cells = grid.cells(np.array([lamp.position for lamp in lamps], np.float32).T)
    layers, rows, columns = np.unravel_index(cells, grid.shape)
    powers = np.array([lamp.power for lamp in lamps], np.float32)
    sources = {}
    for layer in map(int, np.unique(layers)):
        image, here = np.zeros(grid.shape[1:], np.float32), layers == layer
        np.add.at(image, (rows[here], columns[here]), powers[here])
        sources[layer] = blurred(image, _POOL * layer + 1)
    return sources


def ground_light(grid: Grid, field: LightField, corners: Floats) -> tuple[Floats, Floats]:
    """Linear brightness and tint for each cell of the flat `grid`, which starts where the field does."""
    light = grid.resampled(np.asarray(cv2.GaussianBlur(field.light[UP, 0], (3, 3), 0)), field.grid)
    return light * _contact_shade(grid, corners), grid.resampled(field.tint, field.grid)


def _contact_shade(grid: Grid, corners: Floats) -> Floats:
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
