"""Sun and sky over a city.

Shadows on the ground are the triangles of everything that stands, projected along the sun's rays. Walls and
roofs are shaded by buildings alone, from a map of the height up to which each spot lies in shadow.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from industrynav_ros.render.arrays import Bytes, Floats, Indices, Mask
from industrynav_ros.render.light.grid import FACINGS, Grid, blurred
from industrynav_ros.render.mesh import area_vectors
from industrynav_ros.render.scene import Scene
from industrynav_ros.world.model import World

_SLOPE = (-0.55, -0.75)
"""How far east and north a ray goes towards the sun, for each metre that it climbs."""
SUN = np.array([*_SLOPE, 1], np.float32) / np.float32(math.hypot(*_SLOPE, 1))
_SUNLIGHT = np.array([1.0, 0.94, 0.8], np.float32)
_SKYLIGHT = np.array([0.53, 0.57, 0.65], np.float32)
"""Linear red, green and blue, in the open. A brightness of 1 shows a colour as it is given."""
_MARGIN = 30.0
_PENUMBRA = 3.0
"""Metres of wall over which a shadow fades. Its corners are too far apart for a sharper edge."""
_DETAIL = 200
"""Things cast the shadow of the level of detail that is seen from this many of the ground's cells away."""
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, eq=False)
class Outdoors:
    """All that a city's bake depends on."""

    positions: Floats
    normals: Floats
    casters: Indices
    roofs: Indices
    volume: Grid
    """One layer of cells, for the probes."""
    ground: Grid

    @classmethod
    def of(cls, world: World, scene: Scene) -> "Outdoors":
        west, south, east, north = world.bounds
        low = np.array([west, south], np.float32) - _MARGIN
        high = np.array([east, north], np.float32) + _MARGIN
        ground = Grid.over(low, high, 0.2, most_cells=24_000_000, longest=8192)
        probes = Grid.over(low, high, 1.0, most_cells=2_000_000, longest=4096)
        built = np.array([False, *(thing.asset.label == "building" for thing in world.things), False])
        distant = scene.faces_where(_seen_from(scene, 1e6))
        corner = distant[:, 0]
        roofs = distant[built[scene.vertices.instances[corner]] & (scene.vertices.normals[corner, 2] > 0.1)]
        casters = scene.faces_where(_seen_from(scene, _DETAIL * ground.cell))
        volume = Grid((*probes.low, 0.0), probes.cell, (*probes.counts, 1))
        return cls(scene.vertices.positions, scene.vertices.normals, casters, roofs, volume, ground)


def _seen_from(scene: Scene, distance: float) -> Mask:
    near, far = scene.groups.spans.T
    seen: Mask = np.repeat((near <= distance) & (distance < far), scene.groups.counts)
    return seen & ~scene.patches.ground


class HeightMap:
    """The heights of the buildings, and what they hide of the sun and the sky."""

    def __init__(self, inputs: Outdoors) -> None:
        self._grid = grid = Grid(inputs.ground.low, inputs.volume.cell, inputs.volume.counts[:2])
        corners = inputs.positions[inputs.roofs]
        eaves = corners[..., 2].min(axis=1, initial=np.inf)
        order, heights = np.argsort(eaves, kind="stable"), np.zeros(grid.shape, np.float32)
        for triangle, z in zip(_pixels(grid, corners[order, :, :2]), eaves[order].tolist(), strict=True):
            cv2.fillConvexPoly(heights, triangle, (z,), cv2.LINE_8, _SUBPIXEL_BITS)
        self._shadows = _shadow_heights(heights, grid.cell)
        self._crowding = blurred(np.minimum(heights, 40), 9 / grid.cell)
        """The mean height of what is built nearby."""

    def light_on(self, positions: Floats, normals: Floats) -> Floats:
        """Linear colour for each vertex. It is read in front of the surface, clear of its own building."""
        clear = np.array([1.5, 1.5, 0], np.float32) * np.float32(self._grid.cell)
        cells, z = self._grid.cells((positions + normals * clear).T), positions[:, 2]
        sky = _openness(self._crowding.ravel()[cells] - z * np.float32(0.6))
        sky *= 1 - np.float32(0.3) * np.exp(-np.abs(z) * 2)
        return _lit(normals, _sunlit(self._shadows.ravel()[cells] - z), sky)

    def shares(self) -> tuple[Bytes, Bytes]:
        """How much of the sun and of the sky reaches a mover in each cell, in bytes."""
        sun, sky = (share * 255 for share in (_sunlit(self._shadows), _openness(self._crowding)))
        return sun.astype(np.uint8), sky.astype(np.uint8)

    def ground_openness(self, grid: Grid) -> Floats:
        return grid.resampled(_openness(self._crowding), self._grid)


