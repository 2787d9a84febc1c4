"""Resolves a model's address and API key, and refuses to send a key to the wrong host."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, quote, urlsplit

from industrynav_ros.core.errors import InputError
from industrynav_ros.models.credentials import (
    DIGEST,
    Secrets,
    filled,
    hidden_values,
    looks_random,
    shown_url,
    variables_in,
)
from industrynav_ros.models.settings import Connection, ModelSettings

OPENROUTER = "https://openrouter.ai/api/v1"
ANTHROPIC = "api.anthropic.com"
PROVIDER_KEYS = {
    "openrouter.ai": "OPENROUTER_API_KEY",
    "api.openai.com": "OPENAI_API_KEY",
    ANTHROPIC: "ANTHROPIC_API_KEY",
    "generativelanguage.googleapis.com": "GEMINI_API_KEY",
}
KEEP_IT_OUT = (
    "which does not belong in settings. Put it in an environment variable. Then name that variable in "
    "api_key_env, or write ${VARIABLE} in the credential's place."
)
_SECRET_PARAMETER = re.compile(r"key|token|secret|pass|auth|sig|credential|^code$", re.IGNORECASE)
_AZURE_DOMAINS = (".openai.azure.com", ".services.ai.azure.com", ".cognitiveservices.azure.com")
_QUOTES = "\"'"
_EXAMPLE = "such as http://localhost:8000/v1"


class MissingKeyError(InputError):
    """A needed environment variable is unset. The rest of the endpoint is valid."""


@dataclass(frozen=True)
class Endpoint:
    shown: str
    """The address, as messages give it."""
    host: str
    key_variable: str | None
    url: str = field(repr=False)
    query: dict[str, str] = field(repr=False)
    key: str | None = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    """Those that say who is asking."""
    variables: dict[str, str] = field(repr=False)
    """The value of each ${VARIABLE} in `base_url` and `extra_body`."""
    secrets: Secrets = field(repr=False)


def find_endpoint(settings: ModelSettings) -> Endpoint:
    address = settings.base_url or OPENROUTER
    url = _parse(address)
    host = str(url.hostname)
    variable = _key_variable(host, settings.api_key_env)
    variables = {name: _read_variable(name, host) for name in variables_in([address, settings.extra_body])}
    key = _read_key(variable, host) if variable else None
    root = f"{url.scheme}://{url.netloc}{url.path.rstrip('/').removesuffix('/chat/completions')}"
    return Endpoint(
        shown=shown_url(root),
        host=host,
        key_variable=variable,
        url=filled(root, {name: quote(value, errors="replace") for name, value in variables.items()}),
        query=filled(dict(parse_qsl(url.query)), variables),
        key=key,
        headers=_key_headers(url, key) if key else {},
        variables=variables,
        secrets=Secrets([*variables.values(), *hidden_values(address, settings.extra_body)], key or ""),
    )


def is_openrouter(connection: Connection) -> bool:
    return (connection.base_url or OPENROUTER).strip().lower().startswith("https://openrouter.ai/")


def is_hosted(connection: Connection) -> bool:
    """Whether it is one of the big providers, as against a server that the user may run."""
    return _is_provider(str(_parse(connection.base_url or OPENROUTER).hostname))


def _is_provider(host: str) -> bool:
    return host in PROVIDER_KEYS or host.endswith(_AZURE_DOMAINS)


def _parse(address: str) -> SplitResult:
    """Validate the address. No error quotes it, since it may hold a password."""
    try:
        url = urlsplit(address.strip())
        valid = url.scheme in ("http", "https") and url.port != 0 and (url.hostname or "").encode("idna")
    except ValueError:
        valid = False
    if not valid or re.search(r"[\x00-\x20\x7f]", address.strip()):
        raise InputError(f"base_url is not a valid address. Give one with http:// or https://, {_EXAMPLE}.")
    if DIGEST.search(address):
        raise InputError("base_url has a hidden part, as a stored run shows it. Give the real address.")
    if any(variables_in(url.netloc)):
        raise InputError("base_url takes a ${VARIABLE} only in its path or query. Write the host out.")
    written_out = (name for name, value in parse_qsl(url.query) if not any(variables_in(value)))
    if "@" in url.netloc or any(map(_SECRET_PARAMETER.search, written_out)):
        raise InputError(f"base_url holds a credential, {KEEP_IT_OUT}")
    if _is_provider(str(url.hostname)) and url.scheme != "https":
        raise InputError(f"base_url would send your key to {url.hostname} unencrypted. Use https://.")
    return url


def _key_headers(url: SplitResult, key: str) -> dict[str, str]:
    if key.startswith("Basic "):
        return {"authorization": key}
    headers = {"authorization": f"Bearer {key}"}
    # Azure's dated API takes a key in a header of its own, and only a token of Entra ID, a JWT, as above.
    if "/openai/deployments/" in url.path and not key.startswith("eyJ"):
        headers["api-key"] = key
    if url.hostname == ANTHROPIC and (workspace := _from_environment("ANTHROPIC_WORKSPACE_ID")):
        if not re.fullmatch(r"[!-~]+", workspace):
            raise InputError("ANTHROPIC_WORKSPACE_ID holds a character that no id has. Set it again.")
        headers["anthropic-workspace-id"] = workspace
    return headers


def _key_variable(host: str, chosen: str | None) -> str | None:
    if not chosen:
        return PROVIDER_KEYS.get(host)
    is_name = re.fullmatch(r"[A-Z_][A-Z0-9_]*|[a-z_]+", chosen) and not looks_random(chosen)
    if chosen not in os.environ and not is_name:
        raise InputError("api_key_env must be the name of an environment variable, not the key itself.")
    _refuse_anothers_key(chosen, host, "leave api_key_env unset")
    return chosen


def _refuse_anothers_key(variable: str, host: str, otherwise: str) -> None:
    if variable in PROVIDER_KEYS.values() and PROVIDER_KEYS.get(host, variable) != variable:
        raise InputError(
            f"{variable} is another provider's key, and is not sent to {host}. "
            f"Set base_url to that provider's endpoint, or {otherwise}."
        )


def _from_environment(variable: str) -> str:
    """Docker's --env-file and Windows' `set` keep the quotes round a value, which a shell would remove."""
    value = os.environ.get(variable, "").strip()
    is_quoted = len(value) > 1 and value[0] in _QUOTES and value[-1] == value[0]
    return value[1:-1].strip() if is_quoted else value


def _read_variable(variable: str, host: str) -> str:
    _refuse_anothers_key(variable, host, f"take ${{{variable}}} out")
    if not (value := _from_environment(variable)):
        raise MissingKeyError(f"{variable} is not set, and the settings use it. Run `export {variable}=...`.")
    return value


def _read_key(variable: str, host: str) -> str:
    key = _from_environment(variable)
    if not key:
        raise MissingKeyError(
            f"{variable} is not set, and {host} needs a key. Run `export {variable}=...`, "
            f"or give the base URL of a server that needs none, {_EXAMPLE}."
        )
    if not re.fullmatch(r"(Basic )?[!-~]+", key):
        raise InputError(f"{variable} holds a space or another character that no key has. Set it again.")
    if key[0] in _QUOTES or key[-1] in _QUOTES:
        raise InputError(f"{variable} has a quotation mark at one end. Set it again without that.")
    return key
