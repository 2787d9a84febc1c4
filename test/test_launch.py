"""Importing `launch` changes how every logger works, so `launch_testing` runs in a process of its own."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

TESTS = Path(__file__).parent


@pytest.mark.skipif(
    not find_spec("launch_testing"), reason="needs launch_testing, which has no wheel: source a ROS 2"
)
def test_the_launch_file_passes_under_launch_testing():
    path = os.pathsep.join([str(TESTS), os.environ.get("PYTHONPATH", "")])
    command = [sys.executable, "-m", "launch_testing.launch_test", TESTS / "support" / "launch_case.py"]
    environment = {**os.environ, "PYTHONPATH": path}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stderr.count("Ran 1 test") == 2
