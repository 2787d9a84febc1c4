import random
import threading
from unittest.mock import Mock

import pytest

from industrynav_ros.models.errors import Recovery, RequestError
from industrynav_ros.models.throttle import Throttle


@pytest.fixture
def waits(monkeypatch):
    asked = []
    monkeypatch.setattr(Throttle, "wait", lambda _, seconds: asked.append(seconds))
    return asked


def fail_then_reply(failures):
    busy = (RequestError(Recovery.RETRY, "busy", retry_after=100) for _ in range(failures))
    return Throttle(1).retrying()(Mock(side_effect=[*busy, "reply"]))


def test_backoff_doubles_with_jitter_up_to_half_a_minute_on_top_of_retry_after(waits):
    assert fail_then_reply(1100) == "reply"
    for wait, longest in zip(waits, [0.25, 0.5, 1, 2, 4, 8, 16] + [30] * 1093, strict=True):
        assert 100 + longest / 2 <= wait <= 100 + longest
    assert waits[8] != waits[9]


def test_a_retry_leaves_the_global_random_stream_alone(waits):
    before = random.getstate()
    fail_then_reply(2)
    assert (len(waits), random.getstate()) == (2, before)


def test_after_dropping_to_one_slot_two_replies_win_a_second_back():
    throttle, entered = Throttle(8), threading.Event()

    def second_request():
        with throttle.slot():
            entered.set()

    throttle.decrease()
    with throttle.slot():
        threading.Thread(target=second_request, daemon=True).start()
        throttle.increase()
        assert not entered.wait(0.1)
        throttle.increase()
        assert entered.wait(20)
