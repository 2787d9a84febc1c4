import hashlib
import re
import shutil
from pathlib import Path

import pytest

from industrynav_ros import InputError, estimate, score
from industrynav_ros.core.schema import validate
from industrynav_ros.navigation.plan import plan_rows
from industrynav_ros.navigation.planners.registry import planner_class, planner_code
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.qa.training import Training
from industrynav_ros.robot.realtime.settings import LiveSettings
from support import planners
from support.model_server import COST, ModelServer, error, normal, says, silence
from support.planners import named
from support.runs import arguments, command, lines, quick, step_files, stored, wait_until
from support.worlds import YARD


def test_an_episode_does_not_depend_on_what_else_is_run(yard, tmp_path):
    settings = {"planner": "random", "max_steps": 12, "record": False}
    quick(yard, tmp_path / "all", repeats=2, parallel=4, **settings)
    quick(yard, tmp_path / "one", tasks="yard-blocked", **settings)
    quick(yard, tmp_path / "other", tasks="blocked", seed=1, **settings)
    alone = lines(tmp_path / "one", "yard-blocked-r1")
    assert alone == lines(tmp_path / "all", "yard-blocked-r1")
    assert alone != lines(tmp_path / "all", "yard-blocked-r2")
    assert alone != lines(tmp_path / "other", "yard-blocked-r1")


def test_tasks_and_repeats_can_be_added_and_nothing_is_bought_twice(yard, tmp_path):
    with ModelServer() as server:
        settings = {"model": "m", "base_url": server.url, "max_steps": 3}
        quick(yard, tmp_path, limit=1, **settings)
        summary = quick(yard, tmp_path, repeats=2, **settings).summary
    assert (summary.status, summary.episodes, summary.planned) == ("complete", 4, 4)
    # The second repeat asks the very same questions, and still gets replies of its own.
    assert len(server.requests) == 4 * 3


@pytest.mark.slow
def test_an_episode_cut_by_an_outage_goes_on_at_the_next_start(yard, tmp_path):
    with ModelServer(script=[normal, normal, error(503, "Down")]) as server:
        settings = {"model": "m", "base_url": server.url, "tasks": "open", "retries": 0}
        assert quick(yard, tmp_path / "cut", **settings).summary.status == "incomplete"
        assert len(lines(tmp_path / "cut", "yard-open-r1")) == 2
        assert quick(yard, tmp_path / "cut", **settings).summary.status == "complete"
        assert len(server.requests) == 4 + 1
        quick(yard, tmp_path / "clean", **settings)
    assert step_files(tmp_path / "cut") == step_files(tmp_path / "clean")


def test_a_service_that_is_down_is_not_tried_for_every_episode(yard, tmp_path):
    with ModelServer(otherwise=error(503, "Down")) as server:
        quick(yard, tmp_path, model="m", base_url=server.url, retries=0, repeats=10)
    assert len(server.requests) == 3


@pytest.mark.slow
def test_with_three_calls_in_ten_failing_the_steps_equal_a_clean_runs(yard, tmp_path):
    settings = {"model": "m", "max_steps": 8, "repeats": 4, "parallel": 8, "record": False}
    for name, rate in (("clean", 0.0), ("rough", 0.3)):
        with ModelServer(fail_rate=rate, seed=1) as server:
            assert quick(yard, tmp_path / name, base_url=server.url, **settings).summary.status == "complete"
    assert sum(request.failed for request in server.requests) >= 10
    assert step_files(tmp_path / "rough") == step_files(tmp_path / "clean")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"max_steps": 3}, "max_steps was 2 and is now 3"),
        ({"body.radius": 0.2}, "body.radius was 0.3 and is now 0.2"),
        ({"planner": "random"}, "planner was 'greedy' and is now 'random'"),
        ({"goal": "9,9"}, r"the goal of yard-custom was \[12.0, 9.0\]"),
    ],
)
def test_a_changed_setting_is_refused_by_name_and_nothing_is_touched(yard, tmp_path, change, said):
    settings = {"planner": "greedy", "max_steps": 2, "start": "2,9,0", "goal": "12,9", "record": False}
    quick(yard, tmp_path, **settings)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.json*")}
    with pytest.raises(InputError, match=said):
        quick(yard, tmp_path, **settings | change)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.json*")} == before


