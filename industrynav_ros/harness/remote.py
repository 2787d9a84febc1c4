"""Calling an object that lives in the process that the user started, from a Dask worker."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

from industrynav_ros.core.errors import IndustryNavError


@dataclass(frozen=True)
class RemoteCall:
    target: Hashable
    method: str
    arguments: tuple[Any, ...]

    def on(self, target: object) -> Any:
        """The result, or the error for the caller's side to raise."""
        try:
            return getattr(target, self.method)(*self.arguments)
        except IndustryNavError as error:
            return error


class Proxy:
    """Stands in for the methods of an object. `exchange` sends a call, and waits for what `on` gave."""

    def __init__(self, target: Hashable, exchange: Callable[[RemoteCall], Any]) -> None:
        self._target, self._exchange = target, exchange

    def __getattr__(self, method: str) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            result = self._exchange(RemoteCall(self._target, method, arguments))
            if isinstance(result, IndustryNavError):
                raise result
            return result

        return call
