"""Faults that pass: retries, waits, concurrency and interruption."""

import gzip
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.models.throttle import Throttle
from support.model_server import (
    PASSING_FAULTS,
    ModelServer,
    error,
    flood,
    keep_alive,
    normal,
    says,
    send,
    silence,
)

NOON = "Wed, 21 Oct 2015 12:00:00 GMT"
FAULTS = {
    **PASSING_FAULTS,
    "529": error(529, "Overloaded"),
    "endless body": flood,
    "body that inflates": send(gzip.compress(b" " * 2**23), headers={"Content-Encoding": "gzip"}),
    "broken compression": send(b"not gzip", headers={"Content-Encoding": "gzip"}),
    "half a JSON object": send(b'{"choices": [{"mess'),
    "deep nesting": send(b"[" * 100_000),
    "null": send(b"null"),
    "null choices": send({"choices": None}),
    "choice without a message": send({"choices": [{"message": None}]}),
    "error as a string": send({"error": "upstream hiccup"}),
    "error in an array": send([{"error": {"code": 503, "message": "Unavailable"}}]),
    "page from a proxy": send(b"<html>Just a moment</html>"),
    "outage page with alarming words": send(b"<p>Daily maintenance: model not found</p>", 503),
    "limit per minute that mentions credit": error(429, "Limit: 20 requests per min. Raise your spend limit"),
}


@pytest.fixture
def waits(models, monkeypatch):
    """Each wait before a retry, with no backoff added and without waiting."""
    asked = []
    monkeypatch.setattr("industrynav_ros.models.throttle.FIRST_BACKOFF", 0)
    monkeypatch.setattr(Throttle, "wait", lambda _, seconds: asked.append(seconds))
    return asked


def wait_for(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried_and_none_of_its_content_is_used(server, models, fault):
    server.script = [FAULTS[fault], says("whole")]
    assert models.open().ask("Hello").text == "whole"
    assert server.requests[0].body == server.requests[1].body
    assert [line["reply"] for line in models.lines] == ["whole"]


@pytest.mark.parametrize("fault", [silence, keep_alive])
def test_the_timeout_covers_the_whole_call(server, models, fault):
    server.otherwise = fault
    with pytest.raises(OutageError, match=r"timeout of 0\.2 s.*try 2.*raise `timeout`"):
        models.open(timeout=0.2, retries=1).ask("Hello")


def test_a_fault_that_outlasts_the_retries_is_an_outage_and_the_next_call_tries_again(server, models):
    server.script = [error(503, "Overloaded")] * 3
    model = models.open(retries=2)
    with pytest.raises(OutageError, match=r"acme/eye-1 at http://127.*HTTP 503.*Overloaded"):
        model.ask("Hello")
    assert (len(server.requests), models.lines, model.calls) == (3, [], [])
    assert "forward" in model.ask("Hello").text


@pytest.mark.parametrize(
    ("headers", "message", "seconds"),
    [
        ({"Retry-After": "7"}, "Busy", 7),
        ({"Retry-After": "1.5"}, "Busy", 1.5),
        ({"Retry-After": "Wed, 21 Oct 2015 12:00:42 GMT", "Date": NOON}, "Busy", 42),
        ({"Retry-After": NOON}, "Busy", 0),
        ({"Retry-After": "soon"}, "Busy", 0),
        ({"Retry-After": "-5"}, "Busy", 0),
        ({"Retry-After": "nan"}, "Busy", 0),
        ({}, "You exceeded your current quota, check your billing details. Please retry in 12.5s.", 12.5),
    ],
)
def test_retry_after_is_honoured_as_seconds_or_a_date(server, models, waits, headers, message, seconds):
    server.script = [error(429, message, headers)]
    models.open().ask("Hello")
    assert waits == [seconds]


@pytest.mark.parametrize(("status", "is_queueing"), [(429, True), (504, False)])
def test_a_call_that_loses_a_rate_limit_to_our_others_keeps_its_retries(
    server, models, monkeypatch, status, is_queueing
):
    backend = models.backend(retries=1)
    monkeypatch.setattr(Throttle, "wait", lambda *_: models.episode(backend).ask("Another episode"))
    server.script = [error(status, "Busy"), says("its reply")] * 4 + [says("at last")]
    if is_queueing:
        assert models.episode(backend).ask("Hello").answer == "at last"
    else:  # That may be billed, so the estimate's ceiling counts on the retries.
        with pytest.raises(OutageError, match="Gave up at try 2"):
            models.episode(backend).ask("Hello")


def test_a_wait_of_hours_stops_the_model_and_says_how_long(server, models):
    server.script = [error(429, "Busy", {"Retry-After": "7200"})]
    with pytest.raises(InputError, match="wait of 7200 s"):
        models.open().ask("Hello")


def test_a_repeated_fault_is_warned_of_once(server, models, caplog):
    server.script = [error(503, "Overloaded")] * 3
    models.open().ask("Hello")
    assert len(caplog.messages) == 1


def test_an_endpoint_that_never_answered_and_refuses_connections_is_bad_input(models, waits):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        with pytest.raises(InputError, match=rf"{url}: cannot connect.*Start the server"):
            models.open(base_url=url).ask("Hello")
    assert len(waits) == 3


def test_a_host_that_does_not_resolve_is_bad_input(server, models, monkeypatch):
    def unknown(*_, **__):
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(InputError, match=r"cannot connect.*correct base_url"):
        models.open(base_url=f"http://localhost:{server.port}/v1").ask("Hello")


def test_a_server_that_answered_and_then_went_away_is_an_outage(models):
    with ModelServer() as brief:
        model = models.open(base_url=brief.url, retries=5)
        model.ask("Hello")
    with pytest.raises(OutageError, match="cannot connect"):
        model.ask("Again")


def test_a_web_page_in_place_of_the_api_is_bad_input(server, models):
    server.otherwise = send(b"<!doctype html><title>Chat</title>")
    with pytest.raises(InputError, match=r"not JSON.*/v1"):
        models.open().ask("Hello")


def test_a_model_that_answered_before_is_not_stopped_by_one_404(server, models):
    server.script = [normal, error(404, "No endpoints found"), says("back")]
    server.otherwise = error(404, "No endpoints found")
    model = models.open()
    model.ask("Hello")
    assert model.ask("Again").text == "back"
    with pytest.raises(InputError, match="unknown"):
        model.ask("Gone for good")


@pytest.mark.parametrize("refusal", [error(400, "Odd"), error(403, "Your input was flagged by moderation")])
def test_one_refused_request_ends_its_episode_and_not_the_model(server, models, refusal):
    server.script = [normal, refusal, says("fine")]
    model = models.open()
    model.ask("Hello")
    with pytest.raises(OutageError, match="refused"):
        model.ask("Again")
    assert model.ask("Something else").text == "fine"


def ask_together(models, backend, threads, each):
    def episode(number):
        model = models.episode(backend, seed=number)
        return [model.ask(f"{number}.{step}").text for step in range(each)]

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(episode, range(threads)))


