"""Reading a request, and writing a reply."""

import asyncio
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from industrynav_ros.city.server import wire
from industrynav_ros.city.server.refusal import Refusal
from industrynav_ros.city.server.site import LiveSimulation
from industrynav_ros.core.json_text import parse_json

MAX_BODY_BYTES = 64 * 1024
MAX_BODY_SECONDS = 10.0
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 413: {"Connection": "close"}, 429: {"Retry-After": "1"}}
TOO_LARGE = f"The body is larger than the limit of {MAX_BODY_BYTES // 1024} kB."


def site_of(request: Request) -> LiveSimulation:
    site: LiveSimulation = request.app.state.site
    return site


def credential(request: Request) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if scheme.lower() == "bearer" else ""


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


def picture(jpeg: bytes) -> Response:
    return Response(jpeg, media_type="image/jpeg")


def refusal(status: int, message: str) -> Response:
    return Response(wire.dumps({"error": message}), status, _ADVICE.get(status), "application/json")
