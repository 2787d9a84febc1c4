"""What is asked of a model, what comes back, and what stands between the two."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from industrynav_ros.core.agent import Agent
from industrynav_ros.core.camera import Rgb

Message = dict[str, Any]
"""A part of a request in the chat completions format."""


@dataclass(frozen=True, eq=False)
class Request:
    text: str
    images: tuple[Rgb, ...]
    max_tokens: int
    seed: int
    choices: tuple[str, ...] = ()
    """If given, the reply is the likeliest of these."""
    permit: Callable[[], None] = lambda: None
    """Called just before each try at a service. It raises OutageError if the run may buy no more."""
    upscale: bool = True
    """Whether a local model may enlarge the images to its own input size."""
    tools: tuple[Message, ...] = ()
    """The functions that a served model may call, each with a name, a description and parameters."""
    turns: tuple[Message, ...] = ()
    """The messages that followed the first: the model's calls of tools, and their results."""


@dataclass(frozen=True)
class Reply:
    """One reply of a model. Whatever the service did not tell is None, never 0."""

    text: str
    reasoning: str = ""
    """The thinking that came apart from the text, or inside <think> tags."""
    finish_reason: str | None = None
    latency: float = 0.0
    """Seconds that the request took, without queueing and failed tries."""
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    """Thinking included, and counted once."""
    cost: float | None = None
    """In US dollars."""
    model: str | None = None
    provider: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    """The decoding options that were sent."""
    adaptations: tuple[str, ...] = ()
    """How those differ from the settings, because the service refused some."""
    probabilities: dict[str, float] | None = None
    """Of each choice, where the reply was chosen by likelihood."""
    turn: Message | None = None
    """Where the reply calls tools: its message, as it must be sent back with their results."""

    @property
    def cut(self) -> bool:
        """Whether the token budget ran out."""
        return self.finish_reason == "length"

    @property
    def answer(self) -> str:
        """The text, or the reasoning if the answer came only there. Thinking that was cut is no answer."""
        return self.text or ("" if self.cut else self.reasoning)


class Backend(Protocol):
    """One model, shared by every episode of a process. Any thread may call it."""

    agent: Agent

    def complete(self, request: Request) -> Reply:
        """Raise InputError for a fault that waiting cannot cure, and OutageError for one that it might."""

    def close(self) -> None:
        """End every call, running or still to come, with OutageError."""
