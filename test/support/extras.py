"""Skips that import nothing, since every worker collects every file."""

from importlib.util import find_spec

import pytest


def skip_without(*modules):
    if missing := [module for module in modules if not find_spec(module)]:
        pytest.skip(f"needs {' and '.join(missing)}", allow_module_level=True)
