"""The settings of `--planner cmd_vel`."""

import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.plan import make_plan, plan_rows
from industrynav_ros.navigation.settings import load_settings


def planned(yard, **settings):
    return make_plan(load_settings(None, {"worlds": [yard], "planner": "cmd_vel"} | settings))


@pytest.mark.parametrize(
    "named", [{}, {"planner": None, "models": [{"label": "mine", "planner": "CMD_VEL"}]}]
)
def test_a_stack_implies_the_preset_industrial_and_records_its_pace(yard, named):
    plan = planned(yard, scan=False, real_time_factor=0.5, **named)
    manifest = plan.manifest(plan.rows[0].label)
    assert (manifest.tags, manifest.settings["preset"]) == (("real time",), "industrial")
    assert (manifest.settings["real_time_factor"], manifest.settings["stack"]["max_lag"]) == (0.5, 0.25)


def test_no_other_run_records_the_settings_of_a_stack(yard):
    assert (
        not {"stack", "real_time_factor"} & planned(yard, planner="greedy").manifest("greedy").settings.keys()
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "paper"}, "Leave out preset=paper"),
        ({"namespace": "/"}, "never runs in the root namespace"),
        ({"engine": "local"}, "Leave out --engine local"),
        ({"parallel": 2}, "Leave out --parallel"),
        ({"shield": True}, "Leave out shield"),
        ({"top_down": True}, "Leave out top_down"),
        ({"stop_is_final": True}, "Leave out stop_is_final"),
        ({"monitor": "external"}, "Leave out monitor=external"),
        ({"model": "m"}, "asks no model"),
        ({"models": [{}, {"planner": "greedy"}]}, "has a run to itself"),
    ],
)
def test_what_has_no_meaning_for_a_stack_is_refused(yard, settings, message):
    with pytest.raises(InputError, match=message):
        planned(yard, **settings)


def test_a_robot_or_a_lone_planner_takes_no_stack():
    with pytest.raises(InputError, match="is for `eval`"):
        plan_rows(load_settings(None, {"planner": "cmd_vel"}))
