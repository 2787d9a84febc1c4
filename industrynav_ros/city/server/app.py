"""Where the server listens, its routes as one application, and running that beside the simulation."""

import asyncio
import ipaddress
import os
import socket
from contextlib import suppress
from dataclasses import dataclass

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from industrynav_ros.city.server import console, embodied_city, routes
from industrynav_ros.city.server.console import Streams
from industrynav_ros.city.server.http import RequestGuard, refusal
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.server.wire import TOKEN, Refusal
from industrynav_ros.core.errors import InputError

_SHORTEST_PUBLIC_TOKEN = 16
MAX_CONNECTIONS = 512


@dataclass(frozen=True)
class Address:
    host: str
    public: bool
    """Other machines can reach it."""
    socket: socket.socket

    @property
    def url(self) -> str:
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}"


def listen(host: str, port: int, token: str | None) -> Address:
    """Open the server's socket. An address that other machines can reach needs a token too long to guess."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port: Give a number up to 65535, or 0 for any free port, not {port}.")
    if token is not None and not TOKEN.fullmatch(token):
        raise InputError("--token: Give 1 to 256 ASCII letters, digits or signs, without spaces.")
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host: {host!r} is no address of this machine. Try 127.0.0.1.") from None
    family, *_, where = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    public = not ipaddress.ip_address(where[0]).is_loopback
    if public and len(token or "") < _SHORTEST_PUBLIC_TOKEN:
        raise InputError(
            f"Other machines could reach {host}, so the server needs a token of {_SHORTEST_PUBLIC_TOKEN} "
            "characters or more. Set INDUSTRYNAV_TOKEN to one, such as the output of `openssl rand -hex 16`."
        )
    try:
        listener = socket.create_server(where, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Address(host, public, listener)


class Server:
    def __init__(self, live: LiveSimulation, address: Address) -> None:
        self._live, self._address, self._streams = live, address, Streams(live)
        handlers = dict.fromkeys((Refusal, InputError, HTTPException), _refuse)
        every_route = [*embodied_city.ROUTES, *routes.ROUTES, *console.ROUTES]
        app = Starlette(routes=every_route, exception_handlers=handlers)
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
