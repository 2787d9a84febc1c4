"""The internal routes that begin and end a session, which is one run of a program that drives agents.

The Python client keeps a connection open, so its session ends even if its process is killed. A browser has
too few connections for that, so the editor's session lives on the page's claims.
"""

import asyncio

from pydantic import Field
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from industrynav_ros.city.server.http import credential, json_body, live_of, reply
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.core.schema import Schema, validate

_POLL = 0.1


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
    Route("/console/sessions/{session}/connect", _connect, methods=["POST"]),
    Route("/console/sessions/{session}/begin", _begin, methods=["POST"]),
    Route("/console/sessions/{session}/end", _end, methods=["POST"]),
]
