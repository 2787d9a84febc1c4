"""A run that is killed outright again and again, and resumed."""

import random
import signal
import time
from collections import Counter

from industrynav_ros import score
from support.model_server import ModelServer, normal, silence
from support.runs import (
    PATIENCE,
    arguments,
    command,
    is_gone,
    kill_outright,
    nodes_of,
    quick,
    started,
    step_files,
    stored,
    wait_until,
)

KILLS = 20
REPEATS, MAX_STEPS = 8, 16


def check_twenty_kills(yard, folder, engine):
    chance, out = random.Random(engine), folder / "killed"
    with ModelServer() as server:
        quick(yard, folder / "calm", model="m", base_url=server.url, max_steps=MAX_STEPS, repeats=REPEATS)
    needed = Counter(request.text for request in server.requests)
    with ModelServer(delay=0.02) as server:
        words = arguments(yard, out, "--model", "m", "--base-url", server.url, "--engine", engine)
        words += ["--repeats", REPEATS, "--set", f"max_steps={MAX_STEPS}"]
        for _ in range(KILLS):
            _kill_midway(words, server, chance)
            assert stored(out / "summary.json")["status"] == "running"
        last = command(*words)
    assert last.returncode == 0, last.stderr
    assert step_files(out) == step_files(folder / "calm")
    asked = Counter(request.text for request in server.requests)
    assert not needed - asked, "a reply was never asked for"
    assert (asked - needed).total() <= KILLS, "more was bought twice than was in flight at the kills"
    assert sum(len(path.read_text().splitlines()) for path in out.rglob("calls.jsonl")) == needed.total()
    for episode in (out / "episodes").iterdir():
        assert score(episode / "bag").metrics == stored(episode / "episode.json")["metrics"], episode


def _kill_midway(words, server, chance):
    """After a few new requests. Soon after those the service stalls, so the run cannot finish first."""
    enough = len(server.requests) + chance.randint(1, 4)
    server.script = [normal] * (enough - len(server.requests) + 4)
    server.otherwise = silence
    with started(*words) as run:
        wait_until(lambda: len(server.requests) >= enough or run.poll() is not None)
        assert run.poll() is None, run.communicate(PATIENCE)
        nodes = list(nodes_of(run).values())
        time.sleep(chance.uniform(0, 0.06))
        run.kill()
        for node in nodes:
            kill_outright(node)
        assert run.wait(PATIENCE) == -signal.SIGKILL
        wait_until(lambda: all(map(is_gone, nodes)))
    server.script, server.otherwise = [], normal
