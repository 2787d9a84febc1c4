"""A bag's summary: every metric that its topics support, and why the others are missing."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from industrynav_ros.core.errors import InputError, unknown
from industrynav_ros.core.pose import Point
from industrynav_ros.core.records import Usage
from industrynav_ros.runs.bag.drives import read_drives
from industrynav_ros.runs.bag.reader import list_topics
from industrynav_ros.runs.bag.replay import NEEDED, replay
from industrynav_ros.runs.summary import Summary, summarize_attempts
from industrynav_ros.runs.wire import topics
from industrynav_ros.scoring.metrics import METRICS, mean_scores

_GOAL_NAMES = ("goal_pose", "goal")
_NO_STEPS = "it needs the steps of an industrynav episode, and the bag has none"
_NO_GOAL = "the bag has no goal that TF links directly to the odometry's frame. Give --goal X,Y"
_NO_DEPTH = "the bag lacks the depth image or camera info of a step"


def score_bag(path: Path, goal: Point | None = None, odom: str | None = None) -> Summary:
    found = list_topics(path)
    if not found:
        raise InputError(f"{path} holds no message. It may be empty, or cut short at its very start.")
    if (odom := _odometry(path, found, odom)) is None:
        lack = f"the bag has no {topics.ODOM.type} topic, only {', '.join(sorted(found))}"
        missing = dict.fromkeys(METRICS, lack)
        return Summary(
            status="incomplete",
            label=path.name,
            episodes=0,
            planned=0,
            metrics=mean_scores([]),
            missing=missing,
        )
    namespace = odom.rpartition("/")[0]
    is_our_graph = all(found.get(f"{namespace}/{topic.name}") == topic.type for topic in NEEDED)
    episodes = _of_episodes(path, namespace) if is_our_graph and goal is None else None
    return episodes or _of_drives(path, found, odom, goal)


def _odometry(path: Path, found: Mapping[str, str], chosen: str | None) -> str | None:
    candidates = [name for name, kind in found.items() if kind == topics.ODOM.type]
    if chosen is not None:
        if (name := "/" + chosen.lstrip("/")) not in candidates:
            raise InputError(f"{path}: {unknown('odometry topic', chosen, candidates)}")
        return name
    if len(candidates) > 1:
        raise InputError(f"{path} has odometry on {', '.join(sorted(candidates))}. Choose one with --odom.")
    return candidates[0] if candidates else None


def _of_episodes(path: Path, namespace: str) -> Summary | None:
    if not (episodes := replay(path, namespace)):
        return None
    labels = list(dict.fromkeys(episode.label for episode in episodes))
    if len(labels) > 1:
        raise InputError(f"{path} holds episodes of {' and '.join(labels)}. Score their run folder instead.")
    attempts = [episode.attempt for episode in episodes]
    usage = Usage.total(attempt.usage for attempt in attempts)
    summary = summarize_attempts(attempts, len(attempts), "incomplete", label=labels[0], usage=usage)
    if all(episode.has_depth for episode in episodes if episode.attempt.ending.is_scored):
        return summary
    return replace(summary, metrics={**summary.metrics, "WR": None}, missing={"WR": _NO_DEPTH})


def _of_drives(path: Path, found: Mapping[str, str], odom: str, goal: Point | None) -> Summary:
    goals = [
        n for n, kind in found.items() if kind == topics.GOAL.type and n.rpartition("/")[2] in _GOAL_NAMES
    ]
    if len(goals) > 1 and goal is None:
        raise InputError(f"{path} has goals on {', '.join(sorted(goals))}. Give the goal with --goal X,Y.")
    transforms = [name for name, kind in found.items() if kind == topics.TF.type]
    drives = read_drives(path, odom, goals, transforms, goal)
    metrics = mean_scores([drive.scores() for drive in drives])
    reasons = dict.fromkeys(METRICS, _NO_STEPS) | dict.fromkeys(("SR", "DR"), _NO_GOAL)
    missing = {name: reason for name, reason in reasons.items() if metrics[name] is None}
    count = len(drives)
    return Summary(
        status="complete", label=path.name, episodes=count, planned=count, metrics=metrics, missing=missing
    )
