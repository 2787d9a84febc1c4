"""The real-time simulator, and the replay of a bag."""

from pathlib import Path
from typing import Any

from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import validate
from industrynav_ros.core.settings_files import load_as
from industrynav_ros.robot.realtime.settings import LiveSettings, ReplaySettings
from industrynav_ros.ros.start import run_replay, run_simulator


def simulate(config: str | Path | None, options: dict[str, Any]) -> None:
    """As `industrynav sim`. It returns only by an interrupt or an error."""
    run_simulator(load_as(LiveSettings, config, options))


def replay(path: str | Path, options: dict[str, Any]) -> None:
    from industrynav_ros.navigation.bags.playback import find_bag  # The simulator starts sooner without it.

    run_replay(find_bag(user_path(path)), validate(ReplaySettings, options, "Options"))
