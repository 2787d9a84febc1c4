"""`Model`, the interface through which planners and solvers ask a model."""

import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from industrynav_ros.core.camera import Rgb
from industrynav_ros.core.errors import InputError
from industrynav_ros.models.backend import (
    LOCAL_PROVIDER,
    Backend,
    CostGuard,
    Message,
    Reply,
    Request,
    ServedBy,
)
from industrynav_ros.models.conversation import Conversation, is_rgb, read_conversation, read_tools
from industrynav_ros.models.journal import Journal
from industrynav_ros.models.token_check import lost_input

T = TypeVar("T")

BUDGET_GROWTH = 4
"""A reply that was cut before its answer multiplies the token budget by this, for the rest of the episode."""
MAX_BUDGET_GROWTH = 16


class Model:
    """A model, for use by one episode from one thread.

    Each reply is stored in the journal before it is returned, so a resumed run gets it again for free.
    Replies that the service broke off, filtered or left empty are never returned. A failed call raises
    OutageError or InputError: let those propagate, so that the episode is not scored.
    """

    def __init__(
        self,
        backend: Backend,
        journal: Journal,
        seed: int,
        cost_guard: CostGuard | None = None,
        upscale: bool = True,
    ) -> None:
        self.calls: list[Reply] = []
        """Every reply so far, replayed ones and those that led to asking again included."""
        self.step: int | None = None
        """The step under which calls are filed."""
        self._backend = backend
        self._journal = journal
        self._seed = seed
        self._cost_guard = cost_guard or CostGuard()
        self._upscale = upscale
        self._budget = backend.settings.max_tokens

    def ask(self, text: str, images: Iterable[Rgb] = ()) -> Reply:
        """Send one stateless message. If the token budget cuts the reply, ask again with a larger one.

        Args:
            text: The prompt.
            images: RGB arrays, each height x width x 3 of uint8.

        Returns:
            The reply. Its `answer` is the text without the model's thinking.

        Raises:
            InputError: An argument is invalid, or the service needs the user to act, as on a bad key.
            OutageError: The service did not answer within its retries, or the run is stopping.
        """
        return self._call_until_uncut(self._request(text, images))

    def chat(self, messages: Sequence[Message], tools: Sequence[Message] | None = None) -> Reply:
        """Send a conversation, and get its next message. It is stored, costed and replayed as `ask` is.

        Args:
            messages: In OpenAI's form. A user's `content` may be a list of texts and RGB arrays, and an
                array may stand for the `url` of an `image_url`.
            tools: The functions that the model may call, in OpenAI's form.

        Returns:
            The reply. Append its `message` to go on, and then a result for each of its `tool_calls`.

        Raises:
            InputError: A message or a tool is malformed or past a limit, in which case nothing is sent; or
                the service needs the user to act.
            OutageError: The service did not answer within its retries, or the run is stopping.
        """
        request = self._request_of(read_conversation(messages))
        return self._call_until_uncut(replace(request, tools=read_tools(tools)))

    def ask_until(
        self,
        read: Callable[[Reply], T | None],
        text: str | Sequence[Message],
        images: Iterable[Rgb] = (),
        *,
        reminder: str = "",
        tries: int = 2,
    ) -> T | None:
        """Ask until a reply can be parsed. Takes `text` and `images`, and raises, as `ask` does.

        Args:
            read: Parses a reply, and returns None if it cannot.
            text: A prompt, or messages as for `chat`, which hold their own images.
            reminder: Appended to `text` from the second try on.
            tries: The most times to ask.

        Returns:
            The first result of `read` that is not None, or None after the last try.
        """
        images = _checked(images)
        for tried in range(tries):
            if tried and self.calls[-1].cut:
                self._raise_budget()
            request = self._request_either(text, images, reminder if tried else "")
            request = replace(request, is_readable=lambda reply: read(reply) is not None)
            reply = self._call_until_uncut(request, has_next_try=tried + 1 < tries)
            if (reply.answer or not reply.cut) and (found := read(reply)) is not None:
                return found
        return None

    def choose(self, text: str | Sequence[Message], images: Iterable[Rgb], options: Sequence[str]) -> Reply:
        """Pick the likeliest option, with a `local:` model. Takes `text` and `images` as `ask_until` does.

        Args:
            options: Two or more different texts.

        Returns:
            A reply whose `text` is that option, and whose `probabilities` has each option's.

        Raises:
            InputError: The options or images are invalid, or the model is not local.
        """
        if isinstance(options, str) or len(set(options)) < 2 or not all(options):
            raise InputError(f"`choose` needs a list of two or more different texts, not {options!r:.80}.")
        request = self._request_either(text, _checked(images))
        return self._call(replace(request, choices=tuple(dict.fromkeys(options))))

    def _request_either(
        self, text: str | Sequence[Message], images: tuple[Rgb, ...], reminder: str = ""
    ) -> Request:
        if isinstance(text, str) or images:
            request = self._request(text, images)
            return replace(request, text=f"{text}\n\n{reminder}") if reminder else request
        conversation = read_conversation(text)
        return self._request_of(conversation.reminded(reminder) if reminder else conversation)

    def _request_of(self, conversation: Conversation) -> Request:
        request = self._request(conversation.latest_text, conversation.images)
        return request if conversation.is_one_question else replace(request, messages=conversation.messages)

    def _request(self, text: object, images: Iterable[Rgb]) -> Request:
        if not isinstance(text, str):
            raise InputError(f"A model is asked with a text, and then the images; not with {text!r:.60}.")
        return Request(
            text, _checked(images), self._budget, 0, cost_guard=self._cost_guard, upscale=self._upscale
        )

    def _call_until_uncut(self, request: Request, has_next_try: bool = False) -> Reply:
        """Call with a growing budget until a reply is not cut. A next try raises the budget by itself."""
        reply = self._call(request)
        while reply.cut and not (reply.text if has_next_try else reply.answer) and self._raise_budget():
            reply = self._call(request)
        return reply

    def _call(self, request: Request) -> Reply:
        # One seed a call, or a question asked twice would get the same sample. Some services take 31 bits.
        seed = zlib.crc32(f"{self._seed}/{len(self.calls)}".encode()) >> 1
        request = replace(request, max_tokens=self._budget, seed=seed)
        settings = self._backend.settings

        def is_usable(stored: Reply) -> bool:
            if stored.provider == LOCAL_PROVIDER:
                return True
            return stored.is_finished(request.is_readable) and not lost_input(request, stored, settings)

        reply = self._journal.answer(request, settings, self.step, self._backend.complete, is_usable)
        if reply.model and not reply.request and reply.provider != LOCAL_PROVIDER:
            # A reply that 0.1.0 stored never passed the guard, which must still learn who serves the row.
            self._cost_guard.claim(ServedBy(reply.model, reply.provider))
        self.calls.append(reply)
        return reply

    def _raise_budget(self) -> bool:
        """Raise the token budget. False if it is at its limit, or if the service capped it."""
        sent = self.calls[-1].options
        taken = sent.get("max_tokens", sent.get("max_completion_tokens")) == self._budget
        if not taken or self._budget >= self._backend.settings.max_tokens * MAX_BUDGET_GROWTH:
            return False
        self._budget *= BUDGET_GROWTH
        return True


def _checked(images: Iterable[Rgb]) -> tuple[Rgb, ...]:
    arrays = tuple(np.asarray(image) for image in images)
    for array in arrays:
        if not is_rgb(array):
            raise InputError(
                "`images` must be a list of RGB arrays, each height x width x 3 of uint8. "
                f"One has shape {array.shape} and type {array.dtype}."
            )
    return arrays
