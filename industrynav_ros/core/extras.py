"""The optional parts of an install, and how to add one."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from industrynav_ros.core.errors import InputError


def how_to_add(extra: str) -> str:
    """We are not on PyPI. Outside a checkout we are installed, so that pip knows the name."""
    root = Path(__file__).resolve().parents[2]
    what = ["-e", f"{root}[{extra}]"] if (root / "setup.py").is_file() else [f"industrynav_ros[{extra}]"]
    return f"Install the `{extra}` extra: {shlex.join([sys.executable, '-m', 'pip', 'install', *what])}"


def require_extra(extra: str, user: str, *modules: str) -> None:
    """Refuse `user` unless `modules` are there. None of them is imported."""
    if missing := [module for module in modules if not find_spec(module)]:
        raise InputError(f"{user} needs {' and '.join(missing)}. {how_to_add(extra)}")
