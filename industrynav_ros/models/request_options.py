"""Builds a request's options: drops what the service refuses or ignores, and pins a router's provider."""

import re
import threading
from typing import Any

from industrynav_ros.models.backend import Reply, Request, ServedBy
from industrynav_ros.models.credentials import variables_in
from industrynav_ros.models.endpoint import ANTHROPIC, is_openrouter
from industrynav_ros.models.errors import SMALLEST_CAP, Recovery, RequestError
from industrynav_ros.models.settings import ModelOptions, ModelSettings

_CAPS = ("max_tokens", "max_completion_tokens")
_OPTIONAL = ("temperature", "seed", "response_format", "top_p")
_ALIASES = {"response_format": "json_object|json_schema|json mode", "seed": "random_seed"}
_TOO_LARGE = re.compile(r"too (large|big|high)|at most|less than|exceed|maximum|range|between|<=|\d > \d")
_STATED_LIMIT = re.compile(r"(?:at most|or equal to|<=|\d >|\[1,|between \d+ and) `?(\d{1,9})\b(?! -)")
_REFUSAL = re.compile(
    r"support|unknown|unrecogni|unexpected|invalid|extra (input|field)|must|should|can ?not|only"
    r"|not (\w+ )?(permitted|allowed|accepted|enabled|available|valid)"
)
_PIN_REFUSED = re.compile(r"(argument|supplied|field|parameter|property|name|key|body)s?\W{1,4}provider\b")
_IGNORED_BY_ANTHROPIC = (
    "seed response_format reasoning_effort presence_penalty frequency_penalty logit_bias logprobs "
    "top_logprobs prediction service_tier"
)
_STREAM = {"stream": True, "stream_options": {"include_usage": True}}


