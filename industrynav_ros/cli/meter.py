"""Progress through one long job: a bar on a terminal, and elsewhere a line now and then."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from industrynav_ros.api.progress import listening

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
