"""`industrynav report`"""

import click

from industrynav_ros.cli.options import print_export


@click.command("report")
@click.argument("runs", metavar="RUN...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", help="Where to write. Default: the RUN, or under runs/ for several.")
@click.option(
    "--export", metavar="KIND", help="Print csv, markdown, latex, differences, methods or methods-latex."
)
@click.option("--video", metavar="EPISODE", help="Write an MP4 of this episode, such as cold_store-t1-r1.")
def report_command(runs: tuple[str, ...], out: str | None, export: str | None, video: str | None) -> None:
    """Write one run's report, or a comparison of several, and print its path."""
    if export is not None and (out is not None or video is not None):
        raise click.UsageError("--export prints its text, so it takes no --out or --video. Use `> FILE`.")
    from industrynav_ros.navigation.report.commands import export_report, make_report, make_video

    if export is not None:
        print_export(export_report(runs, export))
    elif video is not None:
        click.echo("\n".join(map(str, make_video(runs, video, out))))
    else:
        click.echo(make_report(*runs, out=out))
