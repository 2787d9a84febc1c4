"""Scoring what was recorded."""

import os
from collections.abc import Sequence
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.fields import Goal
from industrynav_ros.core.files import user_path
from industrynav_ros.core.pose import Point
from industrynav_ros.core.schema import Schema, validate
from industrynav_ros.harness.summary import Summary
from industrynav_ros.navigation.results import summarize
from industrynav_ros.navigation.run_folder import NavigationRun


class _Options(Schema):
    goal: Goal | None


def score(
    path: str | Path,
    *,
    goal: str | Sequence[float] | None = None,
    odom: str | None = None,
    depth: str | None = None,
) -> Summary:
    """Compute the metrics again: a run folder's from its steps, and a bag's from the bag alone.

    A bag is a rosbag2 folder, one of its files, or the episode folder that holds it. `goal` is for a bag that
    has none. `odom` and `depth` choose the topic in one that has several.
    """
    path, place = user_path(path), validate(_Options, {"goal": goal}, "Options").goal
    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(f"{path} does not exist. Give a run folder or a bag.")
    if NavigationRun(path).runs():
        if place or odom or depth:
            raise InputError(f"{path} is a run folder, not a bag. Leave out --goal, --odom and --depth.")
        return summarize(NavigationRun(path))
    from industrynav_ros.messages.bags.storage import bag_files
    from industrynav_ros.navigation.bags.scores import (
        score_bag,
    )  # A run folder is scored sooner without these.

    bag = next((candidate for candidate in (path, path / "bag") if bag_files(candidate)), None)
    if bag is None:
        raise InputError(f"{path} is neither a run folder (with a run.json) nor a bag (.mcap or .db3).")
    return score_bag(bag, Point(*place) if place else None, odom, depth)
