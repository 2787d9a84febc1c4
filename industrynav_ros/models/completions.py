"""The chat completions format: our message going out, and the many shapes of a reply coming back."""

import base64
import io
import json
import re
from collections.abc import Mapping
from typing import Any

from PIL import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.json_text import is_too_deep
from industrynav_ros.core.text import encodable
from industrynav_ros.models.backend import Bill, Reply, Request
from industrynav_ros.models.faults import FREE, UNKNOWN, Fault, Remedy, diagnose
from industrynav_ros.models.finish import Finish, finish_of
from industrynav_ros.models.streams import is_stream, join_stream
from industrynav_ros.models.thinking import split_thinking
from industrynav_ros.models.tool_calls import read_turn
from industrynav_ros.models.usage import read_usage

JPEG_QUALITY = 90
MAX_REPLY_LEVELS = 200
_THINKING_PARTS = ("thinking", "reasoning", "reasoning_text")
_REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking", "reasoning_details")
_STATUS_OF_WORD = {
    "invalid": 400,
    "not_found": 404,
    "authentication": 401,
    "permission": 403,
    "rate_limit": 429,
}


def write_messages(request: Request) -> list[dict[str, Any]]:
    images = [{"type": "image_url", "image_url": {"url": _data_url(image)}} for image in request.images]
    text = encodable(request.text)
    first = {"role": "user", "content": [*images, {"type": "text", "text": text}] if images else text}
    return [first, *request.turns]


def write_tools(request: Request) -> dict[str, Any]:
    tools = [{"type": "function", "function": tool} for tool in request.tools]
    return {"tools": tools} if tools else {}


def read_completion(status: int, headers: Mapping[str, str], body: bytes) -> Reply:
    """The reply in a response. Raise Fault for an error, whatever its status and partial content."""
    data = _parse(body)
    completion = _first(data)
    choice = _first(completion.get("choices"))
    told = read_usage(completion.get("usage") or _first(completion.get("error")).get("usage"))
    if not 200 <= status < 300:
        fault = diagnose(status, data, headers)
    elif isinstance(data, str) and data.lstrip().startswith("<"):
        fix = "Set base_url to the API's root, often /v1."
        fault = Fault(Remedy.DOUBT, "the answer is not JSON", fix, bill=FREE)
    elif isinstance(data, str):
        fault = Fault(Remedy.RETRY, "an empty or broken reply")
    elif error := completion.get("error") or choice.get("error") or _bare_error(completion):
        fault = diagnose(_status_within(error), error, headers)
        fault.bill = UNKNOWN if choice else fault.bill  # The model had begun.
    elif isinstance(choice.get("message"), dict):
        return _read_choice(choice, completion, told)
    else:
        fault = Fault(Remedy.RETRY, "a reply with no finished choice")
    if fault.remedy is Remedy.ENLARGE:
        return Reply("", finish_reason="length", **told._asdict())
    fault.bill = fault.bill if told == UNKNOWN else told
    raise fault


def unfinished(reply: Reply, request: Request) -> Fault | None:
    """The fault in a reply that the service broke off, filtered or left empty."""
    if reply.is_finished(request.is_readable):
        return None
    reason = f"finish reason: {reply.finish_reason or 'none'}"
    if finish_of(reply.finish_reason) is Finish.FILTERED:
        return Fault(Remedy.SKIP, f"a content filter withheld the reply ({reason})")
    return Fault(Remedy.RESAMPLE, f"{'an unfinished' if reply.answer else 'an empty'} reply ({reason})")


def _data_url(image: Rgb) -> str:
    jpeg = io.BytesIO()
    Image.fromarray(image).save(jpeg, "JPEG", quality=JPEG_QUALITY)
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.getbuffer()).decode()


def _parse(body: bytes) -> object:
    text = body.decode("utf-8-sig", errors="replace")
    try:
        data = join_stream(text) if is_stream(text) else json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return text
    return text if is_too_deep(data, MAX_REPLY_LEVELS) else data


def _first(data: object) -> dict[str, Any]:
    """An object, also where it came wrapped in an array."""
    first = data[0] if isinstance(data, list) and data else data
    return first if isinstance(first, dict) else {}


def _bare_error(completion: dict[str, Any]) -> dict[str, Any] | None:
    return completion if "choices" not in completion and completion.keys() & {"message", "detail"} else None


def _status_within(error: object) -> int:
    """The HTTP status that an error under status 200 stands for."""
    named = " ".join(str(_first(error).get(name)) for name in ("code", "status", "type")).lower()
    if number := re.search(r"\b[45]\d\d\b", named):
        return int(number[0])
    if re.search(r"unexpected endpoint|api[ _]key|model\b.{0,80}not found", str(error), re.IGNORECASE):
        return 400
    return next((status for word, status in _STATUS_OF_WORD.items() if word in named), 502)


def _read_choice(choice: dict[str, Any], completion: dict[str, Any], usage: Bill) -> Reply:
    message = choice["message"]
    parts = message.get("content") if isinstance(message.get("content"), list) else [message.get("content")]
    thoughts = [part for part in parts if _is_thought(part)]
    inline, text = split_thinking(_text([part for part in parts if not _is_thought(part)]))
    apart = next(filter(None, (_text(message.get(name)) for name in _REASONING_FIELDS)), "")
    finish, native = (_name(choice.get(name)) for name in ("finish_reason", "native_finish_reason"))
    is_capped = finish_of(finish) is Finish.CAP  # A vendor may call that "incomplete".
    if not is_capped and finish_of(native) in (Finish.FILTERED, Finish.BROKEN, Finish.CAP):
        finish = native  # A router may pass the vendor's own word off as "stop".
    return Reply(
        text=text or _text(message.get("refusal")),
        reasoning=(apart or _text(thoughts) or inline).strip(),
        finish_reason="length" if finish_of(finish) is Finish.CAP else finish,
        prompt_tokens=usage.prompt_tokens,
        reply_tokens=usage.reply_tokens,
        cost=usage.cost,
        model=_name(completion.get("model")),
        provider=_name(completion.get("provider")),
        turn=read_turn(message, text),
    )


def _is_thought(part: object) -> bool:
    return _first(part).get("type") in _THINKING_PARTS


def _text(content: object, depth: int = 0) -> str:
    """The text of a string, a part, or a list of either."""
    if isinstance(content, list) and depth < 4:
        return "".join(_text(part, depth + 1) for part in content)
    if isinstance(content, dict):
        return _text([content.get(name) for name in ("text", "thinking", "summary")], depth)
    return encodable(content) if isinstance(content, str) else ""


def _name(value: object) -> str | None:
    return _text(value)[:200] or None
