"""Spatial questions and the embodied tasks have what navigation has."""

import csv
import io
import json
import re
import shutil
from collections import namedtuple
from dataclasses import replace

import pytest
from click.testing import CliRunner

from industrynav_ros import (
    IndustryNavError,
    InputError,
    answer_questions,
    evaluate_cases,
    score_answers,
    score_cases,
)
from industrynav_ros.cli.embodied import embodied
from industrynav_ros.cli.qa import qa
from support.embodied_cases import write_flight
from support.model_server import ModelServer, normal, says
from support.small_questions import explained, sided, submitted, write_questions

PRICES = {"input_price": 1, "output_price": 1}
"""The server bills $0.001 a reply."""


def well(prompt):
    if not (boxes := re.findall(r"bounding box \(([\d.]+)", prompt)):
        return "Action: forward"
    return f"In short, the normalized answer is {'left' if float(boxes[0]) < float(boxes[1]) else 'right'}."


@pytest.fixture
def server():
    """The model `dim` says `left` to everything."""

    def serve(handler):
        (says("left") if handler.received.body["model"] == "dim" else normal)(handler)

    with ModelServer(policy=well, otherwise=serve) as running:
        yield running


@pytest.fixture
def config(server, tmp_path):
    path = tmp_path / "rows.yaml"
    path.write_text(f"base_url: {server.url}\nmodels:\n- id: dim\n- {{id: acme/eye, label: bright}}\n")
    return path


@pytest.fixture
def questions(tmp_path):
    return write_questions(tmp_path, [sided(number) for number in range(8)])


@pytest.fixture
def flights(tmp_path):
    """The goal lies four moves straight ahead."""
    for name in "ab":
        write_flight(
            tmp_path / "cases", name, start=[-90, -90, 9, 0], goal=[-50, -90, 9], route=4 * ["forward"]
        )
    return tmp_path / "cases"


