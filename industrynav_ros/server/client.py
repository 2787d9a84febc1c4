"""An agent of a running server, with the methods of a simulated drone or car."""

from collections.abc import Coroutine
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.server import wire
from industrynav_ros.server.address import TOKEN
from industrynav_ros.sim.vehicles.commands import Command, Shot
from industrynav_ros.sim.vehicles.controls import CarControls, DroneControls
from industrynav_ros.sim.vehicles.readings import Gps, Imu, Lidar, Segmentation, State, View

try:
    import httpx2
except ModuleNotFoundError:
    raise InputError(
        "The client needs an extra. Install it from the checkout: pip install '.[serve]'."
    ) from None

_PATIENCE = 60.0
"""For everything but a command, which takes as long as its move."""


def _host(url: str) -> str:
    with suppress(httpx2.InvalidURL):
        if (parts := httpx2.URL(url)).scheme in ("http", "https") and parts.host:
            return parts.host
    raise InputError(f"{url!r} is no server's address. Give it as `serve` prints it, with http://.")


class _Connection:
    """All that the two clients share: how a request is made, and how its reply is read."""

    def __init__(self, url: str, agent: str, token: str | None, wait: bool) -> None:
        self.may_use_proxy = _host(url := url.strip()) not in ("localhost", "127.0.0.1", "::1")
        self._url, self._token, self._wait = url.rstrip("/"), (token or "").strip(), wait
        if self._token and not TOKEN.fullmatch(self._token):  # The HTTP library's error would show it.
            raise InputError("That cannot be the token, which is ASCII without spaces. Copy it again.")
        self._agent = f"{self._url}/api/agents/{quote(str(agent), safe='')}"
        self.key: str | None = None

    def get(self, name: str = "", **options: object) -> httpx2.Request:
        query = {key: str(value) for key, value in options.items() if value is not None}
        return self._request("GET", name, _PATIENCE, params=query)

    def shot(self, name: str, *values: float | None) -> httpx2.Request:
        return self.get(name, **dict(zip(Shot.model_fields, values, strict=True)))

    def post(self, name: str, **body: object) -> httpx2.Request:
        return self._request("POST", name, _PATIENCE, json=body)

    def command(self, command: Command) -> httpx2.Request:
        return self._request(
            "POST", command.name, None, json=command.model_dump(), params={"wait": self._wait}
        )

    def _request(self, method: str, name: str, patience: float | None, **parts: Any) -> httpx2.Request:
        secret = self.key or self._token
        headers = {"Authorization": f"Bearer {secret}"} if secret else {}
        limits = {"timeout": httpx2.Timeout(_PATIENCE, read=patience).as_dict()}
        return httpx2.Request(
            method, f"{self._agent}/{name}".rstrip("/"), headers=headers, extensions=limits, **parts
        )

    def read(self, response: httpx2.Response) -> Any:
        try:
            data = response.json()
            if response.is_success:
                return data
            message = data["error"]
        except (ValueError, KeyError, TypeError):
            raise IndustryNavError(
                f"{self._url} answered {response.status_code}: {response.text[:200]}"
            ) from None
        if response.status_code == 401:
            self.key = None
        raise (InputError if response.is_client_error else IndustryNavError)(message)

    def unreachable(self, error: httpx2.TransportError) -> IndustryNavError:
        return IndustryNavError(
            f"No answer from {self._url} ({error}). Is `industrynav serve` running there?"
        )


class Client(DroneControls[State], CarControls[State]):
    """A command returns the state when its move has ended, or at once if `wait` is false."""

    def __init__(self, url: str, agent: str, token: str | None = None, wait: bool = True) -> None:
        self._to = _Connection(url, agent, token, wait)
        self._http = httpx2.Client(trust_env=self._to.may_use_proxy)

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def obey(self, command: Command) -> State:
        return wire.state(self._ask(self._to.command(command)))

    def state(self) -> State:
        return wire.state(self._ask(self._to.get()))

    def view(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> View:
        return wire.view(self._ask(self._to.shot("view", width, height, fov_deg, pan, tilt)))

    def segmentation(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> Segmentation:
        return wire.segmentation(self._ask(self._to.shot("segmentation", width, height, fov_deg, pan, tilt)))

    def lidar(self) -> Lidar:
        return wire.lidar(self._ask(self._to.get("lidar")))

    def imu(self, since: float | None = None) -> Imu:
        return wire.imu(self._ask(self._to.get("imu", since=since)))

    def gps(self) -> Gps:
        return wire.gps(self._ask(self._to.get("gps")))

    def claim(self, seconds: float = 60.0) -> None:
        """Keep others from driving the agent, until `release` or until `seconds` pass without a call."""
        self._to.key = self._ask(self._to.post("claim", seconds=seconds))["key"]

    def release(self) -> None:
        self._ask(self._to.post("release"))
        self._to.key = None

    def close(self) -> None:
        """Also releases the agent."""
        with suppress(IndustryNavError):
            if self._to.key:
                self.release()
        self._http.close()

    def _ask(self, request: httpx2.Request) -> Any:
        try:
            return self._to.read(self._http.send(request))
        except httpx2.TransportError as error:
            raise self._to.unreachable(error) from None


class AsyncClient(DroneControls[Coroutine[Any, Any, State]], CarControls[Coroutine[Any, Any, State]]):
    """As `Client`, with every method awaited."""

    def __init__(self, url: str, agent: str, token: str | None = None, wait: bool = True) -> None:
        self._to = _Connection(url, agent, token, wait)
        self._http = httpx2.AsyncClient(trust_env=self._to.may_use_proxy)

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def obey(self, command: Command) -> State:
        return wire.state(await self._ask(self._to.command(command)))

    async def state(self) -> State:
        return wire.state(await self._ask(self._to.get()))

    async def view(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> View:
        return wire.view(await self._ask(self._to.shot("view", width, height, fov_deg, pan, tilt)))

    async def segmentation(
        self,
        width: int = 512,
        height: int = 512,
        fov_deg: float = 90.0,
        pan: float | None = None,
        tilt: float | None = None,
    ) -> Segmentation:
        return wire.segmentation(
            await self._ask(self._to.shot("segmentation", width, height, fov_deg, pan, tilt))
        )

    async def lidar(self) -> Lidar:
        return wire.lidar(await self._ask(self._to.get("lidar")))

    async def imu(self, since: float | None = None) -> Imu:
        return wire.imu(await self._ask(self._to.get("imu", since=since)))

    async def gps(self) -> Gps:
        return wire.gps(await self._ask(self._to.get("gps")))

    async def claim(self, seconds: float = 60.0) -> None:
        self._to.key = (await self._ask(self._to.post("claim", seconds=seconds)))["key"]

    async def release(self) -> None:
        await self._ask(self._to.post("release"))
        self._to.key = None

    async def close(self) -> None:
        with suppress(IndustryNavError):
            if self._to.key:
                await self.release()
        await self._http.aclose()

    async def _ask(self, request: httpx2.Request) -> Any:
        try:
            return self._to.read(await self._http.send(request))
        except httpx2.TransportError as error:
            raise self._to.unreachable(error) from None
