"""JSON as plain data: no silently lost keys, only finite numbers, no unbounded growth."""

import json
import math
import re
from collections import Counter
from typing import Any

from industrynav_ros.core.errors import InputError

MAX_LEVELS = 64
MAX_VALUES = 5_000_000
MAX_DIGITS = 40
_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'


class _RefusedError(Exception):
    def __init__(self, cause: str, number: str = "") -> None:
        self.cause, self.number = cause, number

    def line_in(self, text: str) -> int | None:
        """The decoder does not say where it was, so the number is looked for outside strings."""
        tokens = re.finditer(rf"{_STRING}|[-+.\w]+", text) if self.number else ()
        return next((text.count("\n", 0, t.start()) + 1 for t in tokens if t[0] == self.number), None)


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise _RefusedError(f"the key {key!r:.60} appears twice")
    return mapping


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _RefusedError(f"{text:.60} is not a finite number", text)
    return number


def _integer(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise _RefusedError(f"a number is past the limit of {MAX_DIGITS} digits", text)
    return int(text)


_DECODER = json.JSONDecoder(
    object_pairs_hook=_mapping, parse_float=_finite, parse_constant=_finite, parse_int=_integer
)


def parse_json(text: str, source: object, line: int | None = None) -> Any:
    """`line` is the place in `source` of a text that is one line of it."""
    opened = text.count("[") + text.count("{")
    try:
        if opened + text.count(",") > MAX_VALUES:
            raise _RefusedError(f"it is past the limit of {MAX_VALUES:,} values")
        data = _DECODER.decode(text)
        if opened <= MAX_LEVELS or not is_too_deep(data):
            return data
        raise RecursionError
    except json.JSONDecodeError as error:
        cause, line = error.msg, line or error.lineno
    except _RefusedError as error:
        cause, line = error.cause, line or error.line_in(text)
    except RecursionError:
        cause = f"it is past the limit of {MAX_LEVELS} levels"
    raise InputError(f"{source}{f', line {line}' if line else ''}: this is not valid JSON ({cause}).")


def is_storable(data: object) -> bool:
    """Whether it can be written inside a record of ours, and read back."""
    try:
        return not is_too_deep(parse_json(json.dumps(data), "data"), MAX_LEVELS // 2)
    except (InputError, ValueError, RecursionError):
        return False


def is_too_deep(data: object, levels: int = MAX_LEVELS) -> bool:
    level = [data] if isinstance(data, list | dict) else []
    for _ in range(levels):
        members = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for items in members for inner in items if isinstance(inner, list | dict)]
        if not level:
            break
    return bool(level)
