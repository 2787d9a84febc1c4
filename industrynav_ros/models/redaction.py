"""Keeping a key out of everything that a service says."""

import re
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from industrynav_ros.models.backend import Reply

_HIDDEN = "[key]"
_TELLING_LENGTH = 12
_SHORTEST_REAL_KEY = 8
_QUOTED_LENGTH = 400


def redact_reply(reply: Reply, key: str | None) -> Reply:
    """A placeholder such as "x" or "EMPTY" is left alone, since hiding it would garble replies."""
    if not key or len(key) < _SHORTEST_REAL_KEY:
        return reply
    texts = {name: value for name, value in vars(reply).items() if isinstance(value, str) or name == "turn"}
    return replace(reply, **_hide_within(texts, key))


def quotable(said: str, key: str | None) -> str:
    """A service's words as one short line, with no key, masked key, markup or terminal control code."""
    line = re.sub(
        r"</?[a-zA-Z!][^<>]*>|[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", _hide(said, key) if key else said
    )
    line = " ".join(_HIDDEN if "***" in word else word for word in line.split())
    return line if len(line) <= _QUOTED_LENGTH else line[:_QUOTED_LENGTH] + "..."


def _hide_within(value: Any, key: str) -> Any:
    if isinstance(value, dict):
        return {name: _hide_within(item, key) for name, item in value.items()}
    if isinstance(value, list):
        return [_hide_within(item, key) for item in value]
    return _hide(value, key) if isinstance(value, str) else value


def _hide(text: str, key: str) -> str:
    """The key, also where it is escaped or cut short."""
    secret = key.removeprefix("Basic ")
    if len(secret) < _SHORTEST_REAL_KEY:
        return re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
    for spelling in (secret, quote(secret, safe=""), secret.replace("/", "\\/")):
        text = text.replace(spelling, _HIDDEN)
    return re.sub(rf"{re.escape(secret[:_TELLING_LENGTH])}[\w-]*", _HIDDEN, text)
