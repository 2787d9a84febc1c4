"""The Python clients of a running server, with the methods of a simulated drone or car."""

import asyncio
import secrets
import ssl
import threading
from abc import abstractmethod
from collections.abc import Callable, Coroutine, Iterator
from contextlib import aclosing, closing, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import quote

from industrynav_ros.city.server import wire
from industrynav_ros.city.vehicles.commands import Aim, CarControls, DroneControls, VehicleCommand
from industrynav_ros.city.vehicles.readings import (
    Gps,
    Imu,
    Lidar,
    PlainSensors,
    Segmentation,
    State,
    VehicleSensors,
    View,
)
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.extras import how_to_add
from industrynav_ros.core.hosts import is_loopback
from industrynav_ros.core.schema import validate

try:
    import httpx2
except ModuleNotFoundError:
    raise InputError(f"The client needs httpx2. {how_to_add('serve')}") from None


_TIMEOUT = 60.0
"""For everything but a command, which takes as long as its move."""

T = TypeVar("T")
_Later = Coroutine[Any, Any, T]
_FOLLOWED: dict[str, object] = {}
"""By agent, the client whose command it follows. If that were garbage collected, the agent would stop."""


def _host(url: str) -> str:
    with suppress(httpx2.InvalidURL, UnicodeError):
        if (parts := httpx2.URL(url)).scheme in ("http", "https") and parts.host:
            return parts.host
    raise InputError(f"{url!r} is no server's address. Give it as `serve` prints it, with http://.")


def _trust(url: str) -> ssl.SSLContext | bool:
    """Loading the certificates takes 30 ms, and plain HTTP needs none. An empty context trusts nobody."""
    return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if url.startswith("http:") else True


def _request(method: str, url: str, timeout: float | None = _TIMEOUT, **parts: Any) -> httpx2.Request:
    limits = {"timeout": httpx2.Timeout(_TIMEOUT, read=timeout).as_dict()}
    return httpx2.Request(method, url, extensions=limits, **parts)


class Call(NamedTuple):
    request: httpx2.Request
    result: Callable[[Any], Any]
    """Made of the reply's JSON."""
    command: VehicleCommand | None = None


