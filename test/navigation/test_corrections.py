"""Runs as version 0.1.0 stored them, which took whatever stood still for structure."""

import pytest

from industrynav_ros import make_report, score
from industrynav_ros.navigation.report.commands import export_report
from industrynav_ros.navigation.results import write_results
from industrynav_ros.navigation.run_folder import NavigationRun
from support.made_up_runs import edit_steps, grid, made_up_run
from support.planners import named
from support.runs import quick
from support.worlds import YARD

WITH_A_WORKER = f"{YARD}  - {{asset: worker, at: [5, 9, 0]}}\n"
NEARNESS = ("min_person_clearance", "intimate_share", "personal_share", "min_time_to_collision")


def stored_run(path, world_text, label="worker"):
    """Two steps walk into a thing of this class, 13.9 m from the nearest mover."""

    def as_released(step):
        contacts = [{"kind": "structure", "label": label, "moving": "agent"}] * step["collision"]
        step["truth"] = {
            "duration": 2,
            "contacts": contacts,
            "person_clearance": 13.9,
            "time_to_collision": 8,
        }

    run = made_up_run(path, "a", grid(["bumpy success"]), world_text=world_text)
    edit_steps(run, "w0-t1-r1", as_released)
    return path


@pytest.mark.parametrize(
    ("label", "counts"), [("worker", [2, 0, 0]), ("forklift", [0, 2, 0]), ("crate", [0, 0, 2])]
)
def test_stored_contacts_are_counted_by_what_their_label_names(tmp_path, label, counts):
    metrics = score(stored_run(tmp_path, WITH_A_WORKER, label)).metrics
    assert [metrics[f"contacts_{kind}"] for kind in ("person", "vehicle", "structure")] == counts
    assert metrics["safe_SR"] == 0


def test_stored_nearness_that_overlooked_someone_is_left_out_and_every_output_says_why(tmp_path):
    summary = score(stored_run(tmp_path, WITH_A_WORKER))
    assert [summary.metrics[name] for name in NEARNESS] == [None] * 4
    exports = (export_report([tmp_path], kind) for kind in ("csv", "markdown", "latex", "methods"))
    write_results(NavigationRun(tmp_path), "incomplete")
    episodes = (tmp_path / "results.csv").read_text()
    for text in (" ".join(summary.notes), episodes, make_report(tmp_path).read_text("utf-8"), *exports):
        assert "Version 0.1.0 took people who stand" in text


def test_stored_nearness_is_kept_where_nobody_stands(tmp_path):
    summary = score(stored_run(tmp_path, YARD, "crate"))
    assert [summary.metrics[name] for name in NEARNESS] == [13.9, 0, 0, 8]
    assert "0.1.0" not in " ".join(summary.notes)


def test_a_new_run_and_its_bag_count_a_worker_who_stands(tmp_path):
    (world := tmp_path / "yard.yaml").write_text(WITH_A_WORKER)
    run = quick(world, tmp_path / "run", planner=named("Ahead"), tasks=["open"], max_steps=2)
    for summary in (run.summary, score(run.out / "episodes" / "yard-open-r1")):
        shown = [summary.metrics[name] for name in ("contacts_person", "contacts_structure", NEARNESS[0])]
        assert shown == [2, 0, 0.01]
