"""`industrynav serve`"""

import click


@click.command("serve", context_settings={"show_default": True})
@click.option("--world", metavar="NAME_OR_FILE", default="riverside", help="A city or a warehouse.")
@click.option("--port", default=8750, help="The port to listen on. 0 takes any free one.")
@click.option(
    "--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs a long token."
)
@click.option(
    "--token", envvar="INDUSTRYNAV_TOKEN", show_envvar=True, help="A secret that callers must give."
)
@click.option("--install-pyodide", is_flag=True, help="Fetch the Python of the console's editor, and exit.")
def serve_command(world: str, port: int, host: str, token: str | None, install_pyodide: bool) -> None:
    """Offer eight drones and two cars over HTTP and in a web console, and print the address."""
    from industrynav_ros.city.server import commands

    if install_pyodide:
        commands.install_pyodide()
    else:
        commands.serve(world, host, port, token, click.echo)
