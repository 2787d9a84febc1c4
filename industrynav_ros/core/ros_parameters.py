"""The layout of a ROS parameter file, in which values lie under a node's name and `ros__parameters`."""

from collections.abc import Iterator, Mapping
from typing import Any

from industrynav_ros.core.errors import InputError

KEY = "ros__parameters"
OF_ROS = ("use_sim_time", "qos_overrides", "start_type_description_service")
"""The parameters that ROS gives every node."""


def is_parameter_file(tree: Any) -> bool:
    return isinstance(tree, dict) and (KEY in tree or any(map(is_parameter_file, tree.values())))


def entries(tree: Any, fault: str, pattern: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each node's name or pattern, with its values. Raises `fault` for a value that lies anywhere else."""
    if not isinstance(tree, dict):
        raise InputError(fault)
    for key, branch in tree.items():
        if key == KEY and isinstance(branch, dict | None):
            yield pattern, branch or {}
        else:
            yield from entries(branch, fault, f"{pattern}/{str(key).strip('/')}")


def dotted(values: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Each value of a nested mapping under its dotted name, as ROS reads it."""
    for name, value in values.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", leaf) for inner, leaf in dotted(value))
        else:
            yield str(name), value


def agreed(named: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The values of all the named nodes together. Raises InputError if two differ."""
    givers: dict[str, str] = {}
    for node, values in named.items():
        for name, value in values.items():
            if named[first := givers.setdefault(name, node)][name] != value:
                raise InputError(f"{first} and {node} are given different values of {name}. A run has one.")
    return {name: named[node][name] for name, node in givers.items()}
