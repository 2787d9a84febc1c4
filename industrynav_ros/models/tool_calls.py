"""Normalises a reply's tool calls into a message that every service accepts back."""

import json
import re
from typing import Any

from industrynav_ros.core.json_text import is_storable
from industrynav_ros.core.text import encodable
from industrynav_ros.models.backend import Message

MAX_CALLS = 64
"""Tool calls kept from one reply. The rest are dropped."""


def read_turn(message: dict[str, Any], text: str) -> Message | None:
    """The assistant's message, or None if it calls no tool. Gemini needs its signed reasoning back."""
    given = message.get("tool_calls") or message.get("function_call")
    if not given:
        return None
    calls: list[Message] = []
    for place, call in enumerate(given[:MAX_CALLS] if isinstance(given, list) else [given]):
        calls.append(_call(call if isinstance(call, dict) else {}, place, {call["id"] for call in calls}))
    signed = _kept(message, "reasoning_details")
    return {"role": "assistant", "content": text or None, "tool_calls": calls, **signed}


def _call(call: dict[str, Any], place: int, taken: set[str]) -> Message:
    function = call["function"] if isinstance(call.get("function"), dict) else call
    given, name, arguments = call.get("id"), function.get("name"), function.get("arguments")
    usable = isinstance(given, str) and given and given.isascii() and given not in taken
    return {
        "id": given if usable else f"call{place:05d}",
        "type": "function",
        "function": {
            "name": re.sub(r"[^A-Za-z0-9_-]", "_", name[:64])
            if isinstance(name, str) and name
            else "unnamed",
            "arguments": encodable(arguments) if isinstance(arguments, str) else _as_text(arguments) or "",
        },
    } | _kept(call, "extra_content")


def _kept(source: dict[str, Any], name: str) -> dict[str, Any]:
    text = _as_text(source[name]) if source.get(name) else None
    return {name: json.loads(text)} if text else {}


def _as_text(value: object) -> str | None:
    """None for what no journal could store: NaN, or nesting without end."""
    return encodable(json.dumps(value, ensure_ascii=False)) if is_storable(value) else None
