"""Checks the messages and tools of `Model.chat`, and brings them into the form that a request holds.

That is OpenAI's form, except that an image is the part `{"type": "image"}`, and its pixels travel beside it.
"""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.json_files import is_storable
from industrynav_ros.core.text import encodable
from industrynav_ros.models.backend import Message

MAX_MESSAGES = 10_000
MAX_CHARACTERS = 2**23
"""Of all the messages as JSON, and again of the tools."""
MAX_IMAGES = 500
MAX_PIXELS = 2**29
MAX_TOOLS = 128
_LONGEST_SIDE = 65_500
"""A JPEG holds no more."""
_KEYS_OF_ROLE = {
    "system": ("name",),
    "developer": ("name",),
    "user": ("name",),
    "assistant": ("name", "tool_calls", "refusal", "reasoning_content", "reasoning_details"),
    "tool": ("name", "tool_call_id"),
}
_CACHE_MARKS = ("cache_control", "prompt_cache_breakpoint")
_TOOL_FORM = '{"type": "function", "function": {"name": ..., "description": ..., "parameters": ...}}'
_CALL_FORM = '{"id": ..., "type": "function", "function": {"name": ..., "arguments": JSON_TEXT}}'


@dataclass(frozen=True, eq=False)
class Conversation:
    messages: tuple[Message, ...]
    images: tuple[Rgb, ...]
    """One for each image part, in order."""

    @property
    def latest_text(self) -> str:
        """The system's text and what follows the model's last message. Earlier calls have told the rest."""
        roles = [message["role"] for message in self.messages]
        last_reply = max((at for at, role in enumerate(roles) if role == "assistant"), default=-1)
        told = [m for at, m in enumerate(self.messages) if at > last_reply or is_system(m)]
        return "\n\n".join(filter(None, map(text_of, told)))

    @property
    def is_one_question(self) -> bool:
        """Whether it is what `ask` sends: one message of images and then a text."""
        first, asked = self.messages[0], question(self.latest_text, len(self.images))
        is_plain = first.keys() == asked.keys() and first["role"] == "user"
        return len(self.messages) == 1 and is_plain and parts_of(first) == parts_of(asked)

    def reminded(self, reminder: str) -> "Conversation":
        """With a paragraph added to the last message."""
        *earlier, last = self.messages
        *parts, end = parts_of(last) or [text_part("")]
        if end["type"] == "text":
            parts.append(end | {"text": f"{end['text']}\n\n{encodable(reminder)}"})
        else:
            parts += [end, text_part(encodable(reminder))]
        return Conversation((*earlier, last | {"content": parts}), self.images)


def question(text: str, images: int) -> Message:
    """The one message of `ask`."""
    parts = [*({"type": "image"} for _ in range(images)), text_part(text)]
    return {"role": "user", "content": parts if images else text}


def is_system(message: Message) -> bool:
    return message["role"] in ("system", "developer")


def text_part(text: str) -> Message:
    return {"type": "text", "text": text}


def parts_of(message: Message) -> list[Message]:
    content = message.get("content")
    return [text_part(content)] if isinstance(content, str) else list(content or ())


def text_of(message: Message) -> str:
    return "\n".join(part["text"] for part in parts_of(message) if part["type"] == "text")


def read_conversation(messages: object) -> Conversation:
    """Raises an InputError that names the first message which a service would refuse."""
    if not isinstance(messages, list | tuple) or not messages:
        raise InputError('`messages` must be a list such as [{"role": "user", "content": "Hello"}].')
    _require_at_most(len(messages), MAX_MESSAGES, "messages")
    checked: list[Message] = []
    images: list[Rgb] = []
    characters = 0
    for index, given in enumerate(messages):
        with _naming(f"messages[{index}]"):
            checked.append(_read_message(given, images))
        characters += len(json.dumps(checked[-1], ensure_ascii=False))
        _require_at_most(characters, MAX_CHARACTERS, "characters")
        _require_at_most(len(images), MAX_IMAGES, "images")
    _require_at_most(sum(image.size // 3 for image in images), MAX_PIXELS, "pixels")
    _check_results(checked)
    return Conversation(tuple(checked), tuple(images))


def read_tools(tools: object) -> tuple[Message, ...]:
    """The function of each tool. Raises an InputError that names the first bad one."""
    if not isinstance(tools, list | tuple | None):
        raise InputError(f"`tools` must be a list, each of them {_TOOL_FORM}.")
    if tools and len(tools) > MAX_TOOLS:
        raise InputError(f"`tools` is past the limit of {MAX_TOOLS}. Offer fewer.")
    functions: dict[str, Message] = {}
    characters = 0
    for index, tool in enumerate(tools or ()):
        with _naming(f"tools[{index}]"):
            function = _read_function(tool)
            if functions.setdefault(function["name"], function) is not function:
                raise ValueError(f"An earlier tool has the name {function['name']!r} too.")
        characters += len(json.dumps(function))
        if characters > MAX_CHARACTERS:
            raise InputError(f"`tools` is past the limit of {MAX_CHARACTERS:,} characters. Offer fewer.")
    return tuple(functions.values())


def is_rgb(array: np.ndarray[Any, Any]) -> bool:
    return array.dtype == np.uint8 and array.shape[2:] == (3,) and bool(array.size)


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{place}: {error}") from None


def _require_at_most(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"The conversation is past the limit of {limit:,} {what}. Drop the oldest.")


def _read_message(given: object, images: list[Rgb]) -> Message:
    if not isinstance(given, Mapping):
        raise ValueError(f"Expected a dict with `role` and `content`, not {type(given).__name__}.")
    if not isinstance(role := given.get("role"), str) or role not in _KEYS_OF_ROLE:
        raise ValueError(unknown("role", str(role), _KEYS_OF_ROLE))
    # The SDK's own messages have keys such as `audio`, with nothing in them.
    message = {key: value for key, value in given.items() if not _is_blank(value) or key == "content"}
    _check_keys(message, ("role", "content", *_KEYS_OF_ROLE[role]))
    content = message.get("content")
    if isinstance(content, list | tuple) and content:
        message["content"] = [_read_part(part, images if role == "user" else None) for part in content]
    elif not (isinstance(content, str) or (content is None and "tool_calls" in message)):
        found = "a bare array" if isinstance(content, np.ndarray) else f"{content!r:.40}"
        raise ValueError(f"`content` must be a text, or a list of texts and images, not {found}.")
    says_something = any(part["type"] == "image" or part["text"].strip() for part in parts_of(message))
    if not says_something and role not in ("assistant", "tool"):
        raise ValueError("Its `content` is empty.")
    if "tool_calls" in message:
        _check_calls(message["tool_calls"])
    if role == "tool" and not isinstance(message.get("tool_call_id"), str):
        raise ValueError("A tool's result needs `tool_call_id`, the id of the call that it answers.")
    if not isinstance(message.get("name", ""), str):
        raise ValueError("Its `name` must be a text.")
    return _as_json(message)


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, list) and not value)


