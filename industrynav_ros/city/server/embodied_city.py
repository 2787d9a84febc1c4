"""The protocol of the `embodiedcity` SDK. Its frame has x east, y south and z down."""

import colorsys
import math
import zlib
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from industrynav_ros.city.embodied.views import jpeg
from industrynav_ros.city.server.http import credential, json_body, live_of, picture, reply
from industrynav_ros.city.server.live import ServedVehicle
from industrynav_ros.city.vehicles.commands import (
    Aim,
    Angle,
    FlyBy,
    FlyTo,
    Metres,
    TakeOff,
    Teleport,
    Tilt,
    VehicleCommand,
)
from industrynav_ros.city.vehicles.environment import Environment
from industrynav_ros.city.vehicles.readings import Segmentation, State
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.camera import Depth, Intrinsics, Rgb
from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.world.model import World

_ACTIONS = {
    "move_back_forth": ("forward",),
    "move_horizontal": ("left",),
    "move_vertical": ("up",),
    "move_by_yaw": ("turn",),
    "move_to_position": ("x", "y", "z"),
    "set_vehicle_pose": ("x", "y", "z", "pitch", "roll", "yaw"),
    "get_image": ("type", "camera"),
    "get_current_state": (),
    "get_pois": (),
}
_INTRINSICS = Intrinsics.from_fov(640, 480, math.pi / 2)
_CAMERAS: tuple[tuple[float | None, float | None, float], ...] = (
    (None, None, 0.0),
    (None, None, 0.125),
    (None, None, -0.125),
    (0.0, math.pi / 2, 0.0),
    (math.pi, 0.0, 0.0),
)
"""Pan, tilt and metres to the right. As in AirSim, front right and front left are a stereo pair."""
_SPEED = 10.0

_PROJECTION = f"+proj=eqc +R={180e5 / math.pi}"
"""Longitude and latitude, times 100,000."""
_TO_BEIJING = np.linalg.solve(
    [(5598.7, -3432.2, 1), (5586.0, -5588.8, 1), (7429.3, -5542.7, 1)],
    [
        (116.46173862693877, 39.90838719666494),
        (116.46173732726206, 39.93371933689764),
        (116.48987439205544, 39.933684214234376),
    ],
)
"""The client turns degrees into metres by these three points. Sending the inverse gives it our metres."""
_WHITE_DEPTH = 100.0


class _Call(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    drone: str = Field(alias="droneId")
    action: str
    args: list[Any] = []
    token: str | None = None


class _Image(Schema):
    type: int = Field(ge=0, le=2)
    camera: int = Field(ge=0, lt=len(_CAMERAS))


class _Pose(Schema):
    x: Metres
    y: Metres
    z: Metres
    pitch: Tilt = 0.0
    roll: Angle = 0.0
    yaw: Angle = 0.0


async def _call_function(request: Request) -> Response:
    live, call = live_of(request), validate(_Call, await json_body(request), "The body")
    live.registry.refuse_dead_key(credential(request))
    find = live.registry.for_reading if call.action.startswith("get_") else live.registry.for_driving
    agent, named = find(call.drone, call.token or ""), _named(call)
    if call.action == "get_image":
        image = validate(_Image, named, call.action)
        return picture(await live.draw(lambda: _picture(live.simulation.environment, agent.vehicle, image)))
    if call.action == "get_current_state":
        return reply({"data": _state(agent.vehicle.state())})
    if call.action == "get_pois":
        return reply({"data": _places(live.simulation.world)})
    if call.action == "set_vehicle_pose":
        _place(agent, validate(_Pose, named, call.action))
    else:
        move = _move(call.action, named)
        if agent.vehicle.state().landed:  # The protocol has no take-off, so any move starts the rotors.
            agent.obey(TakeOff())
        agent.obey(move)
        await live.finish(agent, request.is_disconnected)
    return reply({"data": None})


def _named(call: _Call) -> dict[str, Any]:
    if call.action not in _ACTIONS:
        raise InputError(unknown("action", call.action[:40], _ACTIONS))
    names = _ACTIONS[call.action]
    if len(call.args) != len(names):
        raise InputError(f"{call.action} takes the arguments [{', '.join(names)}], and got {len(call.args)}.")
    return dict(zip(names, call.args, strict=True))


def _move(action: str, named: dict[str, Any]) -> VehicleCommand:
    if action != "move_to_position":
        return validate(FlyBy, named | {"speed": _SPEED}, action)
    target = validate(_Pose, named, action)
    return FlyTo(x=target.x, y=0.0 - target.y, z=0.0 - target.z, speed=_SPEED)


def _place(agent: ServedVehicle, pose: _Pose) -> None:
    try:
        agent.obey(Teleport(x=pose.x, y=0.0 - pose.y, z=0.0 - pose.z, yaw=0.0 - pose.yaw))
    except InputError as error:
        raise InputError(
            f"{error} These are the map's coordinates. The SDK's y and z have the opposite sign: z is down."
        ) from None
    agent.obey(Aim(tilt=0.0 - pose.pitch))  # A drone at rest is level, so the pitch goes to its camera.


def _state(state: State) -> list[list[float]]:
    (x, y, z), (roll, pitch, yaw) = state.position, state.attitude
    return [[x, 0.0 - y, 0.0 - z], [0.0 - pitch - state.tilt, roll, 0.0 - yaw]]


def _places(world: World) -> dict[str, object]:
    pois = [
        {"id": place.id, "name": place.name, "category": place.category, "position": {"x": x, "y": y}}
        for place in world.places
        for x, y in [((place.position.x, -place.position.y, 1) @ _TO_BEIJING * 1e5).tolist()]
    ]
    return {"projection": _PROJECTION, "pois": pois}


def _picture(environment: Environment, vehicle: Vehicle, image: _Image) -> bytes:
    pan, tilt, right = _CAMERAS[image.camera]
    optical_to_map = vehicle.camera_to_map(pan, tilt)
    optical_to_map[:, 3] += right * optical_to_map[:, 0]
    shot = optical_to_map, _INTRINSICS, environment.mover_states(vehicle)
    if image.type == 2:
        segmentation = Segmentation.of(environment.renderer.segment(*shot), environment.world)
        return jpeg(_class_colors(segmentation), 100)
    rgb, depth = environment.renderer.view(*shot)
    return jpeg(_greys(depth), 100) if image.type else jpeg(rgb, 90)


def _greys(depth: Depth) -> Rgb:
    """Black at the camera, and white from `_WHITE_DEPTH` on."""
    grey = np.rint(np.fmin(depth, _WHITE_DEPTH) * (255 / _WHITE_DEPTH)).astype(np.uint8)
    return np.dstack([grey, grey, grey])


def _class_colors(segmentation: Segmentation) -> Rgb:
    """A colour for each class, the same in every world. Nothing is black."""
    palette = np.zeros((max(segmentation.labels, default=0) + 1, 3), np.uint8)
    for instance, label in segmentation.labels.items():
        palette[instance] = _color_of(label)
    return palette[segmentation.instances]


def _color_of(label: str) -> list[int]:
    hue, saturation, value, _ = (byte / 255 for byte in zlib.crc32(label.encode()).to_bytes(4, "little"))
    return [round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.4 + 0.6 * saturation, 0.5 + 0.5 * value)]


ROUTES = [Route("/api/call-function", _call_function, methods=["POST"])]
