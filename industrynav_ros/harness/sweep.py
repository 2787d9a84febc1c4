"""The setting `sweep`: a row for each combination of some settings' values."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, product
from pathlib import PurePath
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, Field

from industrynav_ros.core.errors import unknown
from industrynav_ros.core.json_files import is_storable, is_too_large
from industrynav_ros.core.numerals import as_json, unquoted
from industrynav_ros.core.schema import Schema, to_data, validate
from industrynav_ros.core.settings_files import listed, merged
from industrynav_ros.core.text import one_line
from industrynav_ros.models.credentials import hidden_values

S = TypeVar("S", bound=Schema)
Values = Mapping[str, Any]
"""A value for each of some settings, by their dotted keys."""
MAX_KEYS, MAX_VALUES = 100, 500
_LONGEST_KEY = 200
_PATHS = ("prompt", "planner")


@dataclass(frozen=True)
class SweepPoint:
    """Where a row lies in its sweep."""

    row: str
    """Its label without the swept values. Empty if the sweep gives the label, as one of `model` does."""
    values: Annotated[Values, Field(max_length=MAX_KEYS)]


def _read_sweep(given: object) -> dict[str, list[Any]]:
    if not isinstance(given, Mapping):
        raise ValueError("Give a list of values for each key, such as {history: [0, 5, 10]}.")
    sweep = dict(islice(_lists_in(given), MAX_KEYS + 1))
    if len(sweep) > MAX_KEYS:
        raise ValueError(f"That is past the limit of {MAX_KEYS} keys. Sweep fewer.")
    for key, values in sweep.items():
        if len({json.dumps(_plain(value), sort_keys=True) for value in values}) < len(values):
            raise ValueError(f"{key} has a value twice. Remove one.")
        if key.startswith("extra_body") and any(hidden_values("", _body(key, value)) for value in values):
            raise ValueError(f"{key} may hold a credential, which a label would show. Use rows of `models`.")
        if inner := [other for other in sweep if other.startswith(f"{key}.")]:
            raise ValueError(f"{inner[0]} is a part of {key}. Sweep only one of them.")
    return sweep


def _body(key: str, value: Any) -> Mapping[str, Any]:
    body = nested({key: value}).get("extra_body")
    return body if isinstance(body, Mapping) else {}


Sweep = Annotated[dict[str, list[Any]], BeforeValidator(_read_sweep)]


def _lists_in(section: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """A settings file and `--set` turn a dotted key into nesting, and this turns it back."""
    for name, given in section.items():
        if len(key := f"{prefix}{name}") > _LONGEST_KEY:
            raise ValueError(f"A key is past the limit of {_LONGEST_KEY} characters.")
        if isinstance(given, Mapping):
            yield from _lists_in(given, f"{key}.")
            continue
        values = listed(list(given[: MAX_VALUES + 1]) if isinstance(given, range) else given)
        if not (isinstance(values, list) and values):
            raise ValueError(f"{key} needs a list of values, such as [1, 2].")
        if len(values) > MAX_VALUES:
            raise ValueError(f"{key} is past the limit of {MAX_VALUES} values. Sweep fewer.")
        if is_too_large(values):
            raise ValueError(f"The values of {key} are past the limit of a JSON file. Shorten them.")
        values = as_json([*map(unquoted, values)] if isinstance(given, str) else values)
        try:
            if not is_storable(values):
                raise TypeError
        except TypeError:
            raise ValueError(f"The values of {key} must be plain JSON, with finite numbers.") from None
        yield key, values


def require_keys(sweep: Values, sweepable: Collection[str], settings: Collection[str]) -> None:
    """Raise a ValueError unless each key is in a section that is `sweepable`."""
    for section in (key.partition(".")[0] for key in sweep):
        if section in settings and section not in sweepable:
            raise ValueError(f"sweep: {section} cannot be swept. Sweep what shapes a row's results.")
        if section not in settings:
            raise ValueError(f"sweep: {unknown('key', section, sweepable)}")


def combinations(sweep: Mapping[str, Sequence[Any]]) -> list[Values]:
    """The last key changes fastest. No sweep has one combination, of nothing."""
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def distinct_combinations(
    sweep: Mapping[str, Sequence[Any]], row: Values, unread: Callable[[Values], Collection[str]]
) -> list[Values]:
    """Those of one row, without the keys in its `unread` settings. Each would buy the same results again."""
    found = {}
    for values in combinations(sweep):
        idle = unread({**row, **nested(values)})
        used = {key: value for key, value in values.items() if key.partition(".")[0] not in idle}
        found[repr(used)] = used
    return list(found.values())


def nested(values: Values) -> dict[str, Any]:
    sections: dict[str, Any] = {}
    for key, value in values.items():
        entry = value
        for part in reversed(key.split(".")):
            entry = {part: entry}
        sections = merged(sections, entry)
    return sections


def with_values(settings: S, values: Values) -> S:
    """The settings with these values chosen. Raises an InputError if they do not fit together."""
    if not values:
        return settings
    chosen = {key: getattr(settings, key) for key in settings.model_fields_set - {"sweep", "models"}}
    for key, value in nested(values).items():
        old = chosen.get(key)
        chosen[key] = merged(old.model_dump(exclude_unset=True) if isinstance(old, BaseModel) else old, value)
    return validate(type(settings), chosen, f"sweep, at {described(values)}")


def values_in(keys: Collection[str], *sources: Mapping[str, Any] | BaseModel) -> dict[str, Any]:
    """Each key's value as it was read, from the first source that has its section. None if none has."""
    found = {}
    for key in keys:
        value: Any = next((own for own in sources if key.partition(".")[0] in dict(own)), None)
        for part in key.split("."):
            value = dict(value).get(part) if isinstance(value, BaseModel | Mapping) else None
        found[key] = to_data(value) if isinstance(value, BaseModel) else value
    return found


def described(values: Values) -> str:
    return " ".join(f"{key}={shown(key, value)}" for key, value in values.items())


def shown(key: str, value: Any) -> str:
    """A value in a label or on an axis. A file goes by its name, so that a label is the same anywhere."""
    if isinstance(value, str):
        return one_line(PurePath(value).name if key in _PATHS else value)
    return json.dumps(_plain(value), sort_keys=True)


def _plain(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
