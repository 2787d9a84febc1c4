"""`verify`: every check of a run folder, in order, and what came of them."""

import json
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from industrynav_ros import __version__
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import user_path
from industrynav_ros.core.terminal import report_progress
from industrynav_ros.harness.scoring import counted
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Episode
from industrynav_ros.navigation.run_folder import NavigationRun, leaves
from industrynav_ros.navigation.verify.decisions import REPEATABLE
from industrynav_ros.navigation.verify.differences import MismatchError
from industrynav_ros.navigation.verify.episodes import check_episodes
from industrynav_ros.navigation.verify.replies import StoredReplies
from industrynav_ros.navigation.verify.row import FIRST_RELEASE, Row
from industrynav_ros.navigation.verify.stored import StoredEpisode
from industrynav_ros.navigation.verify.tables import check_tables

MAX_PARALLEL = 256
LIMITS = (
    "Who wrote the replies or made the decisions, and what a call took and cost.",
    "That this was the only attempt, and not the best of several.",
    "That the bags, the pictures and report.html are true. `industrynav report` writes the page again.",
)


@dataclass(frozen=True)
class Verification:
    """What `verify` found."""

    difference: str | None
    """The first thing that does not follow from the rest. None if the run verifies."""
    checked: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    """What this run gave no means to check."""
    limits: tuple[str, ...] = LIMITS
    """What cannot be shown of any run."""


def verify(run: str | Path, parallel: int = 1) -> Verification:
    """Check that a run's poses, contacts and scores follow from its decisions, replies and worlds.

    It needs no model, runs no code from the folder, and writes nothing there.

    Args:
        run: The folder of `eval` or `robot`, with one row or several.
        parallel: How many processes replay episodes of the preset `industrial`. With more than one, a
            script needs `if __name__ == "__main__":`, as it does for `multiprocessing`.

    Returns:
        The first `difference`, or None; and sentences on what was `checked`, what is `unchecked`, and the
        `limits` of any check.

    Raises:
        InputError: This is no run folder of navigation, or one of a later format.
    """
    if not (type(parallel) is int and 1 <= parallel <= MAX_PARALLEL):
        raise InputError(f"parallel must be a whole number from 1 to {MAX_PARALLEL}, not {parallel!r:.40}.")
    out = NavigationRun(user_path(run))
    if not (os.path.lexists(out.path) and (runs := out.runs())):
        raise InputError(f"{out.path} is no run folder: it has no run.json, and no row with one.")
    rows = [Row(own) for own in runs]
    try:
        for row in rows:
            row.check_claims()
            if row.manifest.robot is None:
                _check_simulated(row, parallel)
            else:
                _check_robot(row)
            check_tables(row.run, [row])
        if not out.exists():
            check_tables(out, rows)
    except (MismatchError, InputError) as error:  # A file that cannot be read follows from nothing either.
        others = sorted({version for row in rows for version in row.versions} - {__version__, FIRST_RELEASE})
        hint = f" The run names version {others[0]!r:.40}: verify it with that too." if others else ""
        return Verification(f"{error}{hint}")
    return Verification(
        None,
        tuple(f"{row.manifest.label}: {sentence}" for row in rows for sentence in row.checked),
        tuple(f"{row.manifest.label}: {sentence}" for row in rows for sentence in row.unchecked),
    )


def _check_simulated(row: Row, parallel: int) -> None:
    scored = 0
    with closing(check_episodes(row, parallel)) as checks:
        for done, is_scored in enumerate(checks, 1):
            scored += is_scored
            report_progress(done, len(row.manifest.episodes), f"episodes of {row.manifest.label}")
    _tell_rules(row)
    if scored:
        row.checked.append(f"The replay of {counted(scored, 'episode')} gives the stored poses and contacts.")
    if row.planner not in REPEATABLE:
        row.cannot_check(f"How the planner {row.planner} decided, and what it knew. Its code is not run.")
    elif row.planner == "vlm":
        row.checked.append(f"The decisions follow from the stored replies of {row.agent.model}.")
    if row.protocol.monitor == "external":
        row.cannot_check("The warnings and vetoes, which came from its author's own monitor.")
    _tell_scores(row, scored)


def _check_robot(row: Row) -> None:
    scored = 0
    for name in row.manifest.episodes:
        stored = StoredEpisode(row, name)
        stored.check_is_a_robots()
        if stored.attempt:
            _check_replies(stored, stored.attempt.episode)
        stored.check_scores()
        scored += stored.is_scored
    row.cannot_check(
        "The poses, contacts, warnings and goals, since a robot drove and nothing can replay it."
    )
    _tell_scores(row, scored)


def _check_replies(stored: StoredEpisode, episode: Episode) -> None:
    """Of an episode whose frames cannot be drawn again."""
    if stored.row.planner == "vlm":
        replies = StoredReplies(stored.row, stored.folder, episode)
        for step in stored.steps:
            if step.cause.is_a_decision:
                replies.require_reply_for(step, reads_less=stored.is_of_first_release)


def _tell_rules(row: Row) -> None:
    """A run under easier rules verifies too, so the reader is told of them."""
    preset = row.protocol.preset
    defaults = Protocol(preset=preset)
    # A dump leaves the conditions out unless one is in force, and then has them all.
    usual = dict(leaves(defaults.model_dump(mode="json") | {"conditions": defaults.conditions.model_dump()}))
    own = leaves(row.protocol.model_dump(mode="json"))
    changed = [f"{key}={json.dumps(value)}" for key, value in own if value != usual.get(key)]
    exceptions = f", but for {', '.join(changed)}" if changed else ""
    row.checked.append(f"Its rules are the defaults of the preset {preset}{exceptions}.")


def _tell_scores(row: Row, scored: int) -> None:
    planned = len(row.manifest.episodes)
    row.checked.append(
        f"The scores follow from the steps, with {scored} of {counted(planned, 'episode')} scored."
    )
    if scored < planned:
        row.cannot_check(f"Why {counted(planned - scored, 'episode')} got no score. The row is incomplete.")
