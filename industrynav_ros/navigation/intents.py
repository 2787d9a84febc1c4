"""Intents as JSON: in steps.jsonl, in the nodes' messages, and as a planner of any kind gives them."""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import astuple
from numbers import Real
from typing import Annotated, Any, NamedTuple

from pydantic import PlainSerializer, PlainValidator

from industrynav_ros.control.actions import Action, Result
from industrynav_ros.control.intents import Intent, IntentStatus, Pixel, Waypoint
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_files import parse_json

POINTS: Mapping[str, type[Waypoint | Pixel]] = {"waypoint": Waypoint, "pixel": Pixel}
MAX_ACTION_TEXT = 100_000
"""Characters. A longer message is no action."""
_LARGEST = 1e9
_NOT_FINITE = re.compile(r"-?\b(NaN|Infinity)\b")
"""These are no JSON, but Python writes them, and their sender should hear what was wrong."""


def intent_data(intent: Intent) -> str | dict[str, list[float | None]]:
    """An action's word, or a point such as `{"pixel": [0.5, 0.7]}`. JSON has no NaN, so that is null."""
    if isinstance(intent, Action):
        return intent.value
    key = "waypoint" if isinstance(intent, Waypoint) else "pixel"
    return {key: [value if math.isfinite(value) else None for value in astuple(intent)]}


def point_of(kind: type[Waypoint | Pixel], pair: object) -> Waypoint | Pixel | None:
    """A point of plain floats, which its JSON gives back exactly. None unless `pair` is two numbers."""
    if not (isinstance(pair, list | tuple) and len(pair) == 2):
        return None
    if any(isinstance(value, bool) or not isinstance(value, Real | None) for value in pair):
        return None
    return kind(
        *(float(value) if value is not None and abs(value) <= _LARGEST else math.nan for value in pair)
    )


def named_point(fields: Mapping[str, Any]) -> Waypoint | Pixel | None:
    """The point among the fields of a JSON object. None if there is none, or more than one."""
    keys = [key for key in POINTS if fields.get(key) is not None]
    return point_of(POINTS[keys[0]], fields[keys[0]]) if len(keys) == 1 else None


def result_of(status: IntentStatus) -> Result:
    """In the words of a step of the paper, which is all that a planner written for those looks at."""
    goes_well = status in (IntentStatus.DRIVING, IntentStatus.ARRIVED, IntentStatus.CANCELLED)
    return Result.DONE if goes_well else Result.BLOCKED


def described(intent: Intent) -> str:
    """For people to read."""
    if isinstance(intent, Waypoint):
        side = "right" if intent.left < 0 else "left"
        return f"waypoint {intent.ahead:.1f} m ahead, {abs(intent.left):.1f} m {side}"
    return (
        f"pixel ({intent.u:.2f}, {intent.v:.2f})" if isinstance(intent, Pixel) else intent.replace("_", " ")
    )


def _read_stored(data: object) -> Intent:
    if isinstance(data, Waypoint | Pixel):
        return data
    if isinstance(data, dict) and (point := named_point(data)):
        return point
    if isinstance(data, str) and data in list(Action):
        return Action(data)
    raise ValueError(f"Expected one of {', '.join(Action)}, a waypoint or a pixel.")


StoredIntent = Annotated[Intent, PlainValidator(_read_stored), PlainSerializer(intent_data)]
"""The type of a record's field."""


class ActionText(NamedTuple):
    """A message on `cmd_action`."""

    action: Intent | None
    stamp: object = None

    def answers(self, stamp: int) -> bool:
        """One without a stamp answers whichever observation is open."""
        return self.stamp in (None, stamp, str(stamp))


def action_text(intent: Intent, stamp: int) -> str:
    data = intent_data(intent)
    return json.dumps({**(data if isinstance(data, dict) else {"action": data}), "stamp": stamp})


def read_action(text: str) -> ActionText:
    """An action's word, or a JSON object with an action, a waypoint or a pixel."""
    if len(text) > MAX_ACTION_TEXT:
        return ActionText(None)
    data = text
    with suppress(InputError):
        data = parse_json(_NOT_FINITE.sub("null", text), "cmd_action")
    fields = (
        {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {"action": data}
    )
    word = fields.get("action")
    word = word.strip().lower() if isinstance(word, str) else ""
    return ActionText(Action(word) if word in list(Action) else named_point(fields), fields.get("stamp"))
