"""Checks the context that Ollama has given a model.

A request to its OpenAI endpoint cannot set the context. When that is full, Ollama drops part of the prompt
and answers all the same.
"""

import http.client
import json
from contextlib import closing, suppress
from urllib.parse import urlsplit

from industrynav_ros.models.backend import Reply
from industrynav_ros.models.errors import LENGTHEN_CONTEXT, Recovery, RequestError
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.usage import IMAGE_TOKENS

PORT = 11434
"""Ollama's own. No other server is asked."""
_TEXT_TOKENS = 1000
"""About the shipped prompt, with its history."""
_TIMEOUT, _MAX_REPLY_BYTES = 5.0, 2**20


def overflow(reply: Reply, settings: ModelSettings) -> RequestError | None:
    """The reason to reject a reply that did not fit into the context beside its prompt, if any."""
    written = reply.reply_tokens or 0
    if not reply.answer:  # A model that never ends is judged by the run's own cap, so that it is scored.
        written = min(written, settings.max_tokens)
    needed, context = (reply.prompt_tokens or 0) + written, _context_length(settings)
    if context is None or needed <= context:
        return None
    cause = f"the model's context is too short: it holds {context} tokens, and prompt and reply took {needed}"
    return RequestError(Recovery.ADAPT, cause, LENGTHEN_CONTEXT)


def context_warning(settings: ModelSettings, images: int) -> str | None:
    """What to do if a prompt with so many images and its reply may not fit. The model must be loaded."""
    prompt = _TEXT_TOKENS + images * IMAGE_TOKENS
    context = _context_length(settings)
    if context is None or context >= prompt + settings.max_tokens:
        return None
    # A reply that spends its cap is asked for again with four times as much.
    enough = 1 << (prompt + 4 * settings.max_tokens - 1).bit_length()
    return (
        f"Ollama gives {settings.model} {context} tokens, and a step may take {prompt + settings.max_tokens} "
        f"with its reply. Such a step is not scored. Start it with OLLAMA_CONTEXT_LENGTH={enough}."
    )


def _context_length(settings: ModelSettings) -> int | None:
    """None if the server is not Ollama, or does not say."""
    if not settings.base_url:
        return None
    url = urlsplit(settings.base_url.strip())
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
