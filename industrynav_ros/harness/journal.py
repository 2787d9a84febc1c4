"""calls.jsonl: the replies of a model, which a resumed run gets again free."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from industrynav_ros.core.json_files import append_line, numbered_lines, require_format
from industrynav_ros.core.schema import validate
from industrynav_ros.harness.costs import Ledger
from industrynav_ros.models.journal import Line
from industrynav_ros.models.settings import ModelSettings
from industrynav_ros.models.usage import Usage

FORMAT = 1


_Amount = Annotated[float, Field(ge=0, le=1e30)]


_Count = Annotated[int, Field(ge=0, le=10**18)]


@dataclass(frozen=True)
class _Figures:
    """What scores, reports and the cost limit take from a call. Its text is checked when it is replayed."""

    step: int | None = None
    latency: _Amount = 0.0
    prompt_tokens: _Count | None = None
    reply_tokens: _Count | None = None
    cost: _Amount | None = None
    options: dict[str, Any] = field(default_factory=dict)
    adaptations: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class JournalFile:
    """calls.jsonl: the replies of one case or of many, which a resumed run gets again free."""

    path: Path

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.path.with_name(self.path.name.removesuffix("calls.jsonl") + "charges.jsonl"))

    def add(self, call: Line) -> None:
        append_line(self.path, {"format": FORMAT, **call})

    def numbered_calls(self) -> Iterator[tuple[int, Line]]:
        for number, data in numbered_lines(self.path):
            require_format(data, FORMAT, source := f"{self.path}, line {number}")
            figures = vars(validate(_Figures, data, source))
            yield number, data | {key: value for key, value in figures.items() if key in data}

    def calls(self) -> Iterator[Line]:
        return (call for _, call in self.numbered_calls())

    def spent(self, agent: ModelSettings) -> float:
        """What it counts against the cost limit."""
        return self.ledger.spent(agent, self.calls())

    def usage(self) -> Usage:
        """The cost includes what the service reported for replies that were not used."""
        used = [
            Usage(1, c.get("latency", 0.0), c.get("prompt_tokens"), c.get("reply_tokens"), c.get("cost"))
            for c in self.calls()
        ]
        return Usage.total([*used, Usage(cost=self.ledger.known_cost())])
