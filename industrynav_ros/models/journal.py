"""An episode's replies, stored before they are used, so that none is lost or bought twice."""

import hashlib
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import asdict, fields
from typing import Any

import numpy as np

from industrynav_ros.core.agent import ModelOptions
from industrynav_ros.models.backend import Reply, Request

Line = dict[str, Any]
"""One line of calls.jsonl."""


class Journal:
    """`calls` are the lines stored by earlier starts of this episode, and `store` durably appends one."""

    def __init__(self, calls: list[Line], store: Callable[[Line], None]) -> None:
        self._earlier = {line.get("fingerprint"): line for line in calls}
        self._store = store
        self._answered: Counter[str] = Counter()

    def answer(
        self, request: Request, options: ModelOptions, step: int | None, buy: Callable[[Request], Reply]
    ) -> Reply:
        """The stored reply to this occurrence of `request`, or else a new one, stored first."""
        digest = _digest(request, options)
        fingerprint = f"{digest}-{self._answered[digest]}"
        if fingerprint in self._earlier:
            reply = _from_line(self._earlier[fingerprint])
        else:
            reply = buy(request)
            self._store({"step": step, "fingerprint": fingerprint, **_to_line(request, reply)})
        self._answered[digest] += 1
        return reply


def _digest(request: Request, options: ModelOptions) -> str:
    """Of all that can change a reply. Without defaults, so that a new option keeps old journals valid."""
    asked = options.model_dump(include=set(ModelOptions.model_fields), exclude_defaults=True)
    shapes = [image.shape for image in request.images]
    if request.tools or request.turns or not request.upscale:
        asked |= {"tools": request.tools, "turns": request.turns, "upscale": request.upscale}
    described = json.dumps([request.text, request.choices, request.max_tokens, shapes, asked], sort_keys=True)
    digest = hashlib.sha256(described.encode())
    for image in request.images:
        digest.update(np.ascontiguousarray(image).data)
    return digest.hexdigest()[:32]


def _to_line(request: Request, reply: Reply) -> Line:
    line = asdict(reply) | {"adaptations": list(reply.adaptations)}
    if reply.turn is None:
        del line["turn"]
    return {"prompt": request.text, "images": len(request.images), "reply": line.pop("text"), **line}


def _from_line(line: Line) -> Reply:
    stored: Line = line | {"text": line["reply"], "adaptations": tuple(line.get("adaptations", ()))}
    return Reply(**{field.name: stored[field.name] for field in fields(Reply) if field.name in stored})
