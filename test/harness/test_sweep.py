import csv
import io
import re

import pytest

from industrynav_ros import InputError, estimate, score_answers, verify
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.report.commands import export_report
from industrynav_ros.navigation.settings import load_settings
from support.damage import edit_json
from support.embodied_cases import write_flight
from support.model_runs import EVERY_ENGINE, answer, drive, fly
from support.model_server import ModelServer, says
from support.runs import lines, quick, step_files, stored
from support.small_questions import sided, write_questions

PRICES = {"input_price": 1, "output_price": 10}
TELLER = """
from industrynav_ros import Decision, Planner

class Teller(Planner):
    def decide(self, observation):
        marks = (observation.top_down == (0, 190, 60)).all(axis=-1).any()
        gap, size = self.context.options["Gap"], len(observation.rgb)
        told = gap, size, bool(observation.scan), bool(observation.map)
        return Decision("forward", repr((*told, bool(marks))))
"""


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


def table(out, kind):
    return list(csv.DictReader(io.StringIO(export_report([out], kind))))


def plotted(page, metric, key):
    """The places of the dots of each series."""
    svg = re.search(rf'aria-label="{metric} against {key}">(.*?)</svg>', page.read_text(), re.DOTALL)[1]
    series = svg.split('<g class="series')[1:]
    return [[tuple(map(float, at)) for at in re.findall(r'cx="(.*?)" cy="(.*?)"', own)] for own in series]


@pytest.mark.slow
def test_a_sweep_of_the_protocol_is_run_resumed_plotted_paired_exported_and_verified(yard, tmp_path):
    """The goal is 10.2 m off, and 1.5 m wide: 9, 5 or 3 strides of 1, 2 or 3 m, and the closing stop."""
    settings = {"planner": "greedy", "tasks": "open", "record": False, "sweep.conditions.light": [1, 0.5]}
    quick(yard, tmp_path, **settings, **{"sweep.stride": [1, 3]})
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("steps.jsonl")}
    run = quick(yard, tmp_path, **settings, **{"sweep.stride": "1,2,3"})
    assert (len(kept), {path: path.stat().st_mtime_ns for path in kept}) == (4, kept)
    steps = {row.label: row.metrics["AS"] for row in run.summary.rows}
    assert steps == {
        f"greedy conditions.light={light} stride={stride}": count
        for light in (1, 0.5)
        for stride, count in ((1, 10), (2, 6), (3, 4))
    }
    exported = {
        (line["sweep.stride"], line["sweep.conditions.light"], line["AS"]) for line in table(tmp_path, "csv")
    }
    assert ("2.0", "0.5", "6.0") in exported
    pairs = {(line["label"], line["baseline"]): line for line in table(tmp_path, "differences")}
    assert pairs["greedy conditions.light=1 stride=1", "greedy conditions.light=1 stride=3"]["AS"] == "6.0"
    assert "The sweep changes the protocol (stride)" in export_report([tmp_path], "latex")
    dark, light = plotted(page := tmp_path / "report.html", "AS", "stride")
    (x1, y1), (x2, y2), (x3, y3) = light
    assert (x2 - x1, y2 - y1) == pytest.approx((x3 - x2, 2 * (y3 - y2)), abs=0.3)
    assert (x1 < x2, y1 < y2, [y for _, y in dark]) == (True, True, [y1, y2, y3])
    assert page.read_text().count("minus greedy conditions.light=1 stride=") == 3
    assert verify(tmp_path).difference is None
    moved = tmp_path / "greedy_conditions.light_1_stride_3/run.json"
    edit_json(moved, lambda manifest: manifest["sweep"]["values"].update(stride=0.5))
    assert "sweep.values: stride is 0.5" in verify(tmp_path).difference


@pytest.mark.slow
@pytest.mark.parametrize("engine", EVERY_ENGINE)
def test_on_every_engine_each_row_has_its_own_options_and_rules(yard, tmp_path, engine):
    (tmp_path / "teller.py").write_text(TELLER)
    sweep = {"planner_options.Gap": [0.5], "image_size": [32], "preset": ["industrial", "paper"]}
    rows = [{"label": "a", "strategy": "point"}]
    settings = {"planner": f"{tmp_path}/teller.py:Teller", "top_down": True, "tasks": "open", "max_steps": 1}
    quick(yard, tmp_path / "run", sweep=sweep, models=rows, engine=engine, **settings)
    told = [lines(row, "yard-open-r1")[0]["reasoning"] for row in sorted((tmp_path / "run").glob("a_*"))]
    assert told == ["(0.5, 32, True, True, True)", "(0.5, 32, False, False, True)"]