@pytest.mark.slow
def test_48_threads_each_get_their_own_replies_while_30_percent_of_calls_fail(server, models):
    server.fail_rate, server.policy = 0.3, str.upper
    replies = ask_together(models, models.backend(retries=30), 48, 5)
    assert replies == [[f"{number}.{step}" for step in range(5)] for number in range(48)]
    assert sum(not request.failed for request in server.requests) == len(models.lines) == 240
    assert len(server.requests) > 300


def test_48_requests_can_be_in_flight_at_once(server, models):
    everyone = threading.Barrier(48, timeout=30)
    server.policy = lambda _: str(everyone.wait())
    replies = ask_together(models, models.backend(retries=0), 48, 1)
    assert sorted(int(text) for (text,) in replies) == list(range(48))


def test_no_more_requests_are_in_flight_than_the_concurrency(server, models):
    server.delay = 0.05
    ask_together(models, models.backend(concurrency=3), 12, 1)
    assert server.most_in_flight == 3


@pytest.mark.slow
def test_concurrency_eases_to_what_the_service_takes(server, models, waits):
    server.delay, server.capacity = 0.05, 4
    ask_together(models, models.backend(retries=50), 24, 3)
    assert len(server.requests) < 2.2 * 72  # With no backoff and no easing, thousands would be refused.


@pytest.mark.parametrize("behaviour", [silence, keep_alive, error(429, "Busy", {"Retry-After": "600"})])
def test_closing_ends_requests_backoffs_and_queues_with_an_outage(server, models, behaviour):
    server.otherwise, earlier = behaviour, set(threading.enumerate())
    backend = models.backend(concurrency=1, timeout=600)
    (own,) = [thread for thread in set(threading.enumerate()) - earlier if thread.name == "model-requests"]
    with ThreadPoolExecutor(3) as pool:
        calls = [pool.submit(models.episode(backend).ask, "Hello") for _ in range(3)]
        wait_for(lambda: server.requests)
        backend.close()
        assert all(isinstance(call.exception(timeout=20), OutageError) for call in calls)
    with pytest.raises(OutageError, match="closed"):
        models.episode(backend).ask("Later")
    assert not own.is_alive()


def test_a_reply_in_flight_is_kept_when_another_call_stops_the_model(server, models):
    stopped = threading.Event()
    server.script = [lambda handler: stopped.wait(20) and says("paid")(handler), error(402, "No credit")]
    backend = models.backend()
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(models.episode(backend).ask, "First")
        wait_for(lambda: server.requests)
        with pytest.raises(InputError):
            models.episode(backend).ask("Second")
        stopped.set()
        assert slow.result().text == "paid"