def _sunlit(depth: Floats) -> Floats:
    """From 0 to 1, at this depth below the top of a shadow."""
    return np.clip(np.float32(1.15) - depth / np.float32(_PENUMBRA), 0, 1)


def _openness(crowding: Floats) -> Floats:
    return np.asarray(0.6 + 0.4 / (1 + np.maximum(crowding, 0) / np.float32(12)), np.float32)


def _shadow_heights(heights: Floats, cell: float) -> Floats:
    """Each row, from the sunny south, takes the shadows of the one before, a little lower and to the side."""
    drop, columns = cell / -_SLOPE[1], np.arange(heights.shape[1])
    shadows = np.zeros_like(heights)
    for row in range(1, len(heights)):
        before = np.maximum(shadows[row - 1], heights[row - 1])
        shadows[row] = np.interp(columns + _SLOPE[0] / -_SLOPE[1], columns, before) - drop
    return shadows


def _lit(normals: Floats, sun: Floats, sky: Floats) -> Floats:
    """A wall gets light off the street too. Walls that face different ways differ even in shade."""
    x, _, z = np.moveaxis(normals, -1, 0)
    direct = sun * np.maximum((normals * SUN).sum(axis=-1), 0) ** np.float32(0.8)
    diffuse = sky * (np.float32(1.0) + np.float32(0.12) * x + np.float32(0.45) * np.minimum(z, 0))
    return np.asarray(direct[..., None] * _SUNLIGHT + diffuse[..., None] * _SKYLIGHT)


def ground_shares(height_map: HeightMap, inputs: Outdoors) -> tuple[Bytes, ...]:
    """How much of the sun and of the sky each cell of the ground gets, in bytes."""
    grid, sun, cover = inputs.ground, *(np.full(inputs.ground.shape, 255, np.uint8) for _ in range(2))
    for faces in np.array_split(inputs.casters, len(inputs.casters) // 200_000 + 1):
        corners = inputs.positions[faces]
        areas, least = area_vectors(corners), grid.cell**2 / 8
        lit = corners[areas @ SUN > least]
        _darken(sun, grid, lit[..., :2] - lit[..., 2:] * np.array(_SLOPE, np.float32))
        _darken(cover, grid, corners[areas[:, 2] > 4 * least, :, :2])
    sky = 0.5 + cv2.GaussianBlur(cover, (0, 0), max(0.5 / grid.cell, 1)) / np.float32(510)
    sky = sky * height_map.ground_openness(grid)
    shares = cv2.GaussianBlur(sun, (0, 0), 0.9), cv2.convertScaleAbs(sky, alpha=255)
    for share in shares:  # The edge is repeated out to the horizon.
        share[[0, -1]] = share[:, [0, -1]] = 255
    return tuple(np.asarray(share, np.uint8) for share in shares)


def light_by_shares() -> Floats:
    """Linear colour by a byte of sun, a byte of sky, and the way that a surface faces."""
    sun, sky = np.indices((256, 256, 1), np.float32)[:2] / np.float32(255)
    return _lit(FACINGS, sun**2, sky)


def _darken(image: Bytes, grid: Grid, triangles: Floats) -> None:
    for triangle in _pixels(grid, triangles):
        cv2.fillConvexPoly(image, triangle, (0,), cv2.LINE_8, _SUBPIXEL_BITS)


def _pixels(grid: Grid, triangles: Floats) -> Indices:
    places = ((triangles - np.array(grid.low, np.float32)) / np.float32(grid.cell) - 0.5) * 2**_SUBPIXEL_BITS
    return np.ascontiguousarray(np.rint(places), np.int32)
