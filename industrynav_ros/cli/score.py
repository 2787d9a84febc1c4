"""`industrynav score`"""

import click


@click.command("score")
@click.argument("run_or_bag")
@click.option("--json", "as_json", is_flag=True, help="Print what summary.json holds.")
def score_command(run_or_bag: str, as_json: bool) -> None:
    """Compute the metrics again, from a run folder or from one bag alone."""
    from industrynav_ros.api.scores import score
    from industrynav_ros.cli.tables import print_summary

    summary = score(run_or_bag)
    print_summary(summary, as_json)
    for episode, reason in summary.unscored.items():
        click.echo(f"{episode} is not scored: {reason}", err=True)
