"""A user's planner runs in our processes. Whatever it does there, the output, end and status stay right."""

import json
import os
from pathlib import Path

import pytest

from support import forked
from support.runs import COMMAND, ENGINES, PATIENCE, arguments, command, environment, needs_ros, stored

pytestmark = pytest.mark.slow

PLANNERS = """
import atexit, ctypes, multiprocessing, os, subprocess, sys, threading, time
from industrynav_ros import Planner

def chatter():
    while True:
        print("from a thread")
        time.sleep(0.001)

class Noisy(Planner):
    def decide(self, observation):
        if not observation.step:
            threading.Thread(target=chatter, daemon=True).start()
            atexit.register(print, "at exit")
        print("plainly")
        print("past a redirection", file=sys.__stdout__, flush=True)
        os.write(1, b"to the descriptor")
        ctypes.CDLL(None).puts(b"from C")
        subprocess.run(["echo", "from a child"])
        return "forward"

class Talking(Planner):
    def decide(self, observation):
        print("plainly", flush=True)
        print("to stderr", file=sys.stderr, flush=True)
        return "forward"

class LeavesAThread(Planner):
    def decide(self, observation):
        threading.Thread(target=threading.Event().wait, daemon=False).start()
        return "forward"

class LeavesAProcess(Planner):
    def decide(self, observation):
        multiprocessing.get_context("spawn").Process(target=time.sleep, args=(3600,)).start()
        return "forward"

class Exits(Planner):
    def decide(self, observation):
        os._exit(0)

class ExitsInC(Planner):
    def decide(self, observation):
        ctypes.CDLL(None).exit(0)

class Forks(Planner):
    def decide(self, observation):
        if not (child := os.fork()):
            os._exit(0)
        return "forward" if os.waitpid(child, 0)[1] == 0 else "stop"
"""


@pytest.fixture
def words(yard, tmp_path):
    (tmp_path / "unruly.py").write_text(PLANNERS)

    def of(planner, engine):
        more = (
            "--planner",
            f"{tmp_path}/unruly.py:{planner}",
            "--engine",
            engine,
            "--tasks",
            "open",
            "--json",
        )
        return [*map(str, arguments(yard, tmp_path / "run", *more))]

    return of


@pytest.mark.parametrize("engine", [*ENGINES, "dask"])
def test_however_a_planner_prints_the_json_stays_clean(words, engine, tmp_path):
    run = command(*words("Noisy", engine), cold=True)
    assert json.loads(run.stdout) == stored(tmp_path / "run" / "summary.json")
    assert all(said in run.stderr for said in ("plainly", "from a thread", "descriptor", "from a child"))


@pytest.mark.parametrize(
    ("planner", "engine"),
    [
        ("LeavesAProcess", "local"),
        ("LeavesAThread", "local"),
        ("LeavesAThread", "dask"),
        pytest.param("LeavesAThread", "ros", marks=needs_ros),
    ],
)
def test_the_command_ends_whatever_a_planner_leaves_running(words, planner, engine):
    run = command(*words(planner, engine), cold=engine != "ros")  # A forked node waits for its threads too.
    assert (run.returncode, json.loads(run.stdout)["metrics"]["SR"]) == (0, 100)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("planner", ["Exits", "ExitsInC"])
def test_a_planner_that_ends_its_process_with_0_gives_status_1(words, planner, engine):
    run = command(*words(planner, engine))
    assert (run.returncode, run.stdout) == (1, "")
    assert "Error: " in run.stderr


def test_a_planners_forked_child_keeps_its_own_status(words):
    run = command(*words("Forks", "local"))
    assert (run.returncode, json.loads(run.stdout)["metrics"]["SR"]) == (0, 100)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("stderr", ["closed", "full", "no reader"])
def test_a_run_goes_on_without_its_stderr(words, engine, stderr):
    reader, writer = os.pipe()
    os.close(reader)
    closing = ["sh", "-c", 'exec "$@" 2>&-', "sh"] if stderr == "closed" else []
    line = [*closing, *COMMAND, *words("Talking", engine)]
    with os.fdopen(writer, "w") as unread, Path("/dev/full").open("w") as full:
        stream = full if stderr == "full" else unread
        run = forked.run(line, env=environment(), timeout=PATIENCE, stderr=stream, forks_too=True)
    assert (run.returncode, json.loads(run.stdout)["metrics"]["SR"]) == (0, 100)
