"""Finding and caching the signed twin of a warehouse, in which its jobs in words run."""

import logging
from pathlib import Path

from industrynav_ros.core.outputs import text_without_checksum
from industrynav_ros.harness.manifest import sha256
from industrynav_ros.navigation.world_cache import cached_world
from industrynav_ros.world.entries import MAX_NAME_BYTES
from industrynav_ros.world.file import WorldFile, copy_meshes, read_world_file
from industrynav_ros.world.library import find_world, require_warehouse, shipped_worlds

SUFFIX = "_signed"
SIGNING_VERSION = 4
"""Rises when a world gets other signs, rules or jobs than before, since that moves scores."""
log = logging.getLogger(__name__)


def signed_name(name: str) -> str:
    return name.encode()[: MAX_NAME_BYTES - len(SUFFIX)].decode(errors="ignore") + SUFFIX


def signed_world(path: Path, file: WorldFile | None = None) -> Path:
    """The file of the world in which a warehouse's jobs in words run. It is made on first use, and cached.

    That is `path` itself if the warehouse has such jobs of its own. `file` saves reading it again.
    """
    original = require_warehouse(file or read_world_file(path))
    if original.lacks or any(task.kind != "point" for task in original.tasks):
        return path

    def make() -> WorldFile:
        from industrynav_ros.navigation.instructions.signed import signed_file  # It loads SciPy.

        log.info("Signing the world %s and proving its jobs.", original.name)
        return signed_file(original, signed_name(original.name), path)

    twin = cached_world(
        "signed_worlds", sha256(f"{SIGNING_VERSION}/{text_without_checksum(path)}")[:32], make
    )
    copy_meshes(original, path, twin.parent)
    return twin


def find_any_world(name_or_file: str | Path) -> Path:
    """As `find_world`, and the twin of a shipped warehouse by its name, such as cold_store_signed."""
    name, shipped = str(name_or_file).lower(), shipped_worlds()
    if name.endswith(SUFFIX) and (original := shipped.get(name.removesuffix(SUFFIX))):
        return signed_world(original)
    return find_world(name_or_file)
