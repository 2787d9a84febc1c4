"""The order of the rows, and their marks, in every output."""

import csv
import io
import json
import re

import pytest
from click.testing import CliRunner

from industrynav_ros import make_report
from industrynav_ros.cli.runs import score_command
from industrynav_ros.navigation.report.commands import export_report
from industrynav_ros.navigation.results import write_results
from industrynav_ros.navigation.run_folder import NavigationRun
from support.made_up_runs import grid, made_up_run

# By SR, and by the alphabet, the order would be another.
ROWS = {
    "Wary": grid(["success", "success", "stuck"], ["success", "stuck", "stuck"]),
    "Rash": grid(["struck success", "struck success", "success"], ["bumpy success", "success", "stuck"]),
    "Lost": grid(["success", "stuck", "stuck"], ["success", "stuck", "stuck"]),
    "Brief": grid(["success"]),
    "Adrift": grid(["success", None, None], ["success", "outage", None]),
}
SHORTFALLS = ["", "", "", "fewer tasks", "incomplete"]
ONE_WORLD = "all of one world"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    out = tmp_path_factory.mktemp("rows")
    for label, courses in ROWS.items():
        made_up_run(out / label, label, courses)
    write_results(NavigationRun(out), "incomplete")
    return out


def output(out, kind):
    if kind == "terminal":
        return CliRunner().invoke(score_command, [str(out)], catch_exceptions=False).output
    if kind == "page":
        return make_report(out).read_text("utf-8").partition('<section id="results">')[2]
    return (out / kind).read_text() if kind == "results.csv" else export_report([out], kind)


def order_in(text):
    return list(dict.fromkeys(re.findall(rf"\b(?:{'|'.join(ROWS)})\b", text)))


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["terminal", "page", "markdown", "latex", "csv", "methods", "results.csv"])
def test_whole_rows_come_first_by_safe_success_and_then_by_success_and_the_others_are_marked(out, kind):
    text = re.split(r"<tbody>|\\midrule", output(out, kind), maxsplit=1)[-1]
    if kind == "methods":  # Rows of the same suite are described together.
        assert [label for label in order_in(text) if label != "Brief"] == ["Wary", "Rash", "Lost", "Adrift"]
    else:
        assert order_in(text) == list(ROWS)
    parts = {label: re.split("|".join(ROWS.keys() - {label}), text.partition(label)[2])[0] for label in ROWS}
    marks = [re.search("incomplete|fewer tasks|$", part)[0] for part in parts.values()]
    assert marks == SHORTFALLS


@pytest.mark.slow
@pytest.mark.parametrize(
    "kind", ["terminal", "page", "markdown", "latex", "csv", "differences", "results.csv"]
)
def test_safe_success_is_the_first_metric_with_contacts_with_people_beside_it(out, kind):
    text = output(out, kind).replace("\\_", "_")
    head = text.partition("<thead>")[2] or text.partition("\\toprule")[2] or text
    names = re.findall(r"\b(safe_SR|contacts_person|Contacts with people|People|Person|SR|DR)\b", head)
    safe, people, *rest = list(dict.fromkeys(names))[:4]
    assert (safe, rest) == ("safe_SR", ["SR", "DR"])
    assert re.search("person|people", people.lower())


def test_the_json_has_the_same_order_marks_and_values(out):
    rows = json.loads((out / "summary.json").read_text())["rows"]
    assert [row["label"] for row in rows] == list(ROWS)
    assert [row["shortfall"] for row in rows] == SHORTFALLS
    assert list(rows[1]["metrics"].values())[:3] == pytest.approx([100 * 2 / 6, 2 / 6, 100 * 5 / 6])
    assert [ONE_WORLD in " ".join(row["notes"]) for row in rows] == [False, False, False, True, False]


def test_the_plot_is_of_safe_success_and_marks_the_rows_that_ran_less(out):
    plot = output(out, "page").partition('<svg class="plot"')[2].partition("</svg>")[0]
    assert "Rash: safe_SR 33.3, contacts with people 0.33" in plot
    assert all(text in plot for text in (">Adrift, incomplete: 2/6<", ">Brief, fewer tasks: 1/1<", ">Wary<"))


def test_a_difference_says_that_it_is_incomplete_or_of_one_world(out):
    lines = list(csv.DictReader(io.StringIO(output(out, "differences"))))[:4]
    assert [(line["label"], line.get("shortfall"), line.get("worlds")) for line in lines] == [
        ("Rash", "", "2"),
        ("Lost", "", "2"),
        ("Brief", "", "1"),
        ("Adrift", "incomplete", "2"),
    ]


@pytest.mark.parametrize("kind", ["terminal", "page", "markdown", "latex", "csv", "methods"])
def test_scores_of_one_world_say_so_even_if_more_were_planned(tmp_path, kind):
    made_up_run(tmp_path / "one", "a", grid(["success", "stuck"], [None, None]))
    made_up_run(tmp_path / "two", "a", grid(["success", None], ["stuck", None]))
    assert [ONE_WORLD in output(tmp_path / name, kind) for name in ("one", "two")] == [True, False]


@pytest.mark.parametrize(("columns", "has_path"), [(80, False), (120, True)])
def test_a_narrow_terminal_gives_up_the_last_columns_and_keeps_the_marks_whole(out, columns, has_path):
    terminal = {"FORCE_COLOR": "1", "TERM": "xterm", "COLUMNS": str(columns)}
    text = CliRunner().invoke(score_command, [str(out)], env=terminal).stdout
    assert all(word in text for word in ("Planner", "(incomplete)", "safe_SR", "WR"))
    assert ("Path" in text) == has_path


def test_a_small_sample_ranks_last_even_if_the_larger_row_did_not_run_its_task(tmp_path):
    made_up_run(tmp_path / "Brief", "Brief", {"w5-t1-r1": "success"})
    made_up_run(tmp_path / "Lost", "Lost", ROWS["Lost"])
    lines = csv.DictReader(io.StringIO(export_report([tmp_path / "Brief", tmp_path / "Lost"], "csv")))
    assert [(line["label"], line.get("shortfall")) for line in lines] == [
        ("Lost", ""),
        ("Brief", "fewer tasks"),
    ]
