"""The simulated runs of 0.2.0. Every later version must score, report, verify and resume them.

All but the job in words drive along y = 6 in `dock`, from x = 2 to a goal at x = 9.65. Their pictures and
reports are left out, since those may change.
"""

import csv
import json

import numpy as np
import pytest

from industrynav_ros import InputError, estimate, evaluate, make_report, score, verify
from industrynav_ros.navigation.bags.playback import find_bag, instants
from industrynav_ros.navigation.report.commands import export_report
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.world.file import load_world
from support.model_server import ModelServer
from support.runs import lines

EPISODE = "dock-open-r1"
SMALL = {"image_size": 32, "record": False, "engine": "local"}
HARDER = {"light": 0.5, "depth_noise": 0.02, "depth_holes": 0.25, "drift": 0.05}
SETTINGS = {
    "industrial": {"tasks": ["open"], "preset": "industrial", "goal_radius": 5},
    "conditions": {"tasks": ["open"], "planner": "greedy", "conditions": HARDER, "movers": {"density": 2}},
    "jobs": {"tasks": ["route1"], "planner": "oracle", "jobs": ["route"]},
    "stack": {
        "tasks": ["open"],
        "planner": "cmd_vel",
        "goal_radius": 5,
        "engine": "ros",
        "stack": {"max_lag": 60},
    },
}
SCORES = {
    # It brakes once it is within 5 m of the goal, and stands after 3.06 m.
    "industrial": {"path_length": 3.06, "time": 3.5, "mean_speed": 3.06 / 3.5, "contacts_at_fault": 0},
    "stack": {"path_length": 2.9, "time": 3.75, "DR": 100 * 2.9 / 7.65, "field_violations": 0},
    # Three strides and the stop, on the truth and not on the drifting odometry.
    "conditions": {"path_length": 3 * 2.55, "AS": 4, "DR": 100},
    # Four strides, a turn and the stop.
    "jobs": {"path_length": 4 * 2.55, "AS": 6, "places_reached": 100, "rule_violations": 0},
}
TAGS = {"industrial": (), "stack": ("real time",), "conditions": ("conditions",), "jobs": ("privileged",)}


def settings_of(run):
    return {"out": run, "worlds": list(run.glob("worlds/*.yaml"))} | SMALL | SETTINGS[run.name]


def episode_files(run):
    return {path: path.read_bytes() for path in run.glob("**/episodes/*/*.json*")}


def move_to_another_platform(run):
    """So that every machine verifies it alike: only on its own platform must the controller steer alike."""
    first, *rest = lines(run, EPISODE, "trace")
    trace = [first | {"platform": ["Another"]}, *rest]
    (run / "episodes" / EPISODE / "trace.jsonl").write_text(
        "".join(f"{json.dumps(line)}\n" for line in trace)
    )


@pytest.mark.parametrize("name", SCORES)
def test_it_is_scored_from_its_steps(stored_sample, name):
    summary, expected = score(stored_sample(name)), SCORES[name] | {"safe_SR": 100}
    assert (summary.status, summary.episodes, summary.tags) == ("complete", 1, TAGS[name])
    assert {metric: summary.metrics[metric] for metric in expected} == pytest.approx(expected)


@pytest.mark.parametrize("name", SCORES)
def test_it_verifies(stored_sample, name):
    run = stored_sample(name)
    if name == "industrial":
        move_to_another_platform(run)
    found = verify(run)
    assert found.difference is None
    assert any("The replay of 1 episode gives the stored poses" in sentence for sentence in found.checked)


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("industrial", ["7.8 m of route are left.", "worker"]),
        ("stack", ["The stack drives to the goal", "a real-time factor of 1"]),
        ("conditions", ["Heading straight", "/9j/"]),  # The bag's frames, as JPEG.
        ("jobs", ["At the blue bin turn left", "5 more steps"]),
    ],
)
def test_its_report_tells_what_happened(stored_sample, name, told):
    page = make_report(run := stored_sample(name))
    text = "".join(path.read_text("latin-1") for path in (page, *(run / "report").iterdir()))
    assert [part for part in told if part not in text] == []


@pytest.mark.parametrize("name", SCORES)
def test_it_can_go_on_with_only_the_episode_that_it_lacks(stored_sample, name):
    same = settings_of(stored_sample(name))
    assert [row.episodes for row in estimate(**same, repeats=2).rows] == [1]
    with pytest.raises(InputError, match="holds a run with other settings: image_size was 32"):
        estimate(**same | {"image_size": 48})


