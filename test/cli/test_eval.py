import json
import re
import socket
import subprocess
import sys

import cv2
import pytest

from industrynav_ros.cli.evaluate import introduce
from industrynav_ros.navigation.plan import make_plan
from industrynav_ros.navigation.settings import load_settings
from support.docs import save_example
from support.model_server import ModelServer
from support.planners import named
from support.runs import ENGINES, arguments, command, environment, stored


@pytest.mark.slow
def test_a_run_prints_its_table_and_leaves_a_whole_folder(yard, tmp_path):
    words = ("eval", "--worlds", yard, "--engine", "local", "--set", "image_size=128")
    run = command(*words, cwd=tmp_path, cold=True)
    assert run.returncode == 0, run.stderr
    assert "needs no key" in run.stderr
    assert run.stdout.split()[-11:-6] == ["mapper", "2/2", "100.0", "0.00", "100.0"]
    (out,) = (tmp_path / "runs").iterdir()
    assert {"run.json", "summary.json", "results.csv", "report.html"} <= {path.name for path in out.iterdir()}
    assert json.loads(command("score", out, "--json").stdout) == stored(out / "summary.json")
    picture = cv2.imread(str(out / "episodes" / "yard-open-r1" / "trajectory.png"))
    # The yard fills the 1280 pixels, 53.3 to the metre, and (7, 9) is 3 m above the middle row.
    assert picture[384 - 160, 373].tolist() == [255, 90, 0]


@pytest.mark.slow
def test_json_output_stays_clean_whatever_a_planner_prints(yard, tmp_path):
    with ModelServer() as server:
        more = ("--planner", named("Asking"), "--model", "m", "--base-url", server.url, "--engine", "local")
        run = command(*arguments(yard, tmp_path, *more, "--limit", 1, "--json"))
    assert json.loads(run.stdout) == stored(tmp_path / "summary.json")
    assert "chatter" in run.stderr


@pytest.mark.slow
def test_the_planner_in_the_manual_runs_from_its_folder(yard, tmp_path):
    save_example("planners.md", "careful.py", tmp_path)
    more = ("--planner", "careful:Careful", "--limit", 1, "--engine", "local", "--json")
    summary = json.loads(command(*arguments(yard, "out", *more), cwd=tmp_path).stdout)
    assert (summary["label"], summary["metrics"]["SR"]) == ("Careful", 100)


@pytest.mark.slow
def test_a_dry_run_prints_the_papers_table_without_a_key(tmp_path):
    run = command(
        "eval", "--config", "paper-table", "--dry-run", cwd=tmp_path, env={"OPENROUTER_API_KEY": ""}
    )
    left_out = run.stderr.count("its model is withdrawn")
    assert f"{(14 - left_out) * 48 * 3 * 70:,}" in run.stdout, run.stderr
    assert "GPT-5-mini is left out" in run.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(("preset", "planner"), [("paper", "mapper"), ("industrial", "navigator")])
def test_it_names_the_planner_that_drives_when_none_is_chosen(yard, caplog, preset, planner):
    plan = make_plan(load_settings(None, {"worlds": yard, "preset": preset}))
    with caplog.at_level("INFO", "industrynav_ros"):
        introduce(plan)
    assert f"the built-in {planner} drives" in caplog.text


def test_two_models_get_a_row_each_and_a_users_server_is_told_how_to_be_faster(yard, tmp_path):
    words = ("--model", "a", "--model", "b", "--base-url", "http://127.0.0.1:1/v1", "--engine", "local")
    run = command("eval", "--worlds", yard, *words, "--dry-run", "--json", cwd=tmp_path)
    assert [row["label"] for row in json.loads(run.stdout)["rows"]] == ["a", "b"]
    assert "--parallel 48 needs about 6 min" in run.stderr  # 70 steps of 5 s.


@pytest.mark.parametrize(
    ("words", "said"),
    [(["evaluate"], "Did you mean 'eval'"), (["eval", "--max-steps", "3"], "--set max_steps=VALUE")],
)
def test_a_guessed_command_or_option_is_led_to_the_real_one(words, said):
    run = command(*words)
    assert run.returncode == 2
    assert said in run.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--worlds", "cross_dok"], "Did you mean 'cross_dock'"),
        (["--set", "max_step=3"], "Did you mean 'max_steps'"),
        (["--set", "max_steps"], "KEY=VALUE"),
        (["--limit", "0"], "limit"),
        (["--config", "\x1b[2J.yaml"], " [2J.yaml"),
        (["--worlds", "broken.yaml"], "broken.yaml, line 2"),
        (["--model", "openai/gpt-6-luna", "--limit", "1"], "OPENROUTER_API_KEY"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(tmp_path, words, said):
    (tmp_path / "broken.yaml").write_text("format: 1\nname: a: b\n")
    run = command("eval", *words, cwd=tmp_path, env={"OPENROUTER_API_KEY": ""})
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert said in run.stderr
    assert run.stderr.strip().isprintable()
    assert not (tmp_path / "runs").exists()


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_an_unreachable_endpoint_is_named_and_no_step_is_taken(yard, tmp_path, engine):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        run = command(
            *arguments(
                yard, tmp_path, "--model", "m", "--base-url", f"http://{address}/v1", "--engine", engine
            )
        )
    assert run.returncode == 2
    assert (run.stderr.count("Error:"), address in run.stderr, "Traceback" in run.stderr) == (1, True, False)
    assert [path.read_text() for path in tmp_path.rglob("steps.jsonl")] == [""]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="hides the drivers from EGL")
@pytest.mark.parametrize("engine", ENGINES)
def test_no_opengl_gets_one_message_with_the_fix(yard, tmp_path, engine):
    hidden = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/none", "INDUSTRYNAV_RENDERER": "opengl"}
    run = command(*arguments(yard, tmp_path, "--engine", engine), env=hidden)
    assert run.returncode == 1
    assert (run.stderr.count("Error:"), "libegl1" in run.stderr, "Traceback" in run.stderr) == (
        1,
        True,
        False,
    )


@pytest.mark.slow
def test_without_ros_it_runs_in_one_process_and_says_how_to_get_ros(yard, tmp_path):
    hidden = "import sys; sys.modules['rclpy'] = None; from industrynav_ros.cli.main import main; main()"
    words = [sys.executable, "-c", hidden, *map(str, arguments(yard, tmp_path, "--limit", 1))]
    run = subprocess.run(words, env=environment(), capture_output=True, text=True, check=True)
    assert re.search(r"pip install .*\[ros\]", run.stderr)
    assert stored(tmp_path / "summary.json")["status"] == "complete"


@pytest.mark.slow
def test_a_name_that_the_locale_cannot_write_is_escaped(yard, tmp_path):
    (settings := tmp_path / "rows.yaml").write_text("models: [{planner: greedy, label: Zoë}]", "utf-8")
    words = ["eval", "--config", settings, "--worlds", yard, "--dry-run"]
    run = command(*words, env={"PYTHONIOENCODING": "ascii"}, cold=True)
    assert (run.returncode, r"Zo\xeb" in run.stdout) == (0, True), run.stderr


def test_help_loads_nothing_heavy():
    code = (
        "import sys, industrynav_ros.cli.main; print(sorted({'numpy', 'pydantic', 'cv2'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True) == "[]\n"
