"""The preset industrial on every engine."""

import json
from pathlib import Path

import pytest

from industrynav_ros import score, verify
from support.model_server import ModelServer
from support.pointing_planners import named
from support.robots import beside
from support.runs import lines, needs_ros, quick, stored

pytestmark = [pytest.mark.slow, needs_ros]


def records(out):
    paths = sorted(path for name in ("steps", "trace") for path in out.rglob(f"{name}.jsonl"))
    return {path.relative_to(out): path.read_bytes() for path in paths}


def test_every_engine_writes_equal_steps_and_traces_and_each_bag_gives_its_live_score(yard, tmp_path):
    """The task crosses the worker's route."""
    task = {"preset": "industrial", "start": "18,4,0", "goal": "22,9", "time_limit": 4}
    with ModelServer() as server:
        rows = [{"planner": "navigator"}, {"planner": named("Witness")}, {"id": "m", "base_url": server.url}]
        for engine in ("local", "ros", "dask"):
            run = quick(yard, tmp_path / engine, engine=engine, models=rows, **task)
            assert (run.summary.status, run.summary.episodes) == ("complete", 3)
    assert len(records(tmp_path / "local")) == 6
    assert records(tmp_path / "ros") == records(tmp_path / "local") == records(tmp_path / "dask")
    assert verify(tmp_path / "dask").difference is None
    for path in (tmp_path / "ros").glob("*/episodes/*"):
        assert score(path / "bag").metrics == stored(path / "episode.json")["metrics"]


def test_a_node_of_ones_own_points_and_hears_the_scan_the_map_and_what_became_of_its_points(yard, tmp_path):
    settings = {
        "preset": "industrial",
        "planner": "external",
        "tasks": "open",
        "max_steps": 5,
        "record": False,
    }
    with beside(Path(__file__).parents[1] / "support" / "pointing_node.py") as node:
        run = quick(yard, tmp_path, engine="ros", namespace="pointed", **settings)
        assert run.summary.status == "complete"
        heard = json.loads(node.stdout.readline())
    assert heard["statuses"] == [None, "not_finite", "driving", "driving", "outside_image"]
    assert (heard["map"], heard["beams"]) == (240, 720)
    steps = lines(tmp_path, "yard-open-r1")
    assert [step["action"] for step in steps[:3]] == [
        {"waypoint": [None, 0]},
        {"waypoint": [7, 0]},
        {"pixel": [0.5, 0.56]},
    ]
    assert steps[-1]["drive"]["speed"] > 1, "A refusal leaves the last intent in force."
