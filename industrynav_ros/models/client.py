"""The model, as a planner sees it."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.models.backend import LOCAL_PROVIDER, Backend, Message, Reply, Request
from industrynav_ros.models.journal import Journal
from industrynav_ros.models.meter import Meter, Source
from industrynav_ros.models.sight import lost_input

T = TypeVar("T")

BUDGET_GROWTH = 4
"""A reply that was cut before its answer multiplies the token budget by this, for the rest of the episode."""
MAX_BUDGET_GROWTH = 16


class Model:
    """One episode's use of a model, from one thread.

    Each reply is stored before it is returned, and a resumed run gets it again free. None is one that the
    service broke off, filtered or left empty. A call that fails raises OutageError or InputError: let those
    pass, so that the episode is not scored.
    """

    def __init__(
        self,
        backend: Backend,
        journal: Journal,
        seed: int,
        meter: Meter | None = None,
        upscale: bool = True,
    ) -> None:
        self.calls: list[Reply] = []
        """Every reply so far, replayed ones and those that led to asking again included."""
        self.step: int | None = None
        """The step under which calls are filed."""
        self._backend = backend
        self._journal = journal
        self._seed = seed
        self._meter = meter or Meter()
        self._upscale = upscale
        self._budget = backend.agent.max_tokens

    def ask(self, text: str, images: Iterable[Rgb] = ()) -> Reply:
        """Send one stateless message. If the token budget cuts the reply, ask again with a larger one."""
        return self._persist(self._request(text, images))

    def converse(self, text: str, tools: Sequence[Message], turns: Sequence[Message]) -> Reply:
        """The next reply of a served model that may call `tools`, after `text` and the `turns` since."""
        return self._persist(replace(self._request(text, ()), tools=tuple(tools), turns=tuple(turns)))

    def ask_until(
        self,
        read: Callable[[Reply], T | None],
        text: str,
        images: Iterable[Rgb] = (),
        *,
        reminder: str = "",
        tries: int = 2,
    ) -> T | None:
        """What `read` makes of a reply. While that is None, ask again with `reminder` after the text."""
        images = _checked(images)
        for tried in range(tries):
            if tried and self.calls[-1].cut:
                self._raise_budget()
            request = self._request(f"{text}\n\n{reminder}" if tried and reminder else text, images)
            request = replace(request, is_readable=lambda reply: read(reply) is not None)
            reply = self._persist(request, has_next_try=tried + 1 < tries)
            if (reply.answer or not reply.cut) and (found := read(reply)) is not None:
                return found
        return None

    def choose(self, text: str, images: Iterable[Rgb], options: Sequence[str]) -> Reply:
        """The likeliest of `options` as the reply, with each one's probability. For `local:` models."""
        if isinstance(options, str) or len(set(options)) < 2 or not all(options):
            raise InputError(f"`choose` needs a list of two or more different texts, not {options!r:.80}.")
        return self._call(replace(self._request(text, images), choices=tuple(dict.fromkeys(options))))

    def _request(self, text: str, images: Iterable[Rgb]) -> Request:
        if not isinstance(text, str):
            raise InputError(f"A model is asked with a text, and then the images; not with {text!r:.60}.")
        return Request(text, _checked(images), self._budget, 0, meter=self._meter, upscale=self._upscale)

    def _persist(self, request: Request, has_next_try: bool = False) -> Reply:
        """A next try gets a larger budget anyway, so a reply that was cut in its text is left to it."""
        reply = self._call(request)
        while reply.cut and not (reply.text if has_next_try else reply.answer) and self._raise_budget():
            reply = self._call(request)
        return reply

    def _call(self, request: Request) -> Reply:
        # One seed a call, or a question asked twice would get the same sample. Some services take 31 bits.
        seed = zlib.crc32(f"{self._seed}/{len(self.calls)}".encode()) >> 1
        request = replace(request, max_tokens=self._budget, seed=seed)
        agent = self._backend.agent

        def is_usable(stored: Reply) -> bool:
            if stored.provider == LOCAL_PROVIDER:
                return True
            return stored.is_finished(request.is_readable) and not lost_input(request, stored, agent)

        reply = self._journal.answer(request, agent, self.step, self._backend.complete, is_usable)
        if reply.model and not reply.request and reply.provider != LOCAL_PROVIDER:
            self._meter.claim(Source(reply.model, reply.provider))  # 0.1.0 did not store who was asked.
        self.calls.append(reply)
        return reply

    def _raise_budget(self) -> bool:
        """False if ours is at its limit, or if the service did not even take all of it."""
        sent = self.calls[-1].options
        taken = sent.get("max_tokens", sent.get("max_completion_tokens")) == self._budget
        if not taken or self._budget >= self._backend.agent.max_tokens * MAX_BUDGET_GROWTH:
            return False
        self._budget *= BUDGET_GROWTH
        return True


def _checked(images: Iterable[Rgb]) -> tuple[Rgb, ...]:
    arrays = tuple(np.asarray(image) for image in images)
    for array in arrays:
        if array.dtype != np.uint8 or array.shape[2:] != (3,) or not array.size:
            raise InputError(
                "`images` must be a list of RGB arrays, each height x width x 3 of uint8. "
                f"One has shape {array.shape} and type {array.dtype}."
            )
    return arrays