class Decoding:
    """The decoding options for one service. All threads share it, so that an option is refused only once."""

    def __init__(self, options: ModelOptions, host: str) -> None:
        self._options = options
        self._refused = _ignored(options, host)
        self._streams = False
        self._ceiling: int | None = None
        self._lock = threading.Lock()

    def options(self, request: Request, pin: dict[str, Any] | None) -> tuple[dict[str, Any], tuple[str, ...]]:
        """The options to send, and notes on how they differ from the settings."""
        wanted: dict[str, Any] = {"seed": request.seed, "temperature": self._options.temperature}
        wanted |= self._options.extra_body
        wanted |= (_STREAM if self._streams else {}) | ({"provider": pin} if pin else {})
        with self._lock:
            sent = {name: value for name, value in wanted.items() if value is not None}
            sent = {name: value for name, value in sent.items() if name not in self._refused}
            if cap := next((name for name in _CAPS if name not in self._refused), None):
                sent[cap] = min(request.max_tokens, self._ceiling or request.max_tokens)
            return sent, self._adaptations(cap)

    def adapt(self, sent: dict[str, Any], failure: RequestError) -> bool:
        """Stop sending what the service complains of. False if it names nothing that can change."""
        if failure.recovery is Recovery.STREAM and "stream" not in sent:
            self._streams = True
            return True
        if failure.recovery not in (Recovery.ADAPT, Recovery.STREAM):
            return False
        said = failure.said.lower()
        named = {name for name in sent if self._is_rejected(name, sent[name], said)}
        # Of two that conflict, as a temperature does with thinking, the one that matters less goes.
        named = named.intersection(_OPTIONAL) or named
        cap = next((name for name in _CAPS if name in sent), None)
        with self._lock:
            self._refused |= named
            return (cap is not None and self._adapt_cap(cap, sent[cap], said)) or bool(named)

    def _is_rejected(self, name: str, value: Any, said: str) -> bool:
        """Whether the error rejects this option. Credentials and the user's choice of providers are kept."""
        if name in (*_CAPS, "stream") or any(variables_in(value)):
            return False
        if name == "provider":
            return name not in self._options.extra_body and _PIN_REFUSED.search(said) is not None
        return _mentions(said, name) and (name in _OPTIONAL or _REFUSAL.search(said) is not None)

    def _adapt_cap(self, name: str, tokens: int, said: str) -> bool:
        if not _mentions(said, name) and not re.search(r"max_?(output|new)_?tokens|in the completion", said):
            return False
        if re.search(rf"use .?{_CAPS[1]}", said) or not _TOO_LARGE.search(said):
            self._refused.add(name)
            return True
        stated = [limit for limit in map(int, _STATED_LIMIT.findall(said)) if SMALLEST_CAP <= limit < tokens]
        ceiling = max(stated, default=tokens // 2)
        if ceiling >= SMALLEST_CAP:
            self._ceiling = min(ceiling, self._ceiling or ceiling)
        return ceiling >= SMALLEST_CAP

    def _adaptations(self, cap: str | None) -> tuple[str, ...]:
        notes = [f"{name} left out" for name in sorted(self._refused - {*_CAPS})]
        if self._streams:
            notes.append("the reply as a stream")
        if cap != _CAPS[0]:
            notes.append(f"max_tokens sent as {cap}" if cap else "max_tokens left out")
        if self._ceiling:
            notes.append(f"max_tokens limited to {self._ceiling}")
        return tuple(notes)


def _ignored(options: ModelOptions, host: str) -> set[str]:
    """The options that a service accepts and does not apply. A run must not record them as used."""
    if host != ANTHROPIC:
        return set()
    ignored = {"seed", *options.extra_body}.intersection(_IGNORED_BY_ANTHROPIC.split())
    temperature = options.extra_body.get("temperature", options.temperature)
    if isinstance(temperature, int | float) and temperature > 1:  # It would use 1, which is its default.
        ignored.add("temperature")
    return ignored


def _mentions(said: str, name: str) -> bool:
    """As a word of its own, in any spelling, and not as part of a model's name such as "seed-2.0"."""
    spelt = re.escape(name.lower()).replace("_", "[_ ]?")
    spellings = f"{spelt}|{_ALIASES.get(name, spelt)}"
    return re.search(rf"(?<![\w/-])({spellings})(?![\w/-])", said) is not None


_OWN_ROUTING = {"only", "order"}


def keeps_provider(settings: ModelSettings) -> bool:
    """False if `extra_body` says which providers may answer, or that any may."""
    wishes = settings.extra_body.get("provider", {})
    return isinstance(wishes, dict) and not (wishes.keys() & _OWN_ROUTING or wishes.get("allow_fallbacks"))


class Routing:
    def __init__(self, settings: ModelSettings, host: str) -> None:
        self._settings, self._host = settings, host
        self._is_router = is_openrouter(settings)

    def pin(self, row: ServedBy) -> dict[str, Any] | None:
        """The field `provider` that keeps a router with the row's provider."""
        if row.provider in (None, self._host) or not keeps_provider(self._settings):
            return None
        # Where a service names no provider, the journal has its host, which is in lower case.
        if not self._is_router and row.provider == str(row.provider).lower():
            return None
        wishes: Any = self._settings.extra_body.get("provider", {})
        return {**wishes, "only": [row.provider], "allow_fallbacks": False}

    def check_reply(self, reply: Reply, row: ServedBy, was_pinned: bool) -> RequestError | None:
        """An error if the reply comes from another model or provider than the row's earlier ones."""
        if reply.model and row.model and reply.model.lower() != row.model.lower():
            cause = f"the model {reply.model} answers now, and this row's replies are from {row.model}"
            return RequestError(Recovery.STOP, cause, "Serve that model again, or choose another --out.")
        if reply.provider == self._host or not keeps_provider(self._settings):
            return None
        self._is_router = True
        if row.provider in (None, self._host, reply.provider):
            return None
        cause = f"the provider {reply.provider} answered, and this row's replies are from {row.provider}"
        fix = "Try again later. To let a new run mix providers, set extra_body.provider.allow_fallbacks."
        return RequestError(Recovery.STOP if was_pinned else Recovery.REROUTE, cause, fix)
