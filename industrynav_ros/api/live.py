"""The real-time simulator, and the replay of a bag."""

from pathlib import Path
from typing import Any

from industrynav_ros.core.files import user_path
from industrynav_ros.core.schema import validate
from industrynav_ros.core.settings_files import load_as
from industrynav_ros.robot.realtime.settings import LiveSettings, ReplaySettings
from industrynav_ros.ros.environment import require_ros
from industrynav_ros.ros.executables import ReplayParameters
from industrynav_ros.ros.launching.layout import Layout
from industrynav_ros.ros.launching.layouts import replay_layout, simulator_layout
from industrynav_ros.ros.launching.processes import run_layout


def simulate(config: str | Path | None, options: dict[str, Any]) -> None:
    """As `industrynav sim`. It returns only by an interrupt or an error."""
    run_layout(prepare_simulator(config, options))


def replay(path: str | Path, options: dict[str, Any]) -> None:
    run_layout(prepare_replay(path, options))


def prepare_simulator(config: str | Path | None, options: dict[str, Any]) -> Layout:
    settings = load_as(LiveSettings, config, options)
    require_ros("sim")
    return simulator_layout(settings)


def prepare_replay(path: str | Path, options: dict[str, Any]) -> Layout:
    from industrynav_ros.navigation.bags.playback import find_bag  # The simulator starts sooner without it.

    bag, settings = find_bag(user_path(path)), validate(ReplaySettings, options, "Options")
    require_ros("replay")
    parameters = ReplayParameters(bag=str(bag), **settings.model_dump(exclude={"namespace"}))
    return replay_layout(parameters, settings.namespace)
