"""What a run may take, worked out without calling a model."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from industrynav_ros.runs.pricing import TYPICAL_REPLY_TOKENS, call_price

if TYPE_CHECKING:  # Printing a table must not load the simulator.
    from industrynav_ros.runs.plan import Plan
    from industrynav_ros.runs.rows import PlannedRow

SECONDS_A_CALL = 5.0


@dataclass(frozen=True)
class RowEstimate:
    """For a row that uses every step of its budget and is never asked twice."""

    label: str
    episodes: int
    """Those still to run."""
    calls: int
    typical_cost: float | None
    """In dollars, with replies of typical length. None where no price is known."""
    highest_cost: float | None
    """With every reply as long as `max_tokens`."""


@dataclass(frozen=True)
class Estimate:
    rows: tuple[RowEstimate, ...]
    seconds: float
    """Spent waiting for models, at SECONDS_A_CALL."""


def estimate_plan(plan: "Plan", parallel: int) -> Estimate:
    rows = tuple(_estimate(plan, row) for row in plan.rows)
    asking = sum(row.episodes for row in rows if row.calls)
    alone = [math.ceil(left.calls / row.agent.concurrency) for left, row in zip(rows, plan.rows, strict=True)]
    rounds = max(math.ceil(asking / parallel) * plan.settings.max_steps, *alone)
    return Estimate(rows, rounds * SECONDS_A_CALL)


def _estimate(plan: "Plan", row: "PlannedRow") -> RowEstimate:
    agent, run = row.agent, plan.earlier_run(row)
    left = [e for e in plan.suite.episodes if not (run and run.episode(e.id).is_scored())]
    paid = [len(run.episode(e.id).calls()) if run else 0 for e in left]
    calls = sum(max(plan.settings.max_steps - done, 0) for done in paid) if agent.model else 0
    prices = (
        call_price(agent, tokens)
        for tokens in (min(TYPICAL_REPLY_TOKENS, agent.max_tokens), agent.max_tokens)
    )
    typical, highest = (None if price is None else price * calls for price in prices)
    return RowEstimate(row.label, len(left), calls, typical, highest)
