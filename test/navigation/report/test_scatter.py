from itertools import combinations

import pytest

from industrynav_ros.navigation.report.scatter import scatter
from industrynav_ros.navigation.results import load_rows
from support.made_up_runs import grid, made_up_run


def test_a_mark_stands_where_the_axes_say(tmp_path):
    plot = scatter(load_rows([made_up_run(tmp_path, "a", grid(["bumpy success"], ["success"]))]), "CR")
    mark, heights = plot.marks[0], dict(plot.y_ticks)
    assert mark.x == dict(plot.x_ticks)[20]
    assert mark.y == pytest.approx((heights[40] + heights[60]) / 2)
    assert heights[100] < mark.reach.top < mark.y < mark.reach.bottom < heights[0]


def test_the_labels_of_rows_with_equal_scores_do_not_overlap(tmp_path):
    runs = [made_up_run(tmp_path / str(n), f"a rather long name {n}", grid(["success"])) for n in range(8)]
    for first, second in combinations([mark.label for mark in scatter(load_rows(runs), "CR").marks], 2):
        apart = max(first.left - second.right, second.left - first.right)
        assert max(apart, first.top - second.bottom, second.top - first.bottom) >= 0


def test_a_row_that_is_alone_is_shown_among_its_worlds(tmp_path):
    plot = scatter(load_rows([made_up_run(tmp_path, "a", grid(["success"], ["loop"], [None]))]), "WR")
    shown = [(mark.text, mark.dot.success.mean) for mark in plot.marks]
    assert shown == [("a, incomplete: 2/3", 50), ("w0", 100), ("w1", 0)]
