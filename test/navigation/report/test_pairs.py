from dataclasses import replace

import pytest

from industrynav_ros.harness.results import baselines, pair, unlike_rows
from industrynav_ros.harness.sweep import SweepPoint
from industrynav_ros.navigation.results import load_rows
from industrynav_ros.world.states import MoverSettings
from support.made_up_runs import grid, made_up_run
from support.worlds import YARD

COURSES = grid(["success", "stuck"], ["success", "stuck"])


def two_rows(tmp_path, courses=COURSES, base=COURSES, **changes):
    runs = made_up_run(tmp_path / "a", "a", courses, **changes), made_up_run(tmp_path / "b", "b", base)
    return [load_rows([run])[0] for run in runs]


def test_a_difference_is_taken_on_the_episodes_that_both_scored(tmp_path):
    rows = two_rows(tmp_path, grid(["success", "success"], ["success", "outage"]))
    found = pair(*rows)
    assert (found.scored, found.planned) == (3, 4)
    assert found.differences["SR"].mean == pytest.approx(100 / 3)
    assert found.differences["AS"].mean == pytest.approx((4 - 70) / 3)
    assert "different episodes" in unlike_rows(rows)


def test_pairing_finds_a_steady_gain_that_the_rows_own_intervals_hide(tmp_path):
    weak = [["success"] * won + ["stuck"] * (4 - won) for won in (0, 3, 0, 3, 1, 2)]
    row, baseline = two_rows(tmp_path, grid(*(["success", *own[:3]] for own in weak)), grid(*weak))
    assert row.intervals["SR"].low < baseline.intervals["SR"].high
    assert pair(row, baseline).differences["SR"].low > 0


def test_a_difference_in_steps_between_two_budgets_has_the_same_interval_either_way_round(tmp_path):
    rows = []
    for budget, courses in {5: ["success"] * 6, 70: ["success", *["stuck"] * 5]}.items():
        run = made_up_run(tmp_path / str(budget), "a", grid(*zip(courses)), max_steps=budget)
        run.write(replace(run.manifest(), sweep=SweepPoint("a", {"max_steps": budget})))
        rows += load_rows([run])
    fewer, more = pair(*rows).differences["AS"], pair(*rows[::-1]).differences["AS"]
    assert fewer.mean == (4 - 70) * 5 / 6
    assert 1 - 70 < fewer.low < fewer.mean - 1 < fewer.high < 0
    assert (fewer.low, fewer.high) == pytest.approx((-more.high, -more.low))


def test_the_settings_that_differ_are_named_and_how_a_model_is_reached_is_not(tmp_path):
    rows = two_rows(tmp_path, history=0, shield=True, timeout=5)
    assert pair(*rows).changes == ["history: 0 vs 10", "shield: true vs false"]
    assert unlike_rows(rows) == ""


@pytest.mark.parametrize(
    ("changes", "refusal", "named"),
    [
        ({"max_steps": 80}, "the protocols differ", "max_steps: 80 vs 70"),
        (
            {"movers": MoverSettings(frozen=True).model_dump()},
            "the protocols differ",
            "movers.frozen: true vs false",
        ),
        ({"world_text": YARD.replace("10.5, 3", "11, 3")}, "the worlds or tasks differ", "world w0"),
        ({"courses": {"other-t1-r1": "success"}}, "they ran different worlds or tasks", ""),
    ],
)
def test_rows_with_other_protocols_or_worlds_are_not_paired(tmp_path, changes, refusal, named):
    rows = two_rows(tmp_path, **changes)
    found = pair(*rows)
    assert (found.refusal, found.differences) == (refusal, {})
    assert "".join(found.changes).startswith(named)
    assert refusal in unlike_rows(rows)


def test_of_very_many_rows_only_the_best_and_the_worst_are_baselines():
    assert baselines(range(14)) == [*range(14)]
    assert baselines(range(100)) == [*range(10), *range(90, 100)]


def test_a_world_that_only_one_row_ran_is_left_out_by_name(tmp_path):
    found = pair(*two_rows(tmp_path, COURSES | {"extra-t1-r1": "success"}))
    assert (found.scored, found.differences["SR"].mean) == (4, 0)
    assert found.changes == ["left out, since only one row ran them: extra"]
