"""Tokens and money: what a service reported, and whether that is plausible."""

import re
from typing import Any, NamedTuple

from industrynav_ros.core.agent import Connection
from industrynav_ros.models.backend import Reply, Request

# Tokenizers cut text into such pieces before they cut further, so none of them counts many fewer.
_PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}| ?[^\w\s]+\n*|\s+")
_LEAST_IMAGE_TOKENS = 64
_MOST_PIXELS_PER_TOKEN = 32 * 32


class Bill(NamedTuple):
    prompt_tokens: int | None
    reply_tokens: int | None
    cost: float | None


def read_usage(usage: object) -> Bill:
    prompt = _count(usage, "prompt_tokens") or _count(usage, "input_tokens")
    own_key = _at(usage, "is_byok") is True
    cost = _amount(usage, "cost_details", "upstream_inference_cost") if own_key else _amount(usage, "cost")
    return Bill(prompt, _reply_tokens(usage, prompt), (cost or None) if own_key else cost)


def listed_cost(reply: Reply, prices: Connection) -> float | None:
    """The cost at the prices in the settings, if both prices and both counts are known."""
    if prices.input_price is None or prices.output_price is None:
        return None
    if reply.prompt_tokens is None or reply.reply_tokens is None:
        return None
    return (reply.prompt_tokens * prices.input_price + reply.reply_tokens * prices.output_price) / 1e6


def fewest_tokens(request: Request) -> int:
    """A prompt counted at less than this has probably lost an image or some of its text."""
    areas = (image.shape[0] * image.shape[1] for image in request.images)
    images = sum(min(area // _MOST_PIXELS_PER_TOKEN, _LEAST_IMAGE_TOKENS) for area in areas)
    return len(_PIECE.findall(request.text)) + images


def _reply_tokens(usage: object, prompt: int | None) -> int | None:
    """Some services count thinking inside `completion_tokens` and some outside. The total tells which."""
    written = _count(usage, "completion_tokens") or _count(usage, "output_tokens") or 0
    thought = _count(usage, "completion_tokens_details", "reasoning_tokens") or _count(
        usage, "reasoning_tokens"
    )
    if thought and thought > written:
        written += thought
    total = _count(usage, "total_tokens")
    if total and prompt:
        return max(written, total - prompt)
    return written or None


def _count(usage: object, *path: str) -> int | None:
    """Servers that do not count send zeros."""
    return int(_amount(usage, *path) or 0) or None


def _amount(usage: object, *path: str) -> float | None:
    value = _at(usage, *path)
    return float(value) if type(value) in (int, float) and 0 <= value < 1e12 else None


def _at(data: Any, *path: str) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data