def test_a_swept_row_has_the_steps_of_a_run_with_its_settings_alone(yard, tmp_path):
    settings = {"planner": "random", "tasks": "open", "max_steps": 6, "record": False}
    quick(yard, tmp_path / "swept", sweep={"seed": [1, 2]}, **settings)
    quick(yard, tmp_path / "alone", seed=2, **settings)
    first, second = (step_files(tmp_path / f"swept/random_seed_{seed}") for seed in (1, 2))
    assert first != second == step_files(tmp_path / "alone")


def test_a_swept_model_or_planner_names_its_row_and_a_baseline_inherits_no_model(yard):
    def labels(**settings):
        return [
            (row.label, row.calls)
            for row in estimate(worlds=[yard], tasks="open", engine="local", **settings).rows
        ]

    assert labels(sweep={"model": ["a", "b"], "history": [2]}) == [("a history=2", 70), ("b history=2", 70)]
    assert labels(model="a", sweep={"planner": ["vlm", "greedy"]}) == [("a planner=vlm", 70), ("greedy", 0)]
    long = labels(model="m" * 119, sweep={"history": [1, 2]})
    assert len({label[:120] for label, _ in long}) == 2


def test_a_row_is_not_swept_over_what_it_never_reads(yard, tmp_path):
    def labels(**settings):
        return [row.label for row in estimate(worlds=[yard], engine="local", **settings).rows]

    (tmp_path / "teller.py").write_text(TELLER)
    rows = [{"planner": f"{tmp_path}/teller.py:Teller"}, {"label": "paper"}, {"planner": "mapper"}]
    swept = ["Teller planner_options.Gap=1", "Teller planner_options.Gap=2", "paper", "mapper"]
    assert labels(model="m", models=rows, sweep={"planner_options.Gap": [1, 2]}) == swept
    assert labels(models=[{}, {"planner": "mapper"}], sweep={"model": ["a", "b"]}) == ["a", "b", "mapper"]


