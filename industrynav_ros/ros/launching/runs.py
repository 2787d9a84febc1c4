"""Running an evaluation or a robot's mission on its nodes, and handing back what episode_node reports."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.harness.campaign import Progress
from industrynav_ros.harness.plan import Evaluation
from industrynav_ros.harness.summary import stored_status
from industrynav_ros.navigation.plan import NavigationPlan
from industrynav_ros.navigation.run_folder import NavigationRun
from industrynav_ros.ros.launching.layout import Layout
from industrynav_ros.ros.launching.processes import NodeDiedError, run_layout


def run_on_nodes(
    layout: Layout,
    plan: NavigationPlan,
    explain: Callable[[str], IndustryNavError],
    on_progress: Callable[[Progress], None] = lambda progress: None,
) -> Evaluation:
    """`explain` makes the error for a node that died, from the sentence that says how."""
    results: list[Evaluation] = []
    opened: list[NavigationRun] = []

    def hear(news: object) -> None:
        match news:
            case Progress():
                on_progress(news)
            case Path():
                opened.append(NavigationRun(news))
            case Evaluation():
                results.append(news)

    try:
        run_layout(layout, hear)
    except IndustryNavError as error:
        if results:  # The run was concluded, and this is why some episodes are not scored.
            return replace(results[0], problem=None if isinstance(error, NodeDiedError) else error)
        if not isinstance(error, NodeDiedError):
            raise
        for out in opened:
            _conclude(plan, out)
        raise explain(str(error)) from None
    return results[0]


def _conclude(plan: NavigationPlan, out: NavigationRun) -> None:
    """In place of an episode_node that was killed."""
    with suppress(IndustryNavError), out.locked([row.label for row in plan.rows]):
        if out.runs() and stored_status(out) == "running":
            plan.conclude(out, "failed")
