"""The optional parts of an install, and how to add one."""

import importlib
import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from industrynav_ros.core.errors import InputError


def how_to_add(extra: str) -> str:
    """A sentence with the command that installs `extra` into this Python."""
    # The package is not on PyPI. Outside a checkout it is installed already, so pip knows its name.
    root = Path(__file__).resolve().parents[2]
    what = ["-e", f"{root}[{extra}]"] if (root / "setup.py").is_file() else [f"industrynav_ros[{extra}]"]
    return f"Install the `{extra}` extra: {shlex.join([sys.executable, '-m', 'pip', 'install', *what])}"


def require_extra(extra: str, user: str, *modules: str) -> None:
    """Raise InputError, which names the feature `user`, unless `modules` can be imported. Imports none.

    Under scripts/industrynav, which names its set-up program, a missing `extra` is installed first.
    """
    if _missing(modules) and (setup := os.environ.get("INDUSTRYNAV_SETUP")):
        subprocess.run([setup, extra], stdout=subprocess.DEVNULL, check=False)  # It reports its own failure.
        importlib.invalidate_caches()
    if missing := _missing(modules):
        raise InputError(f"{user} needs {' and '.join(missing)}. {how_to_add(extra)}")


def _missing(modules: tuple[str, ...]) -> list[str]:
    return [module for module in modules if not find_spec(module)]
