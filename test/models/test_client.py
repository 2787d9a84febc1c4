import subprocess
import sys

import numpy as np
import pytest

from industrynav_ros.core.errors import InputError
from support.model_server import refuses, says, send


def budgets(server):
    return [request.body["max_tokens"] for request in server.requests]


@pytest.mark.parametrize(
    "cut",
    [
        says("", "length"),
        says(None, "length", reasoning='Perhaps {"action": "stop"}, but'),
        says('<think>Perhaps {"action": "stop"}, but', "MAX_TOKENS"),
    ],
)
def test_a_budget_spent_on_thinking_is_raised_for_the_rest_of_the_episode(server, models, cut):
    server.script = [cut, says("done")]
    model = models.open(max_tokens=500)
    assert model.ask("Hello").answer == "done"
    model.ask("Again")
    assert budgets(server) == [500, 2000, 2000]
    assert len(models.lines) == len(model.calls) == 3


def test_the_budget_stops_growing_at_sixteen_times_the_setting(server, models):
    server.otherwise = says("", "length")
    assert models.open(max_tokens=500).ask("Hello").answer == ""
    assert budgets(server) == [500, 2000, 8000]


def test_a_larger_budget_is_not_bought_where_the_service_allows_no_more(server, models):
    server.script = [send({"message": "max_tokens must be at most 300"}, 400)]
    server.otherwise = says("", "length")
    models.open(max_tokens=500).ask("Hello")
    assert budgets(server) == [500, 300]


def test_the_budget_grows_under_its_other_name_too(server, models):
    server.script = [refuses(lambda _: {"message": "Unknown: max_tokens"}), says("", "length")]
    assert models.open(max_tokens=500).ask("Hello").options["max_completion_tokens"] == 2000


def test_ask_until_asks_again_with_the_reminder_and_then_gives_none(server, models):
    server.script = [says("many"), says("0"), says("some", "length"), says("few")]
    model = models.open(max_tokens=500)

    def count(reply):
        return int(reply.text) if reply.text.isdigit() else None

    assert [model.ask_until(count, "Count", reminder="Digits!") for _ in range(2)] == [0, None]
    assert [request.text for request in server.requests] == ["Count", "Count\n\nDigits!"] * 2
    assert budgets(server) == [500, 500, 500, 2000]


def test_seeds_differ_between_calls_and_repeats_and_not_between_equal_runs(server, models):
    for seed in (1, 2**70, 1):
        model = models.open(seed=seed)
        model.ask("Hello")
        model.ask("Hello")
    seeds = [request.body["seed"] for request in server.requests]
    assert (len(set(seeds)), seeds[:2]) == (4, seeds[4:])
    assert all(0 <= seed < 2**31 for seed in seeds)


@pytest.mark.parametrize("images", [np.zeros((4, 4, 3), np.uint8), [np.zeros((4, 4, 3))], ["frame.png"]])
def test_anything_but_a_list_of_rgb_arrays_is_refused_before_it_is_sent(server, models, images):
    with pytest.raises(InputError, match="list of RGB arrays"):
        models.open().ask("Look", images)
    assert server.requests == []


@pytest.mark.parametrize(
    ("options", "told"), [(["a", "b"], "`local:`"), (["a"], "two or more"), ("ab", "list")]
)
def test_choose_needs_a_local_model_and_a_real_choice(models, options, told):
    with pytest.raises(InputError, match=told):
        models.open().choose("Pick", [], options)


def test_importing_the_planner_loads_neither_openai_nor_torch():
    code = (
        "import sys, industrynav_ros.navigation.planners.vlm; print({'openai', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
