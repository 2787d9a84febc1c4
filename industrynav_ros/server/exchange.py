"""Reading a request, and writing a reply."""

import asyncio
import json
from typing import Any

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from industrynav_ros.server import wire
from industrynav_ros.server.refusal import Refusal
from industrynav_ros.server.site import Site

LARGEST_BODY = 64 * 1024
_SLOWEST_BODY = 10.0
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 413: {"Connection": "close"}, 429: {"Retry-After": "1"}}
TOO_LARGE = f"The body is larger than the limit of {LARGEST_BODY // 1024} kB."


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def credential(request: Request) -> str:
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    return value.strip() if scheme.lower() == "bearer" else ""


async def json_body(request: Request) -> dict[str, Any]:
    """An empty body counts as an empty object."""
    try:
        data = json.loads(await asyncio.wait_for(_body(request), _SLOWEST_BODY) or b"{}")
    except (asyncio.TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The body did not arrive within {_SLOWEST_BODY:g} s.") from None
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not valid JSON ({error}).") from None
    if not isinstance(data, dict):
        raise Refusal(400, 'The body must be a JSON object, such as {"height": 2}.')
    return data


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > LARGEST_BODY:
            raise Refusal(413, TOO_LARGE)
    return body


def reply(value: object) -> Response:
    return Response(wire.dumps(value), media_type="application/json")


def picture(jpeg: bytes) -> Response:
    return Response(jpeg, media_type="image/jpeg")


def refusal(status: int, message: str) -> Response:
    return Response(wire.dumps({"error": message}), status, _ADVICE.get(status), "application/json")
