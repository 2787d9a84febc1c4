"""The rules on replies, money and credentials hold on a robot as they do in `eval`."""

import pytest

from support.model_runs import FORWARD, LEFT
from support.model_server import ModelServer, says
from support.robots import FORBEARING, robot_run, stand_in
from support.runs import lines, needs_ros, stored

pytestmark = [pytest.mark.slow, needs_ros]


def test_a_robot_takes_no_step_from_a_draft_or_from_another_model(tmp_path):
    script = [
        says(f"One option is {FORWARD}, but", "abort", beside={"model": "eye-0613"}),
        says(LEFT, beside={"model": "eye-0613"}),
        says(FORWARD, beside={"model": "eye-1120"}),
    ]
    with stand_in() as robot, ModelServer(script) as server:
        words = ["--goal", "3,0", "--model", "m", "--base-url", f"{server.url}?jwt=swordfish", "--no-record"]
        words += ["--set", "safety.node_timeout=5", "--set", "max_steps=2"]
        with robot_run(tmp_path, *words, drivers=FORBEARING) as run:
            assert run.wait() == 2
        assert abs(robot.until_standing()["pose"][0]) < 0.01
    assert "eye-1120 answers now" in run.said
    out = tmp_path / "out"
    assert [step["action"] for step in lines(out, "robot-g1-r1")] == ["turn_left"]
    assert stored(out / "summary.json")["usage"]["cost"] == 0.003
    written = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    assert not any(b"swordfish" in text for text in (*written, run.said.encode()))
