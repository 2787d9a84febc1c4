"""A streamed reply, put together again as the one completion that it stands for."""

import json
import re
from typing import Any

from industrynav_ros.models.tool_calls import MAX_CALLS

_EVENT = re.compile(r"^data:(.*)$", re.MULTILINE)
_TEXTS = ("content", "reasoning", "reasoning_content", "refusal")


def is_stream(text: str) -> bool:
    return text.lstrip().startswith(("data:", "event:", ":"))


def join_stream(text: str) -> dict[str, Any]:
    """A stream that stops without saying so, or has lost an event, gets the finish reason `error`."""
    completion: dict[str, Any] = {}
    choice: dict[str, Any] = {}
    deltas: list[dict[str, Any]] = []
    is_closed = is_damaged = False
    for event in map(str.strip, _EVENT.findall(text)):
        if event == "[DONE]":
            is_closed = True
        elif event:
            chunk = _chunk(event)
            part = _object(next(iter(_list(chunk.get("choices"))), None))
            completion |= {name: value for name, value in chunk.items() if value}
            choice |= {name: value for name, value in part.items() if value}
            deltas.append(_object(part.get("delta")))
            is_damaged = is_damaged or not chunk
    if is_damaged or not (is_closed or choice.get("finish_reason")):
        choice["finish_reason"] = "error"
    message = {name: _joined(deltas, name) for name in _TEXTS} | {"tool_calls": _tool_calls(deltas)}
    return completion | {"choices": [choice | {"message": message}]}


def _tool_calls(deltas: list[dict[str, Any]]) -> list[dict[str, Any]]:
    pieces: dict[str, list[dict[str, Any]]] = {}
    for delta in deltas:
        for piece in map(_object, _list(delta.get("tool_calls"))):
            pieces.setdefault(str(piece.get("index")), []).append(piece)
    calls = []
    for parts in list(pieces.values())[:MAX_CALLS]:
        functions = [_object(part.get("function")) for part in parts]
        calls.append(parts[0] | {"function": {key: _joined(functions, key) for key in ("name", "arguments")}})
    return calls


def _chunk(event: str) -> dict[str, Any]:
    try:
        return _object(json.loads(event, strict=False))
    except (ValueError, RecursionError):
        return {}


def _joined(parts: list[dict[str, Any]], name: str) -> str:
    return "".join(part[name] for part in parts if isinstance(part.get(name), str))


def _object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
