"""`industrynav score`, `report` and `verify`, which read what a run has stored."""

import click

import industrynav_ros
from industrynav_ros.cli.options import json_option, summary_option
from industrynav_ros.cli.terminal import print_export
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.text import one_line


@click.command("score")
@click.argument("run_or_bag")
@click.option("--goal", metavar="X,Y", help="The goal of a bag that has none, in the frame of its odometry.")
@click.option(
    "--odom", metavar="TOPIC", help="The odometry, if a bag has several. /tf takes the poses from TF."
)
@click.option("--depth", metavar="TOPIC", help="The depth images, if a bag has several topics of them.")
@click.option("--bumper", metavar="TOPIC:FIELD", help="A bumper in the robot's own message type.")
@summary_option
def score_command(
    run_or_bag: str, goal: str | None, odom: str | None, depth: str | None, bumper: str | None, as_json: bool
) -> None:
    """Compute the metrics again, from a run folder or from one bag alone.

    RUN_OR_BAG is the --out of `eval` or `robot`, or a ROS 1 or ROS 2 bag of any robot.
    """
    from industrynav_ros.cli.results import print_gaps, print_summary

    summary = industrynav_ros.score(run_or_bag, goal=goal, odom=odom, depth=depth, bumper=bumper)
    print_summary(summary, as_json)
    print_gaps(summary)
    if all(value is None for row in summary.rows or (summary,) for value in row.metrics.values()):
        raise IndustryNavError(f"Nothing in {run_or_bag} could be scored.")


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", help="Where to write.  [default: the RUN, or under runs/ for several]")
@click.option(
    "--export", metavar="KIND", help="Print csv, markdown, latex, differences, methods or methods-latex."
)
@click.option("--video", metavar="EPISODE", help="Write an MP4 of this episode, such as cold_store-t1-r1.")
def report_command(runs: tuple[str, ...], out: str | None, export: str | None, video: str | None) -> None:
    """Write one run's report, or a comparison of several, and print its path.

    Each RUN is a run folder: the --out of `eval` or `robot`.
    """
    if export is not None and (out is not None or video is not None):
        raise click.UsageError("--export prints its text, so it takes no --out or --video. Use `> FILE`.")
    from industrynav_ros.navigation.report.commands import export_report, make_report, make_video

    if export is not None:
        print_export(export_report(runs, export))
    elif video is not None:
        click.echo("\n".join(map(str, make_video(runs, video, out))))
    else:
        click.echo(make_report(*runs, out=out))


@click.command("verify")
@click.argument("run")
@click.option(
    "--parallel", type=int, metavar="N", help="Processes to replay with.  [default: one a core, up to 8]"
)
@json_option
def verify_command(run: str, parallel: int | None, as_json: bool) -> None:
    """Check that a run's scores follow from its decisions, replies and worlds. It needs no model.

    RUN is the --out of `eval`. The exit status is 1 if a difference is found.
    """
    import cv2

    from industrynav_ros.cli.terminal import meter, print_json
    from industrynav_ros.core.schema import to_data

    cores = cv2.getNumberOfCPUs()  # OpenCV heeds affinity and a container's quota.
    with meter():
        found = industrynav_ros.verify(run, min(cores, 8) if parallel is None else parallel)
    if as_json:
        print_json(to_data(found))
    if found.difference:
        raise IndustryNavError(f"This run does not verify. {found.difference}")
    if as_json:
        return
    click.echo(f"{'Verified in part' if found.unchecked else 'Verified'}: no difference was found.")
    lists = {"Checked": found.checked, "Not checked": found.unchecked, "No check can show": found.limits}
    for title, lines in lists.items():
        if lines:
            click.echo("\n".join([f"\n{title}:", *(f"- {one_line(line)}" for line in lines)]))
