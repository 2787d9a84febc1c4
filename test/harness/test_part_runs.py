"""Embodied and question runs that a limit or a stop leaves part-run."""

import csv
from dataclasses import replace

import pytest
from click.testing import CliRunner

from industrynav_ros.city.embodied import commands as embodied_api
from industrynav_ros.cli.embodied import embodied
from industrynav_ros.cli.qa import qa
from industrynav_ros.core.terminal import listening
from industrynav_ros.qa import commands as qa_api
from support.embodied_cases import write_flight
from support.model_server import ModelServer, error, normal
from support.runs import stored
from support.small_questions import explained, sided, submitted, write_questions

LONG = {"start": [-90, -90, 9, 0], "goal": [30, -90, 9], "route": [*12 * ["forward"], "stop"]}


@pytest.fixture
def flights(tmp_path):
    """Two short routes, and then a long one."""
    for name, changes in {"a": {}, "b": {}, "c": LONG}.items():
        write_flight(tmp_path / "cases", name, **changes)
    return tmp_path / "cases"


@pytest.fixture
def questions(tmp_path):
    """Eight of left or right, and then four of another category."""
    records = [sided(n) if n < 8 else replace(sided(n), category="mcq", answer="0") for n in range(12)]
    return write_questions(tmp_path, records)


def pressing_ctrl_c(once_done):
    """The progress bar is drawn in the main thread, which is where a signal arrives."""

    def listener(done, *_):
        if done == once_done:
            raise KeyboardInterrupt

    return listening(listener)


def test_a_limit_takes_both_kinds_of_route(flights, tmp_path):
    metrics = embodied_api.evaluate_cases(flights, tmp_path / "run", limit=2).metrics
    assert (metrics["navigation/short/cases"], metrics["navigation/long/cases"]) == (1, 1)


@pytest.mark.slow
def test_a_run_of_the_first_cases_resumes_with_its_limit(flights, tmp_path):
    (flights / "c.yaml").rename(tmp_path / "c.yaml")
    embodied_api.evaluate_cases(flights, tmp_path / "run", limit=2)
    (tmp_path / "c.yaml").rename(flights / "c.yaml")
    assert embodied_api.evaluate_cases(flights, tmp_path / "run", limit=2).planned == 2
    assert embodied_api.evaluate_cases(flights, tmp_path / "run", limit=3).planned == 3


@pytest.mark.slow
def test_ctrl_c_leaves_the_finished_cases_scored_and_marked_in_every_output(flights, tmp_path):
    run = tmp_path / "run"
    with ModelServer([normal] * 2, error(401, "No"), policy=lambda prompt: "Action: stop") as server:
        settings = {"model": "m", "base_url": server.url, "parallel": 1}
        embodied_api.evaluate_cases(flights, run, limit=1, **settings)
        with pressing_ctrl_c(once_done=2), pytest.raises(KeyboardInterrupt):
            embodied_api.evaluate_cases(flights, run, **settings)
    summary, page = stored(run / "summary.json"), (run / "report.html").read_text("utf-8")
    assert (summary["status"], summary["episodes"], summary["planned"]) == ("interrupted", 2, 3)
    assert all(part in page for part in ("2 of 3 embodied cases", "was interrupted", ">incomplete</span>"))
    with (run / "results.csv").open() as table:
        assert {line["shortfall"] for line in csv.DictReader(table)} == {"incomplete"}
    assert "navigation (2, incomplete)" in CliRunner().invoke(embodied, ["score", str(run)]).output


def test_a_limit_takes_each_category_in_turn_from_all_over_the_file(questions, tmp_path):
    qa_api.answer_questions(questions, tmp_path / "p.json", limit=4)
    assert list(explained(tmp_path / "p.json")) == ["q0", "q4", "q8", "q10"]


def test_a_submission_of_the_first_records_keeps_them_under_its_limit_and_a_higher_one(questions, tmp_path):
    out = tmp_path / "p.json"
    qa_api.answer_questions(write_questions(tmp_path / "head", [sided(0), sided(1)]), out)
    qa_api.answer_questions(questions, out, limit=2)
    assert list(explained(out)) == ["q0", "q1"]
    qa_api.answer_questions(questions, out, limit=3)
    assert list(explained(out)) == ["q0", "q1", "q8"]


def test_ctrl_c_leaves_the_finished_answers_and_their_score_is_marked(questions, tmp_path, caplog):
    qa_api.answer_questions(questions, out := tmp_path / "p.json")
    with pressing_ctrl_c(once_done=2), pytest.raises(KeyboardInterrupt):
        qa_api.answer_questions(questions, out)
    assert submitted(out) == [("q0", "left"), ("q1", "right")]
    assert "is incomplete" in caplog.text
    assert "incomplete: 2/12 answered" in CliRunner().invoke(qa, ["score", str(questions), str(out)]).output
