import hashlib

import numpy as np
import pytest

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.resources import shipped
from industrynav_ros.navigation.plan import plan_rows
from industrynav_ros.navigation.planners.base import Observation
from industrynav_ros.navigation.planners.prompt import Prompt, check_prompt
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.settings import Agent, Settings
from support.blocks import INTRINSICS, MOUNT, THREE, depth_of


def prompt(blocks=THREE, **settings):
    rgb = np.zeros((240, 320, 3), np.uint8)
    seen = Observation(0, Pose(1, 2, 3), Point(9, 9), rgb, depth_of(blocks), INTRINSICS, MOUNT, ())
    return Prompt(Agent(**settings), Protocol()).render(seen)


def test_grounding_adds_one_paragraph_before_the_last():
    *before, added, last = prompt(grounded=True).split("\n\n")
    assert "\n\n".join([*before, last]) == prompt()
    lines = added.splitlines()[1:]
    assert len(lines) == 3
    assert lines[0].endswith("4.3 m away, 4 m ahead, from 2.5 m left to 1.5 m left")
    assert lines[1] == "- Region 1: box (42, 57, 57, 74), 2 m away, 2 m ahead, from 0.3 m left to 0.3 m right"
    assert "finds nothing" in prompt((), grounded=True)


def test_a_template_may_list_the_regions_itself(tmp_path):
    (path := tmp_path / "own.j2").write_text(
        "{% for region in regions %}{{ region.distance }} {% endfor %}Go."
    )
    assert prompt(grounded=True, prompt=str(path)) == "4.3 2.0 6.5 Go."
    assert prompt(prompt=str(path)) == "Go."
    path.write_text("{% for region in regions %}{{ region.range }}{% endfor %}Go.")
    with pytest.raises(InputError, match="line 1"):
        check_prompt(Agent(grounded=True, prompt=str(path)))


def test_a_grounded_row_is_tagged_and_only_its_hash_differs():
    plain, grounded = (plan_rows(Settings(model="m", grounded=on))[0] for on in (False, True))
    assert (
        plain.hashes["prompt"] == hashlib.sha256((shipped("config") / "prompt.j2").read_bytes()).hexdigest()
    )
    assert grounded.hashes["prompt"] != plain.hashes["prompt"]
    assert (plain.tags, grounded.tags) == ((), ("grounded",))
