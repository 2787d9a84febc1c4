"""Honest runs verify, and edited ones do not, even where the editor has brought the scores into line."""

import shutil

import pytest

from industrynav_ros import InputError, verify
from industrynav_ros.harness.manifest import sha256
from support.damage import edit_json, sample
from support.forgery import claim, edit_lines, rescore
from support.model_server import ModelServer, says
from support.runs import command, quick

BLOCKED, OPEN = "episodes/yard-blocked-r1", "episodes/yard-open-r1"
INDUSTRIAL = {"preset": "industrial", "time_limit": 3}
RUNS = {
    "greedy": {"planner": "greedy", "max_steps": 6},
    "oracle": {"planner": "oracle", "tasks": ["open"], "repeats": 2},
    "vlm": {"model": "m", "max_steps": 6, "latency": True},
    "pointing": {"model": "m", "tasks": ["blocked"], **INDUSTRIAL},
    "navigator": {"tasks": ["blocked"], **INDUSTRIAL},
    "rows": {"models": [{"planner": "mapper", "shield": True}, {"planner": "random"}], "max_steps": 2},
}


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    return tmp_path_factory.mktemp("honest")


@pytest.fixture
def copy_of(yard, originals, tmp_path):
    def copy(name):
        if not (originals / name).exists():
            with ModelServer(script=[says("Hmm."), says("No idea.")]) as server:
                served = {"base_url": server.url} if "model" in RUNS[name] else {}
                quick(yard, originals / name, record=False, **RUNS[name], **served)
        return shutil.copytree(originals / name, tmp_path / name)

    return copy


def edit_line(path, index, change):
    edit_lines(path, lambda lines: change(lines[index]))


