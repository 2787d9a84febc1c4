"""An agent of a running server, with the methods of a simulated drone or car."""

from abc import abstractmethod
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import quote

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.extras import how_to_add
from industrynav_ros.core.hosts import is_loopback
from industrynav_ros.core.schema import validate
from industrynav_ros.server import wire
from industrynav_ros.server.address import TOKEN
from industrynav_ros.sim.vehicles.commands import Command
from industrynav_ros.sim.vehicles.controls import CarControls, DroneControls, PlainSensors, Sensors
from industrynav_ros.sim.vehicles.readings import Gps, Imu, Lidar, Segmentation, State, View

try:
    import httpx2
except ModuleNotFoundError:
    raise InputError(f"The client needs httpx2. {how_to_add('serve')}") from None

T = TypeVar("T")
_Later = Coroutine[Any, Any, T]
_PATIENCE = 60.0
"""For everything but a command, which takes as long as its move."""


def _host(url: str) -> str:
    with suppress(httpx2.InvalidURL, UnicodeError):
        if (parts := httpx2.URL(url)).scheme in ("http", "https") and parts.host:
            return parts.host
    raise InputError(f"{url!r} is no server's address. Give it as `serve` prints it, with http://.")


class _Call(NamedTuple):
    request: httpx2.Request
    result: Callable[[Any], Any]
    """Made of the reply's JSON."""


class _Connection:
    """All that the two clients share: how a request is made, and how its reply is read."""

    def __init__(self, url: str, agent: str, token: str | None, wait: bool) -> None:
        self.may_use_proxy = not is_loopback(_host(url := str(url).strip()))
        self._url, self._token, self._wait = url.rstrip("/"), str(token or "").strip(), wait
        if self._token and not TOKEN.fullmatch(self._token):  # The HTTP library's error would show it.
            raise InputError("That cannot be the token, which is ASCII without spaces. Copy it again.")
        self._agent = f"{self._url}/api/agents/{quote(str(agent), safe='', errors='replace')}"
        self.key: str | None = None

    def reading(self, name: str, options: dict[str, object]) -> _Call:
        query = {key: str(value) for key, value in options.items() if value is not None}
        request = self._request("GET", "" if name == "state" else name, _PATIENCE, params=query)
        return _Call(request, partial(wire.read, name))

    def command(self, command: Command) -> _Call:
        body, query = command.model_dump(), {"wait": self._wait}
        request = self._request("POST", command.name, None, json=body, params=query)
        return _Call(request, partial(wire.read, "state"))

    def claim(self, seconds: float) -> _Call:
        lease = validate(wire.Lease, {"seconds": seconds}, "claim").model_dump()
        return _Call(
            self._request("POST", "claim", _PATIENCE, json=lease), lambda data: self._hold(data["key"])
        )

    def release(self) -> _Call:
        return _Call(self._request("POST", "release", _PATIENCE), lambda _: self._hold(None))

    def _hold(self, key: str | None) -> None:
        self.key = key

    def _request(self, method: str, name: str, patience: float | None, **parts: Any) -> httpx2.Request:
        limits = {"timeout": httpx2.Timeout(_PATIENCE, read=patience).as_dict()}
        return httpx2.Request(method, f"{self._agent}/{name}".rstrip("/"), extensions=limits, **parts)

    def signed(self, call: _Call) -> httpx2.Request:
        """Only now, since a claim may come between making a coroutine and awaiting it."""
        if secret := self.key or self._token:
            call.request.headers["Authorization"] = f"Bearer {secret}"
        return call.request

    def result(self, call: _Call, response: httpx2.Response) -> Any:
        try:
            if response.is_success:
                return call.result(response.json())
            message = response.json()["error"]
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError, InputError):
            raise IndustryNavError(
                f"{self._url} answered {response.status_code}: {response.text[:200]}"
            ) from None
        if response.status_code == 401:
            self.key = None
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
    _to: _Connection

    @abstractmethod
    def _ask(self, call: _Call) -> Any: ...

    def _deliver(self, command: Command) -> T:
        return cast(T, self._ask(self._to.command(command)))

    def _read(self, name: str, **options: object) -> Any:
        return self._ask(self._to.reading(name, options))


class Client(_Remote[State], PlainSensors):
    """A command returns the state when its move has ended, or at once if `wait` is false."""

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        self._to = _Connection(url, agent, token, wait)
        self._http = httpx2.Client(trust_env=self._to.may_use_proxy)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def claim(self, seconds: float = 60.0) -> None:
        """Keep others from driving the agent, until `release` or until `seconds` pass without a call."""
        self._ask(self._to.claim(seconds))

    def release(self) -> None:
        self._ask(self._to.release())

    def close(self) -> None:
        """Also releases the agent."""
        with suppress(IndustryNavError):
            if self._to.key:
                self.release()
        self._http.close()

    def _ask(self, call: _Call) -> Any:
        with self._to.reaching():
            return self._to.result(call, self._http.send(self._to.signed(call)))


class AsyncClient(
    _Remote[_Later[State]],
    Sensors[_Later[State], _Later[View], _Later[Segmentation], _Later[Lidar], _Later[Imu], _Later[Gps]],
):
    """As `Client`, with every method awaited."""

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        self._to = _Connection(url, agent, token, wait)
        self._http = httpx2.AsyncClient(trust_env=self._to.may_use_proxy)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def claim(self, seconds: float = 60.0) -> None:
        await self._ask(self._to.claim(seconds))

    async def release(self) -> None:
        await self._ask(self._to.release())

    async def close(self) -> None:
        with suppress(IndustryNavError):
            if self._to.key:
                await self.release()
        await self._http.aclose()

    async def _ask(self, call: _Call) -> Any:
        with self._to.reaching():
            return self._to.result(call, await self._http.send(self._to.signed(call)))
