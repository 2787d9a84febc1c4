"""Run folders that were edited, damaged, saved elsewhere or made to do harm."""

import codecs
import json
import os
import shutil
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from industrynav_ros import InputError, estimate, evaluate, make_report, score, score_cases
from industrynav_ros.core.schema import to_data
from support import planners
from support.capped import refusals
from support.damage import edit_json, sample, with_an_odd_value
from support.fuzzing import may_refuse
from support.runs import quick

ENDED = "episodes/yard-blocked-r1"
SETTINGS = {"planner": "greedy", "max_steps": 2, "image_size": 32}
RECORDS = [
    "run.json",
    "summary.json",
    *(f"episodes/dock-blocked-r1/{n}" for n in ("episode.json", "*.jsonl")),
]


@pytest.fixture(scope="module")
def _half_done(yard, tmp_path_factory):
    out = quick(yard, tmp_path_factory.mktemp("half"), **SETTINGS).out
    (out / "episodes" / "yard-open-r1" / "episode.json").unlink()
    return out


@pytest.fixture
def run(_half_done, tmp_path):
    return shutil.copytree(_half_done, tmp_path / "run")


def records_of(run):
    return [path for pattern in RECORDS for path in sorted(run.glob(pattern))]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


SAVED_AS = {
    "Notepad": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "no last break": lambda text: text.strip().encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "quoted numbers": lambda text: (
        text.replace(": 0.001", ': "0.001"').replace('ps": 4', 'ps": "4"').encode()
    ),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_folder_saved_again_gives_the_same_scores_and_page(tmp_path, way):
    run = sample("run_folder", tmp_path)
    summary, table = score(run), make_report(run).read_text("utf-8").partition('id="episodes"')[0]
    for path in [*records_of(run), run / "worlds" / "dock.yaml"]:
        path.write_bytes(SAVED_AS[way](path.read_text()))
    assert score(run) == summary
    assert make_report(run).read_text("utf-8").partition('id="episodes"')[0] == table


def test_powershells_utf_16_is_read_but_for_json_lines_which_are_refused_with_the_remedy(tmp_path):
    run = sample("run_folder", tmp_path)
    summary = score(run)
    for path in [*records_of(run), run / "worlds" / "dock.yaml"]:
        if path.suffix != ".jsonl":
            path.write_text(path.read_text(), "utf-16", newline="\r\n")
    assert score(run) == summary
    steps = next(run.rglob("steps.jsonl"))
    steps.write_text(steps.read_text(), "utf-16")
    with pytest.raises(InputError, match=r"steps\.jsonl: .*Save it as UTF-8"):
        score(run)


def without_line(number):
    return lambda text: "".join(line for n, line in enumerate(text.splitlines(True), 1) if n != number)


@pytest.mark.parametrize(
    ("name", "change", "said"),
    [
        ("steps.jsonl", without_line(2), "steps.jsonl, line 2: this is step 2, where step 1 belongs"),
        ("steps.jsonl", without_line(4), "steps.jsonl has 3, and episode.json counts 4"),
        ("steps.jsonl", lambda text: text[:-30], "steps.jsonl has 3"),
        ("steps.jsonl", lambda text: text.replace("4.55", '"nan"'), "line 1: pose_after: .* limit"),
        ("steps.jsonl", lambda text: text.replace("4.55", "1e300"), "line 1: pose_after: .* limit"),
        ("calls.jsonl", lambda text: text.replace("0.001", "-5"), "calls.jsonl, line 1: cost"),
        ("calls.jsonl", lambda text: f"{text}[]\n", "calls.jsonl, line 6"),
        ("episode.json", lambda _: "", "episode.json is empty"),
        ("episode.json", lambda text: text.replace('"blocked"', '"open"'), "that of another episode"),
        ("../../run.json", lambda text: text.replace("open-r1", "blocked-r1"), "is listed twice"),
        ("../../run.json", lambda text: text.replace("dock-open-r1", "../../x"), "cannot be the name"),
        ("../../run.json", lambda text: text.replace('"dock":', '"other":'), "worlds: 'dock' is missing"),
        ("../../run.json", lambda text: text.replace('ps": 4', 'ps": "many"'), "settings: max_steps"),
    ],
)
def test_an_edit_that_would_change_a_score_is_named(tmp_path, name, change, said):
    run = sample("run_folder", tmp_path)
    path = run / "episodes" / "dock-blocked-r1" / name
    path.write_text(change(path.read_text()))
    with pytest.raises(InputError, match=said):
        score(run)


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo])
@pytest.mark.parametrize("name", ["run.json", f"{ENDED}/episode.json", f"{ENDED}/steps.jsonl"])
def test_a_folder_or_a_pipe_in_place_of_a_file_is_named(run, name, make):
    (run / name).unlink()
    make(run / name)
    with pytest.raises(InputError, match=f"Cannot read .*{name}"):
        score(run)


