"""The Python clients of a running server, with the methods of a simulated drone or car."""

import asyncio
import secrets
import threading
from abc import abstractmethod
from collections.abc import Callable, Coroutine, Iterator
from contextlib import aclosing, closing, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import quote

from industrynav_ros.city.server import wire
from industrynav_ros.city.server.address import TOKEN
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


def _limits(timeout: float | None) -> dict[str, object]:
    return {"timeout": httpx2.Timeout(_TIMEOUT, read=timeout).as_dict()}


class Call(NamedTuple):
    request: httpx2.Request
    result: Callable[[Any], Any]
    """Made of the reply's JSON."""
    drives: bool = False
    sets_course: bool = False
    """So does every command but `aim`."""


class ServerConnection:
    """Builds the requests of both clients, and reads their replies. It neither sends nor waits."""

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
        request = self._request("GET", "" if name == "state" else name, _TIMEOUT, params=query)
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
            self._request("POST", "claim", _TIMEOUT, json=lease), lambda data: self._hold(data["key"])
        )

    def release(self) -> Call:
        return Call(self._request("POST", "release", _TIMEOUT), lambda _: self._hold(None))

    def new_session(self) -> httpx2.Request:
        """The session lasts while the reply to this request is kept open."""
        self._session = secrets.token_hex(16)
        return self.signed(self._session_call("connect"))

    def end_session(self) -> Call:
        return self._session_call("end")

    def _session_call(self, name: str) -> Call:
        url = f"{self._url}/console/sessions/{self._session}/{name}"
        return Call(httpx2.Request("POST", url, extensions=_limits(_TIMEOUT)), lambda _: None)

    def _hold(self, key: str | None) -> None:
        self.key = key

    def _request(self, method: str, name: str, timeout: float | None, **parts: Any) -> httpx2.Request:
        url = f"{self.agent_url}/{name}".rstrip("/")
        return httpx2.Request(method, url, extensions=_limits(timeout), **parts)

    def signed(self, call: Call, *, with_key: bool = True) -> httpx2.Request:
        """Add the credentials at the time of sending: a claim may come before a coroutine is awaited."""
        headers = call.request.headers
        headers.pop("Authorization", None)
        if secret := self.key if with_key and self.key else self._token:
            headers["Authorization"] = f"Bearer {secret}"
        if call.drives:
            headers[wire.SESSION_HEADER] = self._session
        return call.request

    def needs_session(self, call: Call, response: httpx2.Response) -> bool:
        """Whether a command lacked a session: the first does, and one after a lost connection."""
        return call.drives and response.status_code == 410

    def needs_token(self, call: Call, response: httpx2.Response) -> bool:
        """Whether to try again with the token. With a lapsed key, a client may read, release and claim."""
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


class _Remote(DroneControls[T], CarControls[T]):
    _connection: ServerConnection
    _session: httpx2.Response | None = None
    """A reply that is kept open. However the program ends, the server then sees it hang up."""

    @abstractmethod
    def _ask(self, call: Call) -> Any: ...

    def _deliver(self, command: VehicleCommand) -> T:
        return cast(T, self._ask(self._connection.command(command)))

    def _read(self, name: str, **options: object) -> Any:
        return self._ask(self._connection.reading(name, options))

    def _result(self, call: Call, response: httpx2.Response) -> Any:
        result = self._connection.result(call, response)
        if call.sets_course:
            _FOLLOWED[self._connection.agent_url] = self
        return result


class Client(_Remote[State], PlainSensors):
    """Drives the drone or car named `agent` on the server at `url`, with the server's `token` if it has one.

    A command returns the state when its move has ended, or at once if `wait` is false. What it has set moving
    stops when it is closed, or when its program ends. A method raises InputError if the server refuses it,
    and IndustryNavError if the server cannot be reached.
    """

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        self._connection = ServerConnection(url, agent, token, wait)
        self._http = httpx2.Client(trust_env=self._connection.may_use_proxy)
        self._connecting = threading.Lock()

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def claim(self, seconds: float = 60.0) -> None:
        """Keep others from driving the agent, until `release` or until `seconds` pass without a call."""
        self._ask(self._connection.claim(seconds))

    def release(self) -> None:
        """Give up the claim, which also stops the agent."""
        self._ask(self._connection.release())

    def close(self) -> None:
        """Stop the agent if it is still following this client's last command, and release it."""
        if self._http.is_closed:
            return
        with closing(self._http), suppress(IndustryNavError):
            if self._session:
                self._ask(self._connection.end_session())
            if self._connection.key:
                self.release()

    def _ask(self, call: Call) -> Any:
        with self._connection.reaching():
            session = self._session
            response = self._http.send(self._connection.signed(call))
            if self._connection.needs_session(call, response):
                self._replace(session)
                response = self._http.send(self._connection.signed(call))
            elif self._connection.needs_token(call, response):
                response = self._http.send(self._connection.signed(call, with_key=False))
            return self._result(call, response)

    def _replace(self, session: httpx2.Response | None) -> None:
        with self._connecting:
            if self._session is session:  # Otherwise another thread was first.
                if session:
                    session.close()
                self._session = self._http.send(self._connection.new_session(), stream=True)


class AsyncClient(
    _Remote[_Later[State]],
    VehicleSensors[
        _Later[State], _Later[View], _Later[Segmentation], _Later[Lidar], _Later[Imu], _Later[Gps]
    ],
):
    """As `Client`, with every method awaited."""

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        self._connection = ServerConnection(url, agent, token, wait)
        self._http = httpx2.AsyncClient(trust_env=self._connection.may_use_proxy)
        self._connecting = asyncio.Lock()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def claim(self, seconds: float = 60.0) -> None:
        await self._ask(self._connection.claim(seconds))

    async def release(self) -> None:
        await self._ask(self._connection.release())

    async def close(self) -> None:
        if self._http.is_closed:
            return
        async with aclosing(self._http):
            with suppress(IndustryNavError):
                if self._session:
                    await self._ask(self._connection.end_session())
                if self._connection.key:
                    await self.release()

    async def _ask(self, call: Call) -> Any:
        with self._connection.reaching():
            session = self._session
            response = await self._http.send(self._connection.signed(call))
            if self._connection.needs_session(call, response):
                await self._replace(session)
                response = await self._http.send(self._connection.signed(call))
            elif self._connection.needs_token(call, response):
                response = await self._http.send(self._connection.signed(call, with_key=False))
            return self._result(call, response)

    async def _replace(self, session: httpx2.Response | None) -> None:
        async with self._connecting:
            if self._session is session:  # Otherwise another task was first.
                if session:
                    await session.aclose()
                self._session = await self._http.send(self._connection.new_session(), stream=True)
