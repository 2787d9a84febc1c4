import pytest

from industrynav_ros.city.embodied.asking import read_action
from industrynav_ros.city.embodied.cases import Turn
from industrynav_ros.city.embodied.exact import is_right
from industrynav_ros.models.backend import Reply


def turn(**exact):
    return Turn(ask="?", references="-", **exact)


THREE = turn(category="counting", answer=3)
NONE = turn(category="counting", answer="0")
FAR = turn(category="distance", answer=25, tolerance=0.2)
AHEAD = turn(answer="ahead", options=["ahead", "behind", "left", "right"])
BUS = turn(answer="bus stop", options=["bus stop", "red car"])
CAFE = turn(answer="Café Ursula")
JUDGED = [
    (THREE, ["3", "**Three.**", "I see three cars within 20 metres.", "In image 2 there are 3."], True),
    (THREE, ["Two are left and one is right.\nAnswer: 3", "Let me look. There are three."], True),
    (THREE, ["4", "13", "3.5", "3 or 4", "2-3 cars", "thirty-three", "3 metres", "Several.", ""], False),
    (NONE, ["There are no cars.", "None.", "zero"], True),
    (
        FAR,
        ["20 m", "About thirty meters.", "The nearest one is 25m away.", "22 to 28 metres", "80 feet"],
        True,
    ),
    (FAR, ["19.9 m", "31", "25 km", "10 to 40 metres", "Far away."], False),
    (AHEAD, ["It is right in front of me.", "Ahead, not behind.", "In the left view it looks ahead."], True),
    (AHEAD, ["On my right.", "Ahead or left.", "It is not ahead.", "ahead, behind, left, right"], False),
    (BUS, ["The bus stop is closer than the red car.", "The red car is farther than the bus stop."], True),
    (BUS, ["The red car is closer than the bus stop.", "The bus stop or the red car."], False),
    (CAFE, ["1. Walk to CAFE URSULA. 2. Order."], True),
    (CAFE, ["Walk to the cafe.", "Cafe Ursulas"], False),
    (turn(answer=True, options=[True, False]), ["Yes, there is."], True),
    (turn(), ["Anything."], None),
]


@pytest.mark.parametrize(("asked", "replies", "verdict"), JUDGED)
def test_a_reply_is_right_only_if_it_commits_to_the_answer(asked, replies, verdict):
    assert {reply: is_right(asked, reply) for reply in replies} == dict.fromkeys(replies, verdict)


def test_an_action_is_read_only_where_the_reply_names_one():
    actions = {
        "The bank is on my left.\n**Action:** turn_right": "right",
        '{"reasoning": "No need to stop.", "action": "move up"}': "up",
        "Stop.": "stop",
        "The bank is on my left": None,
        "Action: upward or left": None,
    }
    assert {text: read_action(Reply(text)) for text in actions} == actions
