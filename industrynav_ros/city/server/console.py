"""The routes of the web console, which are internal. Visitors' code never comes here."""

import asyncio
import base64
import math
import time
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from pydantic import Field
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from industrynav_ros.city.embodied.views import jpeg
from industrynav_ros.city.server import pyodide
from industrynav_ros.city.server.http import authenticated, json_body, live_of, picture, reply
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.server.methods import methods
from industrynav_ros.city.server.routes import listing
from industrynav_ros.city.server.wire import Refusal
from industrynav_ros.city.vehicles.environment import ABSENT, Environment
from industrynav_ros.core.schema import Schema, validate

_WATCH_TIMEOUT = 2.0
"""Seconds for which a visitor counts as watching."""
_IDLE = 0.05
_QUALITY = 80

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


class _StreamQuality(NamedTuple):
    width: int
    height: int
    period: float


_LARGE, _SMALL = _StreamQuality(768, 432, 1 / 15), _StreamQuality(320, 180, 1 / 5)


class Streams:
    """Live pictures of the agents. Each is drawn once for all visitors, and none while nobody watches."""

    def __init__(self, live: LiveSimulation) -> None:
        self._live = live
        self.serial = 0
        """Of the latest frame."""
        self._frames: dict[str, tuple[int, str]] = {}
        self._drawn = dict.fromkeys(live.registry.agents, 0.0)
        self._enlarged = dict.fromkeys(live.registry.agents, -math.inf)
        self._watched = -math.inf

    def watch(self, after: int, enlarged: str) -> dict[str, str]:
        """By agent, its latest JPEG in base64, if that is newer than the serial number `after`."""
        self._watched = time.monotonic()
        if enlarged in self._enlarged:
            self._enlarged[enlarged] = self._watched
        return {name: frame for name, (serial, frame) in self._frames.items() if serial > after}

    async def run(self) -> None:
        while True:
            now = time.monotonic()
            overdue = {name: (now - at) / self._quality(name).period for name, at in self._drawn.items()}
            name = max(overdue, key=overdue.__getitem__)
            if now - self._watched > _WATCH_TIMEOUT:
                await asyncio.sleep(_IDLE)
            elif overdue[name] < 1:
                due = min(at + self._quality(agent).period for agent, at in self._drawn.items())
                await asyncio.sleep(min(due - now, _IDLE))
            else:
                try:
                    await self._live.draw(partial(self._draw, name))
                except Refusal:  # The pictures that were asked for come first.
                    await asyncio.sleep(_IDLE)

    def _quality(self, name: str) -> _StreamQuality:
        return _LARGE if time.monotonic() - self._enlarged[name] < _WATCH_TIMEOUT else _SMALL

    def _draw(self, name: str) -> None:
        self._drawn[name], quality = time.monotonic(), self._quality(name)
        rgb = self._live.registry.agents[name].vehicle.view(width=quality.width, height=quality.height).rgb
        self.serial += 1
        self._frames[name] = self.serial, base64.b64encode(jpeg(rgb, _QUALITY)).decode()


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
    path = files[name]
    return FileResponse(path, media_type=_TYPES[path.suffix], headers={"Cache-Control": caching})


async def _editor(request: Request) -> Response:
    authenticated(request)
    home = f"pyodide/{pyodide.VERSION}/" if pyodide.is_installed() else None
    return reply({"pyodide": home, "methods": methods()})


async def _instance(request: Request) -> Response:
    return reply(authenticated(request).instance)


async def _map(request: Request) -> Response:
    live = authenticated(request)
    return picture(await live.draw(lambda: _plan(live.simulation.environment)))


@lru_cache(maxsize=1)
def _plan(environment: Environment) -> bytes:
    """Exactly the bounds, without anything that moves."""
    west, south, east, north = environment.world.bounds
    scale = _MAP_SIDE / max(east - west, north - south)
    size = max(round((east - west) * scale), 1), max(round((north - south) * scale), 1)
    absent = len(environment.world.movers) * [ABSENT]
    return jpeg(environment.renderer.top_down(absent, None, size), 85)


async def _watch(request: Request) -> Response:
    """A page asks again as soon as it has an answer, which is also the heartbeat of its claims."""
    watch = validate(_Watch, await json_body(request), "watch")
    registry = authenticated(request).registry
    for claim in registry.claims(watch.keys):
        claim.note_heartbeat()
    await asyncio.sleep(_POLL)
    streams: Streams = request.app.state.streams
    frames = streams.watch(watch.after if watch.after <= streams.serial else 0, watch.enlarged)
    lapsed = [key for key in watch.keys if not registry.held_by(key)]
    news = {"serial": streams.serial, "frames": frames, "agents": listing(registry), "lapsed": lapsed}
    return reply(news | {"instance": live_of(request).instance})


ROUTES = [
    Route("/", _page),
    Route("/console/watch", _watch, methods=["POST"]),
    Route("/console/editor", _editor),
    Route("/console/instance", _instance),
    Route("/console/map.jpg", _map),
    Route(f"/console/pyodide/{pyodide.VERSION}/{{name}}", _python),
    Route("/console/{name}", _page),
]
