"""Bakes on disk, named by their content. The cache only ever saves time."""

import hashlib
import logging
from pathlib import Path

import numpy as np

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import reading, remove_drafts, replacing
from industrynav_ros.core.resources import cache_dir, keep_latest, mark_used
from industrynav_ros.render.light.bake import VERSION, Bake, Indoors, Stage, bake
from industrynav_ros.render.light.daylight import Outdoors
from industrynav_ros.render.light.transport import FACINGS

MAX_ENTRIES, MAX_BYTES = 100, 2**30
"""Training generates worlds without end. A bake takes a few megabytes, and a district's over 100."""

log = logging.getLogger(__name__)


def cached_bake(stage: Stage) -> Bake:
    path = cache_dir() / "light" / f"{_fingerprint(stage)}.npz"
    if (stored := _read(path)) is not None and _fits(stored, stage):
        mark_used(path)
        return stored
    fresh = bake(stage)
    _write(path, fresh)
    remove_drafts(path.parent)
    keep_latest(path.parent.glob("*.npz"), MAX_ENTRIES, MAX_BYTES)
    return fresh


def _fingerprint(stage: Stage) -> str:
    arrays = [stage.positions, stage.normals, stage.casters]
    arrays += [stage.roofs] if isinstance(stage, Outdoors) else []
    lamps = stage.lamps if isinstance(stage, Indoors) else "sun"
    shapes = [array.shape for array in arrays]
    digest = hashlib.sha256(repr((VERSION, shapes, lamps, stage.volume, stage.ground)).encode())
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


def _fits(stored: Bake, stage: Stage) -> bool:
    """The rasteriser trusts these shapes, and a sound archive may still be another world's."""
    shapes = (stage.positions.shape, (*stage.ground.shape, 3), (*stage.volume.shape[1:], len(FACINGS), 3))
    return tuple(table.shape for table in stored) == shapes and all(t.dtype == np.uint8 for t in stored)


def _write(path: Path, result: Bake) -> None:
    try:
        with replacing(path) as file:
            np.savez(file, **result._asdict())
    except IndustryNavError as error:
        log.debug("Light will be baked again next time. %s", error)
