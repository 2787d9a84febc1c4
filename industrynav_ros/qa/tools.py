"""The geometric tools, as a language model is told of them and calls them."""

import json
from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.json_files import parse_json
from industrynav_ros.models.backend import Message
from industrynav_ros.qa.geometry.scene import FrameGeometry
from industrynav_ros.qa.records import MAX_MASKS
from industrynav_ros.qa.values import normalise

_ONE = {"type": "integer", "description": "A region's number."}
_MANY = {"type": "array", "items": {"type": "integer"}, "description": "Region numbers."}


@dataclass(frozen=True)
class _Tool:
    """It is the scene's method of the same name, with the parameters in order."""

    description: str
    parameters: dict[str, Any]


_TOOLS = {
    "side": _Tool("Whether region a is left or right of region b.", {"a": _ONE, "b": _ONE}),
    "leftmost": _Tool("The leftmost of the regions.", {"regions": _MANY}),
    "rightmost": _Tool("The rightmost of the regions.", {"regions": _MANY}),
    "distance": _Tool("Metres between regions a and b.", {"a": _ONE, "b": _ONE}),
    "camera_distance": _Tool("Metres from the camera to a region.", {"region": _ONE}),
    "nearest": _Tool(
        "The one of the regions that is nearest to a reference.", {"reference": _ONE, "regions": _MANY}
    ),
    "farthest": _Tool(
        "The one of the regions that is farthest from it.", {"reference": _ONE, "regions": _MANY}
    ),
    "inside": _Tool("Those of the regions that lie in a buffer zone.", {"buffer": _ONE, "regions": _MANY}),
    "empty": _Tool(
        "The transporters that carry none of the pallets.", {"transporters": _MANY, "pallets": _MANY}
    ),
}
DECLARATIONS: tuple[Message, ...] = tuple(
    {
        "name": name,
        "description": tool.description,
        "parameters": {"type": "object", "properties": tool.parameters, "required": list(tool.parameters)},
    }
    for name, tool in _TOOLS.items()
)


def described() -> str:
    """For a model that takes no tools."""

    def signature(tool: _Tool) -> str:
        return ", ".join(
            f"{name}: {'[int]' if kind is _MANY else 'int'}" for name, kind in tool.parameters.items()
        )

    return "\n".join(f"{name}({signature(tool)}): {tool.description}" for name, tool in _TOOLS.items())


def read_arguments(text: object) -> dict[str, Any] | None:
    try:
        arguments = parse_json(text, "arguments") if isinstance(text, str) else text
    except InputError:
        return None
    return arguments if isinstance(arguments, dict) else None


def call(scene: FrameGeometry, name: str, arguments: dict[str, Any] | None) -> str:
    """The result as JSON, or an error from which the model can learn."""
    try:
        if name not in _TOOLS:
            raise InputError(unknown("tool", name[:64], _TOOLS))
        result = getattr(scene, name)(*_values(_TOOLS[name], arguments, len(scene.kinds)))
    except InputError as error:
        return f"Error: {error}"
    return json.dumps(round(result, 2) if isinstance(result, float) else result)


def _values(tool: _Tool, arguments: dict[str, Any] | None, regions: int) -> list[int | list[int]]:
    if arguments is None or arguments.keys() != tool.parameters.keys():
        raise InputError(f"The arguments must be a JSON object with the keys {', '.join(tool.parameters)}.")
    return [
        _numbers(arguments[name], name, regions) if kind is _MANY else _number(arguments[name], name, regions)
        for name, kind in tool.parameters.items()
    ]


def _numbers(given: object, name: str, regions: int) -> list[int]:
    if not isinstance(given, list) or len(given) > MAX_MASKS:
        raise InputError(f"'{name}' must be a list of at most {MAX_MASKS} region numbers.")
    return list(dict.fromkeys(_number(item, name, regions) for item in given))


def _number(given: object, name: str, regions: int) -> int:
    """Small models write "3" and "Region 3" too."""
    number = normalise(given, "mcq")
    if number is None or not 0 <= int(number) < regions:
        raise InputError(f"'{name}' takes region numbers from 0 to {regions - 1}.")
    return int(number)
