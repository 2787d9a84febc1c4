"""What a run may take, worked out without calling a model."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from industrynav_ros.harness.costs import ceiling, price
from industrynav_ros.models.backend import Reservation
from industrynav_ros.models.client import BUDGET_GROWTH, MAX_BUDGET_GROWTH
from industrynav_ros.models.usage import IMAGE_TOKENS, most_image_tokens, most_text_tokens

if TYPE_CHECKING:  # Printing a table must not load the simulator.
    from industrynav_ros.navigation.plan import NavigationPlan, PlannerRow

SECONDS_A_CALL = 5.0
_ASKS_A_STEP = 2
_ASKS_TO_GROW = round(math.log(MAX_BUDGET_GROWTH, BUDGET_GROWTH))
_TOKENS_A_PAST_STEP = 60
_TEXT_TOKENS = 1000
"""The shipped prompt with ten steps of history, rounded up."""
_REGION_TOKENS = 600
_TYPICAL_REPLY_TOKENS = 300


@dataclass(frozen=True)
class RowEstimate:
    """For a row that uses every step of its budget."""

    label: str
    episodes: int
    """Those still to run."""
    calls: int
    """If no step needs a second one."""
    typical_cost: float | None
    """In dollars, with replies of typical length. None where no price is known."""
    highest_cost: float | None
    """A ceiling at the set prices: every reply is cut at the largest cap, asked for again, and billed at
    each retry, up to `cost_limit`. None also for a user's planner with no limit, which may ask at will."""


@dataclass(frozen=True)
class Estimate:
    rows: tuple[RowEstimate, ...]
    seconds: float
    """Spent waiting for models, at SECONDS_A_CALL."""
    highest_cost: float | None = None
    """The ceiling of all rows together, which share `cost_limit`. None if any row has none."""


def estimate_plan(plan: "NavigationPlan", parallel: int) -> Estimate:
    rows = tuple(_estimate(plan, row) for row in plan.rows)
    asking = sum(row.episodes for row in rows if row.calls)
    alone = [math.ceil(left.calls / row.agent.concurrency) for left, row in zip(rows, plan.rows, strict=True)]
    rounds = max(math.ceil(asking / parallel) * plan.settings.max_steps, *alone)
    ceilings = [row.highest_cost for row in rows if row.highest_cost is not None]
    highest = sum(ceilings)
    if (limit := plan.settings.cost_limit) is not None:
        highest = min(highest, limit + max(_dearest_request(plan, row) for row in plan.rows))
    return Estimate(rows, rounds * SECONDS_A_CALL, highest if len(ceilings) == len(rows) else None)


def _estimate(plan: "NavigationPlan", row: "PlannerRow") -> RowEstimate:
    agent, run = row.agent, plan.earlier_run(plan.out, row.label)
    left = [e for e in plan.suite.episodes if not (run and plan.is_done(row, run.episode(e.id)))]
    paid = [len(run.episode(e.id).calls()) if run else 0 for e in left]
    calls = sum(max(plan.settings.max_steps - done, 0) for done in paid) if agent.model else 0
    prompt = _TEXT_TOKENS + IMAGE_TOKENS * (agent.image + agent.top_down) + _REGION_TOKENS * agent.grounded
    if (usual := price(agent, prompt, min(_TYPICAL_REPLY_TOKENS, agent.max_tokens))) is None:
        return RowEstimate(row.label, len(left), calls, None, None)
    return RowEstimate(row.label, len(left), calls, usual * calls, _highest_cost(plan, row, len(left)))


def _dearest_request(plan: "NavigationPlan", row: "PlannerRow") -> float:
    agent, settings = row.agent, plan.settings
    text = most_text_tokens(row.prompt or "") + _TOKENS_A_PAST_STEP * min(agent.history, settings.max_steps)
    images = (agent.image + agent.top_down) * most_image_tokens(settings.image_size**2)
    prompt = text + images + _REGION_TOKENS * agent.grounded
    return ceiling(agent, Reservation(prompt, agent.max_tokens * MAX_BUDGET_GROWTH))


def _highest_cost(plan: "NavigationPlan", row: "PlannerRow", episodes: int) -> float | None:
    """Stored replies are not taken off, since another renderer would have them bought again."""
    agent, settings, dearest = row.agent, plan.settings, _dearest_request(plan, row)
    if not (dearest and episodes):
        return 0.0
    requests = episodes * (_ASKS_A_STEP * settings.max_steps + _ASKS_TO_GROW) * (agent.retries + 1)
    by_steps = [requests * dearest] if agent.planner == "vlm" else []
    by_limit = [] if settings.cost_limit is None else [settings.cost_limit + dearest]
    return min(by_steps + by_limit, default=None)
