"""The progress bar, and a line for each episode as it ends."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from industrynav_ros.cli.meter import progress_bar
from industrynav_ros.core.records import Ending
from industrynav_ros.report.figures import counted
from industrynav_ros.runs.campaign import Job, Progress
from industrynav_ros.runs.episode_folder import outcome_of
from industrynav_ros.runs.plan import Plan
from industrynav_ros.scoring.contacts import recorded_contacts

log = logging.getLogger(__name__)


@contextmanager
def progress_display(plan: Plan) -> Iterator[Callable[[Progress], None]]:
    """Without a terminal, as under `ros2 launch`, only the lines appear."""
    with progress_bar() as bar:
        task = bar.add_task(f"starting the {plan.settings.engine} engine", total=None)

        def show(progress: Progress) -> None:
            text = f"{progress.scored}/{progress.total} {_activity(progress)}"
            bar.update(task, total=progress.total, completed=progress.scored, description=text)
            if progress.ended and progress.ended[1].reason != "cut":
                ended = _ended(*progress.ended, several_rows=len(plan.rows) > 1)
                log.info("[%d/%d] %s", progress.scored, progress.total, ended)

        yield show


def _activity(progress: Progress) -> str:
    spent = f", ${progress.spent:.2f} spent" if progress.spent else ""
    if len(progress.running) == 1:
        (((_, episode), steps),) = progress.running.items()
        return f"{episode}, step {steps}{spent}"
    return f"{len(progress.running)} episodes running{spent}"


def _ended(job: Job, ending: Ending, several_rows: bool) -> str:
    name = f"{job.row}, {job.episode.id}" if several_rows else job.episode.id
    attempt = job.folder.attempt()
    if not (attempt and ending.is_scored):
        return f"{name}: not scored"
    contacts = sum(map(recorded_contacts, attempt.steps))
    counts = f"{counted(len(attempt.steps), 'step')}, {counted(contacts, 'contact')}"
    return f"{name}: {outcome_of(attempt)}, {counts}"
