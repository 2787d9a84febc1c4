"""Numbers as people type them: `1e-1`, `16_000`, and the ambiguous `16.000` and `0,9`.

What such text means depends on its field, so the parsers only mark it, and `Schema` decides.
"""

import re
from typing import Any

_NUMBER = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]{0,30}(_[0-9]{3})*)(\.[0-9]*)?)([eE][-+]?[0-9]{1,4})?")
_WITH_COMMA = re.compile(r"[-+]?[0-9]+(,[0-9]+)+")
_THOUSANDS = re.compile(r"\s*[-+]?[1-9][0-9]{0,2}\.000\s*")
_BOOLEANS = {"true": True, "false": False}


class Unquoted(str):
    """Text such as 1e-1 that had no quotes. It is a name where a name belongs, and a number elsewhere."""


class MaybeThousands(float):
    """A number typed as 16.000. Where a fraction can stand it is 16, but much of the world means 16000."""


def unquoted(text: str) -> str:
    """Mark `text` as `Unquoted` if it looks like a number, `true` or `false`."""
    is_literal = _NUMBER.fullmatch(text) or _WITH_COMMA.fullmatch(text) or text.lower() in _BOOLEANS
    return Unquoted(text) if is_literal else text


def as_float(text: str, value: float) -> float:
    """Mark `value` as `MaybeThousands` if it was typed like 16.000."""
    return MaybeThousands(value) if _THOUSANDS.fullmatch(text) else value


def require_whole(value: object) -> None:
    """Raise a ValueError for a count that may have a point between its thousands."""
    if isinstance(value, MaybeThousands) or (isinstance(value, str) and _THOUSANDS.fullmatch(value)):
        whole = int(float(value))
        raise ValueError(f"{whole}.000 could mean {whole} or {whole}000. Write the number without a point.")


def as_json(value: Any) -> Any:
    """Turn the `Unquoted` text in free-form data into numbers and booleans, or raise a ValueError."""
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item) for item in value]
    require_whole(value if isinstance(value, MaybeThousands | Unquoted) else None)
    if not isinstance(value, Unquoted):
        return value
    if _WITH_COMMA.fullmatch(value):
        raise ValueError(f"{value:.40} has a comma. Write a number as 0.9 or 16000, and text in quotes.")
    if value.lower() in _BOOLEANS:
        return _BOOLEANS[value.lower()]
    return float(value) if set(value) & set(".eE") else int(value)
