"""What model calls cost, and may cost."""

from industrynav_ros.models.connect import LOCAL_PREFIX
from industrynav_ros.models.journal import Line
from industrynav_ros.models.meter import Order
from industrynav_ros.models.usage import IMAGE_TOKENS, most_text_tokens
from industrynav_ros.navigation.agent import Agent

TEXT_TOKENS = 1000
"""The shipped prompt with ten steps of history, rounded up."""
REGION_TOKENS = 600
TYPICAL_REPLY_TOKENS = 300


def is_free(agent: Agent) -> bool:
    return agent.model is None or agent.model.startswith(LOCAL_PREFIX)


def price(agent: Agent, prompt_tokens: int, reply_tokens: int) -> float | None:
    """In dollars; None where no price is known."""
    if is_free(agent):
        return 0.0
    if agent.input_price is None or agent.output_price is None:
        return None
    return (prompt_tokens * agent.input_price + reply_tokens * agent.output_price) / 1e6


def call_price(agent: Agent, reply_tokens: int) -> float | None:
    """Of one usual navigation call with a reply of this length."""
    return price(agent, _usual_prompt_tokens(agent), reply_tokens)


def ceiling(agent: Agent, order: Order) -> float:
    """What a request of unknown cost counts against the limit. A limit is refused where no price is known."""
    return price(agent, max(order.prompt_tokens, _usual_prompt_tokens(agent)), order.reply_tokens) or 0.0


def charge(agent: Agent, call: Line) -> float:
    """What a journal's line counts against the limit."""
    if (cost := call.get("cost")) is not None:
        return float(cost)
    sent, images = call.get("options") or {}, call.get("images")
    caps = (sent.get("max_tokens"), sent.get("max_completion_tokens"))
    cap = next((cap for cap in caps if isinstance(cap, int) and cap > 0), agent.max_tokens)
    prompt = most_text_tokens(str(call.get("prompt"))) + IMAGE_TOKENS * (
        images if isinstance(images, int) else 0
    )
    return ceiling(agent, Order(prompt, cap, ""))


def _usual_prompt_tokens(agent: Agent) -> int:
    return TEXT_TOKENS + IMAGE_TOKENS * (agent.image + agent.top_down) + REGION_TOKENS * agent.grounded
