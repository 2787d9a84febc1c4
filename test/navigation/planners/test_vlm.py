import math
from dataclasses import replace

import numpy as np
import pytest

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.control.intents import IntentStatus, Pixel
from industrynav_ros.core.errors import InputError, OutageError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.models import throttle
from industrynav_ros.models.backend import Reply
from industrynav_ros.navigation.planners.base import Decision, Observation, PlannerContext
from industrynav_ros.navigation.planners.prompt import Prompt
from industrynav_ros.navigation.planners.vlm import VlmPlanner
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import PastStep
from industrynav_ros.navigation.settings import Agent
from support.model_server import ModelServer, error, says
from support.model_setup import Models

PROTOCOL = Protocol(stride=2)
START, GOAL = Pose(0.0, 0.0, math.pi), Point(10.0, -6.0)
CAMERA, ABOVE = np.zeros((8, 8, 3), np.uint8), np.full((4, 8, 3), 200, np.uint8)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def planner(server):
    with Models(server.url) as models:

        def build(backend=None, **settings):
            backend = backend or models.backend(**settings)
            return VlmPlanner(PlannerContext(PROTOCOL, backend.settings, 0, models.episode(backend)))

        yield build


def observe(pose=START, history=(), top_down=ABOVE):
    depth, optics = np.ones((8, 8), np.float32), (PROTOCOL.intrinsics, PROTOCOL.mount)
    return Observation(len(history), pose, GOAL, CAMERA, depth, *optics, history, top_down)


def walk(driver):
    pose, history = START, ()
    while pose.distance_to(GOAL) > 0.1 and len(history) < 30:
        action = driver.decide(observe(pose, history)).action
        history += (PastStep(len(history), pose, action, Cause.PLANNER, Result.DONE),)
        side = 1 if action is Action.TURN_LEFT else -1
        pose = pose.moved(2) if action is Action.FORWARD else pose.turned(side * math.pi / 2)
    return history


def test_a_model_that_reads_the_prompt_reaches_the_goal_with_one_stateless_call_a_step(server, planner):
    steps = walk(planner())
    assert [step.action for step in steps].count(Action.FORWARD) == 8  # 10 m east and 6 m south
    assert [len(request.body["messages"]) for request in server.requests] == [1] * len(steps)


def test_the_steps_are_the_same_when_30_percent_of_calls_fail(server, planner, monkeypatch):
    monkeypatch.setattr(throttle, "FIRST_BACKOFF", 0.001)
    clean = walk(planner())
    server.fail_rate = 0.3
    assert walk(planner()) == clean
    assert any(request.failed for request in server.requests)


def test_the_camera_and_the_view_from_above_are_sent_as_set(server, planner):
    for image, top_down in [(True, False), (False, True), (True, True), (False, False)]:
        planner(image=image, top_down=top_down).decide(observe())
    camera, above, both, neither = (request.images for request in server.requests)
    assert (both, len(set(both)), neither) == (camera + above, 2, [])


def test_a_plain_reply_in_the_wrong_form_is_not_paid_for_twice(server, planner):
    server.script = [says("<think>Action: stop</think>{'reasoning': 'Open', 'action': 'Move Forward',}")]
    assert planner().decide(observe()).action is Action.FORWARD
    assert len(server.requests) == 1


def test_an_unreadable_reply_is_asked_for_once_more_with_the_format_and_the_image(server, planner):
    server.script = [says("Hmm."), says('{"action": "turn_right"}')]
    assert planner().decide(observe()).action is Action.TURN_RIGHT
    first, second = server.requests
    assert second.text.removeprefix(first.text).endswith("one of: forward, turn_left, turn_right, stop.")
    assert second.images == first.images


def test_two_unreadable_replies_give_no_action(server, planner):
    server.otherwise = says("I would rather not go forward.")
    assert planner().decide(observe()) == Decision(None, reply="I would rather not go forward.")
    assert len(server.requests) == 2


def test_a_failed_call_is_never_turned_into_an_action(server, planner):
    server.script = [says("Hmm."), error(503, '{"action": "stop"}')]
    with pytest.raises(OutageError):
        planner(retries=0).decide(observe())


def test_a_local_model_takes_the_likeliest_action_and_says_so(planner):
    class Weighing:
        settings = Agent(model="local:any")

        def complete(self, request):
            odds = dict(zip(request.choices, (0.1, 0.2, 0.6, 0.1), strict=True))
            return Reply(max(odds, key=odds.get), probabilities=odds)

    decision = planner(Weighing()).decide(observe())
    assert decision.action is Action.TURN_RIGHT
    assert "likelihood" in decision.reasoning
    assert "forward 0.100, turn_left 0.200, turn_right 0.600, stop 0.100" in decision.reasoning


@pytest.mark.parametrize(
    ("liked", "intent"), [('{"pixel":', Pixel(0.7, 0.55)), ('{"action":', Action.TURN_RIGHT)]
)
def test_in_continuous_time_a_local_model_chooses_the_kind_of_answer_and_then_the_answer(
    server, liked, intent
):
    class Weighing:
        settings = Agent(model="local:any")

        def complete(self, request):
            odds = {c: 0.6 if c == liked or "0.7" in c or "right" in c else 0.1 for c in request.choices}
            return Reply(max(odds, key=odds.get), probabilities=odds)

    with Models(server.url) as models:
        context = PlannerContext(
            Protocol(preset="industrial"), Weighing.settings, 0, models.episode(Weighing())
        )
        decision = VlmPlanner(context).decide(observe())
    assert decision.action == intent
    assert "0.600" in decision.reasoning


@pytest.mark.parametrize(
    ("goal", "told"),
    [
        (
            Point(-8.0, -4.0),
            "27 degrees to the left: 8 m ahead and 4 m to the left.\nThat direction is at u = 0.25 ",
        ),
        (
            Point(3.0, 4.0),
            "127 degrees to the right: 3 m behind and 4 m to the right.\nThat direction is outside",
        ),
    ],
)
def test_the_prompt_that_points_tells_where_the_goal_is_and_why_an_intent_was_refused(goal, told):
    """The robot faces west, so south is to its left."""
    refused = PastStep(0, START, Pixel(512, 600), Cause.PLANNER, Result.BLOCKED, IntentStatus.OUTSIDE_IMAGE)
    seen = replace(observe(history=(refused,)), goal=goal)
    text = Prompt(Agent(), Protocol(preset="industrial")).render(seen)
    assert told in text
    assert '{"pixel": [512, 600]} -> It was refused, as it lies outside the image.' in text
    blind = Prompt(Agent(image=False), Protocol(preset="industrial")).render(replace(seen, history=()))
    assert ("waypoint" in blind, "pixel" in blind) == (True, False)


def test_a_missing_model_or_view_is_bad_input(planner):
    with pytest.raises(InputError, match="--model"):
        VlmPlanner(PlannerContext(PROTOCOL, Agent(planner="vlm"), 0))
    with pytest.raises(InputError, match="no top-down view"):
        planner(top_down=True).decide(observe(top_down=None))
