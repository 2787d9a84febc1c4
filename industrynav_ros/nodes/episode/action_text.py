"""What a stranger's node wrote on `cmd_action`: a word, or JSON with `action` and `stamp`."""

from contextlib import suppress
from typing import NamedTuple

from industrynav_ros.core.actions import Action
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.json_text import parse_json

MAX_ACTION_TEXT = 100_000
"""Characters. A longer message is no action."""


class ActionText(NamedTuple):
    action: Action | None
    stamp: object = None

    def answers(self, stamp: int) -> bool:
        """One without a stamp answers whichever observation is open."""
        return self.stamp in (None, stamp, str(stamp))


def read_action(text: str) -> ActionText:
    if len(text) > MAX_ACTION_TEXT:
        return ActionText(None)
    data = text
    with suppress(InputError):
        data = parse_json(text, "cmd_action")
    fields = (
        {key.lower(): value for key, value in data.items()} if isinstance(data, dict) else {"action": data}
    )
    word = str(fields.get("action")).strip().lower()
    return ActionText(Action(word) if word in list(Action) else None, fields.get("stamp"))
