import csv
import io
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from industrynav_ros.harness.exports import latex
from industrynav_ros.navigation.report.commands import export_report
from support.made_up_runs import HOSTILE, grid, made_up_run

COURSES = grid(["success", "stuck"], ["success", "success"], ["stuck", "outage"])


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    out = tmp_path_factory.mktemp("runs")
    made_up_run(out / "a", HOSTILE, COURSES, tags=("shielded",), shield=True, model="@m", temperature=0.3)
    made_up_run(out / "b", "(b) [1]\n* two lines", dict.fromkeys(COURSES, "stuck"))
    made_up_run(out / "c", "waiting", dict.fromkeys(COURSES))
    return [out]


def table(runs, kind):
    return list(csv.DictReader(io.StringIO(export_report(runs, kind))))


def test_the_csv_has_each_metric_with_its_interval_and_leaves_the_unknown_empty(runs):
    _, first, waiting = table(runs, "csv")
    assert (first["tags"], first["scored"], first["planned"]) == ("shielded", "5", "6")
    assert 0 < float(first["SR_low"]) < float(first["SR"]) == 60 < float(first["SR_high"]) < 100
    assert (first["SPL"], waiting["SR"], waiting["scored"]) == ("", "", "0")


def test_the_csv_of_differences_keeps_a_negative_number_a_number(runs):
    line = table(runs, "differences")[2]
    assert (float(line["SR"]), line["scored"]) == (-60, "5")
    assert "shield: false vs true" in line["differs_in"]


@pytest.mark.parametrize(("kind", "line", "column"), [("csv", 1, "label"), ("differences", 2, "baseline")])
def test_a_formula_stays_text_in_a_csv(runs, kind, line, column):
    assert table(runs, kind)[line][column] == f"'{HOSTILE}"


def test_markup_stays_text_in_markdown(runs):
    tokens = (
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(export_report(runs, "markdown"))
    )
    inlines = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in inlines for child in children} == {"text"}
    cells = ["".join(child.content for child in children) for children in inlines]
    assert cells[18:20] == [f"{HOSTILE} (incomplete, shielded)", "5/6"]
    assert re.fullmatch(r"60\.0 \[\d+\.\d, \d+\.\d\]", cells[20])
    assert cells[9] == "(b) [1] * two lines"


def test_commands_stay_text_in_latex():
    assert latex(r"\input{a} 5% x_1 --é") == r"\textbackslash{}input\{a\} 5\% x\_1 -{}-\'{e}"


def test_quotation_marks_open_and_close_in_latex():
    assert latex('{"gap": "a"} \u201cb\u201d') == r"\{``gap'': ``a''\} ``b''"


@pytest.mark.skipif(not (shutil.which("pdflatex") and shutil.which("pdftotext")), reason="needs pdflatex")
def test_the_latex_compiles_and_prints_a_label_as_it_was_written(runs, tmp_path):
    body = export_report(runs, "latex") + export_report(runs, "methods-latex")
    opening = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{opening}\n{body}\\end{{document}}\n", "ascii")
    for command in (
        ["pdflatex", "-halt-on-error", "-no-shell-escape", "paper.tex"],
        ["pdftotext", "paper.pdf"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, stdin=subprocess.DEVNULL)
    printed = (tmp_path / "paper.txt").read_text("utf-8")
    for part in (r"\input{none} 100% $x", "</script><script>", "(b) [1] * two lines", "5/6", "60.0"):
        assert part in printed


def test_the_methods_give_each_rows_own_settings_and_the_shared_ones_once(runs):
    methods = export_report(runs, "methods")
    assert f"{HOSTILE} (model @m, temperature 0.3, incomplete, shielded, 5/6 episodes scored)" in methods
    assert methods.count("a cap of 2048 reply tokens") == methods.count("\n") == 1
    assert "6 tasks in 3 worlds" in methods
    assert "The scenes are not those of the IndustryNav paper" in methods


def test_the_methods_describe_each_protocol_and_never_an_address(tmp_path):
    made_up_run(tmp_path / "a", "a", COURSES, base_url="http://127.0.0.1:9/private")
    made_up_run(tmp_path / "b", "b", COURSES | {"w0-t1-r2": None}, max_steps=90, latency=True)
    first, second = export_report([tmp_path], "methods").split("We evaluated")[1:]
    assert all(part in first for part in ("after 70 steps", "the world waited", "1 run of each task"))
    assert all(
        part in second for part in ("after 90 steps", "the world moved on", "1 to 2 runs of each task")
    )
    assert "private" not in first


def test_the_methods_name_what_the_service_changed(tmp_path):
    run = made_up_run(tmp_path, "a", grid(["success"]))
    run.episode("w0-t1-r1").add_call({"step": 3, "provider": "Far", "adaptations": ["temperature left out"]})
    assert "provider Far, temperature left out" in export_report([tmp_path], "methods")
