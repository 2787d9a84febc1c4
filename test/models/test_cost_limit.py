"""The cost limit, and the estimate before a run."""

import pytest

from industrynav_ros import InputError, estimate
from industrynav_ros.core.errors import IndustryNavError
from support.model_runs import EVERY_ENGINE, LEFT, answer, drive, fly
from support.model_server import drop, error, normal, says, send, silence
from support.runs import PATIENCE, arguments, quick, started, wait_until

pytestmark = pytest.mark.usefixtures("models")
PRICES = {"input_price": 0, "output_price": 1000, "max_tokens": 1000}
"""No request can cost more than $1."""
DOLLAR = {"usage": {"cost": 1.0}}
BILLED = {
    "an error beside a choice": says(LEFT, beside=DOLLAR | {"error": {"code": 503, "message": "Lost"}}),
    "an error status": send(DOLLAR | {"error": {"message": "Lost"}}, 500),
    "counted tokens": says("", beside={"usage": {"prompt_tokens": 5000, "completion_tokens": 1000}}),
    "a dropped connection": drop,
    "a gateway's timeout": error(504, "Gateway timeout"),
}


@pytest.mark.parametrize("kind", BILLED)
def test_failed_requests_count_against_the_limit_over_every_start(yard, tmp_path, server, kind):
    server.otherwise = BILLED[kind]
    for _ in range(2):
        problem = drive(yard, tmp_path, server, cost_limit=2, **PRICES).problem
        assert (len(server.requests), "cost limit" in str(problem)) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("engine", EVERY_ENGINE)
def test_a_request_that_times_out_counts_at_its_ceiling(yard, tmp_path, server, engine):
    server.otherwise = silence
    problem = drive(yard, tmp_path, server, cost_limit=2, timeout=0.2, engine=engine, **PRICES).problem
    assert (len(server.requests) <= 2, "cost limit" in str(problem)) == (True, True)


def test_a_request_that_was_turned_away_costs_nothing(yard, tmp_path, server):
    server.script = [error(429, "Busy"), error(503, "Overloaded"), error(500, "Oops")]
    assert drive(yard, tmp_path, server, cost_limit=0.5, **PRICES).summary.status == "complete"
    assert drive(yard, tmp_path, server, cost_limit=0.5, repeats=2, **PRICES).summary.status == "complete"


@pytest.mark.slow
def test_requests_in_flight_cannot_overrun_the_limit_together(yard, tmp_path, server):
    def slow_and_dear(handler):
        server.stopping.wait(0.5)
        says(LEFT, beside=DOLLAR)(handler)

    server.otherwise = slow_and_dear
    drive(yard, tmp_path, server, cost_limit=2, parallel=8, repeats=8, **PRICES)
    assert len(server.requests) == 2


def test_requests_wait_for_room_and_are_not_refused_while_money_is_left(yard, tmp_path, server):
    server.delay = 0.05
    summary = drive(yard, tmp_path, server, cost_limit=0.5, parallel=6, repeats=6, **PRICES).summary
    assert (summary.status, server.most_in_flight) == ("complete", 1)


def test_a_request_in_flight_at_a_kill_counts_at_the_next_start(yard, tmp_path, server):
    server.script = [silence]
    words = ["--model", "m", "--base-url", server.url, "--engine", "local", "--tasks", "open"]
    words += [f"--set={key}={value}" for key, value in (PRICES | {"max_steps": 1}).items()]
    with started(*arguments(yard, tmp_path, *words)) as run:
        wait_until(lambda: server.requests)
        run.kill()
        run.wait(PATIENCE)
    problem = drive(yard, tmp_path, server, cost_limit=1, **PRICES).problem
    assert (len(server.requests), "cost limit" in str(problem)) == (1, True)


def test_a_reply_that_is_used_counts_once(yard, tmp_path, server):
    server.otherwise = says(LEFT, beside={"usage": None})
    for repeats in (1, 2, 3, 4):
        drive(yard, tmp_path, server, cost_limit=3, repeats=repeats, **PRICES)
    assert len(server.requests) == 3


def test_the_cost_of_a_run_includes_replies_that_were_not_used(yard, tmp_path, server):
    server.script = [says("", "abort", beside=DOLLAR), says(LEFT, beside={"usage": {"cost": 0.5}})]
    summary = drive(yard, tmp_path, server).summary
    assert (summary.usage.cost, summary.metrics["cost"], summary.usage.calls) == (1.5, 1.5, 1)


