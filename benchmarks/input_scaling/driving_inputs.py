"""Sweeps, conversations, parameters, instructions, scans and goals."""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import yaml

from industrynav_ros.control.controller import Controller
from industrynav_ros.control.footprint import outline_of
from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.control.scan_guard import without_own_parts
from industrynav_ros.core.fields import Body
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Scan
from industrynav_ros.messages.scans import LASER_SCAN, read_scan, scan_message
from industrynav_ros.messages.types import deserialize, serialize
from industrynav_ros.models.conversation import read_conversation
from industrynav_ros.navigation.plan import plan_rows
from industrynav_ros.navigation.planners.navigator_search import search_route
from industrynav_ros.navigation.planners.searching.orders import read_order
from industrynav_ros.navigation.settings import load_settings
from industrynav_ros.robot.goal import read_instruction
from industrynav_ros.ros.executables import EXECUTABLES, SIMULATOR
from industrynav_ros.ros.launching.parameter_files import settings_in
from industrynav_ros.ros.parameters import own_overrides

Read = Callable[[], object]


def sweep(_folder: Path, factor: int) -> Read:
    options = {"planner": "bug", "sweep": {"seed": range(5 * factor), "max_steps": [10, 20, 30, 40]}}
    return lambda: plan_rows(load_settings(None, options))


def conversation(_folder: Path, factor: int) -> Read:
    picture, function = np.zeros((256, 256, 3), np.uint8), {"name": "measure", "arguments": "{}"}
    turn = [
        {"role": "user", "content": [picture, "The aisle ahead is clear. " * 40]},
        {"role": "assistant", "tool_calls": [{"id": "a", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "a", "content": "2.5 m"},
    ]
    return partial(read_conversation, turn * 40 * factor)


def instruction(_folder: Path, factor: int) -> Read:
    text = "Follow the walkway past two racks, turn left at the extinguisher, and go to aisle C, bay 4. "
    return lambda: read_order(read_instruction(text * 2 * factor).instruction)


def parameter_file(folder: Path, factor: int) -> Read:
    values = {"ros__parameters": {f"gain_{number}": 0.5 for number in range(20)} | {"seed": 1}}
    (path := folder / "a.yaml").write_text(yaml.safe_dump({f"node_{n}": values for n in range(20 * factor)}))
    return partial(settings_in, [str(path)], list(EXECUTABLES), "/robot", ["seed"])


def parameters(_folder: Path, factor: int) -> Read:
    program = next(iter(EXECUTABLES[SIMULATOR].values()))
    return partial(own_overrides, program, {f"qos_overrides.t{n}.depth": 1 for n in range(400 * factor)})


def scan(_folder: Path, factor: int) -> Read:
    beams = 1800 * factor
    ranges = 4 + np.sin(np.linspace(0, 30, beams, dtype=np.float32))
    data = serialize(scan_message(0, Scan(ranges, -math.pi, math.tau / beams, 0.1, 12.0)))

    def read() -> None:
        controller = Controller(Body(), MotionLimits(1.2, 1.0, 2.0, 1.5, 4.0))
        controller.add_odometry(0.0, Odometry(Pose(0.0, 0.0, 0.0), 0.0, 0.0))
        controller.add_scan(
            0.0, without_own_parts(read_scan(deserialize(data, LASER_SCAN))[1], outline_of(Body()))
        )

    return read


def goal_across_a_map(_folder: Path, factor: int) -> Read:
    """Racks stand across the way, every 5 m."""
    cells = np.zeros((400, 600 * factor), bool)
    cells[60:340, 50::100] = True
    floor_map = OccupancyMap(cells, Point(0.0, 0.0), 0.05)
    return partial(search_route, 1 + 10j, 30 * factor - 1 + 10j, floor_map, np.empty(0, complex), 0.4, 0.4)


CASES = {
    "sweep": sweep,
    "conversation": conversation,
    "instruction": instruction,
    "parameter file": parameter_file,
    "parameters": parameters,
    "scan": scan,
    "goal across a map": goal_across_a_map,
}
