"""The routes of the web console, which are internal. Visitors' code never comes here."""

import asyncio
from functools import lru_cache
from pathlib import Path

from pydantic import Field
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.server import pictures, pyodide
from industrynav_ros.server.exchange import credential, json_body, picture, reply, site_of
from industrynav_ros.server.refusal import Refusal
from industrynav_ros.server.routes import SENSORS, listing
from industrynav_ros.server.streams import Streams
from industrynav_ros.sim.vehicles.arena import ABSENT, Arena
from industrynav_ros.sim.vehicles.commands import COMMANDS

_WEB = Path(__file__).with_name("web")
_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".mjs": "text/javascript",
    ".py": "text/plain",
    ".wasm": "application/wasm",
    ".zip": "application/zip",
}
_POLL = 0.06
_MAP_SIDE = 2048


class _Watch(Schema):
    after: int = 0
    enlarged: str = ""
    keys: list[str] = Field([], max_length=64)


async def _page(request: Request) -> Response:
    files = {path.name: path for path in _WEB.iterdir() if path.suffix in _TYPES}
    return _file(files, request.path_params.get("name", "index.html"), "no-cache")


async def _python(request: Request) -> Response:
    files = {name: pyodide.folder() / name for name in pyodide.FILES if pyodide.is_installed()}
    return _file(files, request.path_params["name"], "max-age=31536000, immutable")


def _file(files: dict[str, Path], name: str, caching: str) -> Response:
    if name not in files:
        raise Refusal(404, "The console has no such file.")
    return FileResponse(
        files[name], media_type=_TYPES[files[name].suffix], headers={"Cache-Control": caching}
    )


async def _editor(request: Request) -> Response:
    site_of(request).roster.admit(credential(request))
    commands = {name: list(schema.model_fields) for name, schema in COMMANDS.items()}
    sensors = {
        name: list(schema.model_fields) for name, (schema, _) in SENSORS.items() if name.isidentifier()
    }
    home = f"pyodide/{pyodide.VERSION}/" if pyodide.is_installed() else None
    return reply({"pyodide": home, "commands": commands, "sensors": sensors})


async def _instance(request: Request) -> Response:
    site = site_of(request)
    site.roster.admit(credential(request))
    return reply(site.instance)


async def _map(request: Request) -> Response:
    site = site_of(request)
    site.roster.admit(credential(request))
    return picture(await site.draw(lambda: _plan(site.simulation.arena)))


@lru_cache(maxsize=1)
def _plan(arena: Arena) -> bytes:
    """Exactly the bounds, without anything that moves."""
    west, south, east, north = arena.world.bounds
    scale = _MAP_SIDE / max(east - west, north - south)
    size = max(round((east - west) * scale), 1), max(round((north - south) * scale), 1)
    absent = len(arena.world.movers) * [ABSENT]
    return pictures.jpeg(arena.renderer.top_down(absent, None, size), 85)


async def _watch(request: Request) -> Response:
    """A page asks again as soon as it has an answer, which is also the heartbeat of its claims."""
    roster, watch = site_of(request).roster, validate(_Watch, await json_body(request), "watch")
    roster.admit(credential(request))
    for claim in roster.claims(watch.keys):
        claim.note_heartbeat()
    await asyncio.sleep(_POLL)
    streams: Streams = request.app.state.streams
    frames = streams.watch(watch.after if watch.after <= streams.serial else 0, watch.enlarged)
    lapsed = [key for key in watch.keys if not roster.held_by(key)]
    news = {"serial": streams.serial, "frames": frames, "agents": listing(roster), "lapsed": lapsed}
    return reply(news | {"instance": site_of(request).instance})


ROUTES = [
    Route("/", _page),
    Route("/console/watch", _watch, methods=["POST"]),
    Route("/console/editor", _editor),
    Route("/console/instance", _instance),
    Route("/console/map.jpg", _map),
    Route(f"/console/pyodide/{pyodide.VERSION}/{{name}}", _python),
    Route("/console/{name}", _page),
]
