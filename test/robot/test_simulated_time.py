import pytest

from industrynav_ros.robot.simulated_time import SimulatedTime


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


def test_a_clock_is_lost_before_its_first_message_and_after_its_last():
    time = SimulatedTime(wall=100.0)
    assert (time.is_lost(100.0), time.now(103.0)) == (True, 103.0)
    time.hear(0, 104.0)
    assert [time.is_lost(wall) for wall in (108.0, 110.0)] == [False, True]
