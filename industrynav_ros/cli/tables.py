"""A table on the terminal."""

from collections.abc import Collection, Iterable, Sequence

from industrynav_ros.core.text import one_line


def print_table(
    heads: Sequence[str],
    rows: Iterable[Sequence[object]],
    to_stderr: bool = False,
    prose: Collection[str] = (),
    spare: int = 0,
) -> None:
    """Cells are plain text, whatever they hold. The first column and those in `prose` may wrap.

    Up to `spare` of the last columns are left out, where the terminal would otherwise break words.
    """
    from rich import box, console, table, text  # Not at the top, so that `--help` starts quickly.

    drawn = table.Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0, 0, 1))
    for head in heads:
        if head == heads[0] or head in prose:
            drawn.add_column(head, overflow="fold")
        else:
            drawn.add_column(head, justify="right", no_wrap=True)
    for row in rows:
        drawn.add_row(*(text.Text("-" if cell is None else one_line(str(cell))) for cell in row))
    terminal = console.Console(stderr=to_stderr)
    terminal.width = terminal.width if terminal.is_terminal else 160
    unbounded = terminal.options.update_width(10_000)
    for _ in range(spare):
        if terminal.measure(drawn, options=unbounded).minimum > terminal.width:
            drawn.columns.pop()
    terminal.print(drawn)
