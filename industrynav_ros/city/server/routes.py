"""The routes under /api, which docs/reference/server.md describes, and the internal ones of sessions.

A session is one run of a program that drives agents. The Python client keeps a connection open, so its
session ends even if its process is killed. A browser has too few connections for that, so the editor's
session lives on the page's claims.
"""

import asyncio
from collections.abc import Callable
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from industrynav_ros.city.server.agents import AgentRegistry
from industrynav_ros.city.server.http import credential, jpeg, json_body, live_of, picture, reply
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.server.wire import SESSION_HEADER, Lease, Refusal
from industrynav_ros.city.vehicles.commands import COMMANDS, CameraOptions, Since
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import unknown
from industrynav_ros.core.schema import Schema, validate

MAX_SIDE = 1024

_POLL = 0.1


class _Nothing(Schema):
    pass


class _PictureOptions(CameraOptions):
    width: int = Field(512, ge=16, le=MAX_SIDE)
    height: int = Field(512, ge=16, le=MAX_SIDE)


class _Waiting(Schema):
    wait: bool = True


def _photo(vehicle: Vehicle, **shot: Any) -> Response:
    return picture(jpeg(vehicle.view(**shot).rgb))


def _reading(method: Callable[..., object]) -> Callable[..., Response]:
    return lambda vehicle, **options: reply(method(vehicle, **options))


SENSORS: dict[str, tuple[type[Schema], Callable[..., Response]]] = {
    "view": (_PictureOptions, _reading(Vehicle.view)),
    "view.jpg": (_PictureOptions, _photo),
    "segmentation": (_PictureOptions, _reading(Vehicle.segmentation)),
    "lidar": (_Nothing, _reading(Vehicle.lidar)),
    "imu": (Since, _reading(Vehicle.imu)),
    "gps": (_Nothing, _reading(Vehicle.gps)),
}


def listing(registry: AgentRegistry) -> list[dict[str, object]]:
    return [
        {"id": name, "kind": agent.vehicle.kind, "taken": bool(agent.claim), "state": agent.vehicle.state()}
        for name, agent in registry.agents.items()
    ]


async def _world(request: Request) -> Response:
    live = live_of(request)
    live.registry.authenticate(credential(request))
    world = live.simulation.world
    places = [
        {"id": place.id, "name": place.name, "category": place.category, "position": place.position}
        for place in world.places
    ]
    facts = {name: getattr(world, name) for name in ("name", "kind", "bounds", "origin", "credit")}
    return reply(facts | {"places": places})


async def _agents(request: Request) -> Response:
    registry = live_of(request).registry
    registry.authenticate(credential(request))
    return reply(listing(registry))


async def _state(request: Request) -> Response:
    return reply(
        live_of(request).registry.for_reading(request.path_params["id"], credential(request)).vehicle.state()
    )


async def _sensor(request: Request) -> Response:
    live, name = live_of(request), request.path_params["name"]
    vehicle = live.registry.for_reading(request.path_params["id"], credential(request)).vehicle
    if name not in SENSORS:
        raise Refusal(
            404, "Send commands with POST." if name in COMMANDS else unknown("reading", name[:40], SENSORS)
        )
    schema, read = SENSORS[name]
    options = dict(validate(schema, dict(request.query_params), name))
    if name in ("imu", "gps") and options.get("since") is None:  # All else takes long enough to queue for.
        return read(vehicle, **options)
    return await live.draw(lambda: read(vehicle, **options))


async def _command(request: Request) -> Response:
    live, name, body = live_of(request), request.path_params["name"], await json_body(request)
    agent = live.registry.for_driving(request.path_params["id"], credential(request))
    if name not in COMMANDS:
        raise Refusal(404, unknown("command", name[:40], COMMANDS))
    wait = validate(_Waiting, dict(request.query_params), "The query").wait
    command = validate(COMMANDS[name], body, name)
    if session := request.headers.get(SESSION_HEADER, ""):
        live.registry.require_open(session, agent)
    agent.obey(command, session)
    if wait and name != "aim":
        await live.finish(agent, request.is_disconnected)
    return reply(agent.vehicle.state())


async def _claim(request: Request) -> Response:
    lease = validate(Lease, await json_body(request), "claim")
    claim = live_of(request).registry.claim(request.path_params["id"], credential(request), lease.seconds)
    return reply({"key": claim.key, "seconds": claim.seconds})


async def _release(request: Request) -> Response:
    validate(_Nothing, await json_body(request), "release")
    agent = live_of(request).registry.for_driving(request.path_params["id"], credential(request))
    if agent.claim:
        agent.release()
    return reply(agent.vehicle.state())


class _Keys(Schema):
    keys: list[str] = Field(max_length=64)


class _OpenSession(Response):
    """A reply without an end. The session lasts until the caller hangs up."""

    def __init__(self, live: LiveSimulation, session: str) -> None:
        self._live, self._session = live, session

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        hung_up = asyncio.ensure_future(receive())
        self._live.registry.connect(self._session)
        try:
            # nginx would otherwise hold the headers back until the reply is whole.
            await send(
                {"type": "http.response.start", "status": 200, "headers": [(b"x-accel-buffering", b"no")]}
            )
            while not (hung_up.done() or self._live.closing):
                await asyncio.wait([hung_up], timeout=_POLL)
            await send({"type": "http.response.body"})
        finally:
            hung_up.cancel()
            self._live.registry.end(self._session)


async def _connect(request: Request) -> Response:
    await json_body(request)  # After the body, the only message left to receive is the disconnection.
    live_of(request).registry.authenticate(credential(request))
    return _OpenSession(live_of(request), request.path_params["session"])


async def _begin(request: Request) -> Response:
    registry, keys = live_of(request).registry, validate(_Keys, await json_body(request), "begin").keys
    registry.authenticate(credential(request))
    for claim in registry.claims(keys):
        claim.session = request.path_params["session"]
    return reply({})


async def _end(request: Request) -> Response:
    registry = live_of(request).registry
    registry.authenticate(credential(request))
    registry.end(request.path_params["session"])
    return reply({})


ROUTES = [
    Route("/api/world", _world),
    Route("/api/agents", _agents),
    Route("/api/agents/{id}", _state),
    Route("/api/agents/{id}/claim", _claim, methods=["POST"]),
    Route("/api/agents/{id}/release", _release, methods=["POST"]),
    Route("/api/agents/{id}/{name}", _sensor),
    Route("/api/agents/{id}/{name}", _command, methods=["POST"]),
    Route("/console/sessions/{session}/connect", _connect, methods=["POST"]),
    Route("/console/sessions/{session}/begin", _begin, methods=["POST"]),
    Route("/console/sessions/{session}/end", _end, methods=["POST"]),
]
