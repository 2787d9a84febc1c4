"""Scoring what was recorded."""

from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.runs.bag.reader import bag_files
from industrynav_ros.runs.bag.replay import attempt_from_bag
from industrynav_ros.runs.run_folder import find_runs
from industrynav_ros.runs.summary import Summary, summarize, summarize_attempts


def score(path: str | Path) -> Summary:
    """Compute the metrics again: a run folder's from its steps, and a bag's from the bag alone.

    A bag is a rosbag2 folder, an MCAP file, or the episode folder that holds it.
    """
    path = user_path(path)
    if not path.exists():
        raise InputError(f"{path} does not exist. Give a run folder or a bag.")
    if find_runs(path):
        return summarize(path)
    bag = next((place for place in (path, path / "bag") if bag_files(place)), None)
    if bag is None:
        raise InputError(
            f"{path} is neither a run folder (with a run.json) nor an MCAP bag. Give one of those."
        )
    label, attempt = attempt_from_bag(bag)
    return summarize_attempts([attempt], 1, "incomplete", label=label, usage=attempt.usage)
