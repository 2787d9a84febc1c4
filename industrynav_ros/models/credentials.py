"""Keeps credentials out of stored settings, replies, error messages and logs.

A credential can have any name and any shape, so nothing here tries to recognise one. The parts of `base_url`
and `extra_body` that are known to be harmless are shown. The rest become a short digest, by which two runs
can still be compared.
"""

import hashlib
import json
import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from industrynav_ros.models.backend import Reply

VARIABLE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
"""Stands for the value of an environment variable, which is read only when a request is sent."""
DIGEST = re.compile(r"\[hidden-[0-9a-f]{6}\]")
_RANDOM = re.compile(r"(?=[A-Za-z]{0,99}\d)(?=\d{0,99}[A-Za-z])[A-Za-z0-9]{16,}")
_DECODING_FIELD = re.compile(
    r"(reasoning|thinking|google|extra_body|chat_template_kwargs|output_config)(\.\w+)*"
    r"\.(effort|summary|type|thinking_level|reasoning_effort)"
    r"|provider\.(only|order|ignore|quantizations|data_collection|sort(\.\w+)?)"
    r"|(response_format|structured_outputs|guided_\w+|json_schema|tools|tool_choice|logit_bias)(\..*)?"
    r"|reasoning_(effort|format)|verbosity|service_tier|stop|bad_words|grammar|samplers|seed"
    r"|max_(completion_)?tokens"
    r"|transforms|models|route|modalities|plugins\.id",
    re.DOTALL,
)
_PLAIN_WORD = re.compile(
    r"|true|false|on|off|yes|no|none|auto|default|enabled|disabled|minimal|low|medium|x?high|max|text|json",
    re.IGNORECASE,
)
_LARGEST_PLAIN_NUMBER = 9_999_999
_PATH_WORD = re.compile(
    r"|v\d{1,2}((alpha|beta)\d?)?|api|openai|chat|completions|compat(ible-mode)?|inference|deployments|models?"
    r"|engines|paas|llm|ai|accounts|client|projects|locations|endpoints|openapi|proxy|gateway"
)
_ADDRESS = re.compile(r"(?P<scheme>\w+://)?([^/?#]*@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)(\?(?P<query>[^#]*))?")

Hide = Callable[[str], str]


def shown_url(url: str) -> str:
    return _url_with(url, _digest)


def shown_body(body: Mapping[str, Any]) -> dict[str, Any]:
    return dict(_value_with(body, "", _digest))


def shown_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of the settings that is safe to store. Applying this twice changes nothing."""
    shown = dict(settings)
    if isinstance(url := shown.get("base_url"), str):
        shown["base_url"] = shown_url(url)
    if isinstance(body := shown.get("extra_body"), Mapping):
        shown["extra_body"] = shown_body(body)
    return shown


def shown_message(message: str, hide: Hide = str) -> str:
    """Redact a message from a stored run. 0.1.0 quoted the address and the service's words in full.

    `hide` removes the run's own credentials from those words.
    """
    message = re.sub(r"https?://\S*?(?=[:.]?(\s|$))", lambda url: shown_url(url[0]), message)
    return re.sub(r"(?<= It said: ).*", lambda said: _RANDOM.sub("[key]", hide(said[0])), message)


def hidden_values(url: str, body: Mapping[str, Any]) -> list[str]:
    """All that `shown_url` and `shown_body` hide."""
    found: list[str] = []

    def note(value: str) -> str:
        found.extend((value, unquote(value)))
        return value

    _url_with(url, note)
    _value_with(body, "", note)
    return list(dict.fromkeys(found))


def has_joined_field(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(_is_joined(name, item) or has_joined_field(item) for name, item in value.items())
    return isinstance(value, list) and any(map(has_joined_field, value))


def looks_random(text: str) -> bool:
    return _RANDOM.search(text) is not None


def variables_in(value: object) -> Iterator[str]:
    yield from VARIABLE.findall(json.dumps(value))


def filled(value: Any, variables: Mapping[str, str]) -> Any:
    """Replace each ${VARIABLE} in `value` by its value."""
    return _map_texts(value, lambda text: VARIABLE.sub(lambda name: variables[name[1]], text))


def moved_to_variables(earlier: Any, later: Any) -> bool:
    """Whether the two differ only in that `later` takes hidden values from the environment."""
    if isinstance(earlier, Mapping) and isinstance(later, Mapping):
        return earlier.keys() == later.keys() and all(moved_to_variables(earlier[k], later[k]) for k in later)
    if isinstance(earlier, str) and isinstance(later, str) and DIGEST.fullmatch(earlier):
        return earlier == later or VARIABLE.search(later) is not None
    return bool(earlier == later)


def _digest(value: str) -> str:
    """A hash that is long enough to show a change, and too short to identify a credential."""
    return f"[hidden-{hashlib.sha256(value.encode(errors='surrogatepass')).hexdigest()[:6]}]"


def _is_joined(name: object, value: object) -> bool:
    """YAML reads {token:abc} and {token=abc} as one long name without a value."""
    return value is None and re.search(r"[:=\s]", str(name)) is not None


def _is_stand_in(text: str) -> bool:
    """A digest, or variables, with at most the word of an authentication scheme before them."""
    return bool(DIGEST.fullmatch(text) or re.fullmatch(rf"([A-Za-z]{{1,6}} )?({VARIABLE.pattern}\W?)+", text))


def _url_with(url: str, hide: Hide) -> str:
    def part(text: str, is_plain: object = False) -> str:
        return text if is_plain or not text or _is_stand_in(text) else hide(text)

    def parameter(text: str) -> str:
        name, equals, value = text.partition("=")
        if not (value.strip("=") and re.fullmatch(r"[\w.-]{1,32}", name)):
            return part(text)
        return name + equals + part(value, name == "api-version")

    found = _ADDRESS.match(url.strip())
    assert found  # Every part is optional.
    path = "/".join(part(word, _PATH_WORD.fullmatch(word)) for word in found["path"].split("/"))
    query = "&".join(map(parameter, (found["query"] or "").split("&")))
    return f"{found['scheme'] or ''}{found['host']}{path}{'?' * bool(query)}{query}"


def _value_with(value: Any, field: str, hide: Hide) -> Any:
    if isinstance(value, Mapping):
        named = {hide(name) if _is_joined(name, item) else name: item for name, item in value.items()}
        return {name: _value_with(item, f"{field}.{name}".lstrip("."), hide) for name, item in named.items()}
    if isinstance(value, list | tuple):
        return [_value_with(item, field, hide) for item in value]
    if isinstance(value, str):
        is_option = _DECODING_FIELD.fullmatch(field) and not looks_random(value)
        return value if is_option or _PLAIN_WORD.fullmatch(value) or _is_stand_in(value) else hide(value)
    if isinstance(value, int) and abs(value) > _LARGEST_PLAIN_NUMBER and not _DECODING_FIELD.fullmatch(field):
        return hide(str(value))
    return value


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
        return replace(reply, **self._redact(texts, public), **self.for_names()._redact(names, public))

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

    def _redact(self, data: dict[str, Any], public: str) -> Any:
        real = [value for value in self._values if len(value) >= _SHORTEST_REAL_KEY and value not in public]
        return _map_texts(data, lambda text: _hide(text, real))


def _map_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _map_texts(item, change) for name, item in value.items()}
    if isinstance(value, list):
        return [_map_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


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
