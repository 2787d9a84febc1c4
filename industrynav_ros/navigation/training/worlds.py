"""Generated worlds to train in, none of which shares a seed with the benchmark."""

import hashlib
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from industrynav_ros import __version__
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import read_bytes, write_atomically, writing
from industrynav_ros.core.resources import cache_dir, keep_latest, mark_used, private_folder
from industrynav_ros.navigation.worlds import make_world
from industrynav_ros.world.file import world_text
from industrynav_ros.world.generate.layouts import RESERVED_SEEDS
from industrynav_ros.world.kit.catalog import KIT_VERSION

MAX_ENTRIES, MAX_BYTES = 20_000, 2**30
"""Of all releases together."""
_FIRST_SEED = 1_000_000


def training_seed(index: int) -> int:
    return max(RESERVED_SEEDS) + _FIRST_SEED + index


def training_world(index: int) -> Path:
    """Generated on first use, and then kept in the cache or, failing that, for as long as this process."""
    seed = training_seed(index)
    name = Path("training_worlds", f"{__version__}-kit{KIT_VERSION}", f"{seed}.yaml")
    with suppress(IndustryNavError):
        return _kept(cache_dir() / name, seed)
    return _kept(private_folder() / name, seed)


def _kept(path: Path, seed: int) -> Path:
    if not _is_whole(path):
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = path.with_suffix(".lock")
            with FileLock(lock):  # A vector environment's processes all start at once.
                if not _is_whole(path):
                    body = world_text(make_world(None, seed)).encode()
                    write_atomically(path, _checksum(body) + b"\n" + body)
            lock.unlink(missing_ok=True)  # Whoever still waits for it finds the world whole.
        keep_latest(path.parents[1].glob("*/*.yaml"), MAX_ENTRIES, MAX_BYTES)
    mark_used(path)
    return path


def _is_whole(path: Path) -> bool:
    """A world that was cut short after any line would still load, with fewer things in it."""
    with suppress(IndustryNavError):
        first, _, body = read_bytes(path).partition(b"\n")
        return first == _checksum(body)
    return False


def _checksum(body: bytes) -> bytes:
    return f"# sha256: {hashlib.sha256(body).hexdigest()}".encode()
