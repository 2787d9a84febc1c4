"""The settings of a run that a launch file finds in ROS parameters, whichever of its nodes they are for."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from industrynav_ros.core.files import user_path
from industrynav_ros.core.ros_parameters import KEY, agreed, dotted, entries
from industrynav_ros.core.settings_files import MAX_FILE_BYTES
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.robot.drivers import resolve
from industrynav_ros.ros.parameters import as_setting, section_of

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
        found = _entries(source) if isinstance(source, str) else [("/**", dict([source]))]
        for pattern, values in found:
            ours = {
                name: as_setting(name, value) for name, value in dotted(values) if section_of(name) in keys
            }
            for node in nodes:
                if _matches(pattern, f"/{node}") or _matches(pattern, resolve(namespace, node)):
                    (shared if pattern.endswith("*") else named[node]).update(ours)
    return shared | agreed(named)


def _entries(file: str) -> list[tuple[str, Mapping[str, Any]]]:
    fault = (
        f"{file} is no ROS parameter file: each value lies under a node's name and `{KEY}:`. "
        "Give a plain settings file as config:=FILE."
    )
    return list(entries(read_yaml(user_path(file), MAX_FILE_BYTES), fault))


def _matches(pattern: str, full_name: str) -> bool:
    pattern = re.sub(r"(/+\*\*(?=/|$))+", "/**", pattern)  # A run of them would take very long to match.
    parts = (_WILDCARDS.get(part) or re.escape(f"/{part}") for part in pattern.split("/") if part)
    return re.fullmatch("".join(parts), full_name) is not None
