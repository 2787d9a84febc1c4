import json
import os
import signal

import pytest

from support.model_server import ModelServer, normal, silence
from support.runs import command, started, wait_until
from support.small_questions import sided, submitted, write_questions

pytestmark = pytest.mark.slow


def test_generated_questions_are_answered_without_a_model_and_scored(tmp_path):
    data, out, page = tmp_path / "data", tmp_path / "p.json", tmp_path / "report.html"
    assert command("qa", "generate", "--out", data, "--val", 8, "--width", 640).returncode == 0
    answered = command("qa", "answer", data / "val.json", "--solver", "geometry", "--out", out)
    assert (answered.returncode, answered.stdout[:15]) == (0, "Answered 8 of 8")
    score = json.loads(command("qa", "score", data / "val.json", out, "--json", "--report", page).stdout)
    assert "100.0" in page.read_text()
    assert (score["left_right"], sum(score["questions"].values())) == (100, 8)


@pytest.mark.parametrize(("ending", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_run_buys_no_reply_twice(tmp_path, ending, status):
    questions, out = write_questions(tmp_path, [sided(number) for number in range(6)]), tmp_path / "p.json"
    with ModelServer([normal] * 4, silence, policy=lambda prompt: "left") as server:
        words = ["qa", "answer", questions, "--out", out, "--model", "m", "--base-url", server.url]
        with started(*words, "--parallel", 2, "--no-boxes") as process:
            wait_until(lambda: len(server.requests) == 6, "both threads waiting")
            process.send_signal(ending)
            assert (process.wait(60), out.exists()) == (status, ending == signal.SIGINT)
        assert {path.name for path in tmp_path.iterdir()} <= {
            "val",
            "val.json",
            "p.calls.jsonl",
            "p.charges.jsonl",
            ".p.json.lock",
            *(("p.json", "p.steps.json") if ending == signal.SIGINT else ()),
        }
        server.otherwise = normal
        assert json.loads(command(*words, "--set", "boxes=false", "--json").stdout)["answered"] == 6
        assert len(server.requests) == 8
    assert submitted(out) == [(f"q{number}", "left") for number in range(6)]


def test_ctrl_c_while_a_later_model_answers_leaves_the_finished_rows_whole(tmp_path):
    questions, out = write_questions(tmp_path, [sided(number) for number in range(8)]), tmp_path / "rows"
    config = tmp_path / "rows.yaml"
    words = ["qa", "answer", questions, "--out", out, "--config", config]
    with ModelServer([normal] * 10, silence, policy=lambda prompt: "left") as server:
        config.write_text(f"base_url: {server.url}\nparallel: 1\nmodels: [{{id: old}}]")
        assert command(*words).returncode == 0
        config.write_text(f"base_url: {server.url}\nparallel: 1\nmodels: [{{id: old}}, {{id: new}}]")
        with started(*words) as process:
            wait_until(lambda: len(server.requests) == 11, "the third request of the later model")
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 130
    assert [len(submitted(out / row / "pred.json")) for row in ("old", "new")] == [8, 2]


@pytest.mark.slow
def test_ctrl_c_on_a_local_cluster_prints_no_traceback_of_a_worker(tmp_path):
    questions = write_questions(tmp_path, [sided(0)])  # One worker waits for the model, and one is idle.
    with ModelServer(otherwise=silence) as server:
        words = ["qa", "answer", questions, "--out", tmp_path / "p.json", "--engine", "dask", "--parallel", 2]
        with started(*words, "--model", "m", "--base-url", server.url, cold=True) as process:
            wait_until(lambda: server.requests, "the request")
            os.killpg(process.pid, signal.SIGINT)  # A terminal sends it to the workers too.
            _, told = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in told
