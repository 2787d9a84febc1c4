"""What the scripts tell a user who is not root about system packages."""

import ctypes.util
import importlib
import os
import shutil
import sys
from pathlib import Path

import pytest


@pytest.fixture
def system(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "scripts" / "prepare")
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(shutil, "which", lambda name: name if name in {"apt-get", sys.executable} else None)
    monkeypatch.setattr(ctypes.util, "find_library", lambda name: None)
    yield importlib.import_module("system")
    del sys.modules["system"], sys.modules["steps"]


@pytest.mark.parametrize(("extra", "package"), [("ros", "make"), ("city", "libxrender1"), ("dev", "npm")])
def test_a_package_is_asked_for_only_by_what_needs_it(system, extra, package):
    assert package in system.missing_packages({extra}, sys.executable)
    assert package not in system.missing_packages({"base"}, sys.executable)


def test_the_tests_do_not_start_without_what_they_would_fail_for(system):
    with pytest.raises(system.SetupError, match=r"sudo apt-get install .* g\+\+ chromium$"):
        system.install_system(["g++", "chromium"], for_tests=True)


@pytest.mark.parametrize(("package", "for_tests"), [("chromium", True), ("g++", False)])
def test_otherwise_the_command_is_named_and_the_work_goes_on(system, capsys, package, for_tests):
    system.install_system([package], for_tests)
    assert capsys.readouterr().err.endswith(f"sudo apt-get install --no-install-recommends {package}\n")
