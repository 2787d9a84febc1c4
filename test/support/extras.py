"""Skips that import nothing, since every worker collects every file."""

import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

SDK = Path(sys.prefix) / "sdk"
needs_sdk = pytest.mark.skipif(not (SDK / "embodiedcity").exists(), reason="needs the SDK: run scripts/test")


def skip_without(*modules):
    if missing := [module for module in modules if not find_spec(module)]:
        pytest.skip(f"needs {' and '.join(missing)}", allow_module_level=True)
