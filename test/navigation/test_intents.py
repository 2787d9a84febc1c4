import math

import pytest

from industrynav_ros import Action, Pixel, Waypoint
from industrynav_ros.models.backend import Reply
from industrynav_ros.navigation.intents import action_text, read_action
from industrynav_ros.navigation.planners.replies import read_intent


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ('{"waypoint": [3, -1.5]}', Waypoint(3, -1.5)),
        ('{"Pixel": [0.5, 0.7], "stamp": 4}', Pixel(0.5, 0.7)),
        (" Forward ", Action.FORWARD),
        ('{"action": "stop", "pixel": [0.5, 0.7]}', Action.STOP),
        ('{"pixel": [0.5, 0.7], "waypoint": [1, 1]}', None),
        ('{"pixel": [0.5]}', None),
        ('{"pixel": ["0.5", true]}', None),
        ('{"waypoint": {"ahead": 1, "left": 2}}', None),
        ("[" * 50_000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_a_message_on_cmd_action_means(text, intent):
    assert read_action(text).action == intent


@pytest.mark.parametrize("number", ["NaN", "-Infinity", "null", "1e300"])
def test_a_number_that_is_not_finite_is_read_as_nan_so_that_it_can_be_reported(number):
    waypoint = read_action(f'{{"waypoint": [{number}, 2]}}').action
    assert math.isnan(waypoint.ahead)
    assert action_text(waypoint, 7) == '{"waypoint": [null, 2.0], "stamp": 7}'


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ('{"reasoning": "Free floor.", "pixel": [0.4, 0.6]}', Pixel(0.4, 0.6)),
        ('```json\n{"waypoint": [4, -1]}\n```', Waypoint(4, -1)),
        ('{"action": "forward", "pixel": [0.4, 0.6]}', Pixel(0.4, 0.6)),
        ('{"action": "turn_left", "pixel": null}', Action.TURN_LEFT),
        ('{"action": "stop", "pixel": [0.4, 0.6]}', Action.STOP),
        ('{"pixel": [0.1, 0.6]} No, a person is there. {"pixel": [0.8, 0.6]}', Pixel(0.8, 0.6)),
        ('{"pixel": [0.1, 0.6]}\nNo, a wall.\nAction: turn right', Action.TURN_RIGHT),
        ('{"action": "stop"} Or rather {"pixel": [0.8, 0.6]}', Pixel(0.8, 0.6)),
        ("{'reasoning': 'Free.', 'pixel': (.4, 0.6),}", Pixel(0.4, 0.6)),
        ("The aisle is free.\n**Pixel:** [0.4, 0.6]", Pixel(0.4, 0.6)),
        ('{"pixel": [512, 600]}', Pixel(512, 600)),
        ("turn_left", Action.TURN_LEFT),
        ('{"pixel": [0.4, 0.6, 0.1]}', None),
        ('{"action": "forward", "pixel": "the aisle"}', None),
        ('[{"pixel": [0.4, 0.6]}, {"pixel": [0.5, 0.6]}]', None),
        ('{"pixel": [<u>, <v>]}', None),
    ],
)
def test_what_a_models_reply_points_at(text, intent):
    decision = read_intent(Reply(text))
    assert (decision and decision.action) == intent


@pytest.mark.parametrize("text", ['{"pixel": [0.1, 0.6]} But then again', "Perhaps pixel: [0.1, 0.6]"])
def test_a_point_in_a_reply_that_was_cut_short_may_be_a_draft(text):
    assert read_intent(Reply(text, finish_reason="length")) is None
