"""Progress on the terminal: a bar for any long job, and a line for each episode as it ends."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from industrynav_ros.core.terminal import listening
from industrynav_ros.harness.campaign import CaseEnding, Progress
from industrynav_ros.harness.scoring import counted
from industrynav_ros.navigation.episode_folder import outcome_of
from industrynav_ros.navigation.jobs import EpisodeJob
from industrynav_ros.navigation.metrics import recorded_contacts
from industrynav_ros.navigation.plan import NavigationPlan

SECONDS_BETWEEN_LINES = 30.0
log = logging.getLogger(__name__)


def progress_bar() -> bars.Progress:
    """It shows only on a terminal, and goes when it is done."""
    console = Console(stderr=True, soft_wrap=True)
    columns = (
        bars.SpinnerColumn(),
        bars.BarColumn(24),
        bars.TimeElapsedColumn(),
        bars.TextColumn("{task.description}", markup=False),
    )
    return bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def meter() -> Iterator[None]:
    with progress_bar() as bar:
        task, last = bar.add_task("starting", total=None), time.monotonic()

        def show(done: int, total: int | None, remark: str) -> None:
            nonlocal last
            text = f"{done:,}{f'/{total:,}' if total else ''} {remark}"
            bar.update(task, total=total, completed=done, description=text)
            if bar.disable and time.monotonic() - last > SECONDS_BETWEEN_LINES:
                last = time.monotonic()
                log.info("%s", text)

        with listening(show):
            yield


@contextmanager
def progress_display(plan: NavigationPlan) -> Iterator[Callable[[Progress], None]]:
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


def _ended(job: EpisodeJob, ending: CaseEnding, several_rows: bool) -> str:
    name = f"{job.row}, {job.episode.id}" if several_rows else job.episode.id
    attempt = job.store.attempt()
    if not (attempt and ending.is_scored):
        return f"{name}: not scored"
    contacts = sum(map(recorded_contacts, attempt.steps))
    counts = f"{counted(len(attempt.steps), 'step')}, {counted(contacts, 'contact')}"
    return f"{name}: {outcome_of(attempt)}, {counts}"
