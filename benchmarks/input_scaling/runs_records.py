"""Run folders and bags."""

import itertools
import sys
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2] / "test"))

from industrynav_ros import evaluate, make_report, score
from industrynav_ros.core.pose import Pose
from industrynav_ros.messages.types import full_name, serialize
from industrynav_ros.navigation import topics
from support.damage import write_mcap
from support.made_up_runs import grid, made_up_run
from support.worlds import YARD, write_yard

Read = Callable[[], object]
COURSES = ["success", "bumpy success", "success", "outage"]


def _episodes(folder: Path, factor: int) -> Path:
    return Path(made_up_run(folder, "m", grid(*[COURSES] * 12 * factor)).path)


def scored_episodes(folder: Path, factor: int) -> Read:
    run = _episodes(folder, factor)
    return lambda: score(run)


def reported_episodes(folder: Path, factor: int) -> Read:
    run = _episodes(folder, factor)
    return lambda: make_report(run)


def reported_rows(folder: Path, factor: int) -> Read:
    for row in range(14 * factor):
        made_up_run(folder / str(row), f"model {row}", grid(COURSES, COURSES))
    return lambda: make_report(folder)


def _long_episode(folder: Path, factor: int) -> Path:
    settings = {"planner": "greedy", "tasks": "blocked", "image_size": 32, "max_steps": 70 * factor}
    return evaluate(worlds=[write_yard(folder)], out=folder / "run", engine="local", **settings).out


def scored_steps(folder: Path, factor: int) -> Read:
    run = _long_episode(folder, factor)
    return lambda: score(run)


def own_bag(folder: Path, factor: int) -> Read:
    bag = _long_episode(folder, factor) / "episodes" / "yard-blocked-r1" / "bag"
    return lambda: score(bag)


def blind_steps(folder: Path, factor: int) -> Read:
    """The goal is walled in, so every step is used, and most of them bump."""
    world = folder / "walled.yaml"
    walls = (("15, 6", "0.3, 6"), ("20, 6", "0.3, 6"), ("17.5, 3", "5, 0.3"), ("17.5, 9", "5, 0.3"))
    things = "".join(
        f"  - {{asset: box, at: [{at}, 0], options: {{size: [{size}, 2]}}}}\n" for at, size in walls
    )
    world.write_text(YARD + things)
    task = {"start": (2, 9, 0), "goal": (17.5, 6), "max_steps": 70 * factor}
    outs = (folder / str(number) for number in itertools.count())
    return lambda: evaluate(
        planner="blind", worlds=[world], engine="local", record=False, out=next(outs), **task
    )


def _odometry(name: str, tick: int) -> tuple[str, str, int, bytes]:
    data = serialize(topics.ODOM.encode(tick * 10**7, Pose(tick / 100, 0, 0)))
    return name, full_name(topics.ODOM.type), tick, data


def bag_messages(folder: Path, factor: int) -> Read:
    bag = write_mcap(folder / "bag.mcap", [_odometry("/odom", tick) for tick in range(2000 * factor)])
    return lambda: score(bag, goal=(9, 0))


def bag_topics(folder: Path, factor: int) -> Read:
    bag = write_mcap(folder / "bag.mcap", [_odometry(f"/r{n}/odom", n) for n in range(200 * factor)])
    return lambda: score(bag, odom="/r0/odom")


CASES = {
    "run_folder_episodes": scored_episodes,
    "run_folder_steps": scored_steps,
    "report_episodes": reported_episodes,
    "report_rows": reported_rows,
    "own_bag_steps": own_bag,
    "blind_steps": blind_steps,
    "bag_messages": bag_messages,
    "bag_topics": bag_topics,
}
