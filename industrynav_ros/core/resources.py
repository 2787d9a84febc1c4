"""Where shipped files and caches are."""

import os
import sys
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError

_PACKAGE = "industrynav_ros"


def shipped(folder: str) -> Path:
    """Find `worlds` or `config` in a checkout, a wheel or a colcon install."""
    package = Path(__file__).resolve().parents[1]
    shares = [prefix / "share" / _PACKAGE for prefix in (*package.parents, Path(sys.prefix))]
    for root in (package.parent, *shares):
        if (root / "package.xml").is_file() and (root / folder).is_dir():
            return root / folder
    raise IndustryNavError(f"The folder '{folder}' of {_PACKAGE} is missing. Install the package again.")


def cache_dir() -> Path:
    """The user's cache. Anything in it may be deleted; it is made again when needed."""
    if chosen := os.environ.get("INDUSTRYNAV_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / _PACKAGE
