import pytest

from industrynav_ros.robot.simulated_time import SimulatedTime, is_by_the_clock


def seconds_passed(messages, until):
    """Each message is a simulated and a real time. It counts from the first."""
    time, began = SimulatedTime(wall=0.0), None
    for simulated, wall in messages:
        time.hear(round(simulated * 1e9), wall)
        began = time.now(wall) if began is None else began
    return time.now(until) - began


@pytest.mark.parametrize(
    ("messages", "until", "seconds"),
    [
        ([(500, 1), (501, 4), (502, 7)], 8, 2),  # Slow, and begun long before us
        ([(7, 1), (7, 5), (7, 9), (7, 13)], 14, 0),  # Paused
        ([(7, 1), (8, 2), (0, 3), (2, 5)], 5, 3),  # The world was reset
        ([(7, 1), (8, 2)], 10, 1 + 3),  # It has ceased: after five seconds, real ones count
        ([(7, 1), (90, 9), (91, 12)], 12, 3 + 1),  # And has come back
    ],
)
def test_time_passes_as_the_simulator_says_and_never_goes_back(messages, until, seconds):
    assert seconds_passed(messages, until) == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("odometry", "clock", "agree"),
    [
        (7.0, 7.02, True),
        (7.02, 7.0, True),  # It has overtaken the clock's message
        (7.6, 7.0, False),  # The clock has stalled, and the base drives on
        (1.8e9, 7.0, False),  # A real base beside somebody's simulator
        (60.0, 500.0, False),  # One that counts from its boot
        (0.0, 0.1, False),  # One that stamps nothing
    ],
)
def test_odometry_must_be_stamped_by_the_simulators_clock(odometry, clock, agree):
    assert is_by_the_clock(round(odometry * 1e9), clock - odometry, timeout=0.5) == agree


def test_a_clock_is_lost_before_its_first_message_and_after_its_last():
    time = SimulatedTime(wall=100.0)
    assert (time.is_lost(100.0), time.now(103.0)) == (True, 103.0)
    time.hear(0, 104.0)
    assert [time.is_lost(wall) for wall in (108.0, 110.0)] == [False, True]