def replace_text(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def claim_setting(out, **keys):
    edit_json(out / "run.json", lambda manifest: manifest["settings"].update(keys))


def drop_blocked(out, *lists):
    shutil.rmtree(out / BLOCKED)
    if "episodes" in lists:
        claim(out, episodes=["yard-open-r1"])


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_an_honest_run_verifies_and_is_left_as_it_was(copy_of, name):
    out = copy_of(name)
    before = {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}
    found = verify(out)
    assert found.difference is None
    assert all("The world yard" in sentence for sentence in found.unchecked)
    assert "Who wrote the replies" in found.limits[0]
    assert {path: path.read_bytes() for path in out.rglob("*") if path.is_file()} == before


# Greedy meets the crate in its fourth forward, step 3, and stays there.
STEP_EDITS = {
    "pose_after[0]": (5, lambda step: step.update(pose_after=[17.3, 3.0, 0.0])),
    "truth.contacts": (3, lambda step: step["truth"].update(contacts=[])),
    "collision": (3, lambda step: step.update(collision=False)),
    "warning": (4, lambda step: step.update(warning=False, nearest=1.5)),
    "action": (1, lambda step: step.update(action="stop", proposed="stop")),
    "truth.person_clearance": (2, lambda step: step["truth"].update(person_clearance=30.0)),
}
EXCUSES = {
    "none": {},
    "another renderer": {"renderers": ["Some GPU"]},
    "the first release": {"version": "0.1.0"},
    "a later release": {"version": "9.0.0"},
}


@pytest.mark.parametrize("excuse", EXCUSES)
@pytest.mark.parametrize("key", STEP_EDITS)
def test_an_edited_step_is_named_whatever_the_run_claims_of_its_origin(copy_of, key, excuse):
    out, (index, change) = copy_of("greedy"), STEP_EDITS[key]
    edit_line(out / BLOCKED / "steps.jsonl", index, change)
    claim(out, **EXCUSES[excuse])
    rescore(out)
    assert f"steps.jsonl, step {index}: {key} is " in verify(out).difference


def as_outage(out):
    edit_json(out / BLOCKED / "episode.json", lambda end: end.update(ending={"reason": "outage"}))


def as_stack(out):
    claim_setting(out, planner="cmd_vel")
    claim(out, tags=["real time"])


def move_the_crate(out):
    replace_text(world := out / "worlds/yard.yaml", "[10.5, 3, 0]", "[11.5, 3, 0]")
    edit_json(out / "run.json", lambda m: m["worlds"]["yard"].update(sha256=sha256(world.read_text())))


def without_a_repeat(out):
    shutil.rmtree(out / OPEN)
    claim(out, episodes=["yard-open-r2"])


def as_mapper(out):
    claim_setting(out, planner="mapper")
    claim(out, tags=[])


@pytest.mark.parametrize(
    ("name", "edit", "told"),
    [
        ("greedy", lambda out: replace_text(out / "worlds/yard.yaml", "10.5, 3", "11.5, 3"), "sha256 is"),
        ("greedy", move_the_crate, "yard-blocked-r1"),
        ("greedy", lambda out: claim_setting(out, goal_radius=9), "hashes.protocol"),
        ("greedy", lambda out: claim_setting(out, seed=1), "seed is"),
        ("greedy", lambda out: replace_text(out / "run.json", "17.3", "9.3"), "goal[0] is 9.3"),
        ("greedy", lambda out: replace_text(out / BLOCKED / "episode.json", "17.3", "9.3"), "goal[0] is 9.3"),
        ("greedy", lambda out: drop_blocked(out, "episodes"), "only one of `tasks` and `episodes`"),
        ("greedy", lambda out: claim(out, episodes=["yard-open-r1"]), "run.json does not list"),
        ("greedy", as_outage, 'ending: reason is "outage"'),
        ("greedy", lambda out: claim(out, robot={"dry_run": False}), "lists simulated worlds"),
        ("greedy", lambda out: claim(out, tags=["own monitor"]), "tags"),
        ("greedy", lambda out: (out / OPEN / "trace.jsonl").unlink(), "trace.jsonl lacks"),
        (
            "greedy",
            lambda out: edit_line(out / OPEN / "trace.jsonl", 9, lambda n: n.update(movers=[])),
            "line 10",
        ),
        ("oracle", lambda out: claim(out, tags=[]), "privileged"),
        ("oracle", as_mapper, "step 0"),
        ("oracle", without_a_repeat, "yard-open-r1 is missing"),
        (
            "vlm",
            lambda out: replace_text(out / BLOCKED / "calls.jsonl", ': \\"forward', ': \\"stop'),
            "action is",
        ),
        ("vlm", lambda out: replace_text(out / OPEN / "calls.jsonl", "Position", "Place"), "prompt is"),
        ("vlm", lambda out: (out / OPEN / "calls.jsonl").unlink(), "has no reply"),
        ("vlm", lambda out: claim_setting(out, model="better"), 'asked is "m"'),
        ("vlm", lambda out: claim_setting(out, temperature=1), "has no reply"),
        ("vlm", lambda out: claim_setting(out, history=0), "has no reply"),
        ("vlm", lambda out: claim_setting(out, planner="external", model=None), "prompt of vlm"),
        (
            "vlm",
            lambda out: edit_line(out / OPEN / "calls.jsonl", 0, lambda n: n.update(latency=9)),
            "thinking",
        ),
        ("vlm", lambda out: replace_text(out / "prompt_used.j2", "Position", "Place"), "hashes.prompt"),
        ("navigator", as_stack, "has no `cmd_vel`"),
    ],
)
def test_an_edit_is_found_though_the_scores_were_worked_out_again(copy_of, name, edit, told):
    edit(out := copy_of(name))
    rescore(out)
    assert told in verify(out).difference


def drop_tags_column(out):
    replace_text(out / "results.csv", ",tags,", ",")
    replace_text(out / "results.csv", ",privileged,", ",")


def as_if_killed(out):
    """As if the run had been killed after its one success, but for the episode that is still counted."""
    edit_json(out / "summary.json", lambda s: s.update(status="running", shortfall="incomplete"))
    lines = (out / "results.csv").read_text().splitlines(keepends=True)
    (out / "results.csv").write_text("".join(line for line in lines if "blocked" not in line))


@pytest.mark.parametrize(
    ("name", "edit", "told"),
    [
        (
            "greedy",
            lambda out: edit_json(out / "summary.json", lambda s: s["metrics"].update(SR=100)),
            "SR is 100",
        ),
        ("greedy", as_if_killed, "episodes is 2"),
        ("greedy", lambda out: replace_text(out / "results.csv", "stuck", "success"), "outcome is"),
        (
            "greedy",
            lambda out: replace_text(out / BLOCKED / "episode.json", '"SR": 0.0', '"SR": 100'),
            "SR is",
        ),
        ("greedy", drop_blocked, "summary.json: status"),
        ("greedy", lambda out: shutil.copytree(out / OPEN, out / "episodes/yard-open-r2"), "does not list"),
        ("greedy", lambda out: (out / OPEN / "steps.jsonl").write_text("{]\n"), "not valid JSON"),
        ("oracle", lambda out: edit_json(out / "summary.json", lambda s: s.update(tags=[])), "tags is []"),
        ("oracle", drop_tags_column, "tags is nothing"),
        ("rows", lambda out: edit_json(out / "summary.json", lambda s: s["rows"].reverse()), "rows[0]"),
        ("rows", lambda out: shutil.rmtree(out / "random"), "summary.json"),
    ],
)
def test_files_that_do_not_follow_from_the_steps_are_found(copy_of, name, edit, told):
    edit(out := copy_of(name))
    assert told in verify(out).difference


def test_with_another_renderer_the_replies_must_still_give_the_decisions(copy_of):
    claim(out := copy_of("vlm"), renderers=["Some GPU"])
    for calls in out.rglob("calls.jsonl"):
        replace_text(calls, '"fingerprint": "', '"fingerprint": "other pixels ')
    found = verify(out)
    assert found.difference is None
    assert "another renderer or platform drew" in found.unchecked[-1]
    replace_text(out / BLOCKED / "calls.jsonl", ': \\"forward', ': \\"stop')
    assert "gives that step's decision" in verify(out).difference


def test_a_metric_may_be_absent_only_if_it_has_no_value(copy_of):
    episode = (out := copy_of("greedy")) / BLOCKED / "episode.json"
    edit_json(episode, lambda data: data["metrics"].pop("rule_violations"))
    assert verify(out).difference is None
    edit_json(episode, lambda data: data["metrics"].pop("contacts"))
    assert "metrics.contacts is nothing" in verify(out).difference


def test_the_rules_that_differ_from_the_defaults_are_named(copy_of):
    told = "greedy: Its rules are the defaults of the preset paper, but for max_steps=6, image_size=64."
    assert told in verify(copy_of("greedy")).checked


def test_only_the_conditions_in_force_are_named(yard, tmp_path):
    settings = {"planner": "greedy", "max_steps": 1, "limit": 1, "record": False}
    quick(yard, tmp_path, conditions={"drift": 0.002}, **settings)
    (rules,) = [line for line in verify(tmp_path).checked if "Its rules" in line]
    assert rules.endswith("max_steps=1, image_size=64, conditions.drift=0.002.")


def test_a_world_with_a_shipped_name_must_be_the_shipped_one(yard, tmp_path):
    (easy := tmp_path / "easy.yaml").write_text(yard.read_text().replace("name: yard", "name: cross_dock"))
    quick(easy, tmp_path / "run", planner="greedy", max_steps=1, limit=1, record=False)
    assert "name of a world of the shipped suite" in verify(tmp_path / "run").difference


def test_neither_a_users_planner_nor_a_template_is_run(copy_of, tmp_path):
    (code := tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    claim_setting(out := copy_of("greedy"), planner=f"{code}:Mine")
    edit_json(out / "run.json", lambda manifest: manifest["hashes"].update(planner=sha256(code.read_text())))
    assert "Its code is not run" in verify(out).unchecked[-1]
    assert not (tmp_path / "ran").exists()

    claim_setting(out := copy_of("vlm"), prompt=str(out / "prompt_used.j2"))
    (out / "prompt_used.j2").write_text(failing := "{{ 1 / 0 }}")
    edit_json(out / "run.json", lambda manifest: manifest["hashes"].update(prompt=sha256(failing)))
    assert "is a program and is not run" in verify(out).unchecked[0]


def test_a_killed_run_of_the_first_release_verifies_until_it_is_edited(tmp_path):
    found = verify(out := sample("run_folder", tmp_path))
    assert found.difference is None
    assert any("was killed or is running" in sentence for sentence in found.unchecked)
    replace_text(out / "episodes/dock-blocked-r1/episode.json", '"WR": 50.0', '"WR": 0.0')
    assert "metrics.WR is 0.0" in verify(out).difference


def test_a_folder_without_a_run_is_bad_input(tmp_path):
    with pytest.raises(InputError, match="no run folder"):
        verify(tmp_path)


@pytest.mark.slow
def test_the_command_exits_with_0_or_with_1_and_the_difference(copy_of):
    honest = command("verify", out := copy_of("greedy"))
    assert (honest.returncode, "Who wrote the replies" in honest.stdout) == (0, True)
    edit_json(out / "summary.json", lambda summary: summary["metrics"].update(SR=100))
    edited = command("verify", out)
    assert (edited.returncode, edited.stdout) == (1, "")
    assert "metrics.SR is 100, but the steps give 50.0" in edited.stderr