def test_a_changed_world_or_planner_file_is_refused(yard, tmp_path):
    world, code = shutil.copy(yard, tmp_path), Path(shutil.copy(planners.__file__, tmp_path / "mine.py"))
    settings = {"planner": f"{code}:Ahead", "max_steps": 1, "record": False}
    quick(world, tmp_path / "run", **settings)
    hashes = stored(tmp_path / "run" / "run.json")["hashes"]
    assert hashes["planner"] == hashlib.sha256(code.read_bytes()).hexdigest()
    code.write_text(code.read_text() + "# changed\n")
    with pytest.raises(InputError, match="has changed since this process imported it"):
        quick(world, tmp_path / "new", **settings)
    Path(world).write_text(YARD.replace("10.5, 3", "11.5, 3"))
    again = command(
        *arguments(world, tmp_path / "run", "--planner", settings["planner"], "--set", "max_steps=1")
    )
    assert re.search(r"the planner's code was .*world yard was", again.stderr)


def test_planners_in_files_of_the_same_name_are_kept_apart(tmp_path):
    names = []
    for version in ("v1", "v2"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "random.py").write_text(f"{Path(planners.__file__).read_text()}# {version}\n")
        names.append(f"{tmp_path / version}/random.py:Ahead")
    assert planner_class(names[0]) is not planner_class(names[1])
    assert [b"".join(planner_code(name).values())[-3:] for name in names] == [b"v1\n", b"v2\n"]


def test_a_second_row_can_join_a_run_and_the_first_keeps_its_results(yard, tmp_path):
    with ModelServer() as server:
        shared = {"base_url": server.url, "max_steps": 2, "tasks": "open"}
        quick(yard, tmp_path, model="org/first", **shared)
        rows = [{"id": "org/first"}, {"id": "org/first", "label": "No history", "history": 0}]
        summary = quick(yard, tmp_path, models=[*rows, {"planner": "oracle"}], **shared).summary
    assert len(server.requests) == 2 + 2
    assert {row.label: row.tags for row in summary.rows} == {
        "org/first": (),
        "No history": (),
        "oracle": ("privileged",),
    }
    assert stored(tmp_path / "no_history" / "run.json")["settings"]["history"] == 0
    assert len(lines(tmp_path / "org_first", "yard-open-r1")) == 2
    assert score(tmp_path) == summary


def test_a_bad_key_stops_that_model_at_once_and_the_others_go_on(yard, tmp_path):
    with ModelServer() as good, ModelServer(otherwise=error(401, "Invalid API key")) as bad:
        rows = [{"id": "bad", "base_url": bad.url}, {"id": "good", "base_url": good.url}]
        evaluation = quick(yard, tmp_path, models=rows, max_steps=2)
    assert [(row.label, row.episodes) for row in evaluation.summary.rows] == [("good", 2), ("bad", 0)]
    assert len(bad.requests) == 1
    assert isinstance(evaluation.problem, InputError)
    assert "Invalid API key" in str(evaluation.problem)


def test_a_row_with_another_endpoint_does_not_inherit_the_key(monkeypatch):
    monkeypatch.setenv("FIRST_KEY", "secret")
    rows = [{"id": "a"}, {"id": "b", "base_url": "http://127.0.0.1:2/v1"}]
    settings = load_settings(
        None, {"base_url": "http://127.0.0.1:1/v1", "api_key_env": "FIRST_KEY", "models": rows}
    )
    assert [row.agent.api_key_env for row in plan_rows(settings)] == ["FIRST_KEY", None]


def test_the_cost_limit_stops_the_run_resumably_and_counts_earlier_starts(yard, tmp_path):
    with ModelServer() as server:
        settings = {"model": "m", "base_url": server.url, "input_price": 1, "output_price": 1, "max_steps": 4}
        for _ in range(2):
            evaluation = quick(yard, tmp_path, cost_limit=5.5 * COST, **settings)
            assert (len(server.requests), evaluation.summary.episodes) == (6, 1)
            assert "cost limit" in str(evaluation.problem)
        assert quick(yard, tmp_path, cost_limit=1, **settings).summary.status == "complete"
    assert len(server.requests) == 8


