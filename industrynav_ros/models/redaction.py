"""Removes credentials from replies, error messages and library logs."""

import json
import logging
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import quote, quote_plus

from industrynav_ros.models.backend import Reply
from industrynav_ros.models.credentials import looks_random

_HIDDEN = "[key]"
_TELLING_LENGTH = 12
_SHORTEST_REAL_KEY = 8
_QUOTED_LENGTH = 400


class Secrets(logging.Filter):
    """The secret values sent to one service. As a logging filter, it redacts them from records."""

    def __init__(self, values: Iterable[str], key: str = "") -> None:
        super().__init__()
        bare = {re.sub(r"^(Basic|Bearer|Token) ", "", value, flags=re.IGNORECASE) for value in (key, *values)}
        self._values, self._key = sorted(filter(None, bare), key=len, reverse=True), key

    def for_names(self) -> "Secrets":
        """The secrets to hide in a model's or provider's name, which a URL's path often holds too."""
        return Secrets(filter(looks_random, self._values), self._key)

    def redact_reply(self, reply: Reply, public: str) -> Reply:
        """Redact a reply. Placeholders such as "EMPTY" and words of the `public` prompt are left alone."""
        texts = {name: getattr(reply, name) for name in ("text", "reasoning", "finish_reason", "turn")}
        names = {"model": reply.model, "provider": reply.provider}
        hidden = _hide_within(texts, self._real(public)) | _hide_within(names, self.for_names()._real(public))
        return replace(reply, **hidden)

    def hide(self, text: str) -> str:
        return _hide(text, self._values)

    def quotable(self, said: str) -> str:
        """A service's words as one short line, with no key, masked key, markup or terminal control code."""
        line = re.sub(r"</?[a-zA-Z!][^<>]*>|[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", self.hide(said))
        line = " ".join(_HIDDEN if "***" in word else word for word in line.split())
        return line if len(line) <= _QUOTED_LENGTH else line[:_QUOTED_LENGTH] + "..."

    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = self.hide(record.getMessage()), ()
        return True

    def _real(self, public: str) -> list[str]:
        return [value for value in self._values if len(value) >= _SHORTEST_REAL_KEY and value not in public]


def _hide_within(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {name: _hide_within(item, secrets) for name, item in value.items()}
    if isinstance(value, list):
        return [_hide_within(item, secrets) for item in value]
    return _hide(value, secrets) if isinstance(value, str) else value


def _hide(text: str, secrets: list[str]) -> str:
    """Replace each secret, also where it is escaped or cut short."""
    for secret in secrets:
        if len(secret) < _SHORTEST_REAL_KEY:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", _HIDDEN, text)
            continue
        raw = secret.encode(errors="replace")
        escaped = (quote(raw, safe=""), quote_plus(raw), secret.replace("/", "\\/"), json.dumps(secret)[1:-1])
        for spelling in (secret, *escaped):
            text = text.replace(spelling, _HIDDEN)
        if " " not in secret:
            text = re.sub(rf"{re.escape(secret[:_TELLING_LENGTH])}[\w-]*", _HIDDEN, text)
    return text
