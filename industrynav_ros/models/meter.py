"""What a backend asks of the run that it works for: leave to spend, and whose replies the row takes."""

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
    """Who answers. None is not known yet."""

    model: str | None = None
    provider: str | None = None


class Meter:
    """This one belongs to no run: it admits every request, and keeps nothing."""

    def admit(self, order: Order) -> Source | None:
        """The row's source, once `order` may be sent; None to wait. OutageError if the run buys no more."""
        return Source()

    def claim(self, source: Source) -> Source:
        """The row's source, which is `source` if this is its first reply."""
        return source

    def settle(self, order: Order, cost: float | None, is_used: bool) -> None:
        """What an admitted order cost, in dollars or unknown. A reply that is used goes into the journal."""
