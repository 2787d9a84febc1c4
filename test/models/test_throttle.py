import threading

from industrynav_ros.models.throttle import Throttle


def test_backoff_doubles_with_jitter_up_to_half_a_minute_on_top_of_retry_after(monkeypatch):
    waits = []
    monkeypatch.setattr(threading.Event, "wait", lambda _, seconds: waits.append(seconds))
    throttle = Throttle(1)
    for failures in (1, 2, 3, 9, 9, 5000):
        throttle.back_off(failures, at_least=100)
    for wait, longest in zip(waits, (0.25, 0.5, 1, 30, 30, 30), strict=True):
        assert 100 + longest / 2 <= wait <= 100 + longest
    assert waits[3] != waits[4]


def test_after_easing_to_one_place_two_replies_win_a_second_back():
    throttle, entered = Throttle(8), threading.Event()

    def second_request():
        with throttle.place():
            entered.set()

    throttle.ease()
    with throttle.place():
        threading.Thread(target=second_request, daemon=True).start()
        throttle.recover()
        assert not entered.wait(0.1)
        throttle.recover()
        assert entered.wait(20)
