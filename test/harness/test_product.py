"""A fourth kind of evaluation, which the harness has never heard of. architecture.md shows its code."""

import csv
import io
import re
import shutil
from collections import namedtuple
from dataclasses import replace
from pathlib import Path

import pytest

from industrynav_ros import InputError, score
from industrynav_ros.harness.campaign import Campaign, CaseEnding, RowJobs
from industrynav_ros.harness.cases import CaseJob
from industrynav_ros.harness.costs import Budget
from industrynav_ros.harness.run_folder import RunFolder
from industrynav_ros.models.settings import ModelSettings
from support import toy_product
from support.damage import edit_json
from support.model_server import ModelServer, normal, says
from support.runs import stored
from support.toy_product import Sums

PRICES = {"input_price": 1, "output_price": 1}
"""The server bills $0.001 a reply."""


def add_up(prompt):
    return str(sum(map(int, re.findall(r"\d", prompt))))


@pytest.fixture
def server():
    """The model `dim` always says 1, which is right for two of the six sums."""

    def serve(handler):
        (says("1") if handler.received.body["model"] == "dim" else normal)(handler)

    with ModelServer(policy=add_up, otherwise=serve) as running:
        yield running


def test_it_takes_under_100_lines_and_the_manual_shows_them():
    code = Path(toy_product.__file__).read_text()
    assert len(code.splitlines()) < 100
    assert code in (Path(__file__).parents[2] / "docs/reference/architecture.md").read_text()


def test_it_stops_at_the_cost_limit_and_resumes_without_buying_a_reply_twice(server, tmp_path):
    settings = {"model": "bright", "base_url": server.url, "parallel": 1, **PRICES}
    for _ in range(2):
        stopped = Sums().evaluate(tmp_path, cost_limit=0.0035, **settings)
        assert (stopped.summary.status, stopped.summary.episodes, len(server.requests)) == (
            "incomplete",
            4,
            4,
        )
        assert "cost limit" in str(stopped.problem)
    assert "cost limit" in (tmp_path / "report.html").read_text()
    resumed = Sums().evaluate(tmp_path, **settings)
    assert (resumed.problem, resumed.summary.metrics, len(server.requests)) == (None, {"right": 100}, 6)
    assert resumed.summary.usage.cost == pytest.approx(0.006)
    with pytest.raises(InputError, match="temperature was None and is now 1"):
        Sums().evaluate(tmp_path, temperature=1, **settings)


def test_scoring_a_run_that_was_killed_takes_back_that_it_is_running(server, tmp_path):
    Sums().evaluate(tmp_path, model="bright", base_url=server.url, parallel=1, cost_limit=0.0005, **PRICES)
    edit_json(tmp_path / "summary.json", lambda summary: summary.update(status="running"))
    assert Sums().score(tmp_path).status == stored(tmp_path / "summary.json")["status"] == "interrupted"


@pytest.mark.slow
def test_rows_from_a_settings_file_run_on_dask_and_are_ranked_paired_and_exported(server, tmp_path):
    pytest.importorskip("distributed")
    (config := tmp_path / "rows.yaml").write_text(
        f"base_url: {server.url}\nmodels: [{{id: dim}}, {{id: bright}}]"
    )
    summary = Sums().evaluate(out := tmp_path / "run", config, engine="dask", parallel=2).summary
    assert [(row.label, round(row.metrics["right"])) for row in summary.rows] == [
        ("bright", 100),
        ("dim", 33),
    ]
    assert stored(out / "dim/episodes/2+1/episode.json")["text"] == "1"
    assert Sums().evaluate(out, config).summary == Sums().score(out) == summary
    assert len(server.requests) == 12

    page = (out / "report.html").read_text()
    assert all(
        part in page for part in ("Comparison of 2 models", "Paired differences", "0+0, 1+1, 2+0, 2+1")
    )
    dim = list(csv.DictReader(io.StringIO(Sums().export(out, "csv"))))[1]
    assert 0 < float(dim["right_low"]) < 100 / 3 < float(dim["right_high"]) < 100
    gain = next(
        row
        for row in csv.DictReader(io.StringIO(Sums().export(out, "differences")))
        if row["label"] == "bright"
    )
    assert float(gain["right"]) == pytest.approx(200 / 3)


def test_a_full_disk_stops_it_before_a_reply_is_bought(server, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1_000_000))
    problem = Sums().evaluate(tmp_path, model="bright", base_url=server.url).problem
    assert ("is full" in str(problem), server.requests) == (True, [])


def test_another_product_does_not_take_its_folder_for_its_own(server, tmp_path):
    Sums().evaluate(tmp_path, model="bright", base_url=server.url)
    with pytest.raises(InputError, match="another kind"):
        score(tmp_path)


def test_skipped_cases_do_not_use_up_the_room_that_is_left_for_a_reply_in_flight(tmp_path, monkeypatch):
    run, agent = RunFolder(tmp_path, "sums"), ModelSettings()
    job = CaseJob(
        row="m", id="", agent=agent, seed=0, store=None, case=(1, 1), solve=None, folder=tmp_path, files=None
    )
    jobs = [replace(job, id=name, store=Sums().case_folder(run, name)) for name in "abc"]
    campaign = Campaign([RowJobs("m", agent, run, jobs)], Budget(None))
    running = campaign.next_job()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: namedtuple("Usage", "free")(1_000_000))
    assert (campaign.next_job(), list(tmp_path.iterdir())) == (None, [])
    campaign.note_end(running.key, CaseEnding("done"))
    assert campaign.next_job() is None
    assert re.search(r"is full.*\nNot scored: 2", str(campaign.problem(tmp_path)))
