"""How many episodes run at once. These only plan a run, so nothing is sent."""

import pytest

from industrynav_ros import estimate
from industrynav_ros.api.evaluation import prepare
from industrynav_ros.navigation.plan import make_plan
from industrynav_ros.navigation.settings import load_settings
from support.planners import named

ONE_EPISODE = 70 * 5
"""Seconds, at 5 s for each step. The yard has two tasks."""
PRICES = {"input_price": 1, "output_price": 1}
"""Two episodes then typically cost 140 calls of 2,700 tokens, or $0.38. Replies of 2,048 make it $0.62."""
OWN_SERVER = "http://127.0.0.1:1/v1"


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"engine": "local"},
        {"base_url": "https://lab.openai.azure.com/openai/v1"},
        {"models": [{}, {"planner": "mapper"}]},
        {"cost_limit": 0.65, **PRICES},
        {"base_url": OWN_SERVER, "parallel": 5},
    ],
)
def test_a_hosted_models_episodes_or_more_than_ros_takes_run_together_in_one_process(yard, settings):
    given = {"worlds": yard, "model": "m"} | settings
    assert estimate(**given).seconds == ONE_EPISODE
    assert prepare(load_settings(None, given), to_run=False).settings.engine == "local"


@pytest.mark.parametrize(
    "settings",
    [
        {"parallel": 1},
        {"base_url": OWN_SERVER},
        {"planner": named("Asking")},
        {"latency": True},
        {"cost_limit": 0.6, **PRICES},
        {"namespace": "watched"},
    ],
)
def test_episodes_run_in_turn_where_many_at_once_could_do_harm(yard, settings):
    assert estimate(worlds=yard, model="m", **settings).seconds == 2 * ONE_EPISODE


def test_running_together_changes_nothing_that_a_resumed_run_compares(yard):
    settings = load_settings(None, {"worlds": yard, "model": "m"})
    together, in_turn = prepare(settings, to_run=False), make_plan(settings)
    assert (together.settings.parallel, in_turn.settings.parallel) == (48, 1)
    assert together.manifest("m") == in_turn.manifest("m")
