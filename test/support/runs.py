"""Running evaluations, in this process and as a user's command, and reading what they wrote."""

import importlib.util
import json
import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from industrynav_ros import evaluate
from support.forked import Forked

needs_ros = pytest.mark.skipif(not importlib.util.find_spec("rclpy"), reason="needs rclpy")
ENGINES = ["local", pytest.param("ros", marks=needs_ros)]
COMMAND = [sys.executable, "-m", "industrynav_ros"]
PATIENCE = 180
FORCES_SHARED_MEMORY = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
"""As on Humble, which has no other way to keep the tests on loopback."""
_SEGMENT_LOCK = r"/dev/shm/fast(dds|rtps)_[0-9a-f]+_el"


def quick(yard, out, **settings):
    """Evaluate in the yard, in this process, with small images."""
    return evaluate(**{"worlds": [yard], "engine": "local", "image_size": 64, "out": out} | settings)


def arguments(yard, out, *more):
    return ["eval", "--worlds", yard, "--out", out, "--set", "image_size=64", *more]


def environment(more=None):
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")]
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, paths))} | (more or {})


def command(*words, **options):
    with started(*words, **options) as process:
        output = process.communicate(timeout=PATIENCE)
    return subprocess.CompletedProcess(process.args, process.returncode, *output)


@contextmanager
def started(*words, env=None, cwd=None, cold=False):
    """A command in a session of its own, as from a terminal. It is killed if the test leaves it running."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    start = subprocess.Popen if cold else partial(Forked, forks_too=True)
    line = [*COMMAND, *map(str, words)]
    with start(line, env=environment(env), cwd=cwd, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            nodes = nodes_of(process).values() if process.poll() is None else ()
            process.kill()
            # The next test has the same domain, and would hear them.
            wait_until(lambda: all(map(is_gone, nodes)), "the end of every node")


def wait_until(holds, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (found := holds()):
        assert time.monotonic() < deadline, f"{what} never held"
        time.sleep(0.01)
    return found


def nodes_of(process):
    """The node processes under a command, by name."""
    found = {}
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found |= {word: child for word in " ".join(child.cmdline()).split() if word.endswith("_node")}
    return found


def kill_outright(process):
    """SIGKILL, without leaving the shared memory of a ROS node to pile up over many kills."""
    with suppress(psutil.NoSuchProcess):
        files = shared_memory_of(process)
        process.kill()
        for file in files:
            file.unlink(missing_ok=True)


def shared_memory_of(process):
    locks = [file.path for file in process.open_files() if re.fullmatch(_SEGMENT_LOCK, file.path)]
    return [Path(name) for lock in locks for name in (lock, lock.removesuffix("_el"))]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def step_files(out):
    return {str(path.relative_to(out)): path.read_text() for path in sorted(out.rglob("steps.jsonl"))}


def lines(out, episode, name="steps"):
    path = out / "episodes" / episode / f"{name}.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def stored(path):
    return json.loads(path.read_text())


@contextmanager
def all_stopped(process):
    """As on a laptop that sleeps, but with clocks that run on."""
    frozen = [psutil.Process(process.pid), *nodes_of(process).values()]
    try:
        for one in frozen:
            one.suspend()
        yield
    finally:
        for one in frozen:
            with suppress(psutil.NoSuchProcess):
                one.resume()
