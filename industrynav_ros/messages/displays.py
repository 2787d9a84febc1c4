"""Messages for RViz: the map, markers and the running score."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages.spatial import MAP, pose_message
from industrynav_ros.messages.types import header, message, time_message

_ADD, _DELETE_ALL, _OK = 0, 3, 0
_KINDS = {"arrow": 0, "cube": 1, "sphere": 2, "cylinder": 3, "line": 4}
_PERSON_RGBA, _VEHICLE_RGBA = (1.0, 0.45, 0.0, 1.0), (1.0, 0.85, 0.0, 1.0)


@dataclass(frozen=True)
class MoverBox:
    """A mover's outline, with `pose` at its centre."""

    label: str
    pose: Pose
    size: tuple[float, float, float]
    is_person: bool


@dataclass(frozen=True)
class MarkerShape:
    """A marker. It is centred `z` above `pose`, where an arrow starts. A line is `size[0]` wide."""

    group: str
    kind: Literal["arrow", "cube", "sphere", "cylinder", "line"]
    frame: str
    pose: Pose
    z: float
    size: tuple[float, float, float]
    rgba: tuple[float, float, float, float]
    points: Sequence[Point] = ()


@dataclass(frozen=True)
class Scoreboard:
    episode: str
    scores: Mapping[str, float | None]


def map_message(stamp: int, grid: OccupancyMap) -> Any:
    height, width = grid.cells.shape
    origin = pose_message(Pose(*grid.corner, 0.0))
    info = message("nav_msgs/MapMetaData", time_message(stamp), grid.resolution, width, height, origin)
    return message("nav_msgs/OccupancyGrid", header(stamp, MAP), info, grid.cells.ravel() * np.int8(100))


def markers_message(stamp: int, boxes: Sequence[MoverBox]) -> Any:
    cubes = []
    for box in boxes:
        colour = _PERSON_RGBA if box.is_person else _VEHICLE_RGBA
        cubes.append(MarkerShape(box.label, "cube", MAP, box.pose, box.size[2] / 2, box.size, colour))
    return shapes_message(stamp, cubes)


def shapes_message(stamp: int, shapes: Sequence[MarkerShape]) -> Any:
    # Clearing first removes those of an earlier episode.
    nothing = MarkerShape("", "cube", MAP, Pose(0.0, 0.0, 0.0), 0.5, (1.0, 1.0, 1.0), _VEHICLE_RGBA)
    markers = [_marker(stamp, index, _ADD, shape) for index, shape in enumerate(shapes)]
    return message("visualization_msgs/MarkerArray", [_marker(stamp, -1, _DELETE_ALL, nothing), *markers])


def metrics_message(stamp: int, board: Scoreboard) -> Any:
    known = {name: value for name, value in board.scores.items() if value is not None}
    values = [message("diagnostic_msgs/KeyValue", name, f"{value:g}") for name, value in known.items()]
    status = message("diagnostic_msgs/DiagnosticStatus", _OK, "industrynav", board.episode, "", values)
    return message("diagnostic_msgs/DiagnosticArray", header(stamp, ""), [status])


def _marker(stamp: int, index: int, action: int, shape: MarkerShape) -> Any:
    nothing = np.zeros(0, np.uint8)
    return message(
        "visualization_msgs/Marker",
        header=header(stamp, shape.frame),
        ns=shape.group,
        id=index,
        type=_KINDS[shape.kind],
        action=action,
        pose=pose_message(shape.pose, shape.z),
        scale=message("geometry_msgs/Vector3", *shape.size),
        color=message("std_msgs/ColorRGBA", *shape.rgba),
        lifetime=message("builtin_interfaces/Duration", 0, 0),
        frame_locked=True,
        points=[message("geometry_msgs/Point", *point, 0.0) for point in shape.points],
        colors=[],
        texture_resource="",
        texture=message("sensor_msgs/CompressedImage", header(stamp, ""), "", nothing),
        uv_coordinates=[],
        text="",
        mesh_resource="",
        mesh_file=message("visualization_msgs/MeshFile", "", nothing),
        mesh_use_embedded_materials=False,
    )
