"""Strict JSON: Python's decoder, made to refuse duplicate keys, NaN, infinity and oversized input."""

import json
import math
import re
from collections import Counter
from typing import Any

from industrynav_ros.core.errors import InputError, not_utf8

MAX_LEVELS = 64
"""Of nesting, in any file that is read."""
MAX_VALUES = 5_000_000
MAX_DIGITS = 40
_STRING_OR_WORD = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[-+.\w]+')


class _NumberError(ValueError):
    """Its arguments are the cause, and the number as it was written."""


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r:.60} appears twice")
    return mapping


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise _NumberError(f"{text:.60} is not a finite number", text)
    return number


def _integer(text: str) -> int:
    if len(text) > MAX_DIGITS:
        raise _NumberError(f"a number is past the limit of {MAX_DIGITS} digits", text)
    return int(text)


class _StrictDecoder(json.JSONDecoder):
    def decode(self, text: str) -> Any:  # type: ignore[override]
        opened = text.count("[") + text.count("{")
        if opened + text.count(",") > MAX_VALUES:
            raise ValueError(f"it is past the limit of {MAX_VALUES:,} values")
        try:
            data = super().decode(text)
        except _NumberError as error:  # The decoder does not tell its hooks where they are.
            cause, number = error.args
            places = (token.start() for token in _STRING_OR_WORD.finditer(text) if token[0] == number)
            raise json.JSONDecodeError(cause, text, next(places, 0)) from None
        if opened > MAX_LEVELS and is_too_deep(data):
            raise RecursionError
        return data


_DECODER = _StrictDecoder(
    object_pairs_hook=_mapping, parse_float=_finite, parse_constant=_finite, parse_int=_integer
)


def parse_json(content: str | bytes, source: object, line: int | None = None) -> Any:
    """Parse `content`, or raise an InputError that names `source`. Give `line` for one line of a file."""
    try:
        return json.loads(content, cls=lambda: _DECODER)  # type: ignore[arg-type]
    except UnicodeDecodeError as error:
        raise not_utf8(source, error.object[: error.start]) from None
    except json.JSONDecodeError as error:
        cause, line = error.msg, line or error.lineno
    except ValueError as error:
        cause = str(error)
    except RecursionError:
        cause = f"it is past the limit of {MAX_LEVELS} levels"
    place = f"{source}, line {line}" if line else source
    raise InputError(f"{place}: this is not valid JSON ({cause}).")


def is_storable(data: object) -> bool:
    """Whether `parse_json` could read it back, with room to spare for the record round it."""
    try:
        return not is_too_deep(parse_json(json.dumps(data), "data"), MAX_LEVELS // 2)
    except (InputError, ValueError, RecursionError):
        return False


def is_too_deep(data: object, levels: int = MAX_LEVELS) -> bool:
    """Whether lists and dicts are nested more than `levels` deep in `data`."""
    level = [data] if isinstance(data, list | dict) else []
    for _ in range(levels):
        members = (outer.values() if isinstance(outer, dict) else outer for outer in level)
        level = [inner for items in members for inner in items if isinstance(inner, list | dict)]
        if not level:
            break
    return bool(level)
