"""The routes under /api, which docs/reference/server.md describes, and the internal ones of sessions.

A session is one run of a program that drives agents. The Python client keeps a connection open, so its
session ends even if its process is killed. A browser has too few connections for that, so the editor's
session lives on the page's claims.
"""

import asyncio

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from industrynav_ros.city.embodied.views import jpeg
from industrynav_ros.city.server.http import authenticated, credential, json_body, live_of, picture, reply
from industrynav_ros.city.server.live import AgentRegistry, LiveSimulation
from industrynav_ros.city.server.wire import SESSION_HEADER, Lease, Refusal
from industrynav_ros.city.vehicles.commands import COMMANDS, CameraOptions, Since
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


SENSORS: dict[str, type[Schema]] = {
    "view": _PictureOptions,
    "view.jpg": _PictureOptions,
    "segmentation": _PictureOptions,
    "lidar": _Nothing,
    "imu": Since,
    "gps": _Nothing,
}
"""The options of each."""


def listing(registry: AgentRegistry) -> list[dict[str, object]]:
    return [
        {"id": name, "kind": agent.vehicle.kind, "taken": bool(agent.claim), "state": agent.vehicle.state()}
        for name, agent in registry.agents.items()
    ]


async def _world(request: Request) -> Response:
    world = authenticated(request).simulation.world
    places = [
        {"id": place.id, "name": place.name, "category": place.category, "position": place.position}
        for place in world.places
    ]
    facts = {name: getattr(world, name) for name in ("name", "kind", "bounds", "origin", "credit")}
    return reply(facts | {"places": places})


async def _agents(request: Request) -> Response:
    return reply(listing(authenticated(request).registry))


async def _state(request: Request) -> Response:
    agent = live_of(request).registry.for_reading(request.path_params["id"], credential(request))
    return reply(agent.vehicle.state())


async def _sensor(request: Request) -> Response:
    live, name = live_of(request), request.path_params["name"]
    vehicle = live.registry.for_reading(request.path_params["id"], credential(request)).vehicle
    if name not in SENSORS:
        why = "Send commands with POST." if name in COMMANDS else unknown("reading", name[:40], SENSORS)
        raise Refusal(404, why)
    options = dict(validate(SENSORS[name], dict(request.query_params), name))

    def read() -> Response:
        if name == "view.jpg":
            return picture(jpeg(vehicle.view(**options).rgb, 90))
        return reply(getattr(vehicle, name)(**options))

    if name in ("imu", "gps") and options.get("since") is None:  # All else takes long enough to queue for.
        return read()
    return await live.draw(read)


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
            headers = [(b"x-accel-buffering", b"no")]  # nginx would hold them back until the reply is whole.
            await send({"type": "http.response.start", "status": 200, "headers": headers})
            while not (hung_up.done() or self._live.closing):
                await asyncio.wait([hung_up], timeout=_POLL)
            await send({"type": "http.response.body"})
        finally:
            hung_up.cancel()
            self._live.registry.end(self._session)


async def _connect(request: Request) -> Response:
    await json_body(request)  # After the body, the only message left to receive is the disconnection.
    return _OpenSession(authenticated(request), request.path_params["session"])


async def _begin(request: Request) -> Response:
    keys = validate(_Keys, await json_body(request), "begin").keys
    for claim in authenticated(request).registry.claims(keys):
        claim.session = request.path_params["session"]
    return reply({})


async def _end(request: Request) -> Response:
    authenticated(request).registry.end(request.path_params["session"])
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
