"""Where a model is served, and which key may be sent there."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, urlsplit

from industrynav_ros.core.agent import Connection
from industrynav_ros.core.errors import InputError

OPENROUTER = "https://openrouter.ai/api/v1"
PROVIDER_KEYS = {
    "openrouter.ai": "OPENROUTER_API_KEY",
    "api.openai.com": "OPENAI_API_KEY",
    "api.anthropic.com": "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
KEEP_IT_OUT = (
    "which would be saved with the run. Take it out, put the key in an environment variable, "
    "and name that variable in api_key_env."
)
_SECRET_PARAMETER = re.compile(r"key|token|secret|pass|auth|sig|credential|^code$", re.IGNORECASE)
_EXAMPLE = "such as http://localhost:8000/v1"


class MissingKeyError(InputError):
    """All else about the endpoint is in order."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    host: str
    query: dict[str, str]
    key_variable: str | None
    key: str | None = field(repr=False)


def find_endpoint(connection: Connection) -> Endpoint:
    url = _parse(connection.base_url or OPENROUTER)
    host = str(url.hostname)
    variable = _key_variable(host, connection.api_key_env)
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    key = _read_key(variable, host) if variable else None
    return Endpoint(f"{url.scheme}://{url.netloc}{path}", host, dict(parse_qsl(url.query)), variable, key)


def _parse(address: str) -> SplitResult:
    """No message repeats the address, which may hold a password."""
    try:
        url = urlsplit(address.strip())
        valid = url.scheme in ("http", "https") and url.port != 0 and (url.hostname or "").encode("idna")
    except ValueError:
        valid = False
    if not valid or re.search(r"[\x00-\x20\x7f]", address.strip()):
        raise InputError(f"base_url is not a valid address. Give one with http:// or https://, {_EXAMPLE}.")
    if "@" in url.netloc or any(_SECRET_PARAMETER.search(name) for name, _ in parse_qsl(url.query)):
        raise InputError(f"base_url holds a credential, {KEEP_IT_OUT}")
    if url.hostname in PROVIDER_KEYS and url.scheme != "https":
        raise InputError(f"base_url would send your key to {url.hostname} unencrypted. Use https://.")
    return url


def _key_variable(host: str, chosen: str | None) -> str | None:
    if not chosen:
        return PROVIDER_KEYS.get(host)
    if chosen not in os.environ and not re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", chosen):
        raise InputError("api_key_env must be the name of an environment variable, not the key itself.")
    if chosen in PROVIDER_KEYS.values() and PROVIDER_KEYS.get(host, chosen) != chosen:
        raise InputError(
            f"{chosen} is another provider's key, and is not sent to {host}. "
            "Set base_url to that provider's endpoint, or leave api_key_env unset."
        )
    return chosen


def _read_key(variable: str, host: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not key:
        raise MissingKeyError(
            f"{variable} is not set, and {host} needs a key. Run `export {variable}=...`, "
            f"or give the base URL of a server that needs none, {_EXAMPLE}."
        )
    if not re.fullmatch(r"(Basic )?[!-~]+", key):
        raise InputError(f"{variable} holds a space or another character that no key has. Set it again.")
    return key
