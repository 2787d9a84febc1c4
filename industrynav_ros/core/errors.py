"""The errors that reach a user as one message, without a traceback."""

import difflib
from collections.abc import Iterable


class IndustryNavError(Exception):
    """Something went wrong, and the message says what and how to fix it."""

    exit_status = 1


class InputError(IndustryNavError):
    """What the user gave is wrong: an option, a file, a key or an address."""

    exit_status = 2


class OutageError(IndustryNavError):
    """The planner gave no decision, as when its service is down. The episode ends unscored, not failed."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that `name` is no known `kind`, and offer the nearest one or the whole list."""
    choices = sorted(known)
    nearest = difflib.get_close_matches(name[:100].lower(), choices, n=1)
    listing = f"Choose from: {', '.join(choices)}." if choices else "There is none."
    hint = f"Did you mean '{nearest[0]}'?" if nearest else listing
    return f"Unknown {kind} {name!r:.100}. {hint}"


def not_utf8(source: object, before: bytes | None = None) -> InputError:
    """The error for text that cannot be decoded. `before` is all that precedes the fault, if known."""
    place = source if before is None else f"{source}, line {len((before + b'?').splitlines())}"
    return InputError(f"{place}: this is not UTF-8 text. Save it as UTF-8.")