@pytest.mark.slow
def test_requests_that_wait_for_a_place_are_not_bought_past_the_cost_limit(yard, tmp_path):
    with ModelServer(delay=0.1) as server:
        settings = {
            "model": "m",
            "base_url": server.url,
            "input_price": 1,
            "output_price": 1,
            "concurrency": 1,
        }
        summary = quick(yard, tmp_path, cost_limit=2.5 * COST, parallel=12, repeats=6, **settings).summary
    assert len(server.requests) <= 3 + 1  # One more may leave before the third reply is counted.
    assert {reason[:14] for reason in summary.unscored.values()} == {"The cost limit"}


@pytest.mark.slow
def test_a_row_that_hangs_does_not_hold_up_another(yard, tmp_path):
    def once_the_other_is_done(handler):
        wait_until(lambda: len(good.requests) == 12)
        normal(handler)

    with ModelServer() as good, ModelServer(otherwise=once_the_other_is_done) as slow:
        rows = [{"id": "slow", "base_url": slow.url}, {"id": "good", "base_url": good.url}]
        summary = quick(yard, tmp_path, models=rows, max_steps=1, repeats=6, parallel=4, retries=0).summary
    assert summary.status == "complete"


@pytest.mark.slow
def test_calls_that_take_turns_at_a_silent_service_give_up_together(yard, tmp_path):
    with ModelServer(otherwise=silence) as server:
        settings = {"model": "m", "base_url": server.url, "timeout": 0.5, "retries": 2, "concurrency": 1}
        quick(yard, tmp_path, parallel=8, repeats=4, **settings)
    assert len(server.requests) < 8 * 3 / 2


@pytest.mark.slow
def test_episodes_that_a_filter_always_refuses_keep_no_other_from_running(yard, tmp_path):
    def filtered(handler):
        (says(None, "content_filter") if "Position: (2, 9)" in handler.received.text else normal)(handler)

    with ModelServer(otherwise=filtered) as server:
        settings = {"model": "m", "base_url": server.url, "max_steps": 1}
        quick(yard, tmp_path, repeats=3, **settings)
        summary = quick(yard, tmp_path, repeats=6, **settings).summary
    assert (summary.episodes, summary.metrics["invalid_share"]) == (6, 0)


def test_a_new_label_for_the_same_row_is_refused(yard, tmp_path):
    quick(yard, tmp_path, planner="greedy", max_steps=1)
    with pytest.raises(InputError, match="already, as 'greedy'"):
        quick(
            yard,
            tmp_path,
            models=[{"planner": "greedy", "label": "基线"}, {"planner": "random"}],
            max_steps=1,
        )


def test_a_task_that_a_frozen_mover_blocks_is_named(tmp_path, caplog):
    (tmp_path / "w.yaml").write_text(YARD.replace("[12.2, 9]", "[20.5, 1.5], optimal_steps: 12"))
    settings = {"worlds": [tmp_path / "w.yaml"], "goal_radius": 0.4, "stride": 0.5}
    estimate(**settings)
    assert "no safe route" not in caplog.text
    estimate(**settings, movers={"frozen": True})
    assert "no safe route to the goal was found for yard-open." in caplog.text


def test_the_estimate_calls_no_model_and_writes_nothing(yard, tmp_path):
    with ModelServer() as server:
        prices = {"input_price": 2, "output_price": 10, "max_tokens": 1000}
        rows = [{"id": "priced", **prices}, {"id": "unpriced"}, {"planner": "mapper"}]
        found = estimate(
            worlds=[yard],
            models=rows,
            base_url=server.url,
            repeats=3,
            engine="local",
            parallel=4,
            out=tmp_path / "o",
        )
    assert [(row.episodes, row.calls) for row in found.rows] == [(6, 420), (6, 420), (6, 0)]
    # 2,400 prompt tokens at $2 a million, and 300 reply tokens at $10.
    assert [row.typical_cost for row in found.rows] == [pytest.approx(420 * 0.0078), None, 0]
    assert found.seconds == 12 / 4 * 70 * 5
    assert (server.requests, list(tmp_path.iterdir())) == ([], [])


def test_no_key_appears_in_any_file_of_a_run(yard, tmp_path, monkeypatch):
    key = "sk-0123456789abcdefghij"
    monkeypatch.setenv("MY_KEY", key)
    with ModelServer(script=[normal, error(401, f"The key {key} is wrong")]) as server:
        quick(yard, tmp_path, model="m", base_url=server.url, api_key_env="MY_KEY")
    assert server.requests[0].headers["authorization"] == f"Bearer {key}"
    assert [
        path for path in tmp_path.rglob("*") if path.is_file() and key.encode() in path.read_bytes()
    ] == []


