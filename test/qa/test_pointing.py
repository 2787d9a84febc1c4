from dataclasses import replace

import pytest

from industrynav_ros.qa.records import Record
from industrynav_ros.qa.settings import Prompting
from industrynav_ros.qa.vlm import prompt_for, target_for
from support.model_runs import answer
from support.model_server import ModelServer, says
from support.small_questions import block, sided, submitted, write_questions

# In a frame of 96 x 54, their centres are at 9.5, 44.5 and 74.5 across, and at 24.5 down.
THREE = Record("a", "a.png", "Which of <mask><mask> is nearest to <mask>?", (block(5), block(40), block(70)))


def test_a_regions_number_follows_its_centre_and_the_prompt_does_not_depend_on_the_labels():
    labelled = replace(THREE, category="mcq", answer="1", freeform="[Region 1] is nearest to [Region 2].")
    prompts = {prompt_for(r, Prompting(wording="pointing", instructions=False)) for r in (THREE, labelled)}
    assert prompts == {"Which of x09 y45 #0 x46 y45 #1 is nearest to x77 y45 #2?"}


@pytest.mark.parametrize(
    ("category", "label", "freeform", "taught"),
    [
        ("mcq", "1", "[Region 1] is nearest to [Region 2], unlike [Region 0].", "x77 y45 x46 y45 #1"),
        ("mcq", "1", None, "x46 y45 #1"),
        ("mcq", "7", "It is [Region 7].", "#7"),
        ("count", 2, "The buffer is [Region 2]. It holds [Region 0] and [Region 1].", "x77 y45 2"),
        ("distance", 5.84, "[Region 2] is leftmost. [Region 2] is near [Region 0].", "x77 y45 x09 y45 05.8"),
        ("distance", 0.45, "[Region 30] is not in the question.", "00.45"),
        ("left_right", "left", "[Region 0] is left of [Region 1].", "left"),
        (None, 12.34, None, "12.3"),
    ],
)
def test_the_taught_reply_points_at_the_regions_that_the_label_uses(category, label, freeform, taught):
    record = replace(THREE, category=category, answer=label, freeform=freeform)
    assert target_for(record, reasoning=False, wording="pointing") == taught


def test_the_answer_is_what_follows_the_points_and_a_point_alone_is_none(tmp_path):
    write_questions(tmp_path, [sided(number) for number in range(4)])
    replies = ["x77 y45 x46 y45 #11", "x77 y45 x09 y45 05.8", "x77 y45 0", "x77 y45"]
    with ModelServer([says(reply) for reply in replies]) as server:
        answer(tmp_path, server, wording="pointing")
    assert sorted(value for _, value in submitted(tmp_path / "p.json")) == [0, 5.8, 11]
