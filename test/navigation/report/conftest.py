import shutil

import pytest

from industrynav_ros.navigation.run_folder import NavigationRun
from support.runs import quick


@pytest.fixture(scope="session")
def _recorded(yard, tmp_path_factory):
    out = tmp_path_factory.mktemp("recorded")
    return quick(yard, out, planner="greedy", max_steps=6, image_size=128).out


@pytest.fixture
def recorded(_recorded, tmp_path):
    """A real run with no report. In yard-blocked-r1, steps 4 to 6 of 6 hit a red crate."""
    copy = shutil.copytree(_recorded, tmp_path / "run", ignore=shutil.ignore_patterns("report*"))
    return NavigationRun(copy)
