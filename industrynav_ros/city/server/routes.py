"""Our own routes, under /api. docs/reference/server.md describes them."""

from collections.abc import Callable
from typing import Any

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from industrynav_ros.city.server import pictures
from industrynav_ros.city.server.agents import Roster
from industrynav_ros.city.server.exchange import credential, json_body, picture, reply, site_of
from industrynav_ros.city.server.refusal import Refusal
from industrynav_ros.city.server.wire import SESSION_HEADER, Lease
from industrynav_ros.city.vehicles.commands import COMMANDS, CameraOptions, Since
from industrynav_ros.city.vehicles.vehicle import Vehicle
from industrynav_ros.core.errors import unknown
from industrynav_ros.core.schema import Schema, validate

MAX_SIDE = 1024


class _Nothing(Schema):
    pass


class _Shot(CameraOptions):
    width: int = Field(512, ge=16, le=MAX_SIDE)
    height: int = Field(512, ge=16, le=MAX_SIDE)


class _Waiting(Schema):
    wait: bool = True


def _photo(vehicle: Vehicle, **shot: Any) -> Response:
    return picture(pictures.jpeg(vehicle.view(**shot).rgb))


def _reading(method: Callable[..., object]) -> Callable[..., Response]:
    return lambda vehicle, **options: reply(method(vehicle, **options))


SENSORS: dict[str, tuple[type[Schema], Callable[..., Response]]] = {
    "view": (_Shot, _reading(Vehicle.view)),
    "view.jpg": (_Shot, _photo),
    "segmentation": (_Shot, _reading(Vehicle.segmentation)),
    "lidar": (_Nothing, _reading(Vehicle.lidar)),
    "imu": (Since, _reading(Vehicle.imu)),
    "gps": (_Nothing, _reading(Vehicle.gps)),
}


def listing(roster: Roster) -> list[dict[str, object]]:
    return [
        {"id": name, "kind": agent.vehicle.kind, "taken": bool(agent.claim), "state": agent.vehicle.state()}
        for name, agent in roster.agents.items()
    ]


async def _world(request: Request) -> Response:
    site = site_of(request)
    site.roster.admit(credential(request))
    world = site.simulation.world
    places = [
        {"id": place.id, "name": place.name, "category": place.category, "position": place.position}
        for place in world.places
    ]
    facts = {name: getattr(world, name) for name in ("name", "kind", "bounds", "origin", "credit")}
    return reply(facts | {"places": places})


async def _agents(request: Request) -> Response:
    roster = site_of(request).roster
    roster.admit(credential(request))
    return reply(listing(roster))


async def _state(request: Request) -> Response:
    return reply(site_of(request).roster.seen(request.path_params["id"], credential(request)).vehicle.state())


async def _sensor(request: Request) -> Response:
    site, name = site_of(request), request.path_params["name"]
    vehicle = site.roster.seen(request.path_params["id"], credential(request)).vehicle
    if name not in SENSORS:
        raise Refusal(
            404, "Send commands with POST." if name in COMMANDS else unknown("reading", name[:40], SENSORS)
        )
    schema, read = SENSORS[name]
    options = dict(validate(schema, dict(request.query_params), name))
    if name in ("imu", "gps") and options.get("since") is None:  # All else takes long enough to queue for.
        return read(vehicle, **options)
    return await site.draw(lambda: read(vehicle, **options))


async def _command(request: Request) -> Response:
    site, name, body = site_of(request), request.path_params["name"], await json_body(request)
    agent = site.roster.driven(request.path_params["id"], credential(request))
    if name not in COMMANDS:
        raise Refusal(404, unknown("command", name[:40], COMMANDS))
    wait = validate(_Waiting, dict(request.query_params), "The query").wait
    command = validate(COMMANDS[name], body, name)
    if session := request.headers.get(SESSION_HEADER, ""):
        site.roster.require_open(session, agent)
    agent.obey(command, session)
    if wait and name != "aim":
        await site.finish(agent, request.is_disconnected)
    return reply(agent.vehicle.state())


async def _claim(request: Request) -> Response:
    lease = validate(Lease, await json_body(request), "claim")
    claim = site_of(request).roster.claim(request.path_params["id"], credential(request), lease.seconds)
    return reply({"key": claim.key, "seconds": claim.seconds})


async def _release(request: Request) -> Response:
    validate(_Nothing, await json_body(request), "release")
    agent = site_of(request).roster.driven(request.path_params["id"], credential(request))
    if agent.claim:
        agent.release()
    return reply(agent.vehicle.state())


ROUTES = [
    Route("/api/world", _world),
    Route("/api/agents", _agents),
    Route("/api/agents/{id}", _state),
    Route("/api/agents/{id}/claim", _claim, methods=["POST"]),
    Route("/api/agents/{id}/release", _release, methods=["POST"]),
    Route("/api/agents/{id}/{name}", _sensor),
    Route("/api/agents/{id}/{name}", _command, methods=["POST"]),
]
