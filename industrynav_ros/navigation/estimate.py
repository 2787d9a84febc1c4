"""The calls, time and money that a plan of navigation may take."""

import math
from dataclasses import dataclass

from industrynav_ros.harness.costs import TYPICAL_REPLY_TOKENS, ceiling, price, typical_price
from industrynav_ros.harness.settings import require_affordable
from industrynav_ros.models.backend import Reservation
from industrynav_ros.models.client import BUDGET_GROWTH, MAX_BUDGET_GROWTH
from industrynav_ros.models.usage import most_image_tokens, most_text_tokens
from industrynav_ros.navigation.plan import NavigationPlan, PlannerRow
from industrynav_ros.navigation.planners.strategies.conversation import EARLIER_FRAMES, LONGEST_REPLY
from industrynav_ros.navigation.settings import Agent

SECONDS_A_CALL = 5.0
_ASKS_A_STEP = 2
_ASKS_TO_GROW = round(math.log(MAX_BUDGET_GROWTH, BUDGET_GROWTH))
_TOKENS_A_PAST_STEP = 60
_TOKENS_A_PAST_TURN = 2 * LONGEST_REPLY + 200
"""A character takes up to four bytes, and a token at least two."""
_REGION_TOKENS = 600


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
    max_steps: int
    """The budget of its longest episode."""


@dataclass(frozen=True)
class Estimate:
    rows: tuple[RowEstimate, ...]
    seconds: float
    """Spent waiting for models, at SECONDS_A_CALL."""
    highest_cost: float | None = None
    """The ceiling of all rows together, which share `cost_limit`. None if any row has none."""


def estimate_plan(plan: NavigationPlan, parallel: int) -> Estimate:
    rows = tuple(_estimate(plan, row) for row in plan.rows)
    asking = sum(row.episodes for row in rows if row.calls)
    alone = [math.ceil(left.calls / row.agent.concurrency) for left, row in zip(rows, plan.rows, strict=True)]
    longest = max(
        (e.protocol.most_model_steps for suite in plan.suites.values() for e in suite.episodes), default=0
    )
    rounds = max(math.ceil(asking / parallel) * longest, *alone)
    ceilings = [row.highest_cost for row in rows if row.highest_cost is not None]
    highest = sum(ceilings)
    if (limit := plan.settings.cost_limit) is not None:
        highest = min(highest, limit + max(_dearest_request(plan, row) for row in plan.rows))
    return Estimate(rows, rounds * SECONDS_A_CALL, highest if len(ceilings) == len(rows) else None)


def refuse_dear_sweep(plan: NavigationPlan) -> None:
    """Raise an InputError if a sweep's typical cost would pass the cost limit."""
    if plan.settings.sweep and plan.settings.cost_limit is not None:
        require_affordable(plan.settings, *_spent_and_to_come(plan))


def fits_cost_limit(plan: NavigationPlan) -> bool:
    """Whether the run would end within its cost limit, even if every reply used all of `max_tokens`."""
    if (limit := plan.settings.cost_limit) is None:
        return True
    most = sum(_spent_and_to_come(plan))
    for row in plan.rows:
        beyond_typical = max(row.agent.max_tokens - TYPICAL_REPLY_TOKENS, 0)
        most += _estimate(plan, row).calls * (price(row.agent, 0, beyond_typical) or 0.0)
    return most <= limit


def _spent_and_to_come(plan: NavigationPlan) -> tuple[float, float]:
    spent = sum(run.spent() for run in plan.out.runs()) if plan.out else 0.0
    return spent, sum(_estimate(plan, row).typical_cost or 0.0 for row in plan.rows)


def _estimate(plan: NavigationPlan, row: PlannerRow) -> RowEstimate:
    agent, run = row.agent, plan.earlier_run(plan.out, row.label)
    left = [e for e in plan.suites[row.label].episodes if not (run and plan.is_done(row, run.episode(e.id)))]
    paid = [len(run.episode(e.id).calls()) if run else 0 for e in left]
    budgets = [episode.protocol.most_model_steps for episode in left]
    calls = sum(max(steps - done, 0) for steps, done in zip(budgets, paid, strict=True)) if agent.model else 0
    steps = _most_steps(plan, row)
    more = _REGION_TOKENS * agent.grounded + _earlier_replies(agent, steps) * TYPICAL_REPLY_TOKENS
    if (usual := typical_price(agent, _images(agent), more)) is None:
        return RowEstimate(row.label, len(left), calls, None, None, steps)
    if not (left and (dearest := _dearest_request(plan, row))):
        return RowEstimate(row.label, len(left), calls, usual * calls, 0.0, steps)
    # Stored replies are not taken off, since another renderer would have them bought again.
    requests = (_ASKS_A_STEP * sum(budgets) + _ASKS_TO_GROW * len(left)) * (agent.retries + 1)
    by_steps = [requests * dearest] if agent.planner == "vlm" else []
    by_limit = [] if plan.settings.cost_limit is None else [plan.settings.cost_limit + dearest]
    return RowEstimate(
        row.label, len(left), calls, usual * calls, min(by_steps + by_limit, default=None), steps
    )


def _most_steps(plan: NavigationPlan, row: PlannerRow) -> int:
    return max(
        (e.protocol.max_steps for e in plan.suites[row.label].episodes), default=row.settings.max_steps
    )


def _images(agent: Agent) -> int:
    """Of one request."""
    return agent.image * (1 + _earlier_replies(agent, EARLIER_FRAMES)) + agent.top_down


def _earlier_replies(agent: Agent, most: int) -> int:
    return min(agent.history, most) if agent.strategy == "conversation" else 0


def _dearest_request(plan: NavigationPlan, row: PlannerRow) -> float:
    agent, steps, episodes = row.agent, _most_steps(plan, row), plan.suites[row.label].episodes
    instruction = max((e.instruction or "" for e in episodes), key=len, default="")
    text = most_text_tokens((row.prompt or "") + instruction) + _TOKENS_A_PAST_STEP * min(
        agent.history, steps
    )
    text += _earlier_replies(agent, steps) * _TOKENS_A_PAST_TURN
    images = _images(agent) * most_image_tokens(row.settings.image_size**2)
    prompt = text + images + _REGION_TOKENS * agent.grounded
    return ceiling(agent, Reservation(prompt, agent.max_tokens * MAX_BUDGET_GROWTH))