def _read_part(part: object, images: list[Rgb] | None) -> Message:
    """`images` is None in a message that may hold none."""
    if isinstance(part, str):
        part = text_part(part)
    elif isinstance(part, np.ndarray):
        part = {"type": "image", "image": part}
    if not isinstance(part, Mapping):
        raise ValueError(
            f"A part of `content` must be a text, an array or a dict, not {type(part).__name__}."
        )
    kind = part.get("type")
    if not isinstance(kind, str) or kind not in ("text", "image_url", "image"):
        raise ValueError(unknown("type of part", str(kind), ("text", "image_url")))
    _check_keys(part, ("type", kind, *_CACHE_MARKS))
    marks, value = {key: part[key] for key in _CACHE_MARKS if key in part}, part.get(kind)
    if kind == "text":
        if not isinstance(value, str):
            raise ValueError("A part of type `text` needs a text under `text`.")
        return text_part(value) | marks
    if images is None:
        raise ValueError("Only a message of the role `user` can hold an image.")
    source = dict(value) if isinstance(value, Mapping) else {"url": value}
    _check_keys(source, ("url", "detail"))
    images.append(_read_image(source.pop("url", None)))
    return {"type": "image", **source, **marks}


def _read_image(image: object) -> Rgb:
    wanted = "An image must be an RGB array, height x width x 3 of uint8"
    if not isinstance(image, np.ndarray):
        raise ValueError(f"{wanted}, not {type(image).__name__}. Give the array in place of an address.")
    if not is_rgb(image) or max(image.shape) > _LONGEST_SIDE:
        raise ValueError(f"{wanted}. This has shape {image.shape} and type {image.dtype}.")
    return image


def _check_calls(calls: Any) -> None:
    for call in calls if isinstance(calls, list | tuple) else [{}]:
        function = _function_of(call, f"`tool_calls` must be a list, each of them {_CALL_FORM}.")
        texts = (call.get("id"), function.get("name"), function.get("arguments"))
        if not all(isinstance(text, str) for text in texts):
            raise ValueError(f"A call's `id`, `name` and `arguments` must be texts, as in {_CALL_FORM}.")


def _check_results(messages: Sequence[Message]) -> None:
    """Each call of a tool has one result, before anything else is said."""
    open_calls: Counter[str] = Counter()
    caller = 0
    for index, message in enumerate(messages):
        if message["role"] == "tool":
            if (answered := message["tool_call_id"]) not in open_calls:
                raise InputError(
                    f"messages[{index}]: No open call has the id {answered!r:.60}. "
                    "Put the reply's `message` before the results of its calls."
                )
            open_calls[answered] -= 1
            if not open_calls[answered]:
                del open_calls[answered]
        elif open_calls:
            break
        else:
            caller, open_calls = index, Counter(call["id"] for call in message.get("tool_calls", ()))
    if open_calls:
        raise InputError(
            f"messages[{caller}]: Its call {next(iter(open_calls))!r:.60} has no result. "
            "Follow it with a message of the role `tool` for each call."
        )


def _read_function(tool: object) -> Message:
    function = _function_of(tool, f"Expected {_TOOL_FORM}.")
    _check_keys(function, ("name", "description", "parameters", "strict"))
    if not (isinstance(name := function.get("name"), str) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)):
        raise ValueError(f"A name has up to 64 letters, digits, underscores and dashes, unlike {name!r:.80}.")
    if not isinstance(function.get("description", ""), str):
        raise ValueError("Its `description` must be a text.")
    if not isinstance(function.get("parameters", {}), dict):
        raise ValueError('Its `parameters` must be a JSON Schema, as in {"type": "object", ...}.')
    return _as_json(dict(function))


def _function_of(item: object, fault: str) -> Mapping[str, Any]:
    if isinstance(item, Mapping) and item.get("type") == "function":
        function = item.get("function")
        if isinstance(function, Mapping):
            return function
    raise ValueError(fault)


def _check_keys(data: Mapping[Any, Any], known: Collection[str]) -> None:
    for key in data:
        if key not in known:
            raise ValueError(unknown("key", str(key), known))


def _as_json(data: Message) -> Message:
    """A copy that can be sent and stored."""
    try:
        if is_storable(data):
            copy: Message = json.loads(encodable(json.dumps(data, ensure_ascii=False)))
            return copy
    except TypeError:
        pass
    raise ValueError("It must be plain JSON of a sensible size, with finite numbers.")
