"""The settings of a run that a launch file finds in ROS parameters, whichever of its nodes they are for."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.settings_files import MAX_FILE_BYTES
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.robot.drivers import resolve
from industrynav_ros.ros.parameters import as_setting, section_of

_KEY = "ros__parameters"
_WILDCARDS = {"**": "(/[^/]+)*", "*": "/[^/]+"}


def settings_in(
    sources: Sequence[str | tuple[str, Any]],
    nodes: Collection[str],
    namespace: str | None,
    keys: Collection[str],
) -> dict[str, Any]:
    """The values for `keys` in parameter files and in pairs of a name and a value. Later ones count.

    An entry that names its node overrides one for every node. A name without the namespace matches too.
    """
    shared: dict[str, Any] = {}
    named: dict[str, dict[str, Any]] = {node: {} for node in nodes}
    for source in sources:
        entries = _entries(source) if isinstance(source, str) else [("/**", dict([source]))]
        for pattern, values in entries:
            ours = {name: as_setting(name, value) for name, value in _flat(values, keys)}
            for node in nodes:
                if _matches(pattern, f"/{node}") or _matches(pattern, resolve(namespace, node)):
                    (shared if pattern.endswith("*") else named[node]).update(ours)
    return shared | _agreed(named)


def _entries(file: str) -> list[tuple[str, Mapping[str, Any]]]:
    def below(tree: Any, pattern: str) -> Iterator[tuple[str, Mapping[str, Any]]]:
        if not isinstance(tree, dict):
            raise InputError(
                f"{file} is no ROS parameter file: each value lies under a node's name and `{_KEY}:`. "
                "Give a plain settings file as config:=FILE."
            )
        for key, branch in tree.items():
            if key == _KEY and isinstance(branch, dict):
                yield pattern, branch
            else:
                yield from below(branch, f"{pattern}/{str(key).strip('/')}")

    return list(below(read_yaml(user_path(file), MAX_FILE_BYTES), ""))


def _flat(values: Mapping[str, Any], keys: Collection[str] | None) -> Iterator[tuple[str, Any]]:
    """With dotted names, as ROS reads a mapping."""
    for name, value in values.items():
        if keys is not None and section_of(str(name)) not in keys:
            continue
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", leaf) for inner, leaf in _flat(value, None))
        else:
            yield str(name), value


def _matches(pattern: str, full_name: str) -> bool:
    parts = (_WILDCARDS.get(part) or re.escape(f"/{part}") for part in pattern.split("/") if part)
    return re.fullmatch("".join(parts), full_name) is not None


def _agreed(named: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    givers: dict[str, str] = {}
    for node, values in named.items():
        for name, value in values.items():
            if named[first := givers.setdefault(name, node)][name] != value:
                raise InputError(f"{first} and {node} are given different values of {name}. A run has one.")
    return {name: named[node][name] for name, node in givers.items()}