def test_a_damaged_summary_stops_no_scoring(run):
    (run / "summary.json").write_text("{")
    assert (score(run).status, score(run).episodes) == ("incomplete", 1)


def test_a_setting_that_an_older_run_lacks_counts_as_its_default(yard, run):
    edit_json(run / "run.json", lambda manifest: manifest["settings"].pop("shield"))
    with pytest.raises(InputError, match="shield was False and is now True"):
        quick(yard, run, shield=True, **SETTINGS)
    assert quick(yard, run, **SETTINGS).summary.status == "complete"


def test_a_run_with_keys_of_a_later_release_is_scored_but_not_resumed(yard, run):
    summary = score(run)
    edit_json(
        run / "run.json", lambda manifest: manifest.update(note=1) or manifest["settings"].update(fog=1)
    )
    edit_json(run / ENDED / "episode.json", lambda episode: episode.update(note=1))
    assert score(run) == summary
    with pytest.raises(InputError, match="'fog', which this version lacks"):
        quick(yard, run, **SETTINGS)


def test_a_planner_that_was_moved_and_saved_on_windows_resumes(yard, tmp_path):
    here, there = shutil.copy(planners.__file__, tmp_path / "here.py"), tmp_path / "there.py"
    there.write_bytes(here.read_bytes().replace(b"\n", b"\r\n"))
    quick(yard, tmp_path / "run", planner=f"{here}:Ahead", max_steps=1, limit=1)
    assert quick(yard, tmp_path / "run", planner=f"{there}:Ahead", max_steps=1).summary.episodes == 2


@pytest.mark.parametrize(
    "name",
    [".lock", "worlds", "episodes", "episodes/yard-open-r1", "episodes/yard-open-r1/bag", "report", "greedy"],
)
def test_a_resume_writes_through_no_link(yard, run, tmp_path, name):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    target = (run / name).rename(elsewhere / "it") if (run / name).exists() else elsewhere
    (run / name).symlink_to(target)
    before = contents(elsewhere)
    with pytest.raises(InputError, match=f"{name} is a link"):
        quick(yard, run, **SETTINGS)
    assert contents(elsewhere) == before


def test_a_report_writes_through_no_link_and_copies_no_private_file(run, tmp_path):
    secret = tmp_path / "elsewhere" / "key"
    secret.parent.mkdir()
    secret.write_text("private")
    shutil.rmtree(run / "report")
    for name, target in (("report", secret.parent), ("report.html", secret), ("worlds/yard.jpg", secret)):
        (run / name).unlink(missing_ok=True)
        (run / name).symlink_to(target)
    for name in ("worlds/yard.jpg", "report.html", "report"):
        with pytest.raises(InputError, match=f"{name} is a link"):
            make_report(run)
        (run / name).unlink()
    make_report(run)
    assert contents(secret.parent) == {secret: b"private"}


@pytest.mark.parametrize("name", [f"{ENDED}/calls.jsonl", f"{ENDED}/bag", "episodes", "worlds", "run.json"])
def test_nothing_outside_the_folder_is_read(yard, run, tmp_path, name):
    outside = tmp_path / "outside"
    if (run / name).exists():
        (run / name).rename(outside)
    else:
        outside.write_text('{"step": 0, "prompt": "private", "reply": "private"}\n')
    (run / name).symlink_to(outside)
    dry_run = partial(estimate, worlds=[yard], engine="local", out=run, **SETTINGS)
    for read in (partial(make_report, run, out=tmp_path / "page"), partial(score, run), dry_run):
        with pytest.raises(InputError, match=f"{name} is a link to a place outside"):
            read()
    assert not (tmp_path / "page").exists()


def test_a_row_that_is_a_link_to_a_run_of_the_readers_is_not_taken_in(run, tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "row").symlink_to(run)
    with pytest.raises(InputError, match="row is a link to a place outside"):
        make_report(tmp_path / "theirs")