def printed(command, *words):
    result = CliRunner().invoke(command, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result.stdout


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_rows_of_questions_get_a_submission_each_and_are_compared(questions, config, tmp_path):
    config.write_text(config.read_text() + "- solver: geometry\n")
    said = printed(qa, "answer", questions, "--out", out := tmp_path / "all", "--config", config)
    assert said.splitlines()[:2] == [f"{name}: Answered 8 of 8, for $0.01." for name in ("dim", "bright")]
    assert {answer for _, answer in submitted(out / "dim/pred.json")} == {"left"}
    found = score_answers(questions, out, report=tmp_path / "all.html")
    assert [(row.label, row.S1) for row in found.rows] == [("bright", 100), ("geometry", 100), ("dim", 50)]
    assert "Paired differences" in (tmp_path / "all.html").read_text()
    pairs = table(printed(qa, "score", questions, out, "--export", "differences"))
    assert [pair["S1"] for pair in pairs if (pair["label"], pair["baseline"]) == ("dim", "bright")] == [
        "-50.0"
    ]


def test_rows_of_questions_share_the_cost_limit_with_rows_that_are_no_longer_listed(
    server, questions, config, tmp_path
):
    settings = {"cost_limit": 0.0035, "parallel": 1, **PRICES}
    tally = answer_questions(questions, tmp_path / "all", config=config, **settings)
    assert [(row.answered, row.waiting) for row in tally.rows] == [(2, 6), (2, 6)]
    assert (tally.cost, "cost limit" in str(tally.problem)) == (pytest.approx(0.004), True)
    with pytest.raises(IndustryNavError, match="cost limit"):
        answer_questions(questions, tmp_path / "all", base_url=server.url, models=[{"id": "new"}], **settings)
    assert len(server.requests) == 4


def test_a_submission_that_gains_rows_is_told_how_to_keep_its_replies(server, questions, config, tmp_path):
    answer_questions(questions, tmp_path / "dim.json", model="dim", base_url=server.url)
    with pytest.raises(
        InputError, match=r"move dim.calls.jsonl to FOLDER/LABEL/pred.calls.jsonl.*dim, bright"
    ):
        answer_questions(questions, tmp_path / "dim.json", config=config)
    (tmp_path / "all/dim").mkdir(parents=True)
    (tmp_path / "dim.calls.jsonl").rename(tmp_path / "all/dim/pred.calls.jsonl")
    assert (answer_questions(questions, tmp_path / "all", config=config).answered, len(server.requests)) == (
        16,
        16,
    )


def test_the_interval_of_s1_resamples_frames_and_weighs_each_category_alike(tmp_path):
    """Half of 40 sides are right, and all of 400 counts. Only the sides vary: S1 has half their error."""
    labels = [{"id": f"s{n}", "category": "left_right", "normalized_answer": "left"} for n in range(40)]
    labels += [{"id": f"c{n}", "category": "count", "normalized_answer": 1} for n in range(400)]
    answers = [label | {"normalized_answer": "right"} if n < 20 else label for n, label in enumerate(labels)]
    (tmp_path / "pred.json").write_text(json.dumps(answers))

    def width(labels):
        (tmp_path / "labels.json").write_text(json.dumps(labels))
        found = score_answers(tmp_path / "labels.json", tmp_path / "pred.json").intervals["S1"]
        assert found.mean == pytest.approx(75)
        return found.high - found.low

    assert width(labels) == pytest.approx(2 * 1.96 * (50 / 40**0.5) / 2, rel=0.03)
    in_fours = [label | {"image": f"{n // 4}.png"} for n, label in enumerate(labels)]
    assert width(in_fours) == pytest.approx(2 * width(labels), rel=0.06)


@pytest.mark.slow
def test_questions_on_dask_give_the_files_of_the_local_engine(server, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "worker"))
    questions = write_questions(tmp_path, [*map(sided, range(4)), replace(sided(0), question="Again?")])
    (tmp_path / "val/images/3.png").unlink()
    for engine in ("local", "dask"):
        out = tmp_path / f"{engine}.json"
        tally = answer_questions(questions, out, model="m", base_url=server.url, engine=engine, parallel=2)
        assert (tally.answered, tally.bad, tally.cost) == (3, 2, pytest.approx(0.003))
    assert (tmp_path / "dask.steps.json").read_text() == (tmp_path / "local.steps.json").read_text()
    assert str(tmp_path / "val/images/3.png") in explained(out)["q3"]["steps"][0]
    assert len(list((tmp_path / "worker/received").rglob("*_depth.png"))) == 4


@pytest.mark.slow
def test_embodied_rows_on_dask_are_ranked_beside_the_baselines(flights, config, tmp_path):
    pytest.importorskip("distributed")
    words = ["--config", config, "--engine", "dask", "--parallel", 2, "--set", "max_steps=4", "--json"]
    summary = json.loads(printed(embodied, "eval", flights, "--out", run := tmp_path / "run", *words))
    assert [(row["label"], row["metrics"]["navigation/SR"]) for row in summary["rows"]] == [
        ("bright", 100),
        ("dim", 0),
    ]
    assert [row["label"] for row in summary["rows"][0]["baselines"]] == ["blind", "oracle"]
    assert score_cases(run).episodes == 4
    lines = table(printed(embodied, "score", run, "--export", "csv"))
    assert [(line["label"], float(line["navigation/NE"])) for line in lines] == [
        ("bright", 0),
        ("dim", 40),
        ("blind", 0),
        ("oracle", 0),
    ]
    assert "Comparison of 2 models" in (run / "report.html").read_text()
    assert "data:image/jpeg" in (run / "dim/report.html").read_text()


def test_a_full_disk_stops_both_before_a_reply_is_bought(server, questions, flights, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1_000_000))
    with pytest.raises(IndustryNavError, match="is full"):
        answer_questions(questions, tmp_path / "p.json", model="m", base_url=server.url)
    unscored = evaluate_cases(flights, tmp_path / "run", model="m", base_url=server.url).unscored
    assert (["is full" in reason for reason in unscored.values()], server.requests) == ([True, True], [])
