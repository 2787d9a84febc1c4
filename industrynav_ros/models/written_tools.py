"""Tools that are described and called in plain text, since many chat templates drop them."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from industrynav_ros.core.json_files import is_storable
from industrynav_ros.models.backend import MAX_CALLS, Message, read_turn
from industrynav_ros.models.conversation import is_system, parts_of, text_of, text_part

HOW_TO_CALL = 'To call a tool, reply with only {"name": "...", "arguments": {...}} and wait for the result.'
_CALL = re.compile(r'\{\s*"(?:name|arguments|parameters)"')


def in_plain_turns(messages: Sequence[Message], tools: Sequence[Message] = ()) -> list[Message]:
    """The conversation as any template takes it: the system first, and then turns that alternate."""
    rules = [text_of(message) for message in messages if is_system(message)]
    if tools:
        rules.append("\n".join(["Tools:", *map(json.dumps, tools), HOW_TO_CALL]))
    turns: list[Message] = [{"role": "system", "content": [text_part("\n\n".join(rules))]}] if rules else []
    for message in messages:
        if is_system(message):
            continue
        role = "assistant" if message["role"] == "assistant" else "user"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += [text_part("\n"), *_plain_parts(message)]
        else:
            turns.append({"role": role, "content": _plain_parts(message)})
    return turns


def written_calls(text: str, tools: Sequence[Message]) -> Message | None:
    """The assistant's message, if `text` holds calls of these tools."""
    names = {tool["name"] for tool in tools}
    calls = [{"name": name, "arguments": arguments} for name, arguments in calls_in(text) if name in names]
    return read_turn({"tool_calls": calls}, "")


def calls_in(text: str) -> list[tuple[str, Any]]:
    """The name and arguments of each call that is written as JSON. Llama writes `parameters` for those."""
    calls = []
    for opening in list(_CALL.finditer(text))[:MAX_CALLS]:
        with suppress(ValueError, RecursionError):
            found = json.JSONDecoder().raw_decode(text, opening.start())[0]
            if isinstance(name := found.get("name"), str) and name.isascii() and is_storable(found):
                calls.append((name, found.get("arguments", found.get("parameters", {}))))
    return calls


def _plain_parts(message: Message) -> list[Message]:
    if message["role"] == "tool":
        return [text_part(f"Result: {text_of(message)}")]
    if "tool_calls" not in message:
        return parts_of(message)
    functions = [call["function"] for call in message["tool_calls"]]
    calls = [f'{{"name": "{called["name"]}", "arguments": {called["arguments"]}}}' for called in functions]
    return [text_part("\n".join(filter(None, [text_of(message), *calls])))]
