"""What a failed request means, and what can be done about it."""

import email.utils
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import timezone
from enum import Enum, auto

from industrynav_ros.core.errors import OutageError


class Remedy(Enum):
    RETRY = auto()
    DOUBT = auto()
    """Retry, but if the endpoint has never answered, its address is wrong."""
    ADAPT = auto()
    """The request was refused. It may pass with other options."""
    SKIP = auto()
    """This request will never pass, though others may."""
    STOP = auto()
    """No request will pass until the user acts."""


@dataclass(eq=False)
class Fault(Exception):
    remedy: Remedy
    cause: str
    fix: str = ""
    said: str = ""
    """The service's own words, which may repeat a key."""
    retry_after: float | None = None


class Closed(OutageError):
    def __init__(self, message: str = "The model was closed before it answered.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class _Lasting:
    """A fault that waiting cannot cure, known by its status or, as services differ, by its words."""

    cause: str
    fix: str
    words: str
    status: int | None = None
    when_busy: bool = False
    """Whether the words count under a status that otherwise means "try again"."""

    def matches(self, status: int, said: str) -> bool:
        worded = re.search(self.words, said, re.IGNORECASE) and (self.when_busy or not _is_busy(status))
        return status == self.status or bool(worded)


_NOT = r"(not |n't |un)(support|allow|accept|enabled)"
_LASTING = (
    _Lasting(
        "the key was refused",
        "Put a valid key in {variable}.",
        r"(invalid|incorrect|missing|expired|valid)[ _-](x-)?api[ _-]?key"
        r"|api[ _]key[ _](not valid|invalid|expired)",
        401,
    ),
    _Lasting(
        "the daily quota is spent",
        "Raise the quota, or run the same command again tomorrow.",
        r"per[ _-]?day|daily|\b[RT]PD\b",
        when_busy=True,
    ),
    _Lasting(
        "there is no credit left",
        "Add credit or raise the key's limit, then run the same command again.",
        r"insufficient[ _](quota|credit|balance|funds)|credit balance|billing[ _]hard|key limit exceeded"
        r"|credits are depleted|spend(ing)? (cap|limit)",
        402,
        when_busy=True,
    ),
    _Lasting(
        "the request is past a limit on the size or number of images",
        "Lower image_size, or set top_down=false.",
        r"too many images|(at most|up to|only( supports?)?|more than|maximum( of)?) "
        r"(one|a single|[1-9]\d*) image"
        r"|image.{0,60}(exceed|too (large|big)|must be (below|less|smaller))|(number|count) of images",
        413,
        when_busy=True,
    ),
    _Lasting(
        "the model takes no images",
        "Choose a vision model, or set image=false.",
        rf"{_NOT}\w* .{{0,30}}(image|vision|multi-?modal)"
        rf"|(image|vision|multi-?modal).{{0,40}}({_NOT}|only support)"
        r"|(support|required for) image input|not a (multi-?modal|vision)"
        r"|unknown variant .image_url|at most 0 image",
        when_busy=True,
    ),
    _Lasting(
        "the model or the path is unknown",
        "Check the model's id, and that base_url is the root of the API, which often ends in /v1.",
        r"model_not_found|(not a valid|invalid|unknown|no such) model|model \S* ?(does not exist|not found)",
        404,
    ),
)
_MODERATED = re.compile(
    r"moderation|flagged|content[ _](policy|filter|management)|inappropriate", re.IGNORECASE
)


def diagnose(status: int, error: object, headers: Mapping[str, str]) -> Fault:
    """The fault behind an HTTP status and its parsed body."""
    said = " ".join(dict.fromkeys(_words(error)))[:8000]
    for lasting in _LASTING:
        if lasting.matches(status, said) and not _is_short_limit(status, said):
            return Fault(Remedy.STOP, f"{lasting.cause} (HTTP {status})", lasting.fix, said)
    if _is_busy(status):
        return Fault(Remedy.RETRY, f"HTTP {status}", said=said, retry_after=_retry_after(headers, said))
    if _MODERATED.search(said):
        return Fault(Remedy.SKIP, f"a content filter refused the request (HTTP {status})", said=said)
    return _refusal(status, said, headers)


def _refusal(status: int, said: str, headers: Mapping[str, str]) -> Fault:
    if 300 <= status < 400:
        fix = "Redirects are not followed, since the key would go along. Set base_url to the final address."
        return Fault(Remedy.STOP, f"it redirects (HTTP {status})", fix, headers.get("location", ""))
    if status == 403:
        return Fault(
            Remedy.STOP, "access is denied (HTTP 403)", "Check what the key in {variable} may use.", said
        )
    if re.search(r"context[ _](length|size|window)|prompt is too long", said, re.IGNORECASE):
        fix = "Give the server a longer context, or lower history, image_size or max_tokens."
        return Fault(Remedy.ADAPT, f"the model's context is too short (HTTP {status})", fix, said)
    fix = "Check base_url, extra_body and the decoding options."
    return Fault(Remedy.ADAPT, f"the request was refused (HTTP {status})", fix, said)


def _is_busy(status: int) -> bool:
    return status in (408, 409, 425, 429) or status >= 498


def _is_short_limit(status: int, said: str) -> bool:
    """A limit per minute passes, although its message may advertise credit or a daily allowance."""
    minute = re.search(r"per[ _-]?(min|sec)", said, re.IGNORECASE)
    return status == 429 and minute is not None and "PerDay" not in said


def _words(error: object, depth: int = 0) -> Iterator[str]:
    """Every string in an error, its message first, without the request that some services echo."""
    if isinstance(error, str):
        yield error
    elif isinstance(error, list) and depth < 12:
        for item in error:
            yield from _words(item, depth + 1)
    elif isinstance(error, dict):
        names = sorted(error, key=lambda name: name not in ("error", "message"))
        yield from _words([error[name] for name in names if name not in ("input", "user_id")], depth)


def _retry_after(headers: Mapping[str, str], said: str) -> float | None:
    """Seconds to wait, from the header's number or date, or else from the message."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", value):
        return float(value)
    if (moment := _timestamp(value)) is not None:
        # The service's own clock, where it tells it, since ours may be set differently.
        return max(moment - (_timestamp(headers.get("date", "")) or time.time()), 0.0)
    worded = re.search(r"(?:retry|try again) in (\d+(?:\.\d+)?) ?s", said, re.IGNORECASE)
    return float(worded[1]) if worded else None


def _timestamp(date: str) -> float | None:
    with suppress(ValueError, OverflowError):
        moment = email.utils.parsedate_to_datetime(date)
        return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    return None
