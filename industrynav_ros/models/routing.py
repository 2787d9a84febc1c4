"""Keeps all of a row's replies with one model, and with one of a router's providers."""

from typing import Any

from industrynav_ros.models.backend import Reply
from industrynav_ros.models.endpoint import is_openrouter
from industrynav_ros.models.errors import Recovery, RequestError
from industrynav_ros.models.meter import Source
from industrynav_ros.models.settings import ModelSettings

_OWN_ROUTING = {"only", "order"}


def keeps_provider(settings: ModelSettings) -> bool:
    """False if `extra_body` says which providers may answer, or that any may."""
    wishes = settings.extra_body.get("provider", {})
    return isinstance(wishes, dict) and not (wishes.keys() & _OWN_ROUTING or wishes.get("allow_fallbacks"))


class Routing:
    def __init__(self, settings: ModelSettings, host: str) -> None:
        self._agent, self._host = settings, host
        self._is_router = is_openrouter(settings)

    def pin(self, row: Source) -> dict[str, Any] | None:
        """The field `provider` that keeps a router with the row's provider."""
        if row.provider in (None, self._host) or not keeps_provider(self._agent):
            return None
        # Where a service names no provider, the journal has its host, which is in lower case.
        if not self._is_router and row.provider == str(row.provider).lower():
            return None
        wishes: Any = self._agent.extra_body.get("provider", {})
        return {**wishes, "only": [row.provider], "allow_fallbacks": False}

    def check_reply(self, reply: Reply, row: Source, was_pinned: bool) -> RequestError | None:
        """An error if the reply comes from another model or provider than the row's earlier ones."""
        if reply.model and row.model and reply.model.lower() != row.model.lower():
            cause = f"the model {reply.model} answers now, and this row's replies are from {row.model}"
            return RequestError(Recovery.STOP, cause, "Serve that model again, or choose another --out.")
        if reply.provider == self._host or not keeps_provider(self._agent):
            return None
        self._is_router = True
        if row.provider in (None, self._host, reply.provider):
            return None
        cause = f"the provider {reply.provider} answered, and this row's replies are from {row.provider}"
        fix = "Try again later. To let a new run mix providers, set extra_body.provider.allow_fallbacks."
        return RequestError(Recovery.STOP if was_pinned else Recovery.REROUTE, cause, fix)