def test_failed_requests_count_in_qa(tmp_path, server):
    server.otherwise = BILLED["an error status"]
    for _ in range(2):
        with pytest.raises(IndustryNavError, match="cost limit"):
            answer(tmp_path, server, count=8, parallel=8, cost_limit=2, **PRICES)
        assert len(server.requests) == 2


def test_failed_requests_count_in_embodied_and_show_in_its_cost(tmp_path, server):
    server.otherwise = BILLED["an error status"]
    for _ in range(2):
        summary = fly(tmp_path, server, cost_limit=2, **PRICES)
        assert (len(server.requests), summary.usage.cost) == (2, 2)


def test_the_highest_cost_is_not_passed_by_a_model_that_never_finishes(yard, tmp_path, server):
    def uses_every_token(handler):
        tokens = handler.received.body["max_tokens"]
        says("Hmm", "length", beside={"usage": {"prompt_tokens": 2000, "completion_tokens": tokens}})(handler)

    server.otherwise = uses_every_token
    settings = {"model": "m", "base_url": server.url, "tasks": "open", "max_steps": 3, "retries": 0, **PRICES}
    (row,) = estimate(worlds=[yard], engine="local", **settings).rows
    spent = drive(yard, tmp_path, server, **settings).summary.usage.cost
    assert spent <= row.highest_cost < 2 * spent
    assert spent == 1 + 4 + 16 * 5


def test_a_limit_lowers_the_highest_cost_to_itself_and_one_request(yard):
    (row,) = estimate(worlds=[yard], engine="local", model="m", cost_limit=5, **PRICES).rows
    assert row.highest_cost == 5 + 16


def test_rows_that_share_a_limit_share_its_ceiling(yard):
    rows = [{"id": "a", **PRICES}, {"id": "b", **PRICES, "max_tokens": 2000}]
    assert estimate(worlds=[yard], engine="local", models=rows, cost_limit=5).highest_cost == 5 + 32
    unlimited = estimate(worlds=[yard], engine="local", models=rows)
    assert unlimited.highest_cost == 3 * unlimited.rows[0].highest_cost


def test_withdrawn_rows_are_named_and_fail_nothing(yard, tmp_path, server, caplog):
    server.otherwise = lambda handler: (
        normal if handler.received.body["model"] == "going" else error(404, "")
    )(handler)
    rows = [
        {"id": "gone", "withdrawn": "2020-01-31"},
        {"id": "lost", "withdrawn": True},
        {"id": "going", "withdrawn": "2999-01-31"},
    ]
    evaluation = quick(yard, tmp_path, models=rows, base_url=server.url, max_steps=1)
    assert (evaluation.problem, evaluation.summary.label, evaluation.summary.status) == (
        None,
        "going",
        "complete",
    )
    assert "gone is left out: its model is withdrawn since 2020-01-31." in caplog.messages
    with pytest.raises(InputError, match="every row is withdrawn"):
        quick(yard, tmp_path, models=rows[:2], base_url=server.url)


def test_the_papers_table_asks_no_model_that_is_shut_down(yard):
    labels = {row.label for row in estimate("paper-table", worlds=[yard]).rows}
    assert "GPT-5.2" in labels
    assert not labels & {"GPT-5-mini", "Claude-Sonnet-4.5", "Gemini-2.5-flash"}


def test_replies_that_were_deleted_count_at_their_cost_and_not_at_their_ceiling(tmp_path, server):
    server.otherwise = says("left", beside={"usage": {"cost": 0.125}})
    answer(tmp_path, server, count=3, cost_limit=2, **PRICES)
    (tmp_path / "p.calls.jsonl").unlink()
    tally = answer(tmp_path, server, cost_limit=2, **PRICES)
    assert (tally.answered, tally.cost) == (3, 6 * 0.125)


def test_with_prices_the_cost_of_a_run_has_each_reply_once(yard, tmp_path, server):
    server.script = [says("", "abort", beside=DOLLAR), says(LEFT, beside={"usage": {"cost": 0.5}})]
    assert drive(yard, tmp_path, server, **PRICES).summary.usage.cost == 1.5
