"""Checks the context that Ollama has given a model. A request to its OpenAI endpoint cannot set that."""

import http.client
import json
from contextlib import closing, suppress
from urllib.parse import urlsplit

from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.models.endpoint import find_endpoint
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.usage import IMAGE_TOKENS

PORT = 11434
"""Ollama's own. No other server is asked."""
_TEXT_TOKENS = 1000
"""About the shipped prompt, with its history."""
_TIMEOUT, _MAX_REPLY_BYTES = 5.0, 2**20


def context_warning(settings: ModelSettings, images: int) -> str | None:
    """What to do if a prompt with so many images and its reply may not fit. The model must be loaded.

    Ollama makes room for a long reply by dropping part of the prompt, which no count of tokens shows.
    """
    prompt = _TEXT_TOKENS + images * IMAGE_TOKENS
    context = _context_length(settings)
    if context is None or context >= prompt + settings.max_tokens:
        return None
    # A reply that spends its cap is asked for again with four times as much.
    enough = 1 << (prompt + 4 * settings.max_tokens - 1).bit_length()
    return (
        f"Ollama gives {settings.model} {context} tokens, and a step may take {prompt + settings.max_tokens} "
        f"with its reply. It may then drop part of the prompt. Start it with OLLAMA_CONTEXT_LENGTH={enough}."
    )


def _context_length(settings: ModelSettings) -> int | None:
    """None if the server is not Ollama, or does not say."""
    if not settings.base_url or str(settings.model).startswith(LOCAL_PREFIX):
        return None
    url = urlsplit(find_endpoint(settings).url)
    if (url.scheme, url.port) != ("http", PORT):
        return None
    name = str(settings.model).lower()
    with (
        suppress(OSError, http.client.HTTPException, ValueError, LookupError, TypeError, RecursionError),
        closing(http.client.HTTPConnection(str(url.hostname), PORT, timeout=_TIMEOUT)) as connection,
    ):
        connection.request("GET", "/api/ps")
        for loaded in json.loads(connection.getresponse().read(_MAX_REPLY_BYTES))["models"]:
            length = loaded["context_length"]
            if str(loaded["name"]).lower() in (name, f"{name}:latest") and isinstance(length, int):
                return length or None
    return None
