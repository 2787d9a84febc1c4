"""The journal of an episode's model calls. It lets a resumed run replay replies and not pay again."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import LONGEST_WAIT
from industrynav_ros.core.schema import validate
from industrynav_ros.models.backend import LOCAL_PROVIDER, Reply, Request, read_turn
from industrynav_ros.models.conversation import question
from industrynav_ros.models.settings import ModelOptions

Line = dict[str, Any]
"""One line of calls.jsonl."""
_DELETE_IT = "Delete that line, and the model is asked again."


class Journal:
    """`calls` are the lines stored by earlier starts of this episode, and `store` durably appends one."""

    def __init__(self, calls: list[Line], store: Callable[[Line], None], source: str = "calls.jsonl") -> None:
        self._earlier = {str(line.get("fingerprint")): line for line in calls}
        self._source = source
        self._store = store
        self._answered: Counter[str] = Counter()

    @classmethod
    def unstored(cls) -> "Journal":
        """For calls outside any run, which nothing resumes."""
        return cls([], lambda call: None)

    def answer(
        self,
        request: Request,
        options: ModelOptions,
        step: int | None,
        buy: Callable[[Request], Reply],
        is_usable: Callable[[Reply], bool] = Reply.is_finished,
    ) -> Reply:
        """The stored reply to this occurrence of `request`, or else a new one, stored first.

        0.1.0 stored whatever came. One of its replies that is not usable is bought again, and the new line
        then stands for it.
        """
        digest = _digest(request, options)
        fingerprint = f"{digest}-{self._answered[digest]}"
        reply = self._stored(request, fingerprint)
        if reply is None or not (reply.request or is_usable(reply)):
            reply = buy(request)
            self._store({"step": step, "fingerprint": fingerprint, **_to_line(request, reply)})
        self._answered[digest] += 1
        return reply

    def _stored(self, request: Request, fingerprint: str) -> Reply | None:
        if fingerprint not in self._earlier:
            return None
        place = f"{self._source}, the line with the fingerprint {fingerprint}"
        reply = read_reply(self._earlier[fingerprint], place)
        if request.choices and not {reply.text, *(reply.probabilities or ())} <= {*request.choices}:
            raise InputError(f"{place}: its reply is none of the choices. {_DELETE_IT}")
        return reply


def unvetted_replies(calls: Sequence[Line], source: str) -> list[tuple[str, Reply]]:
    """The last prompt and reply of each step in a journal of 0.1.0, which did not check replies."""
    if not calls or calls[-1].get("request") or calls[-1].get("provider") == LOCAL_PROVIDER:
        return []
    deciding = {line.get("step"): line for line in calls}
    return [(str(line.get("prompt", "")), read_reply(line, source)) for line in deciding.values()]


def _digest(request: Request, options: ModelOptions) -> str:
    """Hash all that can change a reply. Defaults are left out, so a new option keeps old journals valid.

    Stored journals hold this hash, so its recipe must never change.
    """
    asked = options.model_dump(include=set(ModelOptions.model_fields), exclude_defaults=True)
    shapes = [image.shape for image in request.images]
    opening, turns = request.text, request.messages
    if turns and isinstance(first := turns[0].get("content"), str) and turns[0] == question(first, 0):
        opening, turns = first, turns[1:]
    if request.tools or turns or not request.upscale:
        asked |= {"tools": request.tools, "turns": turns, "upscale": request.upscale}
    described = json.dumps([opening, request.choices, request.max_tokens, shapes, asked], sort_keys=True)
    digest = hashlib.sha256(described.encode())
    for image in request.images:
        digest.update(np.ascontiguousarray(image).data)
    return digest.hexdigest()[:32]


def _to_line(request: Request, reply: Reply) -> Line:
    line = asdict(reply) | {"adaptations": list(reply.adaptations)}
    for name in ("turn", "request"):
        if line[name] is None:
            del line[name]
    return {"prompt": request.text, "images": len(request.images), "reply": line.pop("text"), **line}


def read_reply(line: Line, place: str) -> Reply:
    """Validate a stored line and return its reply. Raises InputError, naming `place`."""
    if not isinstance(text := line.get("reply"), str):
        raise InputError(f"{place}: it has no text under 'reply'. {_DELETE_IT}")
    reply = validate(Reply, line | {"text": text}, place)
    amounts = (reply.latency, reply.prompt_tokens, reply.reply_tokens, reply.cost)
    if not (reply.latency <= 2 * LONGEST_WAIT and all(0 <= (amount or 0) < math.inf for amount in amounts)):
        raise InputError(f"{place}: its latency, tokens or cost are impossible. {_DELETE_IT}")
    turn = reply.turn or {}
    return replace(reply, turn=read_turn(turn, str(turn.get("content") or "")))
