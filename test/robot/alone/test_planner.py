"""A planner without a run."""

from contextlib import closing

import numpy as np
import pytest

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.control.intents import IntentStatus, Waypoint
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Frame
from industrynav_ros.navigation.payloads import Stamps
from industrynav_ros.robot.alone.goals import PlacedGoal
from industrynav_ros.robot.alone.planner import Outcome, Planning, read_outcome
from industrynav_ros.robot.alone.settings import PlannerParameters
from support.model_server import COST, ModelServer
from support.publishers import floor_and_wall

START = Pose(0, 0, 0)
LENS = Intrinsics(64, 48, 40, 40, 31.5, 23.5)
FRAME = Frame(START, np.zeros((48, 64, 3), np.uint8), floor_and_wall(64, 48, 40, 0.5, wall=20), LENS)


def pursue(planning, name="g1"):
    return closing(planning.pursue(PlacedGoal(name, "odom", Point(8, 0)), START, Mount(z=0.5)))


def decide(pursuit):
    return pursuit.decide(FRAME, Stamps(1, 1, 1), 0.0)


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (" Blocked\n", Outcome(Result.BLOCKED)),
        ("ok", Outcome(Result.DONE)),
        ('{"result": [], "stamp": "soon", "drive": 3}', Outcome(Result.DONE)),
        ('{"result": "halted", "stamp": 7}', Outcome(Result.HALTED, None, 7)),
        ('{"status": "unreachable"}', Outcome(Result.BLOCKED, IntentStatus.UNREACHABLE)),
        ('{"result": "done", "drive": {"status": "driving"}}', Outcome(Result.DONE, IntentStatus.DRIVING)),
    ],
)
def test_a_result_is_a_word_or_json(text, outcome):
    assert read_outcome(text) == outcome


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"planner": "oracle"}, "oracle works only in a run"),
        ({"planner": "external"}, "external works only in a run"),
        ({"planner": "vlm"}, "needs a model"),
        ({"model": "m", "base_url": "http://127.0.0.1/v1", "cost_limit": 1}, "needs the prices"),
    ],
)
def test_what_cannot_drive_alone_is_refused_at_the_start(parameters, words, tmp_path):
    with pytest.raises(InputError, match=words):
        Planning(PlannerParameters(**parameters), tmp_path)


@pytest.mark.parametrize(("preset", "kind"), [("paper", Action), ("industrial", Waypoint)])
def test_the_default_planner_asks_no_model_and_gives_what_its_preset_drives(preset, kind, tmp_path):
    with pursue(Planning(PlannerParameters(preset=preset), tmp_path)) as pursuit:
        first = decide(pursuit)
        pursuit.note(first.action, START, START, None)
        answers = [first, decide(pursuit)]
    assert [(type(answer.action), answer.usage.calls) for answer in answers] == [(kind, 0)] * 2


def test_without_a_result_odometry_tells_that_a_forward_was_blocked(tmp_path):
    planning, actions = Planning(PlannerParameters(planner="blind"), tmp_path), []
    for name, outcome in (("g1", None), ("g2", Outcome(Result.DONE))):
        with pursue(planning, name) as pursuit:
            pursuit.note(decide(pursuit).action, START, START, outcome)
            actions.append(decide(pursuit).action)
    assert [action is Action.FORWARD for action in actions] == [False, True]


@pytest.mark.slow
def test_the_cost_limit_holds_over_all_goals_and_no_journal_is_left(tmp_path):
    with ModelServer() as server:
        prices = {"input_price": 0.01, "output_price": 0.01, "cost_limit": 2.5 * COST}
        planning, answers = (
            Planning(PlannerParameters(model="m", base_url=server.url, **prices), tmp_path),
            [],
        )
        with closing(planning.backends):
            for name in ("g1", "g2", "g3"):
                with pursue(planning, name) as pursuit:
                    answers += [decide(pursuit), decide(pursuit)]
    assert [answer.status for answer in answers] == ["action"] * 3 + ["outage"] * 3
    assert "cost limit" in answers[-1].error
    assert (len(server.requests), list(tmp_path.iterdir())) == (3, [])
