"""How a long job tells its caller of its progress."""

from collections.abc import Callable

OnProgress = Callable[[int, int | None, str], None]
"""Hears how much is done, of how much if that is known, and a remark."""


def silent(done: int, total: int | None, remark: str) -> None:
    pass
