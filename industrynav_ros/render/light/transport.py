"""Light carried through a voxel grid, a layer at a time. Its cost does not depend on the number of lamps.

Every step blurs a little, as light from a broad lamp spreads, and that is what makes shadows soft.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from industrynav_ros.render.arrays import Floats
from industrynav_ros.render.light.grid import LightGrid, scatter
from industrynav_ros.world.asset import Light

FACINGS = np.vstack([np.eye(3), -np.eye(3)]).astype(np.float32)
"""Light is kept for surfaces that face each of these ways, and mixed for any other."""
UP = 2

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


def clearness(grid: LightGrid, corners: Floats) -> Floats:
    """The share of light that passes each voxel."""
    areas = np.zeros(math.prod(grid.shape), np.float32)
    for points, weights in scatter(corners, grid.cell / 2):
        np.add.at(areas, grid.cells(points), weights)
    return np.maximum(1 - areas * np.float32(_STOPPING / grid.cell**2), 0).reshape(grid.shape)


def lamplight(grid: LightGrid, clear: Floats, lamps: Sequence[Light]) -> Floats:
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


def openness(grid: LightGrid, clear: Floats, facing: int) -> Floats:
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


def blurred(image: Floats, sigma: float) -> Floats:
    """A Gaussian blur, near enough, whose cost does not grow with `sigma` in cells."""
    width = 2 * round(sigma) + 1
    for _ in range(3):
        image = np.asarray(cv2.blur(image, (width, width), borderType=cv2.BORDER_REFLECT))
    np.maximum(image, 0, out=image)  # Running sums leave rounding errors below zero.
    return image


def _step(slope: float) -> Floats:
    """The filter that moves a beam by `slope` cells."""
    taps = np.array([max(slope, 0), 1 - abs(slope), max(-slope, 0)]) + _SOFTNESS
    return np.array(taps / taps.sum(), np.float32)


def _sources(grid: LightGrid, lamps: Sequence[Light]) -> dict[int, Floats]:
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
