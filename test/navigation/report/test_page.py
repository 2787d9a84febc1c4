import shutil

import pytest
from click.testing import CliRunner

from industrynav_ros.cli.runs import report_command
from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.report.commands import make_report, write_report
from support.made_up_runs import grid, made_up_run, write_episode


def files(out, pattern="*"):
    return {path.name: path.stat().st_mtime_ns for path in (out / "report").glob(pattern)}


def test_a_second_report_writes_only_the_episode_that_changed_and_removes_its_old_file(tmp_path):
    run = made_up_run(tmp_path, "a", grid(["success", "outage"]))
    write_report([run], tmp_path)
    (tmp_path / "report" / "notes.txt").write_text("mine")
    before = files(tmp_path)
    write_episode(run, "w0-t2-r1", "stuck")
    write_report([run], tmp_path)
    after = files(tmp_path)
    assert len(before) == len(after) == 3
    assert len(before.items() & after.items()) == 2
    assert "notes.txt" in after


def test_frames_that_there_was_no_time_for_are_announced_and_made_by_the_report_command(recorded):
    page = write_report([recorded], recorded.path, frame_seconds=0)
    assert "frames of 2 episodes were left for later" in page.read_text("utf-8")
    assert not files(recorded.path, "*.frames.js")
    assert CliRunner().invoke(report_command, [str(recorded.path)]).output == f"{page}\n"
    assert "left for later" not in page.read_text("utf-8")
    assert len(files(recorded.path, "*.frames.js")) == 2


def test_the_command_that_adds_the_frames_can_be_pasted_from_a_path_with_spaces(recorded, tmp_path, caplog):
    out = tmp_path / "my $runs"
    with caplog.at_level("INFO", "industrynav_ros"):
        write_report([recorded], out, frame_seconds=0)
    assert caplog.messages[-1].endswith(f"industrynav report '{out}'")


def test_frames_outlive_the_bags_that_they_came_from(recorded):
    make_report(recorded.path)
    before = files(recorded.path, "*.frames.js")
    shutil.rmtree(recorded.episode("yard-open-r1").bag)
    make_report(recorded.path)
    assert files(recorded.path, "*.frames.js") == before != {}


def test_a_damaged_bag_costs_only_its_own_frames(recorded):
    (recorded.episode("yard-open-r1").bag / "bag_0.mcap").write_bytes(b"This is no bag.")
    assert '"frames": "damaged"' in make_report(recorded.path).read_text("utf-8")
    assert len(files(recorded.path, "*.frames.js")) == 1


def test_a_comparison_goes_under_runs_and_leaves_its_sources_alone(tmp_path, monkeypatch):
    first, second = (made_up_run(tmp_path / name, "a", grid(["success"])).path for name in ("may", "june"))
    monkeypatch.chdir(tmp_path)
    page = make_report("may", second, first)
    assert page.parents[1] == tmp_path.resolve() / "runs"
    assert page == make_report(second, first)
    assert "Comparison of 2 planners" in page.read_text("utf-8")
    assert not [*first.glob("report*"), *second.glob("report*")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "does not exist"),
        (["run/episodes"], "is no run folder"),
        (["run", "--out", "page.html"], "names a file"),
        (["run", "--export", "latx"], "Did you mean 'latex'"),
        (["run", "--video", "w0-t1-r"], "Did you mean 'w0-t1-r1'"),
        (["run", "--video", "w0-t2-r1"], "has not ended"),
    ],
)
def test_wrong_input_is_refused_with_its_cause(tmp_path, monkeypatch, words, message):
    made_up_run(tmp_path / "run", "a", grid(["success", None]))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        CliRunner().invoke(report_command, words, catch_exceptions=False)


def test_a_world_whose_name_holds_markup_is_refused(tmp_path):
    made_up_run(tmp_path, "a", {"<b>-t1-r1": None})
    with pytest.raises(InputError, match="cannot be the name"):
        make_report(tmp_path)
