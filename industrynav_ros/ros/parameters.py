"""Settings as ROS parameters: the same dotted names, checked by the same schemas."""

import array
import difflib
import json
import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import reduce
from operator import getitem
from typing import Any

from pydantic import BaseModel

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.ros_parameters import OF_ROS
from industrynav_ros.core.schema import Schema, plain, validate
from industrynav_ros.core.settings_files import read_settings, read_value
from industrynav_ros.models.credentials import shown_settings
from industrynav_ros.ros.executables import EXECUTABLES, Program, Wiring

log = logging.getLogger(__name__)
MAX_PARAMETERS = 5_000
"""Of one node, with those that a file gives to every node."""
_NEAR_MISS, _NAMED = 0.85, 20
_LARGEST_INTEGER = 2**63 - 1


def section_of(name: str) -> str:
    return plain(name.partition(".")[0])


def as_setting(name: str, value: Any) -> Any:
    """Text is read as `--set` reads it, so that a parameter can hold a list of rows, a mapping or null."""
    if isinstance(value, str):
        return read_value(value, f"Parameter {name:.100}")
    return list(value) if isinstance(value, array.array) else value


def own_overrides(program: Program, overrides: Mapping[str, Any], is_alone: bool = False) -> dict[str, Any]:
    """The given parameters that are this node's. Raises an InputError for a name that is misspelt.

    A parent's `SetParameter` and a file's `/**` reach every node, so those of other nodes are no fault.
    """
    if len(overrides) > MAX_PARAMETERS:
        raise InputError(
            f"This node is given {len(overrides):,} parameters, past the limit of {MAX_PARAMETERS:,}. "
            "Put those of other nodes under their names."
        )
    keys, own, foreign = [*program.keys, *Wiring.model_fields], {}, []
    ours = {key for modes in EXECUTABLES.values() for other in modes.values() for key in other.keys}
    names = [name for name, _ in _descriptions(program.schema, keys)]
    for name, value in overrides.items():
        section = section_of(name)
        if section in keys:
            own[name] = as_setting(name, value)
        elif section in program.refuses and value:
            raise _lacking(f"Parameter {name}")
        elif section in OF_ROS or (section in ours and not is_alone):
            continue
        elif section not in ours and (
            nearest := difflib.get_close_matches(plain(name[:100]), names, 1, _NEAR_MISS)
        ):
            raise InputError(f"Unknown parameter {name!r:.100}. Did you mean '{nearest[0]}'?")
        else:
            foreign.append(f"{name:.100}")
    if foreign:
        listing = ", ".join(foreign[:_NAMED]) + f" and {len(foreign) - _NAMED} more" * (len(foreign) > _NAMED)
        log.warning("These are no parameters of this node, and are ignored: %s.", listing)
    return own


def read_parameters(program: Program, given: Mapping[str, Any]) -> tuple[Wiring, Schema]:
    """Defaults, then the file that `config` names, then the rest of `given`."""
    wiring = validate(Wiring, {key: given[key] for key in Wiring.model_fields if key in given}, "Parameter")
    options = {key: value for key, value in given.items() if key not in Wiring.model_fields}
    unused = program.schema.model_fields.keys() - program.keys
    found = read_settings(wiring.config, options)
    if refused := [key for key, value in found.items() if section_of(key) in program.refuses and value]:
        raise _lacking(f"{wiring.config}: {refused[0]}")
    chosen = {key: value for key, value in found.items() if key not in unused}
    return wiring, validate(program.schema, chosen, "Parameter")


def _lacking(setting: str) -> InputError:
    return InputError(f"{setting}: this node has no such protection when it works alone.")


def declarations(settings: Schema, keys: Iterable[str]) -> dict[str, tuple[Any, str]]:
    """Each parameter's value and description. Any node can read them, so credentials are hidden."""
    shown = shown_settings(settings.model_dump())
    if shown.get("models"):
        shown["models"] = [*map(shown_settings, settings.model_dump(exclude_unset=True)["models"])]
    declared = {}
    for name, description in _descriptions(type(settings), keys):
        with suppress(KeyError):  # A rule that plays no part in the chosen preset is no parameter.
            declared[name] = _ros_value(reduce(getitem, name.split("."), shown)), description
    return declared


def _descriptions(
    schema: type[BaseModel], keys: Iterable[str], prefix: str = ""
) -> Iterator[tuple[str, str]]:
    for key, field in schema.model_fields.items():
        if key not in keys:
            continue
        if isinstance(field.default, BaseModel):
            section = type(field.default)
            yield from _descriptions(section, section.model_fields, f"{prefix}{key}.")
        else:
            yield prefix + key, field.description or ""


def _ros_value(value: Any) -> Any:
    """ROS has no null, mapping or empty list. They become the text that `as_setting` reads back."""
    if isinstance(value, bool | float) or (isinstance(value, int) and value <= _LARGEST_INTEGER):
        return value
    if not value:
        return ""
    if isinstance(value, tuple | list) and all(isinstance(item, float) for item in value):
        return list(value)
    if isinstance(value, tuple | list | dict):
        return json.dumps(value, default=str)
    return str(value).encode(errors="backslashreplace").decode()
