"""Demonstrations, adapters and a policy of 0.2.0. The policy has the weights which that release shipped."""

import json
import re

import numpy as np
import pytest

from industrynav_ros import InputError, LearnedPlanner, generate_demos
from industrynav_ros.navigation.demos import commands
from industrynav_ros.navigation.demos.folder import DemoFolder
from industrynav_ros.navigation.protocol import Protocol
from support.damage import FORMAT1, edit_json
from support.runs import lines, quick

RECORDED = {"teacher": "bug", "image_size": 32, "max_steps": 3, "detours": 0.5}
RETRAINED = """
from industrynav_ros import LearnedPlanner

class Retrained(LearnedPlanner):
    weights = "policy.npz"
"""


def test_demonstrations_open_as_examples_with_their_images(stored_sample):
    examples = DemoFolder(stored_sample("demos")).examples()
    assert [json.loads(example.answer)["move"] for example in examples] == [1, 2, 2]
    (asked,) = examples[1].prompt
    assert asked["content"] == [
        {"type": "image"},
        {"type": "text", "text": "Goal: 2 ahead, 15 left.\nDone: left.\nFree."},
    ]
    assert [image.shape for example in examples for image in example.images()] == [(32, 32, 3)] * 3


def test_demonstrations_take_another_episode_and_keep_theirs(stored_sample, yard, monkeypatch):
    monkeypatch.setattr(commands, "training_world", lambda _: yard)  # A generated one takes seconds.
    folder = DemoFolder(stored_sample("demos"))
    before = folder.records.read_text()
    made = generate_demos(folder.path, episodes=2, prompt=str(folder.path / "prompt.j2"), **RECORDED)
    assert folder.records.read_text().startswith(before)
    assert (made.episodes, {line["episode"] for line in folder.lines()}) == (2, {0, 1})


def test_demonstrations_of_a_later_format_are_refused_by_name(stored_sample):
    edit_json((demos := stored_sample("demos")) / "demos.json", lambda stored: stored.update(format=99))
    with pytest.raises(InputError, match=r"demos\.json has format 99.*Upgrade"):
        generate_demos(demos, **RECORDED)


def test_a_policy_gets_the_inputs_that_it_learned_and_so_goes_round_a_crate(stored_sample, monkeypatch):
    """The chances are those that 0.2.0 gave. Another renderer's depth may move them a little."""
    monkeypatch.chdir(folder := stored_sample("policy"))
    (folder / "retrained.py").write_text(RETRAINED)
    dock = FORMAT1 / "run_folder" / "worlds" / "dock.yaml"
    run = quick(dock, "run", planner="retrained.py:Retrained", tasks=["blocked"], max_steps=8, record=False)
    steps = lines(run.out, "dock-blocked-r1")
    assert [step["action"] for step in steps] == [
        "forward",
        "turn_left",
        "forward",
        "turn_right",
        *["forward"] * 4,
    ]
    chances = [int(re.search(r"(\d+)%", step["reasoning"])[1]) for step in steps]
    assert chances == pytest.approx([100, 100, 100, 7, 100, 100, 100, 64], abs=3)


def test_a_policy_of_a_later_format_is_refused_by_name(stored_sample):
    class Later(LearnedPlanner):
        weights = stored_sample("policy") / "policy.npz"

    with np.load(Later.weights) as stored:
        arrays = dict(stored)
    assert arrays["format"] == 1
    np.savez(Later.weights, **arrays | {"format": 99})
    with pytest.raises(InputError, match=r"policy\.npz has format 99.*Upgrade"):
        Later.network_for(Protocol())
