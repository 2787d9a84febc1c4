"""Tables, JSON and progress bars on the terminal."""

import json
import logging
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from industrynav_ros.core.terminal import listening
from industrynav_ros.core.text import one_line, printable

if TYPE_CHECKING:
    from rich.progress import Progress

SECONDS_BETWEEN_LINES = 30.0
log = logging.getLogger(__name__)


def print_table(
    heads: Sequence[str],
    rows: Iterable[Sequence[object]],
    to_stderr: bool = False,
    prose: Collection[str] = (),
    spare: int = 0,
) -> None:
    """Heads and cells are plain text, whatever they hold. The first column and those in `prose` may wrap.

    Up to `spare` of the last columns are left out, where the terminal would otherwise break words.
    """
    from rich import box, console, table, text  # Not at the top, so that `--help` starts quickly.

    drawn = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1))
    for place, head in enumerate(heads):
        title = text.Text(printable(head))
        if place == 0 or head in prose:
            drawn.add_column(title, overflow="fold")
        else:
            drawn.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        drawn.add_row(*(text.Text("-" if cell is None else one_line(str(cell))) for cell in row))
    terminal = console.Console(stderr=to_stderr)
    terminal.width = terminal.width if terminal.is_terminal else 160
    unbounded = terminal.options.update_width(10_000)
    for _ in range(spare):
        if terminal.measure(drawn, options=unbounded).minimum > terminal.width:
            drawn.columns.pop()
    terminal.print(drawn)


def print_export(text: str) -> None:
    """As bytes, so that a redirected file is UTF-8 in any locale."""
    click.echo(text.encode(errors="replace"), nl=False)


def print_json(data: object) -> None:
    click.echo(json.dumps(data, default=str, indent=2))


def progress_bar() -> "Progress":
    """It shows only on a terminal, and goes when it is done."""
    from rich import progress as bars
    from rich.console import Console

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
    """Show what a long job reports. Without a terminal, that is a line now and then."""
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
