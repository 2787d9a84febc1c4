"""The requests of the Python clients, and how their replies are read. Nothing here sends or waits."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import quote

import httpx2

from industrynav_ros.city.server import wire
from industrynav_ros.city.server.address import TOKEN
from industrynav_ros.city.vehicles.commands import Aim, VehicleCommand
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.hosts import is_loopback
from industrynav_ros.core.schema import validate

_PATIENCE = 60.0
"""For everything but a command, which takes as long as its move."""


def _host(url: str) -> str:
    with suppress(httpx2.InvalidURL, UnicodeError):
        if (parts := httpx2.URL(url)).scheme in ("http", "https") and parts.host:
            return parts.host
    raise InputError(f"{url!r} is no server's address. Give it as `serve` prints it, with http://.")


def _limits(patience: float | None) -> dict[str, object]:
    return {"timeout": httpx2.Timeout(_PATIENCE, read=patience).as_dict()}


class Call(NamedTuple):
    request: httpx2.Request
    result: Callable[[Any], Any]
    """Made of the reply's JSON."""
    drives: bool = False
    sets_course: bool = False
    """So does every command but `aim`."""


class ServerConnection:
    """All that the two clients share: the address, the credentials and the session."""

    def __init__(self, url: str, agent: str, token: str | None, wait: bool) -> None:
        self.may_use_proxy = not is_loopback(_host(url := str(url).strip()))
        self._url, self._token, self._wait = url.rstrip("/"), str(token or "").strip(), wait
        if self._token and not TOKEN.fullmatch(self._token):  # The HTTP library's error would show it.
            raise InputError("That cannot be the token, which is ASCII without spaces. Copy it again.")
        self.agent_url = f"{self._url}/api/agents/{quote(str(agent), safe='', errors='replace')}"
        self.key: str | None = None
        """Kept when its claim has lapsed, so that a loop which catches the error cannot drive on."""
        self._session = secrets.token_hex(16)

    def reading(self, name: str, options: dict[str, object]) -> Call:
        query = {key: str(value) for key, value in options.items() if value is not None}
        request = self._request("GET", "" if name == "state" else name, _PATIENCE, params=query)
        return Call(request, partial(wire.read, name))

    def command(self, command: VehicleCommand) -> Call:
        body, query = command.model_dump(), {"wait": self._wait}
        request = self._request("POST", command.name, None, json=body, params=query)
        return Call(
            request, partial(wire.read, "state"), drives=True, sets_course=not isinstance(command, Aim)
        )

    def claim(self, seconds: float) -> Call:
        lease = validate(wire.Lease, {"seconds": seconds}, "claim").model_dump()
        return Call(
            self._request("POST", "claim", _PATIENCE, json=lease), lambda data: self._hold(data["key"])
        )

    def release(self) -> Call:
        return Call(self._request("POST", "release", _PATIENCE), lambda _: self._hold(None))

    def new_session(self) -> httpx2.Request:
        """The session lasts while the reply to this request is kept open."""
        self._session = secrets.token_hex(16)
        return self.signed(self._session_call("connect"))

    def end_session(self) -> Call:
        return self._session_call("end")

    def _session_call(self, name: str) -> Call:
        url = f"{self._url}/console/sessions/{self._session}/{name}"
        return Call(httpx2.Request("POST", url, extensions=_limits(_PATIENCE)), lambda _: None)

    def _hold(self, key: str | None) -> None:
        self.key = key

    def _request(self, method: str, name: str, patience: float | None, **parts: Any) -> httpx2.Request:
        url = f"{self.agent_url}/{name}".rstrip("/")
        return httpx2.Request(method, url, extensions=_limits(patience), **parts)

    def signed(self, call: Call, *, with_key: bool = True) -> httpx2.Request:
        """Only now, since a claim may come between making a coroutine and awaiting it."""
        headers = call.request.headers
        headers.pop("Authorization", None)
        if secret := self.key if with_key and self.key else self._token:
            headers["Authorization"] = f"Bearer {secret}"
        if call.drives:
            headers[wire.SESSION_HEADER] = self._session
        return call.request

    def needs_session(self, call: Call, response: httpx2.Response) -> bool:
        """So it is before the first command, and after a lost connection or a restart of the server."""
        return call.drives and response.status_code == 410

    def needs_token(self, call: Call, response: httpx2.Response) -> bool:
        """With its key dead, a client may still read, release and claim again."""
        return not call.drives and response.status_code == 401 and self.key is not None

    def result(self, call: Call, response: httpx2.Response) -> Any:
        try:
            if response.is_success:
                return call.result(response.json())
            message = response.json()["error"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            raise IndustryNavError(
                f"{self._url} answered {response.status_code}: {response.text[:200]}"
            ) from None
        raise (InputError if response.is_client_error else IndustryNavError)(message)

    @contextmanager
    def reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            raise IndustryNavError(
                f"No answer from {self._url} ({error}). Is `industrynav serve` running there?"
            ) from None
