"""An agent of a running server, with the methods of a simulated drone or car."""

import asyncio
import threading
from abc import abstractmethod
from collections.abc import Coroutine
from contextlib import aclosing, closing, suppress
from typing import Any, TypeVar, cast

from industrynav_ros.city.vehicles.commands import CarControls, DroneControls, VehicleCommand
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

try:
    import httpx2
except ModuleNotFoundError:
    raise InputError(f"The client needs httpx2. {how_to_add('serve')}") from None

from industrynav_ros.city.server.connection import Call, ServerConnection

T = TypeVar("T")
_Later = Coroutine[Any, Any, T]
_FOLLOWED: dict[str, object] = {}
"""By agent, the client whose command it follows. If that were garbage collected, the agent would stop."""


class _Remote(DroneControls[T], CarControls[T]):
    _to: ServerConnection
    _session: httpx2.Response | None = None
    """A reply that is kept open. However the program ends, the server then sees it hang up."""

    @abstractmethod
    def _ask(self, call: Call) -> Any: ...

    def _deliver(self, command: VehicleCommand) -> T:
        return cast(T, self._ask(self._to.command(command)))

    def _read(self, name: str, **options: object) -> Any:
        return self._ask(self._to.reading(name, options))

    def _result(self, call: Call, response: httpx2.Response) -> Any:
        result = self._to.result(call, response)
        if call.sets_course:
            _FOLLOWED[self._to.agent_url] = self
        return result


class Client(_Remote[State], PlainSensors):
    """A command returns the state when its move has ended, or at once if `wait` is false.

    What it has set moving stops when it is closed, or when its program ends.
    """

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        self._to = ServerConnection(url, agent, token, wait)
        self._http = httpx2.Client(trust_env=self._to.may_use_proxy)
        self._connecting = threading.Lock()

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
        """Stop the agent if it is still following this client's last command, and release it."""
        if self._http.is_closed:
            return
        with closing(self._http), suppress(IndustryNavError):
            if self._session:
                self._ask(self._to.end_session())
            if self._to.key:
                self.release()

    def _ask(self, call: Call) -> Any:
        with self._to.reaching():
            session = self._session
            response = self._http.send(self._to.signed(call))
            if self._to.needs_session(call, response):
                self._replace(session)
                response = self._http.send(self._to.signed(call))
            elif self._to.needs_token(call, response):
                response = self._http.send(self._to.signed(call, with_key=False))
            return self._result(call, response)

    def _replace(self, session: httpx2.Response | None) -> None:
        with self._connecting:
            if self._session is session:  # Otherwise another thread was first.
                if session:
                    session.close()
                self._session = self._http.send(self._to.new_session(), stream=True)


class AsyncClient(
    _Remote[_Later[State]],
    VehicleSensors[
        _Later[State], _Later[View], _Later[Segmentation], _Later[Lidar], _Later[Imu], _Later[Gps]
    ],
):
    """As `Client`, with every method awaited."""

    def __init__(self, url: str, agent: str, token: str | None = None, *, wait: bool = True) -> None:
        self._to = ServerConnection(url, agent, token, wait)
        self._http = httpx2.AsyncClient(trust_env=self._to.may_use_proxy)
        self._connecting = asyncio.Lock()

    async def __aenter__(self) -> "AsyncClient":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def claim(self, seconds: float = 60.0) -> None:
        await self._ask(self._to.claim(seconds))

    async def release(self) -> None:
        await self._ask(self._to.release())

    async def close(self) -> None:
        if self._http.is_closed:
            return
        async with aclosing(self._http):
            with suppress(IndustryNavError):
                if self._session:
                    await self._ask(self._to.end_session())
                if self._to.key:
                    await self.release()

    async def _ask(self, call: Call) -> Any:
        with self._to.reaching():
            session = self._session
            response = await self._http.send(self._to.signed(call))
            if self._to.needs_session(call, response):
                await self._replace(session)
                response = await self._http.send(self._to.signed(call))
            elif self._to.needs_token(call, response):
                response = await self._http.send(self._to.signed(call, with_key=False))
            return self._result(call, response)

    async def _replace(self, session: httpx2.Response | None) -> None:
        async with self._connecting:
            if self._session is session:  # Otherwise another task was first.
                if session:
                    await session.aclose()
                self._session = await self._http.send(self._to.new_session(), stream=True)
