"""Scores a bag: every metric that its topics support, and the reason why each other one is missing.

Our own episodes are rebuilt step by step. Any other bag is split into drives, at each new goal or reset.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Point
from industrynav_ros.core.text import one_line
from industrynav_ros.harness.results import INCOMPLETE
from industrynav_ros.harness.summary import Summary
from industrynav_ros.messages.bags.track import Track
from industrynav_ros.models.usage import Usage
from industrynav_ros.navigation.bags.contents import BagContents, Sources
from industrynav_ros.navigation.bags.drives import Drives
from industrynav_ros.navigation.bags.episodes import Recorded, read_episodes
from industrynav_ros.navigation.metrics import METRICS, SCORING, score_episode
from industrynav_ros.navigation.outcomes import episode_notes, row_notes
from industrynav_ros.navigation.records import Attempt

log = logging.getLogger(__name__)

_NO_STEPS = "it needs the steps of an industrynav episode, and the bag has none"
_OF_THE_GOAL = ("safe_SR", "SR", "DR")
_OF_THE_PATH = ("path_length", "CR")
_NO_DEPTH = "the bag lacks the depth image or camera info of a step"


def score_bag(
    path: Path,
    goal: Point | None = None,
    odom: str | None = None,
    depth: str | None = None,
    bumper: str | None = None,
) -> Summary:
    contents = BagContents(path)
    if not contents.types:
        raise InputError(f"{path} holds no message. It may be empty, or cut short at its very start.")
    for file in sorted(contents.damaged):
        log.warning("%s is cut short or damaged. What can be read of it is scored.", file)
    if goal is None and depth is None and bumper is None and (episodes := _recorded(contents, odom)):
        return _of_episodes(path, episodes)
    return _of_drives(contents, contents.sources(contents.odometry(odom), depth, bumper), goal)


def _recorded(contents: BagContents, odom: str | None) -> list[Recorded]:
    robots = contents.graphs(on_a_robot=True)
    if len(robots) == 1 and odom is None:
        return read_episodes(contents.path, robots[0], on_a_robot=True)
    if not (robots or contents.graphs(on_a_robot=False)):
        return []
    poses = contents.odometry(odom)
    namespace = poses.topic.rpartition("/")[0] if poses else ""
    is_ours = namespace in (*robots, *contents.graphs(on_a_robot=False))
    return read_episodes(contents.path, namespace, namespace in robots) if is_ours else []


def _of_episodes(path: Path, episodes: list[Recorded]) -> Summary:
    labels = list(dict.fromkeys(episode.label for episode in episodes))
    if len(labels) > 1:
        raise InputError(
            f"{path} holds episodes of {' and '.join(map(repr, labels[:5]))}. Score their run folder instead."
        )
    attempts = [episode.attempt for episode in episodes]
    summary = summarize_attempts(attempts, labels[0])
    if all(episode.has_depth for episode in episodes if episode.attempt.ending.is_scored):
        return summary
    return replace(summary, metrics={**summary.metrics, "WR": None}, missing={"WR": _NO_DEPTH})


def _of_drives(contents: BagContents, sources: Sources, goal: Point | None) -> Summary:
    track = Track(contents.path, sources.odom, contents.types[sources.odom.topic]) if sources.odom else None
    for note in track.notes if track else ():
        log.warning("%s: %s", one_line(str(sources.odom)), note)
    drives = Drives(contents, sources, track, goal)
    attempts = drives.attempts()
    metrics = SCORING.means([drive.scores(bool(sources.bumpers)) for drive in attempts])
    reasons = dict.fromkeys(METRICS, _NO_STEPS) | _reasons(sources, track, drives)
    if track and track.problem:
        metrics = {**metrics, **dict.fromkeys(_OF_THE_PATH)}
        reasons |= dict.fromkeys(_OF_THE_PATH, track.problem)
    flaws = {"cut short": contents.damaged, "lost track": track and track.ends_lost}
    tags = tuple(tag for tag, applies in flaws.items() if applies)
    is_whole = not (tags or (track and track.problem))
    return Summary(
        status="complete" if attempts and is_whole else "incomplete",
        tags=tags,
        label=contents.path.absolute().name,
        episodes=len(attempts),
        planned=len(attempts),
        metrics=metrics,
        missing={name: reason for name, reason in reasons.items() if metrics[name] is None},
    )


def _reasons(sources: Sources, track: Track | None, drives: Drives) -> dict[str, str]:
    """For each metric of a drive, the reason to give if it is missing."""
    missing, attempts = sources.missing, drives.attempts()
    unread = f"{sources.depth} cannot be scored: {drives.camera.problem or 'no image falls within a drive'}"
    reasons = {"WR": unread if sources.depth else missing["depth"]}
    reasons |= dict.fromkeys(("safe_SR", "CR", "contacts"), missing["bumper"])
    if all(drive.length is None for drive in attempts):
        no_pose = (track and track.problem) or missing["odom"]
        return reasons | dict.fromkeys((*_OF_THE_GOAL, *_OF_THE_PATH, "contacts"), no_pose)
    if any(drive.initial is not None for drive in attempts):
        return reasons | {"DR": "the robot starts on its goal"}
    if track and track.ends_lost:
        return reasons | dict.fromkeys(_OF_THE_GOAL, f"{sources.odom} lost track, and the bag ends so")
    frames = " or ".join(sorted({repr(drive.frame) for drive in attempts if drive.goal}))
    unlinked = f"TF does not link the goal's frame, {frames}, to the odometry's. Give --goal X,Y"
    return reasons | dict.fromkeys(_OF_THE_GOAL, unlinked if frames else missing["goal"])


def summarize_attempts(attempts: Sequence[Attempt], label: str) -> Summary:
    """Of episodes that have no run folder, such as those in a bag."""
    scored = [attempt for attempt in attempts if attempt.ending.is_scored]
    is_whole = len(scored) == len(attempts)
    return Summary(
        status="complete" if is_whole else "incomplete",
        label=label,
        episodes=len(scored),
        planned=len(attempts),
        metrics=SCORING.means([score_episode(attempt) for attempt in scored]),
        unscored={a.episode.id: a.ending.message for a in attempts if not a.ending.is_scored},
        usage=Usage.total(attempt.usage for attempt in attempts),
        shortfall="" if is_whole else INCOMPLETE,
        notes=row_notes([attempt.episode for attempt in scored], map(episode_notes, scored)),
    )
