import pytest

from industrynav_ros.qa.records import read_records
from industrynav_ros.qa.scoring import is_right
from industrynav_ros.qa.vlm import extract

SHORT = "In short, the normalized answer is"


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        (f"They are far apart. {SHORT} 9.81.", 9.81),
        (f"{SHORT} 9.81 meters", 9.81),
        ("Region 0 is on the right. In short the normalized answer is \u201cleft\u201d.", "left"),
        (f"{SHORT} **Four**.", 4),
        (f"{SHORT}: [Region 12]", 12),
        (f"{SHORT} 2. No, wait. {SHORT.upper()} 3!", 3),
        (f"{SHORT} `right`\nI hope that this helps.", "right"),
        (" Left.", "left"),
        ("4.0", 4),
        ("The shelf on the right is [Region 3]. It is 6.5 m from [Region 0].", 6.5),
        ("The shelf on the left is [Region 3]. Its buffer [Region 1] holds exactly three pallets.", 3),
        ("The pallet [Region 0] is to the left of the pallet [Region 1].", "left"),
        ("The pallet [Region 1] is to the left of the pallet [Region 0].", "right"),
    ],
)
def test_a_plain_answer_is_read(reply, value):
    answer = extract(reply)
    assert (answer.value, answer.review) == (value, False)


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Yes.",
        "I cannot tell from this picture.",
        f"{SHORT} X",
        f"{SHORT} left or right.",
        f"{SHORT} 3 or 4.",
        f"{SHORT} 3-4 m.",
        f"{SHORT} 250 cm.",
        f"{SHORT} 9,81.",
        f"{SHORT} {'9' * 3000}",
        "Region 0 isn't to the left of Region 1.",
        "It is between 3 m and 5 m away.",
        "The pallet (139.2, 160.0, 160.6, 205.8) is blue.",
    ],
)
def test_anything_else_is_flagged_and_not_guessed(reply):
    answer = extract(reply)
    assert (answer.value, answer.review) == (None, True)


def test_a_reply_that_was_cut_is_trusted_only_up_to_a_finished_answer():
    assert extract("The nearest is 3 m", cut=True).value is None
    assert extract(f"{SHORT} 1", cut=True).review
    assert not extract(f"{SHORT} 1. This is because", cut=True).review


def test_the_data_sets_own_sentences_are_read_rightly_or_flagged(test_data):
    records = list(read_records(test_data / "warehouse-qa/records.json"))
    trusted = [(r, answer.value) for r in records if not (answer := extract(r.freeform)).review]
    assert [r.id for r, _ in trusted] == [r.id for r in records if r.category != "mcq"]
    assert all(is_right(r.category, r.answer, value) for r, value in trusted)
