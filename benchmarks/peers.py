"""Installs what a benchmark compares against, beside the environment and not into it."""

import subprocess
import sys
import tempfile
from pathlib import Path

from industrynav_ros.core.resources import cache_dir


def require(requirement: str) -> None:
    """Make a pinned package importable. The environment's own packages still come first."""
    folder = cache_dir() / "peers" / f"{requirement.replace('==', '-')}-{sys.implementation.cache_tag}"
    if not folder.is_dir():
        _install(requirement, folder)
    sys.path.append(str(folder))


def _install(requirement: str, folder: Path) -> None:
    print(f"Installing {requirement} into {folder}", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "packages"
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--target", str(draft), requirement]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            sys.exit(f"Cannot install {requirement}. Fix what pip reports above, and run this again.")
        draft.rename(folder)
