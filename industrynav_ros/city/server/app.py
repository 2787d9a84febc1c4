"""The routes as one application, and running it beside the simulation."""

import asyncio
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from industrynav_ros.city.server import console, embodied_city, routes
from industrynav_ros.city.server.address import Address
from industrynav_ros.city.server.console import Streams
from industrynav_ros.city.server.http import RequestGuard, refusal
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.server.wire import Refusal
from industrynav_ros.core.errors import InputError

MAX_CONNECTIONS = 512


class Server:
    def __init__(self, live: LiveSimulation, address: Address) -> None:
        self._live, self._address, self._streams = live, address, Streams(live)
        handlers = dict.fromkeys((Refusal, InputError, HTTPException), _refuse)
        app = Starlette(
            routes=[*embodied_city.ROUTES, *routes.ROUTES, *console.ROUTES],
            exception_handlers=handlers,
        )
        app.state.live, app.state.streams = live, self._streams
        config = uvicorn.Config(
            RequestGuard(app, address.host, address.public),
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            proxy_headers=False,
            server_header=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_keep_alive=30,
        )
        self._http = uvicorn.Server(config)

    def run(self) -> None:
        """Serve until interrupted or stopped. An error of the simulation is raised here."""
        asyncio.run(self._run())

    def stop(self) -> None:
        self._http.should_exit = self._live.closing = True

    async def _run(self) -> None:
        jobs = asyncio.gather(self._live.run(), self._streams.run(), self._close_on_exit())
        jobs.add_done_callback(lambda _: self.stop())
        try:
            await self._http.serve([self._address.socket])
        finally:
            jobs.cancel()
            with suppress(asyncio.CancelledError):
                await jobs

    async def _close_on_exit(self) -> None:
        """uvicorn handles the signals, and tells nobody."""
        while not self._http.should_exit:
            await asyncio.sleep(0.1)
        self.stop()


async def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        asked = f"{request.method} {request.scope['path'][:80]}"
        return refusal(error.status_code, f"There is no {asked}. docs/reference/server.md lists the routes.")
    return refusal(error.status if isinstance(error, Refusal) else 400, str(error))