def test_a_label_that_is_a_formula_stays_text_in_the_csv(yard, tmp_path):
    quick(yard, tmp_path, models=[{"label": "=1+1", "planner": "greedy"}], max_steps=1, limit=1)
    assert (tmp_path / "results.csv").read_text().splitlines()[1].startswith("'=1+1,yard-open-r1")


@pytest.mark.parametrize("name", ["results.csv", "worlds/yard.yaml", "an_earlier_run/run.json"])
def test_a_folder_of_other_things_is_not_overwritten(yard, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("precious")
    with pytest.raises(InputError, match=r"no run folder|run\.json"):
        quick(yard, tmp_path)
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["precious"]


def test_lost_steps_are_named_and_never_change_the_means(yard, tmp_path):
    quick(yard, tmp_path, planner="greedy", max_steps=1)
    (tmp_path / "episodes" / "yard-open-r1" / "steps.jsonl").unlink()
    with pytest.raises(InputError, match="yard-open-r1 has lost its steps"):
        score(tmp_path)


def test_a_run_of_a_later_format_is_refused_by_name(tmp_path):
    (tmp_path / "run.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="has format 2"):
        score(tmp_path)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"tasks": "opn"}, "Did you mean 'open'"),
        ({"planner": "maper"}, "Did you mean 'mapper'"),
        ({"planner": "no_such_module:X"}, "No module named"),
        ({"planner": named("Ahaed")}, "Did you mean 'Ahead'"),
        ({"planner": "pathlib:Path"}, "must be a subclass"),
        ({"planner": "vlm"}, "needs a model"),
        ({"planner": "mapper", "model": "m"}, "asks no model"),
        ({"model": "a", "models": [{"id": "b"}]}, "would use the model a"),
        ({"model": "m", "extra_body": {"provider": {"X-Api-Key": "k"}}}, "holds a credential"),
        ({"planner": "external"}, "needs --engine ros"),
        ({"planner": "human", "parallel": 2}, "one episode at a time"),
        ({"models": [{"planner": "greedy"}] * 2}, "more than one row"),
        ({"model": "m", "base_url": "http://127.0.0.1:1", "cost_limit": 1}, "needs the prices of m"),
        ({"start": "10.5,3,0", "goal": "2,2"}, "overlaps a crate"),
        ({"start": "2,2,0", "goal": "99,2"}, "outside the floor"),
        ({"start": "2,2,0", "goal": "10.5,3"}, "inside a crate"),
        ({"start": "2,2,0", "goal": "2,3"}, "within goal_radius"),
    ],
)
def test_wrong_input_is_refused_before_anything_is_written(yard, tmp_path, settings, said):
    with pytest.raises(InputError, match=said):
        quick(yard, tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


ASKS_AT_THE_END = """
from industrynav_ros import Planner

class Looking(Planner):
    def decide(self, observation):
        return "forward"

    def close(self):
        self.context.model.ask("How did that go?")
"""


def test_a_planner_may_ask_its_model_once_the_episode_is_over(yard, tmp_path):
    (code := tmp_path / "looking.py").write_text(ASKS_AT_THE_END)
    with ModelServer(otherwise=says("Well.")) as server:
        settings = {"planner": f"{code}:Looking", "model": "m", "base_url": server.url, "max_steps": 1}
        summary = quick(yard, tmp_path / "run", limit=1, **settings).summary
    assert (summary.status, summary.usage.calls) == ("complete", 1)


def test_a_setting_that_names_a_file_may_be_a_path(yard, tmp_path):
    (prompt := tmp_path / "mine.j2").write_text("Go.")
    rows = [{"label": "top"}, {"label": "own", "prompt": prompt, "history": 1}]
    found = estimate(worlds=yard, model="m", prompt=prompt, models=rows, engine="local", limit=1)
    assert [row.episodes for row in found.rows] == [1, 1]
    assert validate(LiveSettings, {"world": yard}, "Settings").world == str(yard)
    assert validate(Training, {"model": tmp_path}, "Settings").model == str(tmp_path)
