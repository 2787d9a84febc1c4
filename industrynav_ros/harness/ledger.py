"""charges.jsonl: the requests that may be billed, whether or not the journal has their replies."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from industrynav_ros.core.json_lines import append_line, numbered_lines
from industrynav_ros.core.schema import to_data, validate
from industrynav_ros.harness.pricing import ceiling, charge
from industrynav_ros.models.journal import Line
from industrynav_ros.models.meter import Order
from industrynav_ros.navigation.agent import Agent

LEDGER = "charges.jsonl"
_Tokens = Annotated[int, Field(ge=0, le=10**12)]


@dataclass(frozen=True)
class _Entry:
    """Of several with one `request`, the last stands. The tokens are the most that it may be billed for."""

    request: str
    prompt_tokens: _Tokens
    reply_tokens: _Tokens
    cost: Annotated[float, Field(ge=0, le=1e12)] | None
    used: bool = False
    """Whether its reply went to the journal, which then has the cost too."""


@dataclass(frozen=True)
class Ledger:
    path: Path

    def add(self, order: Order, cost: float | None, is_used: bool = False) -> None:
        entry = _Entry(order.id, order.prompt_tokens, order.reply_tokens, cost, is_used)
        append_line(self.path, to_data(entry))

    def known_cost(self) -> float:
        """The dollars that services reported for replies that were not used."""
        return sum(entry.cost or 0.0 for entry in self._entries().values() if not entry.used)

    def spent(self, agent: Agent, calls: Iterable[Line]) -> float:
        """What these and the journal's `calls` count against the limit. Unknown cost is at its ceiling."""
        entries, total = self._entries(), 0.0
        for call in calls:
            if call.get("cost") is not None or str(call.get("request")) not in entries:
                entries.pop(str(call.get("request")), None)
                total += charge(agent, call)
        for entry in entries.values():
            order = Order(entry.prompt_tokens, entry.reply_tokens, entry.request)
            total += ceiling(agent, order) if entry.cost is None else entry.cost
        return total

    def _entries(self) -> dict[str, _Entry]:
        lines = numbered_lines(self.path)
        entries = (validate(_Entry, data, f"{self.path}, line {number}") for number, data in lines)
        return {entry.request: entry for entry in entries}
