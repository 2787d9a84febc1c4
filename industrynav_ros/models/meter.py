"""The hooks through which a run approves each request's cost, and keeps a row with one provider."""

import uuid
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Order:
    """One request to a service, with the most tokens that it may be billed for."""

    prompt_tokens: int
    reply_tokens: int
    id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])


@dataclass(frozen=True)
class Source:
    """The model and provider that answer. None means not known yet."""

    model: str | None = None
    provider: str | None = None


class Meter:
    """The default, outside any run: it approves every request and records nothing."""

    def admit(self, order: Order) -> Source | None:
        """Reserve the cost and return who serves the row. None means wait; OutageError, stop."""
        return Source()

    def claim(self, source: Source) -> Source:
        """Who serves the row. The first reply's `source` sets it."""
        return source

    def settle(self, order: Order, cost: float | None, is_used: bool) -> None:
        """Replace a reservation by its cost in dollars, or None if unknown. `is_used`: it is journalled."""
