"""Reading requests and writing replies, and the checks of host, origin, size and rate that come first."""

import asyncio
import ipaddress
import re
import socket
import time
from typing import Any

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from industrynav_ros.city.server import wire
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.server.wire import Refusal
from industrynav_ros.core.json_files import parse_json

MAX_BODY_BYTES = 64 * 1024
MAX_BODY_SECONDS = 10.0
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 413: {"Connection": "close"}, 429: {"Retry-After": "1"}}
TOO_LARGE = f"The body is larger than the limit of {MAX_BODY_BYTES // 1024} kB."

RATE, BURST = 200, 200
_MOST_CLIENTS = 4096
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src 'self' data: blob:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def live_of(request: Request) -> LiveSimulation:
    live: LiveSimulation = request.app.state.live
    return live


def credential(request: Request) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if scheme.lower() == "bearer" else ""


def authenticated(request: Request) -> LiveSimulation:
    """The simulation, for a caller who has the token or a live key."""
    live = live_of(request)
    live.registry.authenticate(credential(request))
    return live


async def json_body(request: Request) -> dict[str, Any]:
    """An empty body counts as an empty object."""
    try:
        text = (await asyncio.wait_for(_body(request), MAX_BODY_SECONDS)).decode("utf-8-sig")
    except (asyncio.TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The body did not arrive within {MAX_BODY_SECONDS:g} s.") from None
    except UnicodeDecodeError:
        raise Refusal(400, "The body is not valid JSON, which is sent as UTF-8.") from None
    if not isinstance(data := parse_json(text or "{}", "The body"), dict):
        raise Refusal(400, 'The body must be a JSON object, such as {"height": 2}.')
    return data


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > MAX_BODY_BYTES:
            raise Refusal(413, TOO_LARGE)
    return body


def reply(value: object) -> Response:
    return Response(wire.dumps(value), media_type="application/json")


def picture(content: bytes) -> Response:
    return Response(content, media_type="image/jpeg")


def refusal(status: int, message: str) -> Response:
    return Response(wire.dumps({"error": message}), status, _ADVICE.get(status), "application/json")


class RateLimiter:
    """A leaky bucket for each client. One burst passes, a second is held back, and more is refused."""

    def __init__(self, rate: float = RATE, burst: int = BURST) -> None:
        self._rate, self._burst = rate, burst
        self._empty_at: dict[str, float] = {}

    def delay(self, client: str, now: float) -> float:
        if len(self._empty_at) > _MOST_CLIENTS:
            self._empty_at = {key: time for key, time in self._empty_at.items() if time > now}
        empty_at = max(self._empty_at.get(client, now), now) + 1 / self._rate
        excess = (empty_at - now) * self._rate - self._burst
        if excess > self._burst + 1e-6:
            raise Refusal(
                429, f"More than {self._rate:g} requests a second came from your address. Slow down."
            )
        self._empty_at[client] = empty_at
        return max(excess, 0.0) / self._rate


class RequestGuard:
    """`host` is the name that was bound. A `public` one also goes by any address and its machine's name."""

    def __init__(self, app: ASGIApp, host: str, public: bool, pace: RateLimiter | None = None) -> None:
        self._app, self._public, self._pace = app, public, pace or RateLimiter()
        machine = socket.gethostname().lower()
        self._names = {"localhost", host.lower(), *public * [machine, f"{machine}.local"]}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", "no-store")
            await send(message)

        try:
            await self._check(scope)
        except Refusal as error:
            await refusal(error.status, str(error))(scope, receive, send_marked)
        else:
            await self._app(scope, receive, send_marked)

    async def _check(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            raise Refusal(
                421, "This server does not go by that name. Use its address, or start it with --host NAME."
            )
        if _is_foreign(scope, headers, host):
            raise Refusal(403, "Pages from other origins may not use this server.")
        if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise Refusal(413, TOO_LARGE)
        if delay := self._pace.delay((scope.get("client") or ("",))[0], time.monotonic()):
            await asyncio.sleep(delay)

    def _is_ours(self, host: str) -> bool:
        """Any other name could be a stranger's that was made to resolve to this machine."""
        if not (found := _HOST.fullmatch(host)):
            return False
        name = found[1] or found[2]
        try:
            return name in self._names or ipaddress.ip_address(name).is_loopback or self._public
        except ValueError:
            return False


def _is_foreign(scope: Scope, headers: Headers, host: str) -> bool:
    """A link to the console may be anywhere. For an image, browsers send Sec-Fetch-Site and no Origin."""
    if "origin" in headers:
        return headers["origin"].lower() not in (f"http://{host}", f"https://{host}")
    return headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and scope["path"] != "/"
