"""`industrynav score`"""

import click

import industrynav_ros
from industrynav_ros.cli.options import summary_option
from industrynav_ros.core.errors import IndustryNavError


@click.command("score")
@click.argument("run_or_bag")
@click.option("--goal", metavar="X,Y", help="For a bag without one, in the frame of its odometry.")
@click.option("--odom", metavar="TOPIC", help="For a bag with several. /tf takes the poses from TF.")
@click.option("--depth", metavar="TOPIC", help="For a bag with several depth topics.")
@summary_option
def score_command(
    run_or_bag: str, goal: str | None, odom: str | None, depth: str | None, as_json: bool
) -> None:
    """Compute the metrics again, from a run folder or from one bag alone."""
    from industrynav_ros.cli.results import print_gaps, print_summary

    summary = industrynav_ros.score(run_or_bag, goal=goal, odom=odom, depth=depth)
    print_summary(summary, as_json)
    print_gaps(summary)
    if all(value is None for row in summary.rows or (summary,) for value in row.metrics.values()):
        raise IndustryNavError(f"Nothing in {run_or_bag} could be scored.")
