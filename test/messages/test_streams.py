import math

import pytest

from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import Sample
from industrynav_ros.messages.sensors import Stream, lateness, read_motion
from industrynav_ros.messages.spatial import resting_odometry

TODAY, MONTHS = 1_800_000_000, 9_000_000


def heard(*messages):
    """Each is a stamp and an arrival in seconds, and perhaps x."""
    stream = Stream(read_motion)
    for stamp, arrived, *x in messages:
        stream.put(resting_odometry(round(stamp * 1e9), Pose(x[0] if x else 0.0, 0.0, 0.0)), arrived)
        stream.newest()
    return stream


@pytest.mark.parametrize(
    ("messages", "age"),
    [
        ([], math.inf),
        ([(TODAY - MONTHS, 0), (TODAY - MONTHS + 9, 9)], 1),
        ([(TODAY, 0), (TODAY, 9)], 10),  # The same message again
        ([(TODAY, 0), (TODAY + 6, 9)], 4),  # A backlog
        ([(0, 0), (0, 9)], 1),  # No stamps
        ([(100, 0), (104.5, 9)], 1),  # A simulator at half speed
        ([(TODAY, 0), (TODAY + 9, 9, math.nan)], 10),
    ],
)
def test_age_counts_arrival_and_backlog_but_no_clocks_offset(messages, age):
    assert heard(*messages).age(now=10) == pytest.approx(age, abs=1e-5)


@pytest.mark.parametrize(
    ("depth", "odometry", "late"),
    [(0.1, 0, 0), (2, 0, 2), (2, MONTHS, 2), (-2, 0, 0), (MONTHS, 0, 0), (0, -2, 0), (MONTHS + 2, MONTHS, 2)],
)
def test_depth_that_was_always_late_is_told_from_another_clock(depth, odometry, late):
    camera, base = (Sample(None, 1, "", 0, skew=skew) for skew in (depth, odometry))
    assert lateness(camera, base, timeout=0.5) == late


@pytest.mark.parametrize(("stamp", "age"), [(99.7, 0.3 + 1), (100.01, 1), (0, 1)])
def test_by_a_simulators_clock_a_message_is_as_old_as_its_stamp_says(stamp, age):
    stream = Stream(read_motion)
    stream.put(resting_odometry(round(stamp * 1e9), Pose(0.0, 0.0, 0.0)), arrived=9, simulated=100 * 10**9)
    assert stream.age(now=10) == pytest.approx(age)
