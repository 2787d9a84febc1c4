"""`industrynav doctor`"""

import click


@click.command("doctor")
@click.option("--model", metavar="NAME", help="Also check that this model sees images, with two small calls.")
@click.option("--base-url", metavar="URL", help="Its endpoint.  [default: OpenRouter]")
@click.option("--api-key-env", metavar="NAME", help="The variable that holds its key.")
def doctor_command(**agent: str | None) -> int:
    """Check OpenGL, ROS, keys and a model, and say how to fix each."""
    from industrynav_ros.api.doctor import doctor

    failures = 0
    for finding in doctor(**agent):
        click.echo(f"{'ok' if finding.ok else 'FAIL':5}{finding.subject:8}{finding.text}")
        failures += not finding.ok
    return int(failures > 0)