def test_a_swept_part_joins_the_rest_of_its_setting_and_files_are_found_beside_the_settings(
    yard, tmp_path, server
):
    for name in "ab":
        (tmp_path / f"{name}.j2").write_text(f"Prompt {name}.")
    text = "extra_body: {top_k: 5}\nsweep: {prompt: [a.j2, b.j2], extra_body.Top_P: [1e-1]}"
    (tmp_path / "sweep.yaml").write_text(text)
    run = drive(yard, tmp_path / "run", server, config=tmp_path / "sweep.yaml")
    sent = [(request.text, request.body["top_k"], request.body["Top_P"]) for request in server.requests]
    assert sent == [("Prompt a.", 5, 0.1), ("Prompt b.", 5, 0.1)]
    assert run.summary.rows[0].label == "m prompt=a.j2 extra_body.Top_P=0.1"


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"sweep": {"histroy": [1]}}, "Did you mean 'history'"),
        ({"sweep": {"body.radios": [1]}}, "sweep, at body.radios=1: .*Did you mean 'radius'"),
        ({"sweep": {"stride": [1, 99]}}, "sweep, at stride=99: stride"),
        ({"sweep": {"history": [1, -1]}}, "sweep, at history=-1: history"),
        ({"sweep": {"time_limit": [20]}}, "no meaning in the preset paper"),
        ({"sweep": {"worlds": ["a"]}}, "worlds cannot be swept"),
        ({"sweep": {"base_url": ["a"]}}, "base_url cannot be swept"),
        ({"sweep": {"history": []}}, "needs a list"),
        ({"sweep": ["history"]}, "a list of values for each key"),
        ({"sweep": {"stride": [1, 1.0]}}, "a value twice"),
        ({"sweep": {"stride": [float("nan")]}}, "finite"),
        ({"sweep": {"extra_body.token": ["sk-abcdefgh"]}}, "may hold a credential"),
        ({"sweep": {"planner_options.gap": [1, 2]}}, "makes no difference"),
        ({"sweep": {"history": [1]}, "models": [{"history": 2}]}, "sets history too"),
        ({"sweep": {"history": range(251)}, "models": [{}, {}]}, "502 rows are past the limit of 500"),
        ({"sweep": dict.fromkeys(("seed", "history", "max_steps"), range(1, 501))}, "125,000,000 rows"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_is_written(yard, tmp_path, settings, told):
    with pytest.raises(InputError, match=told) as refusal:
        quick(yard, tmp_path / "run", planner="greedy", **settings)
    assert "sk-" not in str(refusal.value)
    assert not (tmp_path / "run").exists()


def test_a_sweep_that_would_pass_the_cost_limit_is_refused_and_what_is_done_does_not_count_again(
    yard, tmp_path, server
):
    """A typical call has 2,400 and 300 tokens, for $0.0054. One of this server costs $0.001."""
    with pytest.raises(InputError, match=r"passes the cost_limit of \$0.01\."):
        drive(yard, tmp_path / "run", server, sweep={"history": [1, 2]}, cost_limit=0.01, **PRICES)
    assert (server.requests, (tmp_path / "run").exists()) == ([], False)
    for values in ([1], [1, 2]):
        run = drive(yard, tmp_path / "run", server, sweep={"history": values}, cost_limit=0.01, **PRICES)
    assert (run.summary.episodes, len(server.requests)) == (2, 2)


def test_questions_are_swept_and_plotted(tmp_path, server):
    write_questions(tmp_path, [sided(0), sided(2)])
    with pytest.raises(InputError, match="passes the cost_limit"):
        answer(tmp_path, server, sweep={"depth": [True, False]}, cost_limit=0.01, **PRICES)
    assert not server.requests
    server.otherwise = lambda handler: says("left" if len(handler.received.images) == 2 else "right")(handler)
    answer(tmp_path, server, sweep={"depth": [True, False]}, cost_limit=0.03, **PRICES)
    found = score_answers(tmp_path / "val.json", tmp_path / "p.json", report=tmp_path / "page.html")
    assert {row.label: row.S1 for row in found.rows} == {"m depth=true": 100, "m depth=false": 0}
    (((_, without), (_, with_depth)),) = plotted(tmp_path / "page.html", "S1", "depth")
    assert with_depth < without


def test_a_sweep_of_questions_buys_no_row_twice(tmp_path, server):
    server.otherwise = says("left")
    with pytest.raises(InputError, match="depth makes no difference"):
        answer(tmp_path, server, solver="agent", sweep={"depth": [True, False]})
    answer(tmp_path, server, sweep={"depth": [False]})
    with pytest.raises(InputError, match="'m depth=false boxes=true' already, as 'm depth=false'"):
        answer(tmp_path, server, sweep={"depth": [False], "boxes": [True, False]})
    answer(tmp_path, server, sweep={"depth": [False], "boxes": [False]})
    assert len(server.requests) == 2


@pytest.mark.slow
def test_embodied_cases_are_swept_and_plotted(tmp_path, server):
    write_flight(tmp_path / "cases", "trip")
    server.otherwise, sweep = says("Action: left"), {"max_steps": [1, 3]}
    with pytest.raises(InputError, match="passes the cost_limit"):
        fly(tmp_path, server, sweep=sweep, cost_limit=0.03, **PRICES)
    summary = fly(tmp_path, server, sweep=sweep, cost_limit=0.04, **PRICES)
    assert {row.label: row.usage.calls for row in summary.rows} == {"m max_steps=1": 1, "m max_steps=3": 3}
    assert [len(line) for line in plotted(tmp_path / "run/report.html", "navigation/SR", "max_steps")] == [2]


def test_the_budget_follows_the_stride_unless_it_is_set(yard):
    assert [Protocol(stride=stride).max_steps for stride in (0.5, 2.55, 5.1)] == [357, 70, 35]
    assert load_settings(None, {"stride": 0.5, "max_steps": 9}).protocol.max_steps == 9
    rows = estimate(worlds=[yard], tasks="open", model="m", engine="local", sweep={"stride": [1, 2.55]}).rows
    assert [(row.max_steps, row.calls) for row in rows] == [(179, 179), (70, 70)]


def test_a_stride_that_is_too_short_for_a_quick_proof_is_not_searched(caplog):
    with caplog.at_level("INFO", "industrynav_ros"):
        estimate(worlds="cross_dock", tasks="t1", stride=0.6, engine="local")
    assert "too short to prove 1 of the tasks" in caplog.text


def test_a_run_that_was_stored_with_70_steps_resumes_with_them(yard, tmp_path):
    settings = {"planner": "greedy", "stride": 2, "record": False}
    quick(yard, tmp_path, tasks="open", max_steps=70, **settings)
    quick(yard, tmp_path, tasks="open", repeats=2, **settings)
    assert stored(tmp_path / "episodes/yard-open-r2/episode.json")["protocol"]["max_steps"] == 70
    assert verify(tmp_path).difference is None
