"""`industrynav sim` and `industrynav replay`"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from industrynav_ros.cli.main import INTERRUPTED
from industrynav_ros.cli.options import config_option, gather_settings, set_option


def _playback_options(command: Callable[..., Any]) -> Callable[..., Any]:
    for option in (
        click.option("--rviz/--no-rviz", default=None, help="Show it in RViz."),
        click.option("--paused/--no-paused", default=None, help="Start paused, until `resume` is called."),
        click.option("--real-time-factor", metavar="X", help="World seconds in a second.  [default: 1]"),
    ):
        command = option(command)
    return command


@click.command("sim")
@click.option(
    "--world",
    metavar="NAME_OR_FILE",
    help="A warehouse, or for a drone or car also a city.  [default: orderly_aisles]",
)
@click.option("--vehicle", metavar="robot|drone|car", help="What to simulate.  [default: robot]")
@click.option(
    "--task", metavar="ID", help="Start where this task does.  [default: the first that nobody walks over]"
)
@click.option("--start", metavar="X,Y,YAW", help="Or start here, in metres and degrees.")
@click.option(
    "--noise", metavar="METRES", help="Depth noise at 1 m, such as 0.005. It grows with the distance squared."
)
@click.option("--holes", metavar="SHARE", help="The share of each depth image that is invalid, from 0 to 1.")
@click.option("--delay", metavar="SECONDS", help="How late every sensor's messages come.")
@click.option("--seed", metavar="N", help="Sets all randomness.")
@_playback_options
@click.option(
    "--namespace", metavar="NS", help="The ROS namespace of every topic, clock and tf too.  [default: /sim]"
)
@config_option
@set_option("width=320")
def sim_command(config: str | None, pairs: tuple[str, ...], **given: Any) -> int:
    """Run a warehouse in real time, as a robot that takes cmd_vel.

    Rehearse in it with `industrynav robot --drivers sim`, or drive it with a stack of your own.
    """
    from industrynav_ros.api.live import simulate

    with suppress(KeyboardInterrupt):  # That is how it ends, and there is no work to keep.
        simulate(config, gather_settings(pairs, given))
    return INTERRUPTED


@click.command("replay")
@click.argument("bag", metavar="EPISODE_OR_BAG")
@_playback_options
@click.option("--namespace", metavar="NS", help="The ROS namespace to publish in.")
def replay_command(bag: str, **given: Any) -> None:
    """Play an episode's bag on ROS, with its camera as raw images again.

    EPISODE_OR_BAG is a folder under a run's episodes/, or the bag in it.
    """
    from industrynav_ros.api.live import replay

    replay(bag, gather_settings((), given))
