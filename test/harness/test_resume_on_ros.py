"""In a file of its own, so that it runs beside the other engine's."""

import pytest

from support.kills import check_twenty_kills
from support.runs import needs_ros

pytestmark = pytest.mark.slow


@needs_ros
def test_a_run_killed_at_twenty_random_moments_equals_an_undisturbed_one(yard, tmp_path):
    check_twenty_kills(yard, tmp_path, "ros")
