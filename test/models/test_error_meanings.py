"""Errors whose status says one thing and whose words say another."""

import os
import signal
import threading
import time

import psutil
import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.models.throttle import Throttle
from support.model_runs import LEFT
from support.model_server import error, normal, refuses, says, streams
from support.runs import PATIENCE, arguments, lines, started, wait_until

USAGE = {"prompt_tokens": 9, "completion_tokens": 2, "cost": 0.5}


@pytest.mark.parametrize(
    ("fault", "told"),
    [
        (error(429, "Sorry, your balance is not enough for this call."), "no credit"),
        (error(503, "The account is out of credits."), "no credit"),
        (error(400, "Access is suspended: the account is in arrears."), "no credit"),
        (error(500, "Invalid API key"), "key was refused"),
        (error(402, "You asked for 2048 tokens, but can only afford 1,200."), "too high.*max_tokens=1200"),
    ],
)
def test_what_waiting_cannot_cure_stops_the_model_under_any_status(server, models, fault, told):
    server.script = [fault]
    with pytest.raises(InputError, match=told):
        models.open().ask("Hello")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "fault",
    [
        error(400, "All workers are busy."),
        error(403, "Rate limit reached. Try again shortly."),
        error(404, "The model is temporarily away."),
        error(402, "Your credit is held by requests in flight."),
    ],
)
def test_what_passes_is_waited_out_with_fewer_in_flight_even_on_the_first_call(
    server, models, monkeypatch, fault
):
    eased = []
    monkeypatch.setattr(Throttle, "decrease", lambda _: eased.append(True))
    server.script = [fault, says("fine")]
    assert (models.open().ask("Hello").text, len(eased)) == ("fine", 1)


def test_a_cap_that_is_reported_as_an_error_is_raised_and_not_dropped(server, models):
    server.script = [error(400, "No message: max_tokens was reached. Try a higher one."), says("fine")]
    assert models.open().ask("Hello").text == "fine"
    assert [request.body.get("max_tokens") for request in server.requests] == [2048, 8192]


def test_a_service_that_only_streams_is_asked_so_from_then_on(server, models):
    def only_streams(handler):
        pieces = streams({"reasoning_content": "Hm."}, "fi", "ne", usage=USAGE, model="acme/eye-1")
        (pieces if handler.received.body.get("stream") else error(400, "stream must be true"))(handler)

    server.otherwise = only_streams
    model = models.open()
    first, second = model.ask("Hello"), model.ask("Again")
    assert (first.text, first.reasoning, first.cost, second.text) == ("fine", "Hm.", 0.5, "fine")
    assert (len(server.requests), models.lines[1]["adaptations"]) == (3, ["the reply as a stream"])


def test_a_call_of_a_tool_is_put_together_from_a_stream(server, models):
    start = {"index": 0, "id": "c1", "function": {"name": "side", "arguments": '{"a"'}}
    rest = {"index": 0, "function": {"arguments": ": 1}"}}
    server.script = [streams({"tool_calls": [start]}, {"tool_calls": [rest]}, finish_reason="tool_calls")]
    (call,) = models.open().ask("Hello").turn["tool_calls"]
    assert (call["id"], call["function"]) == ("c1", {"name": "side", "arguments": '{"a": 1}'})


@pytest.mark.parametrize("name", ["frequency_penalty", "top_k", "made.up(field"])
def test_a_refused_field_of_extra_body_is_left_out_and_recorded(server, models, name):
    server.otherwise = refuses(lambda body: name in body and {"message": f"Unknown parameter: '{name}'."})
    reply = models.open(extra_body={name: 1, "min_p": 0.1}).ask("Hello")
    assert (reply.adaptations, server.requests[1].body["min_p"]) == ((f"{name} left out",), 0.1)


def test_the_users_word_on_providers_is_never_dropped(server, models):
    server.script = [error(400, "Invalid field: provider"), normal]
    with pytest.raises(InputError, match="refused"):
        models.open(extra_body={"provider": {"data_collection": "deny"}}).ask("Hello")


@pytest.mark.slow
def test_replies_that_came_while_the_process_stood_still_are_used(yard, tmp_path, server):
    asked, answered = threading.Barrier(5, timeout=PATIENCE), threading.Barrier(5, timeout=PATIENCE)
    stopped = threading.Event()

    def during_a_stop(handler):
        asked.wait()
        stopped.wait(PATIENCE)
        says(LEFT)(handler)
        answered.wait()

    server.script = [during_a_stop] * 4
    words = ["--model", "m", "--base-url", server.url, "--engine", "local", "--tasks", "open"]
    words += ["--repeats", "4", "--parallel", "4", "--set", "max_steps=1", "--set", "timeout=10"]
    with started(*arguments(yard, tmp_path, *words)) as run:
        asked.wait()
        os.kill(run.pid, signal.SIGSTOP)
        wait_until(lambda: psutil.Process(run.pid).status() == psutil.STATUS_STOPPED)
        stopped.set()
        answered.wait()
        time.sleep(11)
        os.kill(run.pid, signal.SIGCONT)
        run.communicate(timeout=PATIENCE)
    steps = [step["action"] for repeat in range(1, 5) for step in lines(tmp_path, f"yard-open-r{repeat}")]
    assert (len(server.requests), steps) == (4, ["turn_left"] * 4)
