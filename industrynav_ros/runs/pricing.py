"""What model calls cost, and may cost."""

from industrynav_ros.core.agent import Agent
from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.runs.episode_folder import Call

TEXT_TOKENS = 1000
"""The shipped prompt with ten steps of history, rounded up."""
REGION_TOKENS = 600
IMAGE_TOKENS = 1400
"""A 1024 x 1024 image at one token for 750 pixels. Services differ, some by several times."""
TYPICAL_REPLY_TOKENS = 300


def is_free(agent: Agent) -> bool:
    return agent.model is None or agent.model.startswith(LOCAL_PREFIX)


def call_price(agent: Agent, reply_tokens: int) -> float | None:
    """Dollars for one navigation call with a reply of this length; None where no price is known."""
    if is_free(agent):
        return 0.0
    if agent.input_price is None or agent.output_price is None:
        return None
    prompt_tokens = (
        TEXT_TOKENS + IMAGE_TOKENS * (agent.image + agent.top_down) + REGION_TOKENS * agent.grounded
    )
    return (prompt_tokens * agent.input_price + reply_tokens * agent.output_price) / 1e6


def charge(agent: Agent, call: Call) -> float:
    """What a call counts against the cost limit. One of unknown cost counts as the longest reply allowed."""
    cost: float | None = call.get("cost")
    sent = call.get("options") or {}
    caps = (sent.get("max_tokens"), sent.get("max_completion_tokens"))
    cap = next((cap for cap in caps if isinstance(cap, int) and cap > 0), agent.max_tokens)
    return cost if cost is not None else call_price(agent, cap) or 0.0
