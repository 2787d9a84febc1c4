"""The rules on money and on who may answer, for every command that asks a model many times."""

import threading
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from industrynav_ros.harness.ledger import Ledger
from industrynav_ros.harness.pricing import ceiling, is_free
from industrynav_ros.models.endpoint import is_openrouter
from industrynav_ros.models.journal import Line
from industrynav_ros.models.meter import Order, Source
from industrynav_ros.models.routing import keeps_provider
from industrynav_ros.navigation.agent import Agent


class Budget:
    """The dollars of one run. A request in flight holds its ceiling, so many cannot overrun the limit."""

    def __init__(self, limit: float | None, spent: float = 0.0) -> None:
        self.limit, self.spent = limit, spent
        self.held: dict[str, float] = {}
        self.lock = threading.RLock()

    def reason_to_halt(self, agent: Agent) -> str | None:
        if self.limit is None or self.spent < self.limit or is_free(agent):
            return None
        return f"The cost limit of ${self.limit:g} is reached. Raise cost_limit to go on."

    def has_room(self) -> bool:
        return self.limit is None or self.spent + sum(self.held.values()) < self.limit


@dataclass
class _Flight:
    order: Order
    asker: Hashable
    ledger: Ledger
    counted: float = 0.0
    """What the budget has been charged for it already."""


class Account:
    """One row's use of the budget, and the model and provider that its replies are from."""

    def __init__(self, agent: Agent, budget: Budget, source: Source) -> None:
        self._agent, self._budget, self._source = agent, budget, source
        self._flights: dict[str, _Flight] = {}
        self._dearest = 0.0

    def admit(self, order: Order, asker: Hashable, ledger: Ledger) -> Source | None:
        """None while the requests in flight may use up the limit, or have yet to choose the provider."""
        with self._budget.lock:
            if not self._budget.has_room() or self._awaits_provider():
                return None
            if most := ceiling(self._agent, order):
                ledger.add(order, None)  # Before it is sent, so that it counts even if we are killed.
            self._flights[order.id] = _Flight(order, asker, ledger)
            self._budget.held[order.id] = max(most, self._dearest)  # The set prices may be too low.
            return self._source

    def claim(self, offer: Source) -> Source:
        with self._budget.lock:
            self._source = Source(self._source.model or offer.model, self._source.provider or offer.provider)
            return self._source

    def settle(self, order: Order, cost: float | None, is_used: bool) -> None:
        with self._budget.lock:
            flight, most = self._flights.pop(order.id), ceiling(self._agent, order)
            self._budget.held.pop(order.id, None)
            self._budget.spent += (most if cost is None else cost) - flight.counted
            self._dearest = max(self._dearest, cost or 0.0)
            is_entered_rightly = cost is None if most else (is_used or cost == 0)
            if not is_entered_rightly:
                flight.ledger.add(order, cost, is_used)

    def abandon(self, asker: Hashable) -> None:
        """What it still has in flight may never be settled, and counts at its ceiling."""
        with self._budget.lock:
            for flight in self._flights.values():
                if flight.asker == asker and self._budget.held.pop(flight.order.id, None) is not None:
                    flight.counted = ceiling(self._agent, flight.order)
                    self._budget.spent += flight.counted

    def _awaits_provider(self) -> bool:
        """Requests that left together would go to several providers, and most be paid for nothing."""
        is_open = self._source.provider is None and is_openrouter(self._agent) and keeps_provider(self._agent)
        return is_open and any(name in self._budget.held for name in self._flights)


def first_source(calls: Iterable[Line]) -> Source:
    """Who gave a row's first stored reply."""
    for call in calls:
        model, provider = (
            name if isinstance(name, str) else None for name in map(call.get, ("model", "provider"))
        )
        if model or (provider and call.get("reply")):
            return Source(model, provider)
    return Source()
