"""Only text metrics need the `embodied` extra."""

import subprocess
import sys

import pytest

from support.embodied_cases import counting, write_flight, write_own

pytestmark = pytest.mark.slow

WITHOUT_NLTK = """
import runpy, sys
sys.modules["nltk"] = None
runpy.run_module("industrynav_ros", run_name="__main__")
"""


def evaluated(folder):
    command = [sys.executable, "-c", WITHOUT_NLTK, "embodied", "eval", folder, "--out", folder / "run"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_flights_are_scored(tmp_path):
    write_flight(tmp_path, "field")
    done = evaluated(tmp_path)
    assert (done.returncode, "safe_SR" in done.stdout) == (0, True), done.stderr


def test_a_question_gets_the_line_that_installs_it(tmp_path):
    write_own(tmp_path, "question", turns=counting(3))
    done = evaluated(tmp_path)
    assert (done.returncode, "[embodied]" in done.stderr) == (2, True), done.stderr