class _Remote(DroneControls[T], CarControls[T]):
    """Builds the requests of both clients, and reads their replies. It neither sends nor waits."""

    def __init__(self, url: str, agent: str, token: str | None, wait: bool) -> None:
        self._may_use_proxy = not is_loopback(_host(url := str(url).strip()))
        self._url, self._token, self._wait = url.rstrip("/"), str(token or "").strip(), wait
        if self._token and not wire.TOKEN.fullmatch(self._token):  # The HTTP library's error would show it.
            raise InputError("That cannot be the token, which is ASCII without spaces. Copy it again.")
        self._agent_url = f"{self._url}/api/agents/{quote(str(agent), safe='', errors='replace')}"
        self._key: str | None = None
        """Kept when its claim has lapsed, so that a loop which catches the error cannot drive on."""
        self._session_id = secrets.token_hex(16)
        self._session: httpx2.Response | None = None
        """A reply that is kept open. However the program ends, the server then sees it hang up."""

    @abstractmethod
    def _ask(self, call: Call) -> Any: ...

    def _read(self, name: str, **options: object) -> Any:
        url = self._agent_url if name == "state" else f"{self._agent_url}/{name}"
        query = {key: str(value) for key, value in options.items() if value is not None}
        return self._ask(Call(_request("GET", url, params=query), partial(wire.read, name)))

    def _deliver(self, command: VehicleCommand) -> T:
        url, query = f"{self._agent_url}/{command.name}", {"wait": self._wait}
        request = _request("POST", url, timeout=None, json=command.model_dump(), params=query)
        return cast(T, self._ask(Call(request, partial(wire.read, "state"), command)))

    def _claim(self, seconds: float) -> Any:
        lease = validate(wire.Lease, {"seconds": seconds}, "claim").model_dump()
        request = _request("POST", f"{self._agent_url}/claim", json=lease)
        return self._ask(Call(request, lambda data: self._hold(data["key"])))

    def _release(self) -> Any:
        return self._ask(Call(_request("POST", f"{self._agent_url}/release"), lambda _: self._hold(None)))

    def _hold(self, key: str | None) -> None:
        self._key = key

    def _new_session(self) -> httpx2.Request:
        """The session lasts while the reply to this request is kept open."""
        self._session_id = secrets.token_hex(16)
        return self._signed(self._session_call("connect"))

    def _session_call(self, name: str) -> Call:
        url = f"{self._url}/console/sessions/{self._session_id}/{name}"
        return Call(_request("POST", url), lambda _: None)

    def _signed(self, call: Call, *, with_key: bool = True) -> httpx2.Request:
        """Add the credentials at the time of sending: a claim may come before a coroutine is awaited."""
        headers = call.request.headers
        headers.pop("Authorization", None)
        if secret := self._key if with_key and self._key else self._token:
            headers["Authorization"] = f"Bearer {secret}"
        if call.command:
            headers[wire.SESSION_HEADER] = self._session_id
        return call.request

    def _needs_session(self, call: Call, response: httpx2.Response) -> bool:
        """Whether a command lacked a session: the first does, and one after a lost connection."""
        return call.command is not None and response.status_code == 410

    def _needs_token(self, call: Call, response: httpx2.Response) -> bool:
        """Whether to try again with the token. With a lapsed key, a client may read, release and claim."""
        return call.command is None and response.status_code == 401 and self._key is not None

    def _result(self, call: Call, response: httpx2.Response) -> Any:
        try:
            data = response.json()
            result = call.result(data) if response.is_success else data["error"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            said = f"{response.status_code}: {response.text[:200]}"
            raise IndustryNavError(f"{self._url} answered {said}") from None
        if not response.is_success:
            raise (InputError if response.is_client_error else IndustryNavError)(result)
        if call.command and not isinstance(call.command, Aim):
            _FOLLOWED[self._agent_url] = self
        return result

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            raise IndustryNavError(
                f"No answer from {self._url} ({error}). Is `industrynav serve` running there?"
            ) from None


class Client(_Remote[State], PlainSensors):
    """Drives the drone or car named `agent` on the server at `url`, with the server's `token` if it has one.

    A command returns the state when its move has ended, or at once if `wait` is false. What it has set moving
    stops when it is closed, or when its program ends. A method raises InputError if the server refuses it,
    and IndustryNavError if the server cannot be reached.
    """

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        super().__init__(url, agent, token, wait)
        self._http = httpx2.Client(trust_env=self._may_use_proxy, verify=_trust(self._url))
        self._connecting = threading.Lock()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def claim(self, seconds: float = 60.0) -> None:
        """Keep others from driving the agent, until `release` or until `seconds` pass without a call."""
        self._claim(seconds)

    def release(self) -> None:
        """Give up the claim, which also stops the agent."""
        self._release()

    def close(self) -> None:
        """Stop the agent if it is still following this client's last command, and release it."""
        if self._http.is_closed:
            return
        with closing(self._http), suppress(IndustryNavError):
            if self._session:
                self._ask(self._session_call("end"))
            if self._key:
                self.release()

    def _ask(self, call: Call) -> Any:
        with self._reaching():
            session = self._session
            response = self._http.send(self._signed(call))
            if self._needs_session(call, response):
                self._replace(session)
                response = self._http.send(self._signed(call))
            elif self._needs_token(call, response):
                response = self._http.send(self._signed(call, with_key=False))
            return self._result(call, response)

    def _replace(self, session: httpx2.Response | None) -> None:
        with self._connecting:
            if self._session is session:  # Otherwise another thread was first.
                if session:
                    session.close()
                self._session = self._http.send(self._new_session(), stream=True)


class AsyncClient(
    _Remote[_Later[State]],
    VehicleSensors[
        _Later[State], _Later[View], _Later[Segmentation], _Later[Lidar], _Later[Imu], _Later[Gps]
    ],
):
    """As `Client`, with every method awaited."""

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        super().__init__(url, agent, token, wait)
        self._http = httpx2.AsyncClient(trust_env=self._may_use_proxy, verify=_trust(self._url))
        self._connecting = asyncio.Lock()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def claim(self, seconds: float = 60.0) -> None:
        """Keep others from driving the agent, until `release` or until `seconds` pass without a call."""
        await self._claim(seconds)

    async def release(self) -> None:
        """Give up the claim, which also stops the agent."""
        await self._release()

    async def close(self) -> None:
        """Stop the agent if it is still following this client's last command, and release it."""
        if self._http.is_closed:
            return
        async with aclosing(self._http):
            with suppress(IndustryNavError):
                if self._session:
                    await self._ask(self._session_call("end"))
                if self._key:
                    await self.release()

    async def _ask(self, call: Call) -> Any:
        with self._reaching():
            session = self._session
            response = await self._http.send(self._signed(call))
            if self._needs_session(call, response):
                await self._replace(session)
                response = await self._http.send(self._signed(call))
            elif self._needs_token(call, response):
                response = await self._http.send(self._signed(call, with_key=False))
            return self._result(call, response)

    async def _replace(self, session: httpx2.Response | None) -> None:
        async with self._connecting:
            if self._session is session:  # Otherwise another task was first.
                if session:
                    await session.aclose()
                self._session = await self._http.send(self._new_session(), stream=True)
