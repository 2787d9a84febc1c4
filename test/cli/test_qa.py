import json
import signal

import pytest

from support.model_server import ModelServer, normal, silence
from support.runs import command, started, wait_until
from support.small_questions import sided, submitted, write_questions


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
