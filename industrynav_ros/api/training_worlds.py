"""Generated worlds to train in, none of which shares a seed with the benchmark."""

from pathlib import Path

from filelock import FileLock

from industrynav_ros import __version__
from industrynav_ros.api.worlds import generate_world
from industrynav_ros.core.files import writing
from industrynav_ros.core.resources import cache_dir
from industrynav_ros.world.generate.layouts import RESERVED_SEEDS
from industrynav_ros.world.kit.catalog import KIT_VERSION

_FIRST_SEED = 1_000_000


def training_seed(index: int) -> int:
    return max(RESERVED_SEEDS) + _FIRST_SEED + index


def training_world(index: int) -> Path:
    """Generated on first use, and then kept in the cache."""
    seed = training_seed(index)
    path = cache_dir() / "training_worlds" / f"{__version__}-kit{KIT_VERSION}" / f"{seed}.yaml"
    if not path.exists():
        with writing(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # The processes of a vector environment all start at once.
            if not path.exists():
                generate_world(path, seed=seed)
    return path
