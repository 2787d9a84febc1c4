"""`industrynav doctor`"""

import click

from industrynav_ros.cli.options import gather_settings, set_option
from industrynav_ros.core.text import one_line


@click.command("doctor")
@click.option("--drivers", metavar="NAME_OR_FILE,...", help="Check a robot's live topics. It does not move.")
@click.option("--namespace", metavar="NS", help="The ROS namespace of that robot.")
@click.option("--model", metavar="NAME", help="Also check that this model sees images, with two small calls.")
@click.option("--base-url", metavar="URL", help="That model's endpoint.  [default: OpenRouter]")
@click.option("--api-key-env", metavar="NAME", help="The environment variable that holds that model's key.")
@set_option("timeout=300")
def doctor_command(pairs: tuple[str, ...], **options: str | None) -> int:
    """Check the renderer, ROS, keys, a model and a robot's drivers, and say how to fix each.

    The exit status is 1 if a check fails.
    """
    from industrynav_ros.api.doctor import doctor

    failures = 0
    for finding in doctor(**gather_settings(pairs, options)):
        click.echo(f"{finding.verdict:5}{finding.subject:9}{one_line(finding.text)}")
        failures += finding.verdict == "FAIL"
    return int(failures > 0)