def test_a_link_to_the_folder_itself_or_within_it_is_followed(run, tmp_path):
    (tmp_path / "latest").symlink_to(run)
    (run / "episodes").rename(run / "kept")
    (run / "episodes").symlink_to("kept")
    assert score(tmp_path / "latest").episodes == 1


def test_an_embodied_run_reads_no_journal_from_outside(tmp_path):
    run = sample("embodied", tmp_path) / "run"
    journal = next(run.glob("episodes/*/calls.jsonl"))
    journal.symlink_to(journal.rename(tmp_path / "outside.jsonl"))
    with pytest.raises(InputError, match=r"calls\.jsonl is a link to a place outside"):
        score_cases(run)


def test_a_script_that_came_with_a_folder_is_not_loaded_by_a_new_report(run):
    make_report(run)
    clean = contents(run / "report")
    steps, frames = (next(run.glob(f"report/*.{kind}.js")) for kind in ("steps", "frames"))
    steps.write_bytes(clean[steps].replace(b");\n", b");alert(1);\n"))
    frames.write_bytes(clean[frames].replace(b",[[", b",[alert(1),["))
    make_report(run)
    assert contents(run / "report") == clean


def test_no_planner_or_prompt_that_a_folder_names_is_loaded(yard, run):
    (run / "evil.py").write_text(f"open({str(run / 'ran')!r}, 'w')")
    named = {"planner": f"{run}/evil.py:Evil", "prompt": str(run / "evil.py")}
    edit_json(run / "run.json", lambda manifest: manifest["settings"].update(named))
    assert score(run).episodes == 1
    make_report(run)
    with pytest.raises(InputError, match="planner was"):
        quick(yard, run, **SETTINGS)
    assert not (run / "ran").exists()


@pytest.mark.slow
def test_what_is_past_a_limit_is_refused_quickly(yard, tmp_path):
    long, deep, huge = (sample("run_folder", tmp_path / name) for name in "abc")
    edit_json(long / "run.json", lambda manifest: manifest.update(episodes=[f"e{n}" for n in range(200_001)]))
    (deep / "episodes" / "dock-open-r1" / "calls.jsonl").write_text("[" * 10**6 + "\n")
    os.truncate(huge / "episodes" / "dock-blocked-r1" / "steps.jsonl", 10**10)
    for row in range(501):
        (tmp_path / "rows" / str(row)).mkdir(parents=True)
        (tmp_path / "rows" / str(row) / "run.json").touch()
    tasks = "".join(f"  - {{id: t{n}, start: [2, 9, 0], goal: [12.2, 9]}}\n" for n in range(200))
    (tmp_path / "busy.yaml").write_text(yard.read_text().replace("tasks:\n", f"tasks:\n{tasks}"))
    cases = {
        "200,000 episodes": partial(score, long),
        "64 levels": partial(score, deep),
        "larger than the limit": partial(make_report, huge),
        "500 runs": partial(make_report, tmp_path / "rows"),
        "200,000 episodes a row": partial(estimate, worlds=[tmp_path / "busy.yaml"], repeats=1000),
        "does not exist": partial(score, "x" * 5000),
        "too long": partial(evaluate, worlds=[yard], engine="local", out=tmp_path / ("x" * 5000)),
        "goal[0]": partial(score, tmp_path, goal="1e300,0"),
    }
    for expected, said in zip(cases, refusals(cases.values()), strict=True):
        assert expected in said


@pytest.fixture(scope="module")
def shared_sample(tmp_path_factory):
    return sample("run_folder", tmp_path_factory.mktemp("damaged"))


@pytest.mark.slow
@may_refuse
@settings(max_examples=60)
@given(st.randoms(use_true_random=True))
def test_any_odd_value_gives_finite_scores_or_a_message(shared_sample, chance):
    path = chance.choice(records_of(shared_sample))
    whole = path.read_text()
    parts = whole.splitlines() if path.suffix == ".jsonl" else [whole]
    at = chance.randrange(len(parts))
    parts[at] = with_an_odd_value(parts[at], chance)
    path.write_text("\n".join(parts))
    try:
        json.dumps(to_data(score(shared_sample)), allow_nan=False)  # It raises for NaN and infinity.
        assert make_report(shared_sample).exists()
    finally:
        path.write_text(whole)
