import math
import re

import numpy as np
import pytest

from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation.planners.base import Observation
from industrynav_ros.navigation.planners.prompt import Prompt, check_prompt, prompt_source
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import PastStep
from industrynav_ros.navigation.settings import Agent

PAPER = Protocol()


def past(step, cause=Cause.PLANNER, result=Result.DONE):
    action = Action.FORWARD if cause is Cause.PLANNER else Action.STOP
    return PastStep(step, Pose(13.0 - step, 6.0, math.pi), action, cause, result)


def prompt(yaw_deg=90, steps=(), protocol=PAPER, **settings):
    pose, goal = Pose(10.0, 2.0, math.radians(yaw_deg)), Point(13.0, 6.0)
    rgb, depth = np.zeros((2, 2, 3), np.uint8), np.ones((2, 2), np.float32)
    seen = Observation(len(steps), pose, goal, rgb, depth, PAPER.intrinsics, PAPER.mount, tuple(steps))
    return Prompt(Agent(**settings), protocol).render(seen)


def test_the_parts_come_in_the_papers_order():
    text = prompt(steps=[past(0)])
    parts = ["You drive", "0 faces west", "Position: (10, 2)", "Goal: (13, 6)", "goal: 5 m", "Heading: 90"]
    parts += [
        "step 1: at (13, 6), heading 0, action forward, distance 0 m",
        "At heading 0:",
        "1. ",
        '"action"',
    ]
    assert re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


@pytest.mark.parametrize(("yaw_deg", "heading"), [(180, 0), (-180, 0), (-179.99, 0), (0, 180), (-90, 270)])
def test_the_heading_is_on_the_papers_compass(yaw_deg, heading):
    assert f"Heading: {heading}\n" in prompt(yaw_deg)


def test_the_table_gives_each_actions_effect_at_each_heading():
    rows = re.findall(r"At heading (\S+): .* by (\S+) and y by (\S+); .* (\d+); .* (\d+)\.", prompt())
    assert rows == [
        ("0", "-2.55", "0", "270", "90"),
        ("90", "0", "+2.55", "0", "180"),
        ("180", "+2.55", "0", "90", "270"),
        ("270", "0", "-2.55", "180", "0"),
    ]


def test_the_table_follows_the_real_yaw_stride_and_turn():
    text = prompt(30, protocol=Protocol(stride=2, turn_deg=45))
    row = "At heading 150: forward changes x by +1.73 and y by +1; turn_left gives heading 105; turn_right"
    assert f"{row} gives heading 195." in text
    assert text.count("At heading") == 8


def test_small_turns_do_not_flood_the_table():
    text = prompt(protocol=Protocol(turn_deg=1))
    assert re.findall(r"At heading (\d+)", text) == [str(heading) for heading in range(84, 97)]


@pytest.mark.parametrize(("length", "first"), [(10, 6), (3, 13), (99, 1), (0, 16)])
def test_history_lists_the_latest_steps_oldest_first(length, first):
    text = prompt(steps=[past(step) for step in range(15)], history=length)
    assert re.findall(r"- step (\d+):", text) == [str(step) for step in range(first, 16)]


def test_a_collision_is_not_flagged():
    assert prompt(steps=[past(0, result=Result.BLOCKED)]) == prompt(steps=[past(0)])


def test_a_veto_is_told_even_with_no_history_and_the_shield_is_otherwise_never_named():
    assert "shield vetoed your last" in prompt(steps=[past(0, Cause.VETO)], history=0)
    assert "action forward (vetoed by the shield" in prompt(steps=[past(0, Cause.VETO), past(1)])
    assert "shield" not in prompt(steps=[past(0), past(1, Cause.INVALID)])


def test_the_text_speaks_only_of_images_that_are_sent():
    assert not re.search("image|camera", prompt(image=False))
    assert "from above" not in prompt()
    assert "The second image shows the warehouse from above" in prompt(top_down=True)
    assert "The image shows the warehouse from above" in prompt(top_down=True, image=False)


def test_the_meaning_of_stop_follows_the_protocol():
    assert "stop stands still" in prompt()
    assert "stop ends the episode" in prompt(protocol=Protocol(stop_is_final=True))


def test_a_users_template_replaces_ours_whatever_editor_saved_it(tmp_path):
    path = tmp_path / "mine.j2"
    path.write_bytes("{% set gap = goal_x - x %}\r\n<Δx> {{ gap | signed }}\r\n".encode("utf-8-sig"))
    check_prompt(Agent(prompt=str(path)))
    assert prompt(prompt=str(path)) == "<Δx> +3"
    assert prompt_source(Agent(prompt=str(path))).startswith("{% set gap")


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("Go.\n{% if x %}", r", line 2: this is not valid Jinja"),
        ("Go.\n{{ x | shout }}", r", line 2: .*shout"),
        ("Go.\n\n{% if step > 60 %}{{ headng }}{% endif %}", r", line 3: .*Did you mean 'heading'"),
        ("Go.\n{% for past in history %}\n{{ past.bumped }}{% endfor %}", r", line 3: .*bumped"),
        ("Go.\n{{ 1 / (step - 1) }}", r", line 2: .*division by zero"),
        ("Go.\n{{ x.__class__.__mro__ }}", r", line 2: .*unsafe"),
        ("Go.\n{% include 'other.j2' %}", r", line 2: the template failed"),
        ("{# nothing #}", " gives an empty prompt"),
    ],
)
def test_a_broken_template_is_named_with_its_line_before_a_run(tmp_path, source, told):
    (tmp_path / "mine.j2").write_text(source)
    with pytest.raises(InputError, match=rf"mine\.j2{told}"):
        check_prompt(Agent(prompt=str(tmp_path / "mine.j2")))


def test_a_missing_template_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.j2"):
        check_prompt(Agent(prompt=str(tmp_path / "absent.j2")))
