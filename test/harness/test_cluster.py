"""A real scheduler and two worker processes."""

import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest

from industrynav_ros import InputError, score
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import within, write_atomically
from industrynav_ros.harness.cases import CaseJob
from support import planners
from support.forked import Forked
from support.model_server import ModelServer, normal
from support.runs import environment, lines, quick, step_files, stored, wait_until

distributed = pytest.importorskip("distributed")
cluster_engine = pytest.importorskip("industrynav_ros.harness.cluster")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers' processes."""
    address = f"tcp://127.0.0.1:{free_port()}"
    common = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(*words):
            process = Forked(
                [sys.executable, "-m", "dask", *words, *common],
                env=environment(),
                cwd=tmp_path,
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        start("scheduler", "--host", address)
        workers = [
            start("worker", address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny") for _ in range(2)
        ]
        with distributed.Client(address, timeout=120, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == 2)
        yield address, workers


@pytest.mark.slow
def test_a_cluster_gives_the_records_of_the_local_engine_even_if_a_worker_is_killed(yard, tmp_path, cluster):
    address, workers = cluster
    code, prompt = shutil.copy(planners.__file__, tmp_path / "mine.py"), tmp_path / "prompt.j2"
    prompt.write_text("A prompt of my own.")
    rows = [
        {"id": "m"},
        {"id": "m", "prompt": str(prompt), "label": "own"},
        {"id": "m", "planner": f"{code}:Asking"},
    ]
    settings = {"models": rows, "max_steps": 8}
    both = threading.Barrier(2, timeout=120)

    def together(handler):
        both.wait()
        normal(handler)

    def kill_one(handler):
        if both.wait() == 0:
            workers[0].kill()
        normal(handler)

    with ModelServer() as calm:
        quick(yard, tmp_path / "local", base_url=calm.url, **settings)
    with ModelServer(script=[together] * 4 + [kill_one] * 2) as server:
        run = quick(
            yard, tmp_path / "dask", base_url=server.url, engine="dask", scheduler=address, **settings
        )
    assert (run.summary.status, run.summary.episodes) == ("complete", 6)
    assert workers[0].poll() is not None
    assert step_files(tmp_path / "dask") == step_files(tmp_path / "local")
    assert len(server.requests) == len(calm.requests) + 1  # Only the reply in flight was bought again.
    episodes = list((tmp_path / "dask").glob("*/episodes/*"))
    assert len(episodes) == 6
    for episode in episodes:
        assert score(episode / "bag").metrics == stored(episode / "episode.json")["metrics"]


@pytest.mark.slow
def test_when_one_episode_fails_the_reply_in_flight_of_another_is_still_stored(yard, tmp_path):
    def once_the_other_has_failed(handler):
        wait_until(lambda: len(lines(tmp_path / "buggy", "yard-open-r1")) == 2)
        time.sleep(1)
        normal(handler)

    with ModelServer(script=[once_the_other_has_failed]) as server:
        rows = [{"id": "m", "base_url": server.url}, {"planner": planners.named("Buggy")}]
        with pytest.raises(IndexError):
            quick(yard, tmp_path, models=rows, limit=1, engine="dask", parallel=2)
    assert len(lines(tmp_path / "m", "yard-open-r1", "calls")) == len(server.requests)


@pytest.fixture
def cluster_here():
    """A scheduler and a worker in this process, where a test can look into them."""
    on_loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **on_loopback) as here:
        yield here
    # A worker keeps its last run's connections until another run comes, or its process ends.
    with cluster_engine._backends.of("another run"):
        pass


@pytest.mark.slow
def test_a_run_leaves_no_queue_on_a_scheduler_that_lives_on(yard, tmp_path, cluster_here):
    settings = {"planner": planners.named("Idle"), "max_steps": 1, "record": False}
    quick(yard, tmp_path, engine="dask", scheduler=cluster_here.scheduler_address, **settings)
    wait_until(lambda: not cluster_here.scheduler.extensions["queues"].queues)


@pytest.mark.slow
def test_a_worker_that_lives_on_closes_the_connections_of_earlier_runs(yard, tmp_path, cluster_here):
    def connections():
        return {thread for thread in threading.enumerate() if thread.name == "model-requests"}

    settings = {"engine": "dask", "scheduler": cluster_here.scheduler_address, "max_steps": 1, "limit": 1}
    earlier = connections()
    with ModelServer() as server:
        for name in ("first", "second"):
            quick(yard, tmp_path / name, model="m", base_url=server.url, record=False, **settings)
    assert len(connections() - earlier) == 1


POOLED = """
import multiprocessing
from industrynav_ros import Planner

def choose(step):
    return "turn_left"

class Pooled(Planner):
    def decide(self, observation):
        with multiprocessing.Pool(1) as pool:
            return pool.apply_async(choose, [observation.step]).get(timeout=60)
"""


@pytest.mark.slow
def test_a_planner_may_use_multiprocessing_on_a_worker(yard, tmp_path):
    (code := tmp_path / "pooled.py").write_text(POOLED)
    quick(yard, tmp_path / "run", planner=f"{code}:Pooled", engine="dask", max_steps=1, limit=1, record=False)
    assert [step["action"] for step in lines(tmp_path / "run", "yard-open-r1")] == ["turn_left"]


@pytest.mark.slow
def test_a_case_that_the_cluster_cancels_ends_the_run_with_how_to_go_on(yard, tmp_path, cluster_here):
    def cancel(handler):
        with distributed.Client(cluster_here, set_as_default=False) as admin:
            admin.cancel([distributed.Future(key, admin) for key in cluster_here.scheduler.tasks], force=True)
        normal(handler)

    settings = {"model": "m", "limit": 1, "record": False, "scheduler": cluster_here.scheduler_address}
    with ModelServer(script=[cancel]) as server, pytest.raises(IndustryNavError, match="cluster failed"):
        quick(yard, tmp_path, engine="dask", base_url=server.url, **settings)


def test_a_cluster_of_our_own_has_no_more_workers_than_the_cores_that_it_may_use(yard, tmp_path, monkeypatch):
    def refuse(n_workers, threads_per_worker, **_):
        raise InputError(f"{n_workers} workers of {threads_per_worker} threads")

    monkeypatch.setattr("os.cpu_count", lambda: 128)
    monkeypatch.setattr("dask.system.CPU_COUNT", 4)
    monkeypatch.setattr(cluster_engine, "LocalCluster", refuse)
    with pytest.raises(InputError, match="4 workers of 6 threads"):
        quick(yard, tmp_path, engine="dask", parallel=24, repeats=12)


def test_a_parcel_needs_no_file_from_home(yard, tmp_path, monkeypatch):
    from industrynav_ros.harness.cluster import pack, unpack
    from industrynav_ros.navigation.local import run_job
    from industrynav_ros.navigation.plan import make_plan
    from industrynav_ros.navigation.settings import load_settings

    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "worker"))
    home = tmp_path / "home"
    home.mkdir()
    code = shutil.copy(planners.__file__, home / "own.py")
    (home / "p.j2").write_text("Mine.")
    options = {"worlds": [yard], "planner": f"{code}:Ahead", "prompt": str(home / "p.j2")}
    plan = make_plan(load_settings(None, options | {"out": home}))
    parcel = pack(plan.open(plan.folder()).next_job(), run_job)
    shutil.rmtree(home)
    job, _ = unpack(parcel)
    assert job.world_file.read_text() == yard.read_text()
    assert all(path.startswith(str(tmp_path / "worker")) for path in (job.agent.prompt, job.agent.planner))


