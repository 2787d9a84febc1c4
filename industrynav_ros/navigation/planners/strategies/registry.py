"""The table of strategies. To add one, give it a module here, a template in config/, and a line below."""

from collections.abc import Mapping

from industrynav_ros.navigation.planners.base import PlannerContext
from industrynav_ros.navigation.planners.strategies.arrows import Arrows
from industrynav_ros.navigation.planners.strategies.base import Strategy
from industrynav_ros.navigation.planners.strategies.conversation import Conversation
from industrynav_ros.navigation.planners.strategies.paper import Paper
from industrynav_ros.navigation.planners.strategies.point import Pointing
from industrynav_ros.navigation.settings import StrategyName

STRATEGIES: Mapping[StrategyName, type[Strategy]] = {
    "paper": Paper,
    "arrows": Arrows,
    "point": Pointing,
    "conversation": Conversation,
}


def strategy_for(context: PlannerContext) -> Strategy:
    """The agent's strategy, for one episode. Only its `decide` needs a model."""
    return STRATEGIES[context.agent.strategy](context)
