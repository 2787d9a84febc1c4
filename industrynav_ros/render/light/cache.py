"""Cache of baked light on disk, keyed by a hash of the scene. A missing or damaged entry is baked again."""

import hashlib
import logging
from pathlib import Path

import numpy as np

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import reading, remove_drafts, replacing
from industrynav_ros.core.resources import cache_dir, keep_latest, mark_used
from industrynav_ros.render.light.bake import VERSION, Bake, BakeInput, Indoors, bake
from industrynav_ros.render.light.daylight import Outdoors
from industrynav_ros.render.light.grid import FACINGS

MAX_ENTRIES, MAX_BYTES = 100, 2**30
"""Training generates worlds without end. A bake takes a few megabytes, and a district's over 100."""

log = logging.getLogger(__name__)


def cached_bake(inputs: BakeInput) -> Bake:
    path = cache_dir() / "light" / f"{_fingerprint(inputs)}.npz"
    if (stored := _read(path)) is not None and _fits(stored, inputs):
        mark_used(path)
        return stored
    fresh = bake(inputs)
    _write(path, fresh)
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


def _write(path: Path, result: Bake) -> None:
    try:
        with replacing(path) as file:
            np.savez(file, **result._asdict())
    except IndustryNavError as error:
        log.debug("Light will be baked again next time. %s", error)
