"""How many episodes run at once, where the user has not said."""

from industrynav_ros.harness.costs import is_free
from industrynav_ros.models.endpoint import is_hosted
from industrynav_ros.navigation.estimate import fits_cost_limit
from industrynav_ros.navigation.plan import NavigationPlan
from industrynav_ros.navigation.planners.registry import EXTERNAL, NAMES

WHOLE_SUITE = 48


def uses_topics(plan: NavigationPlan) -> bool:
    """Whether something outside the run speaks or listens to its ROS graph."""
    settings = plan.settings
    has_own_node = settings.monitor == EXTERNAL or any(row.agent.planner == EXTERNAL for row in plan.rows)
    return has_own_node or plan.scores_a_stack or settings.rviz or settings.namespace is not None


def could_go_faster(plan: NavigationPlan) -> bool:
    """Whether the run would wait for a served model in one episode at a time, and has no reason to."""
    settings = plan.settings
    if "parallel" in settings.model_fields_set or settings.engine == "dask" or uses_topics(plan):
        return False
    # With `latency`, time spent in a crowded service would move the world on, and so change the scores.
    if any(row.agent.planner == "human" or row.settings.latency for row in plan.rows):
        return False
    # Money that runs out should have bought some whole episodes, and not the start of each.
    return any(not is_free(row.agent) for row in plan.rows) and fits_cost_limit(plan)


def runs_all_at_once(plan: NavigationPlan) -> bool:
    """Hosted services take many requests at once. A user's own server or planner may not."""
    agents = [row.agent for row in plan.rows]
    if plan.settings.engine == "ros" or any(agent.planner not in NAMES for agent in agents):
        return False
    models = [agent for agent in agents if agent.model]
    return all(not is_free(agent) and is_hosted(agent) for agent in models) and could_go_faster(plan)
