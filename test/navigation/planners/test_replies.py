import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from industrynav_ros.control.actions import Action
from industrynav_ros.models.backend import Reply
from industrynav_ros.navigation.planners.replies import read_decision

LEFT = '{"reasoning": "A rack.", "action": "turn_left"}'
DRAFT = '{"reasoning": "Clear?", "action": "forward"}'


def action_in(text, finish_reason="stop"):
    decision = read_decision(Reply(text, finish_reason=finish_reason))
    return decision and decision.action


@pytest.mark.parametrize(
    "text",
    [
        LEFT,
        f"```json\n{LEFT}\n```",
        f"Here is my answer: {LEFT} I hope that going forward later works.",
        f"First I thought {DRAFT}, but no.\n\nFinal: {LEFT}",
        f'Draft: "action": "stop"\n{LEFT}',
        f"[{LEFT}]",
        f'{{"response": {LEFT}}}',
        '{"Reasoning": "A rack.", "Action": "TURN_LEFT"}',
        '{"reasoning": "A rack.", "action": "turn_left", "rejected": [{"action": "forward"}]}',
        '{"reasoning": "A rack.", "action": "turn_left",}',
        '{"reasoning": "A rack.", "action": "turn_left"',
        '{"reasoning": "A rack." "action": "turn_left"}',
        "{'reasoning': 'A rack.', 'action': 'turn_left'}",
        "{reasoning: A rack., action: turn_left}",
        "{“reasoning”: “A rack.”, “action”: “turn_left”}",
        "Reasoning: A rack.\nAction: turn_left",
        "**Reasoning:** A rack.\n\n**Action:** Turn left.",
        f"{DRAFT}\nNo, wait.\n{{'reasoning': 'A rack.', 'action': 'turn_left'}}",
    ],
)
def test_the_final_answer_is_read_from_json_fences_prose_and_near_json(text):
    decision = read_decision(Reply(text))
    assert (decision.action, decision.reasoning, decision.reply) == (Action.TURN_LEFT, "A rack.", text)


@pytest.mark.parametrize(
    "text",
    [
        '{"reasoning": "The "big" rack\nis near", "action": "turn_left"}',
        '{"action": "turn_left", "reasoning": "Not {\\"action\\": \\"stop\\"}"}',
        "{'action': 'turn_left', 'reasoning': 'My last action: forward, was blocked'}",
        "{'action': 'turn_left', 'reasoning': 'It failed. Action: forward'}",
        "{action: turn_left, reasoning: a rack}",
        "Action: forward. No, a rack. Action: turn_left",
        '{"action": "turn_left" // not forward\n}',
        '{"action": ["turn_left"]}',
        '{"action": {"name": "turn_left"}}',
        json.dumps(LEFT),
        "<action>turn_left</action>",
        "<answer>turn_left</answer>",
        "<|begin_of_box|>turn_left<|end_of_box|>",
        f"{LEFT}\nNext action: forward",
        f"{LEFT}\nIf that is clear, action: forward",
        "Final answer: turn left",
        "turn_left",
        "```\nTurn left.\n```",
    ],
)
def test_whatever_is_plain_is_accepted(text):
    assert action_in(text) is Action.TURN_LEFT


@pytest.mark.parametrize(
    ("spelling", "action"),
    [
        ("Turn Left", Action.TURN_LEFT),
        ("turn-left", Action.TURN_LEFT),
        ("left", Action.TURN_LEFT),
        ("TurnRight", Action.TURN_RIGHT),
        ("turn right 90°", Action.TURN_RIGHT),
        ("move forward", Action.FORWARD),
        ("GO_STRAIGHT", Action.FORWARD),
        ("<forward>", Action.FORWARD),
        (" Stop. ", Action.STOP),
    ],
)
def test_an_action_may_be_spelt_in_many_ways(spelling, action):
    assert action_in(json.dumps({"action": spelling})) is action


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I cannot go forward.",
        "Left or right would both do.",
        '{"reasoning": "I should go forward."}',
        '{"action": "backward"}',
        '{"action": "do not stop"}',
        '{"action": "不 stop"}',
        '{"action": "turn"}',
        '{"action": null}',
        '{"action": 1}',
        '{"action": "turn_left, forward"}',
        '{"action": ["turn_left", "forward"]}',
        '{"action": "<forward, turn_left, turn_right or stop>"}',
        '{"action": "forward" or "stop"}',
        '{"previous_action": "forward"}',
        "Action: forward is blocked",
        "My last action: forward",
        f"[{LEFT}, {DRAFT}]",
        f'{DRAFT} On reflection: {{"action": "jump"}}',
        f'{DRAFT} On reflection: {{"action": "turn_',
    ],
)
def test_nothing_is_guessed(text):
    assert action_in(text) is None


def test_a_cut_reply_counts_only_if_it_ends_with_a_whole_answer():
    assert action_in(f"```json\n{LEFT}\n```\n\n", "length") is Action.TURN_LEFT
    assert action_in(f"Perhaps {DRAFT}, but the rack", "length") is None
    assert action_in("Action: forward", "length") is None


def test_thinking_serves_as_the_reasoning_where_the_answer_has_none():
    assert read_decision(Reply('{"action": "stop"}', "Someone passes.")).reasoning == "Someone passes."


@settings(deadline=None, database=None)
@given(st.text(), st.sampled_from(Action))
def test_no_reasoning_can_change_the_action_or_be_changed(reasoning, action):
    decision = read_decision(Reply(json.dumps({"action": action.value, "reasoning": reasoning})))
    assert (decision.action, decision.reasoning) == (action, reasoning)


@pytest.mark.parametrize("unit", ["{", '{"', '{"a":', " ", "\n", '"', "*", "action:", "reasoning", "\\"])
def test_a_megabyte_of_repetition_is_no_action(unit):
    assert action_in("So" + unit * (2**20 // len(unit))) is None


PIECES = [
    *'{}[]",:\n *`\\',
    "action",
    "reasoning",
    "Final answer",
    "<action>",
    "</action>",
    "stop",
    "left",
    "1",
    "NaN",
]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join), st.sampled_from(["stop", "length"]))
def test_no_text_gives_an_action_that_it_does_not_name(text, finish):
    named = {None, *[Action.STOP] * ("stop" in text), *[Action.TURN_LEFT] * ("left" in text)}
    assert action_in(text, finish) in named


def test_reasoning_that_nests_without_end_is_dropped_and_the_action_kept():
    decision = read_decision(Reply('{"action": "stop", "reasoning": ' + "[" * 200 + "]" * 200 + "}"))
    assert (decision.action, decision.reasoning) == (Action.STOP, "")
