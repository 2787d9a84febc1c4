"""What a run leaves when it is interrupted, fails or is killed."""

import shutil
import signal

import pytest

from industrynav_ros import IndustryNavError, make_report, score
from industrynav_ros.api.evaluation import execute, prepare
from industrynav_ros.navigation.settings import load_settings
from support.model_server import ModelServer, normal
from support.runs import ENGINES, PATIENCE, arguments, quick, started, stored, wait_until

pytestmark = pytest.mark.slow

SMALL = {"planner": "greedy", "max_steps": 2, "record": False}


def stopped(yard, out, error):
    """Run the yard's two tasks twice, and raise `error` once this start has scored an episode."""

    def stop(progress):
        if progress.scored == 1:
            raise error

    settings = {"worlds": [yard], "engine": "local", "image_size": 64, "out": out, "repeats": 2}
    with pytest.raises(type(error)):
        execute(prepare(load_settings(None, settings | SMALL)), stop)
    return (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("error", "told"), [(KeyboardInterrupt(), "was interrupted"), (IndustryNavError("No."), "failed")]
)
def test_the_report_of_an_earlier_start_gives_way_to_one_of_what_is_finished(yard, tmp_path, error, told):
    quick(yard, tmp_path, **SMALL)
    page = stopped(yard, tmp_path, error)
    assert "3 of 4 planned episodes scored" in page
    assert all(part in page for part in (f"The run {told}.", ">incomplete</span>"))


def test_a_run_is_said_to_be_running_only_while_a_process_has_its_folder(yard, tmp_path):
    out, killed, while_running = tmp_path / "run", tmp_path / "killed", []

    def look(progress):
        if not killed.exists():
            shutil.copytree(out, killed)  # All that a kill at this instant would leave.
            while_running.extend(score(folder).status for folder in (out, out / "greedy"))

    rows = [{"planner": "greedy"}, {"planner": "random"}]
    settings = {"worlds": [yard], "engine": "local", "image_size": 64, "out": out, "limit": 1}
    execute(prepare(load_settings(None, settings | {"models": rows, "max_steps": 2, "record": False})), look)
    assert while_running == ["running", "running"]
    assert stored(killed / "summary.json")["status"] == "running"
    assert [score(folder).status for folder in (killed, killed / "greedy")] == ["interrupted"] * 2
    assert "The run was interrupted." in make_report(killed).read_text("utf-8")


@pytest.mark.parametrize("engine", ENGINES)
def test_no_report_is_there_while_a_run_goes_on_and_ctrl_c_leaves_one(yard, tmp_path, engine):
    with ModelServer() as server:
        words = ("--model", "m", "--base-url", server.url, "--engine", engine, "--set", "max_steps=1")
        quick(yard, tmp_path, model="m", base_url=server.url, max_steps=1, limit=1)
        server.otherwise = lambda handler: wait_until(lambda: process.poll() is not None) and normal(handler)
        with started(*arguments(yard, tmp_path, *words)) as process:
            wait_until(lambda: len(server.requests) == 2, "the second episode's call")
            assert not (tmp_path / "report.html").exists()
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=PATIENCE)
    assert (process.returncode, stored(tmp_path / "summary.json")["status"]) == (130, "interrupted")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert all(part in page for part in ("1 of 2 planned episodes scored", "The run was interrupted."))
