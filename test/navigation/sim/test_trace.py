import math

import pytest

from support import planners
from support.runs import lines, quick


@pytest.mark.parametrize("preset", ["paper", "industrial"])
def test_a_trace_has_the_body_and_the_movers_ten_times_a_second(yard, tmp_path, preset):
    settings = {"planner": planners.named("Ahead"), "tasks": "open", "max_steps": 2, "record": False}
    run = quick(yard, tmp_path, preset=preset, **settings)
    trace, steps = lines(tmp_path, "yard-open-r1", "trace"), lines(tmp_path, "yard-open-r1")
    times = [line["time"] for line in trace]
    assert times == sorted(set(times))
    assert set(times) >= {tenths / 10 for tenths in range(math.floor(run.summary.metrics["time"] * 10) + 1)}
    assert trace[-1]["pose"] == pytest.approx(steps[-1]["pose_after"], abs=1e-3)
    for line in trace[:70]:  # The worker walks north from (20.5, 1.5) at 1.2 m/s.
        assert line["movers"] == [pytest.approx([20.5, 1.5 + 1.2 * line["time"], math.pi / 2], abs=1e-3)]
    assert [(shape["kind"], shape["label"]) for shape in trace[0]["shapes"]] == [("person", "worker")]


def test_a_trace_of_the_paper_shows_a_stride_a_turn_and_where_a_contact_was(yard, tmp_path):
    """The fourth forward begins at x = 9.65, and ends 1 cm before the crate's face less the body's radius."""
    quick(yard, tmp_path / "a", planner=planners.named("Ahead"), tasks="blocked", max_steps=4, record=False)
    quick(yard, tmp_path / "b", planner="greedy", start="2,9,-90", goal="12,9", max_steps=1, record=False)
    trace = {line["time"]: line for line in lines(tmp_path / "a", "yard-blocked-r1", "trace")}
    assert trace[1.0]["pose"] == [2 + 2.55 / 2, 3, 0]
    contacts = {time: line["contacts"] for time, line in trace.items() if "contacts" in line}
    assert contacts == {6.1: [{"kind": "structure", "label": "crate", "at": [9.69, 3]}]}
    assert lines(tmp_path / "b", "yard-custom-r1", "trace")[10]["pose"] == [2, 9, round(-math.pi / 4, 3)]
