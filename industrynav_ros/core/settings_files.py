"""Combining a `--config` file and `--set` options into settings, for any schema."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from industrynav_ros.core import ros_parameters
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.json_files import MAX_LEVELS
from industrynav_ros.core.numerals import unquoted
from industrynav_ros.core.resources import shipped
from industrynav_ros.core.schema import Schema, plain, validate
from industrynav_ros.core.yaml_files import parse_yaml, read_yaml

S = TypeVar("S", bound=Schema)

MAX_FILE_BYTES = 2**20
MAX_KEYS = 500
FREE_FORM = ("extra_body", "planner_options")
"""The settings whose keys are a service's or a user's, and stay as they were written."""


def load_as(schema: type[S], config: str | Path | None, options: Mapping[str, Any] | None) -> S:
    """Defaults, then the file, then `options`. A key may be dotted, as in `body.radius`."""
    source = "Settings" if config is None else f"Settings from {config} and options"
    return validate(schema, read_settings(config, options), source)


def read_settings(config: str | Path | None, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The file with the options merged over it, not yet checked against a schema."""
    data = {} if config is None else _read_config(_find_config(config))
    if len(options or {}) > MAX_KEYS:
        raise InputError(f"The options or parameters are past the limit of {MAX_KEYS} keys.")
    for key, value in (options or {}).items():
        data = merged(data, _normalised({key: value}, "Settings"))
    return data


def _find_config(config: str | Path) -> Path:
    """A bare name that is no file here may be that of a shipped file, such as `paper-table`."""
    path = user_path(config)
    if len(path.parts) > 1 or os.path.lexists(path):
        return path
    named = {file.stem: file for file in shipped("config").glob("*.yaml")}
    return named.get(path.name.lower().removesuffix(".yaml"), path)


def _read_config(path: Path) -> dict[str, Any]:
    data = read_yaml(path, MAX_FILE_BYTES)
    if not isinstance(data, dict | None):
        raise InputError(f"{path}: a settings file holds lines of 'key: value', such as 'max_steps: 70'.")
    if ros_parameters.is_parameter_file(data):
        data = _from_parameters(data, path)
    return _resolve_paths(_normalised(data or {}, path), path.parent)


def _from_parameters(tree: Any, path: Path) -> dict[str, Any]:
    """The settings in a ROS parameter file. An entry that names its node overrides one for every node."""
    fault = f"{path}: some values lie under `{ros_parameters.KEY}:` and some do not. Move them all under it."
    shared: dict[str, Any] = {}
    named: dict[str, dict[str, Any]] = {}
    for pattern, values in ros_parameters.entries(tree, fault):
        given = shared if pattern.endswith("*") else named.setdefault(pattern, {})
        for name, value in ros_parameters.dotted(values):
            if name.partition(".")[0] not in ros_parameters.OF_ROS:
                # ROS has no null and no mapping, so those are given as text.
                given[name] = read_value(value, f"{path}: {name:.60}") if isinstance(value, str) else value
    return shared | ros_parameters.agreed(named)


def _normalised(data: dict[Any, Any], source: object, depth: int = 0) -> dict[str, Any]:
    """Spell each key plainly and turn dots into nesting, so that an option overrides the file's key."""
    found: dict[str, Any] = {}
    for written, value in data.items():
        first, *inner = str(written).split(".")
        if depth + len(inner) > MAX_LEVELS or len(data) > MAX_KEYS:
            raise InputError(f"{source}: this is past the limit of {MAX_KEYS} keys or {MAX_LEVELS} levels.")
        key, entry = plain(first), value
        for part in reversed(inner):
            entry = {part: entry}
        if key not in FREE_FORM:
            entry = _normalised_value(entry, source, depth + 1)
        if key in found and _overlap(found[key], entry):
            raise InputError(f"{source}: {written!s:.60} is given twice, in two spellings. Remove one.")
        found[key] = merged(found.get(key), entry)
    return found


def _normalised_value(value: Any, source: object, depth: int) -> Any:
    if isinstance(value, list):
        return [_normalised(row, source, depth) if isinstance(row, dict) else row for row in value]
    return _normalised(value, source, depth) if isinstance(value, dict) else value


def _overlap(one: Any, other: Any) -> bool:
    """Whether both give a value for the same key, at any depth."""
    if isinstance(one, dict) and isinstance(other, dict):
        return any(_overlap(one[key], other[key]) for key in one.keys() & other.keys())
    return True


def _resolve_paths(data: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Find a prompt, planner, world or driver beside the settings file, from wherever the command is run."""

    def beside(name: Any) -> Any:
        with suppress(TypeError, OSError):  # The schema says what is wrong with such a name.
            return str(folder / name) if (folder / name).is_file() else name
        return name

    found: dict[str, Any] = {key: beside(data[key]) for key in ("prompt", "world") if key in data}
    if isinstance(planner := data.get("planner"), str) and ".py:" in planner.lower():
        file, _, name = planner.rpartition(":")
        found["planner"] = f"{beside(file)}:{name}"
    for key in ("worlds", "drivers"):
        if isinstance(names := listed(data.get(key)), list):
            found[key] = [beside(name) for name in names]
    if isinstance(sweep := data.get("sweep"), dict):
        files = {key: listed(sweep[key]) for key in ("prompt", "planner") if key in sweep}
        found["sweep"] = sweep | {
            key: [_resolve_paths({key: name}, folder)[key] for name in names]
            for key, names in files.items()
            if isinstance(names, list)
        }
    if isinstance(rows := data.get("models"), list):
        found["models"] = [_resolve_paths(row, folder) if isinstance(row, dict) else row for row in rows]
    return data | found


def merged(base: Any, update: Any) -> Any:
    """`update` over `base`, key by key where both are mappings."""
    if isinstance(base, dict) and isinstance(update, dict):
        return base | {key: merged(base.get(key), value) for key, value in update.items()}
    return update


def listed(value: Any) -> Any:
    """Turn `a,b` as on the command line, a single number or path, or an array into a list."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if isinstance(value, int | os.PathLike):
        value = [value]
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [os.fspath(item) if isinstance(item, os.PathLike) else item for item in value]
    return value


def read_value(text: str, source: str) -> Any:
    """Only lists, mappings and null are parsed. The schema reads the rest, so `off` can be a name."""
    if len(text) > MAX_FILE_BYTES:
        raise InputError(f"{source} is past the limit of {MAX_FILE_BYTES >> 20} MB.")
    is_structured = text.startswith(("[", "{")) or text in ("null", "")
    return parse_yaml(text, source) if is_structured else unquoted(text)
