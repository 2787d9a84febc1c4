"""References in a street whose things stand at known places. The agent is at the origin, facing east."""

import math
from contextlib import closing

import pytest

from industrynav_ros.city.embodied.generate.paragraphs import PLAN_FAMILIES, describe
from industrynav_ros.city.embodied.generate.questions import DIALOGUE_FAMILIES, QUESTION_FAMILIES
from industrynav_ros.city.embodied.generate.routes import RouteLeg, beside
from industrynav_ros.city.embodied.generate.scene import NamedThings
from industrynav_ros.city.embodied.generate.visibility import Panorama
from industrynav_ros.city.embodied.views import Eye
from industrynav_ros.render.renderer import Renderer
from support.embodied_cases import street

WHICH_SIDE = "ahead of you, behind you, on your left or on your right?"


@pytest.fixture(scope="module")
def stage():
    world = street()
    with closing(Renderer(world)) as renderer:
        yield world, renderer


@pytest.fixture(scope="module")
def scene(stage):
    return NamedThings(Panorama(*stage, Eye(0, 0, 3.5, 0), 0))


@pytest.fixture(scope="module")
def answers(scene):
    return {turn.ask: turn.answer for family in QUESTION_FAMILIES for turn in family(scene)}


def test_answers_are_those_of_the_layout(answers):
    expected = {
        "About how many metres away is the blue building?": pytest.approx(12, abs=1.1),
        "About how many metres away is the red building?": pytest.approx(35, abs=0.5),
        f"Is the sign of Oak Bakery {WHICH_SIDE}": "left",
        f"Is the red building {WHICH_SIDE}": "right",
        "Which is closer to you, the red building or the blue building?": "blue building",
        "How many benches can you see in the rear view?": 2,
        "How many benches can you see within 15 metres of you?": 2,
        "How many cars and vans can you see in the forward view?": 1,
    }
    assert {ask: answers.get(ask) for ask in expected} == expected


def test_nothing_hidden_or_ambiguous_is_asked_about(answers):
    asked = " ".join(answers)
    for words in (
        "Back Bank",
        "green car",
        "the bench",
        "the nearest bench",
        "benches can you see within 30",
    ):
        assert words not in asked


def test_sides_turn_with_the_agent(stage):
    north = NamedThings(Panorama(*stage, Eye(0, 0, 3.5, math.pi / 2), 0))
    (sentences,) = describe(north)
    assert sentences.references == (
        (
            "I am in a town, over the pavement beside a street. "
            "Ahead of me I can see a blue building and the sign of Oak Bakery. On my left I can see benches. "
            "Behind me I can see a red building. On my right I can see a yellow car."
        ),
    )


def test_a_dialogue_and_a_plan_lead_to_the_shop_in_view(scene):
    (dialogue,) = DIALOGUE_FAMILIES[2](scene)
    assert [turn.answer for turn in dialogue] == ["Oak Bakery", "left", 12]
    (plan,) = PLAN_FAMILIES[0](scene)
    assert plan.references == (
        (
            "1. Turn left, towards Oak Bakery, which is about 12 metres away. "
            "2. Wait for a gap in the traffic, and cross the street. "
            "3. Walk to Oak Bakery. 4. Go in and buy a loaf."
        ),
    )


def test_a_leg_ends_only_beside_a_landmark_that_is_seen_from_there(stage):
    def landmarks(x, y, yaw):
        return list(beside(RouteLeg(Panorama(*stage, Eye(x, y, 9, yaw), 0, ("left", "right")), 40)))

    assert landmarks(2, -3, math.pi)[:2] == [
        "the sign of Oak Bakery is on your right",
        "you are level with the middle of the blue building on your right",
    ]
    assert landmarks(-20, 0, 0) == []
    assert "Oak Bakery" not in " ".join(landmarks(0, 34, 0))
