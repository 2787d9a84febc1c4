"""Bakes a scene's light into tables for its vertices, its ground and its movers, and caches them on disk."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import reading, remove_drafts, replacing
from industrynav_ros.core.pose import Point
from industrynav_ros.core.resources import cache_dir, keep_latest, mark_used
from industrynav_ros.render.arrays import Bytes, Floats, Indices
from industrynav_ros.render.light.daylight import HeightMap, Outdoors, ground_shares, light_by_shares
from industrynav_ros.render.light.grid import FACINGS, UP, Grid
from industrynav_ros.render.light.indoor import LightField, ground_light
from industrynav_ros.render.scene import Scene
from industrynav_ros.world.asset import Light
from industrynav_ros.world.model import Thing, World

VERSION = 2
"""Raise it with any change under `light/` that alters a bake, or users will keep their old ones."""
BRIGHTEST = 1.5
"""What a byte of 255 multiplies a colour by."""

GAMMA = 2.2
_MARGIN = 1.0
_BATCH = 500_000
_PROBE_HEIGHTS = (0.4, 1.6)
FOOT_SHADE, FOOT_HEIGHT = 0.3, 0.3
"""How much darker an upright surface is where it meets the ground, and over what height that fades."""
MAX_ENTRIES, MAX_BYTES = 100, 2**30
"""Of the cache. Training generates worlds without end. A bake takes a few MB, and a district's over 100."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Indoors:
    """All that a warehouse's bake depends on."""

    positions: Floats
    normals: Floats
    casters: Indices
    """The faces that cast shadows."""
    lamps: tuple[Light, ...]
    volume: Grid
    ground: Grid

    @classmethod
    def of(cls, world: World, scene: Scene) -> "Indoors":
        casters = scene.faces_where(scene.standing & ~scene.patches.ground)
        lamps = tuple(_placed(light, thing) for thing in world.things for light in thing.asset.lights)
        standing = scene.groups.boxes[~scene.groups.overhead]
        top = max([2.0, *(standing[:, 2] + standing[:, 5]), *(lamp.position[2] for lamp in lamps)])
        low = np.array([world.bounds.west - _MARGIN, world.bounds.south - _MARGIN, 0], np.float32)
        high = np.array([world.bounds.east + _MARGIN, world.bounds.north + _MARGIN, top + 0.2], np.float32)
        volume = Grid.over(low, high, 0.2, most_cells=10_000_000, longest=4096)
        ground = Grid.over(low[:2], high[:2], 0.05, most_cells=8_000_000, longest=8192)
        return cls(scene.vertices.positions, scene.vertices.normals, casters, lamps, volume, ground)


BakeInput = Indoors | Outdoors


class Bake(NamedTuple):
    """Factors for sRGB colours, as bytes. Each ends in an axis of red, green and blue."""

    vertices: Bytes
    ground: Bytes
    """Over the ground grid."""
    probes: Bytes
    """For movers: over the rows and columns of the volume, and then by facing."""


def bake(inputs: BakeInput) -> Bake:
    return _outdoors(inputs) if isinstance(inputs, Outdoors) else _indoors(inputs)


def _outdoors(inputs: Outdoors) -> Bake:
    """In batches, since a district has millions of vertices."""
    height_map, white = HeightMap(inputs), np.ones(1, np.float32)
    batches = (np.array_split(rows, len(rows) // _BATCH + 1) for rows in (inputs.positions, inputs.normals))
    vertices = [_encoded(height_map.light_on(*batch), white) for batch in zip(*batches, strict=True)]
    probes = _encoded(light_by_shares(), white)[..., 0]
    ground = np.ascontiguousarray(probes[:, :, UP])[ground_shares(height_map, inputs)]
    return Bake(np.concatenate(vertices)[..., 0], ground, probes[height_map.shares()])


def _indoors(inputs: Indoors) -> Bake:
    corners = inputs.positions[inputs.casters]
    field = LightField.solve(inputs.volume, corners, inputs.lamps)
    brightness = field.on(inputs.positions, inputs.normals)
    brightness *= 1 - FOOT_SHADE * np.exp(-np.abs(inputs.positions[:, 2]) / FOOT_HEIGHT)
    lowest, highest = (int(height / inputs.volume.cell) for height in _PROBE_HEIGHTS)
    probes = np.moveaxis(field.light[:, lowest : highest + 1].mean(axis=1), 0, -1)
    return Bake(
        vertices=_encoded(brightness, field.tint_at(inputs.positions)),
        ground=_encoded(*ground_light(inputs.ground, field, corners)),
        probes=_encoded(probes, field.tint[:, :, None]),
    )


def _encoded(brightness: Floats, tint: Floats) -> Bytes:
    factors = (brightness ** np.float32(1 / GAMMA) * np.float32(255 / BRIGHTEST))[..., None] * tint
    return np.ascontiguousarray(np.minimum(factors + np.float32(0.5), 255), np.uint8)


def _placed(light: Light, thing: Thing) -> Light:
    x, y, z = light.position
    spot = thing.pose.carried(Point(x, y))
    return Light((spot.x, spot.y, z + thing.z), light.power, light.color)


def cached_bake(inputs: BakeInput) -> Bake:
    """The bake from the cache on disk, or a fresh one if its entry is missing or damaged."""
    path = cache_dir() / "light" / f"{_fingerprint(inputs)}.npz"
    if (stored := _read(path)) is not None and _fits(stored, inputs):
        mark_used(path)
        return stored
    fresh = bake(inputs)
    try:
        with replacing(path) as file:
            np.savez(file, **fresh._asdict())
    except IndustryNavError as error:
        log.debug("Light will be baked again next time. %s", error)
    remove_drafts(path.parent)
    keep_latest(path.parent.glob("*.npz"), MAX_ENTRIES, MAX_BYTES)
    return fresh


def _fingerprint(inputs: BakeInput) -> str:
    """It hashes the `repr` of `Grid` and `Light`. Renaming either would make every user bake again."""
    arrays = [inputs.positions, inputs.normals, inputs.casters]
    arrays += [inputs.roofs] if isinstance(inputs, Outdoors) else []
    lamps = inputs.lamps if isinstance(inputs, Indoors) else "sun"
    shapes = [array.shape for array in arrays]
    digest = hashlib.sha256(repr((VERSION, shapes, lamps, inputs.volume, inputs.ground)).encode())
    for array in arrays:
        digest.update(array.data)
    return digest.hexdigest()[:32]


def _read(path: Path) -> Bake | None:
    """The archive's checksums expose any damage."""
    try:
        with reading(path, MAX_BYTES) as file, np.load(file, allow_pickle=False) as archive:
            return Bake(*(np.ascontiguousarray(archive[name]) for name in Bake._fields))
    except Exception as error:  # Damage surfaces as almost any type, and each has the same remedy.
        log.debug("Baking light, since %s cannot be used: %s", path, error)
        return None


def _fits(stored: Bake, inputs: BakeInput) -> bool:
    """The rasteriser trusts these shapes, and a sound archive may still be another world's."""
    shapes = (inputs.positions.shape, (*inputs.ground.shape, 3), (*inputs.volume.shape[1:], len(FACINGS), 3))
    return tuple(table.shape for table in stored) == shapes and all(t.dtype == np.uint8 for t in stored)