def test_a_scheduler_that_is_not_there_is_named(yard, tmp_path, monkeypatch):
    monkeypatch.setattr("industrynav_ros.harness.cluster._CONNECT_TIMEOUT", 0.3)
    with pytest.raises(InputError, match="No Dask scheduler answers"):
        quick(yard, tmp_path, engine="dask", scheduler=f"tcp://127.0.0.1:{free_port()}")


def sent(folder, name):
    """The folder in which a worker finds the file that a case names."""
    job = CaseJob(
        row="m", id="a", agent=None, seed=0, store=None, case=name, solve=None, folder=folder, files=only
    )
    return cluster_engine.unpack(cluster_engine.pack(job, None))[0].folder


def only(case, folder):
    return [case]


def test_a_file_that_a_case_names_with_backslashes_reaches_the_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "worker"))
    write_atomically(tmp_path / "images/a.png", b"picture")
    assert within(sent(tmp_path, "images\\a.png"), "images\\a.png").read_bytes() == b"picture"


def test_a_worker_keeps_no_folder_of_the_files_that_it_has_dropped(tmp_path, monkeypatch):
    monkeypatch.setenv("INDUSTRYNAV_CACHE", str(tmp_path / "worker"))
    monkeypatch.setattr(cluster_engine, "MAX_RECEIVED", 2)
    for number in range(5):
        write_atomically(tmp_path / "images/a.png", bytes(number + 1))
        sent(tmp_path, "images/a.png")
    assert len(list((tmp_path / "worker/received").iterdir())) == 2
