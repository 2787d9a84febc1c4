import pytest

from industrynav_ros.navigation.report.breakdowns import by_difficulty, by_world
from industrynav_ros.navigation.results import load_rows
from support.made_up_runs import grid, made_up_run

MIXED = grid(["success", "stuck", "outage"], ["bumpy success", "loop", None])


def test_means_are_over_the_scored_episodes_alone(tmp_path):
    (row,) = load_rows([made_up_run(tmp_path, "a", MIXED)])
    assert row.tally == "4/6"
    assert row.intervals["SR"].mean == 50
    assert row.intervals["AS"].mean == (4 + 70 + 5 + 70) / 4
    assert row.intervals["CR"].mean == pytest.approx(100 * (69 / 70 + 2 / 5) / 4)
    assert row.outcomes == {"success": 2, "stuck": 1, "loop": 1}
    assert row.intervals["SPL"] is None


def test_each_world_and_difficulty_counts_scored_out_of_planned(tmp_path):
    rows = load_rows([made_up_run(tmp_path, "a", MIXED | {"w1-t4-r1": None})])

    def tallies(breakdown):
        return [(name, len(part.results), part.planned) for name, (part,) in breakdown.items()]

    assert tallies(by_world(rows)) == [("w0", 2, 3), ("w1", 2, 4)]
    assert tallies(by_difficulty(rows, {"w1-t3": "hard"})) == [
        ("easy", 2, 2),
        ("medium", 2, 2),
        ("hard", 0, 2),
        ("unrated", 0, 1),
    ]


def test_rows_are_ranked_by_success_and_one_without_a_score_comes_last(tmp_path):
    courses = {"waiting": None, "weak": "stuck", "strong": "success"}
    runs = [made_up_run(tmp_path / label, label, grid([course])) for label, course in courses.items()]
    assert [row.label for row in load_rows(runs)] == ["strong", "weak", "waiting"]


@pytest.mark.parametrize(
    ("folders", "marks"),
    [
        (["may", "june"], ["may", "june"]),
        (["may/a", "june/a"], ["may", "june"]),
        (["may/a", "may/b", "june/a"], [1, 2, 3]),
    ],
)
def test_equal_labels_are_told_apart(tmp_path, folders, marks):
    runs = [made_up_run(tmp_path / folder, "a", grid(["success"])) for folder in folders]
    assert [row.label for row in load_rows(runs)] == [f"a [{mark}]" for mark in marks]