@pytest.mark.slow
def test_a_drive_resumes_and_keeps_its_finished_episode(stored_sample):
    before = episode_files(run := stored_sample("industrial"))
    summary = evaluate(**settings_of(run), repeats=2).summary
    assert (summary.status, summary.episodes, summary.metrics["safe_SR"]) == ("complete", 2, 100)
    assert before.items() < episode_files(run).items()


def test_a_bag_under_conditions_has_the_flawed_senses_and_is_scored_on_the_truth(stored_sample):
    bag = stored_sample("conditions") / "episodes" / EPISODE / "bag"
    *_, last = ({m.topic.name: m.value for m in messages} for _, messages in instants(find_bag(bag)))
    assert 0.01 < np.hypot(last["odom"].x - 9.65, last["odom"].y - 6) < 1.5
    assert np.mean(~(last["camera/depth"] > 0)) == pytest.approx(0.25, abs=0.1)
    assert (score(bag).metrics["DR"], score(bag).metrics["path_length"]) == (100, 7.65)


def test_a_signed_world_opens_with_its_jobs_signs_and_rules(stored_sample):
    world = load_world(stored_sample("jobs") / "worlds" / "cross_dock_100_signed.yaml")
    kinds = [task.kind for task in world.tasks]
    assert [kinds.count(kind) for kind in ("place", "object", "route", "pick_list")] == [4, 4, 3, 4]
    tasks = {task.id: task for task in world.tasks}
    assert tasks["place1"].instruction == "Make your way to loading dock 20."
    assert [area.name for area in tasks["pick_list1"].key.destinations] == [
        "station 19",
        "dock 21",
        "station 17",
    ]
    assert [area.name for area in tasks["route1"].key.via] == ["blue bin"]
    assert (len(world.things), len(world.movers)) == (131, 4)


def test_a_sweep_is_scored_exported_and_verified_by_its_values(stored_sample):
    sweep = stored_sample("sweep")
    steps = {row.label: row.metrics["AS"] for row in score(sweep).rows}
    assert steps == {"greedy stride=2": 4 + 1, "greedy stride=2.55": 3 + 1}
    table = csv.DictReader(export_report([sweep], "csv").splitlines())
    assert {float(row["sweep.stride"]): float(row["AS"]) for row in table} == {2: 5, 2.55: 4}
    assert verify(sweep).difference is None


@pytest.mark.slow
def test_a_sweep_takes_another_value_and_keeps_its_rows(stored_sample):
    before = episode_files(sweep := stored_sample("sweep"))
    dock = {"worlds": [sweep / "greedy_stride_2" / "worlds" / "dock.yaml"], "tasks": ["open"]}
    run = evaluate(out=sweep, planner="greedy", sweep={"stride": [2, 2.55, 4]}, **dock, **SMALL)
    assert sorted(row.metrics["AS"] for row in run.summary.rows) == [3, 4, 5]
    assert before.items() < episode_files(sweep).items()
    assert "greedy stride=2.55" in (sweep / "report.html").read_text()


def test_a_conversation_counts_each_request_once_and_verifies(stored_sample):
    """One request failed at no cost. Then the model called a tool, and said forward three times."""
    run = stored_sample("conversation") / "run"
    usage = score(run).usage
    assert (usage.calls, usage.reply_tokens, usage.cost) == (4, 4 * 20, pytest.approx(0.004))
    assert NavigationRun(run).spent() == pytest.approx(0.004)
    assert verify(run).difference is None


def test_a_request_whose_cost_never_came_counts_at_its_ceiling(stored_sample):
    run = stored_sample("conversation") / "run"
    charges = run / "episodes" / EPISODE / "charges.jsonl"
    charges.write_text(charges.read_text().splitlines(keepends=True)[0])
    # Its 2,048 reply tokens cost $2 a million. The prompt's cost $1, and are between 1,514 and 3,000.
    assert 1514e-6 <= NavigationRun(run).spent() - 0.004 - 4096e-6 <= 3000e-6


def test_a_conversation_with_a_tool_and_an_image_is_replayed_without_a_request(stored_sample, monkeypatch):
    monkeypatch.chdir(folder := stored_sample("conversation"))
    (folder / "run" / "episodes" / EPISODE / "episode.json").unlink()
    own = {"planner": "surveyor.py:Surveyor", "planner_options": {"rules": "Drive."}}
    dock = {"worlds": ["run/worlds/dock.yaml"], "tasks": ["open"]}
    with ModelServer() as server:
        summary = evaluate(out="run", model="m", base_url=server.url, **own, **dock, **SMALL).summary
    assert (server.requests, summary.metrics["SR"], summary.usage.calls) == ([], 100, 4)
