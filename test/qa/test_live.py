import math

import pytest

from industrynav_ros.control.regions import find_regions
from industrynav_ros.core.errors import InputError
from industrynav_ros.qa.live import Question, answer_by_geometry, read_question
from support.blocks import INTRINSICS, MOUNT, THREE, depth_of

REGIONS = find_regions(depth_of(THREE), INTRINSICS, MOUNT)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("How far is region 0 from region 2?", pytest.approx(math.hypot(2, 5), rel=0.1)),
        ("How far away is region 1?", pytest.approx(2, abs=0.02)),
        ("How far is the nearest obstacle?", pytest.approx(2, abs=0.02)),
        ("Is Region 2 left or right of Region 1?", "right"),
        ("Which of regions 2, 0 and 1 is nearest to the camera?", 1),
        ("Which is closer, region 2 or region 0?", 0),
        ("Which region is closest to region 0?", 1),
        ("Which is the rightmost?", 2),
        ("How many things are left of region 2?", 2),
    ],
)
def test_regions_are_named_and_answered_by_their_live_numbers(question, expected):
    answer = answer_by_geometry(question, REGIONS)
    assert (answer.value, answer.review) == (expected, False)


@pytest.mark.parametrize(
    ("question", "of_two", "of_one"),
    [
        ("How far is the nearest obstacle?", 2.0, 2.0),
        ("How far is the farthest object?", 6.5, 2.0),
        ("Which object is nearest?", 0, 0),
        ("Which is the rightmost?", 1, 0),
        ("How many objects are there?", 2, 1),
        ("How far away is region 0?", 2.0, 2.0),
    ],
)
def test_a_frame_with_one_or_two_regions_is_no_special_case(question, of_two, of_one):
    for regions, expected in ((REGIONS[1:], of_two), (REGIONS[1:2], of_one)):
        answer = answer_by_geometry(question, regions)
        assert (answer.value, answer.review) == (pytest.approx(expected, abs=0.05), False)


@pytest.mark.parametrize("word", ["people", "pallets"])
def test_a_class_cannot_be_told_from_depth_and_is_flagged(word):
    answer = answer_by_geometry(f"How many {word} are there?", REGIONS)
    assert answer.review
    assert word in answer.steps[-1]


@pytest.mark.parametrize(
    ("question", "regions", "message"),
    [
        ("What colour is region 0?", REGIONS, "not understood"),
        ("nearest regions 1 and 2", REGIONS, "not understood"),
        ("Hello", REGIONS, "not understood"),
        ("How far is region 7?", REGIONS, "regions 0 to 2"),
        ("Which is closest to region 0?", REGIONS[:1], "the only one"),
        ("Which is nearest?", [], "shows nothing"),
    ],
)
def test_what_has_no_answer_is_refused(question, regions, message):
    with pytest.raises(InputError, match=message):
        answer_by_geometry(question, regions)


def test_a_question_is_words_or_json():
    assert read_question(" Why? ") == Question("Why?")
    assert read_question('{"question": "Why?", "stamp": "12"}') == Question("Why?", 12)
    for bad in ("", "{", '{"question": 3}', '{"question": "a", "stamp": []}', "a" * 2001, "Is <mask> near?"):
        with pytest.raises(InputError):
            read_question(bad)
