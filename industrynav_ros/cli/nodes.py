"""What every node's executable does: it runs the node, prints its result, and ends with its status."""

import gc
import logging
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from typing import IO, NoReturn

from industrynav_ros.cli.foreign_code import private_stdout
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.terminal import tolerate_lost_stderr
from industrynav_ros.core.text import one_line, printable
from industrynav_ros.ros import process

log = logging.getLogger(__name__)
_WATCHDOG = "watchdog_node"
_OWNER = "episode_node"
"""Ctrl-C is how the other nodes end. For this one it leaves a run unfinished."""


def main(executable: str) -> NoReturn:
    """With `--json`, the progress, the result and any error are printed as JSON lines."""
    gc.disable()  # Until the imports are done, which it would slow by a sixth.
    tolerate_lost_stderr()
    ours = logging.getLogger("industrynav_ros")
    ours.handlers, ours.propagate = [logging.StreamHandler()], False
    ours.setLevel(logging.INFO)
    status = 1
    with private_stdout(), ExitStack() as later:
        try:
            status = _run(executable, sys.stdout, later)
        finally:
            process.end_soon(status)
    sys.exit(status)


def _run(executable: str, results: IO[str], later: ExitStack) -> int:
    output = _json_printer(results) if "--json" in sys.argv else _table_printer(results)
    try:
        process.handle_signals(may_hurry=executable == _OWNER)
        process.follow_launcher()
        if executable == _WATCHDOG:
            process.leave_terminal()
        _refuse_plain_arguments(executable)
        from setproctitle import setproctitle

        from industrynav_ros.ros.hosting import host

        setproctitle(f"industrynav {executable}")
        with redirect_stdout(sys.stderr):  # Whatever a user's planner prints must not mix with the results.
            host(executable, output, later)
    except (IndustryNavError, process.NodeLost) as error:
        log.critical("%s", printable(str(error)))
        output(error if isinstance(error, IndustryNavError) else IndustryNavError(error))
        return error.exit_status
    except (KeyboardInterrupt, Exception) as error:
        # A library may turn the interrupt into an error of its own, as NumPy does while it is imported.
        if isinstance(error, KeyboardInterrupt) or process.is_leaving():
            return 130 if executable == _OWNER else 0
        if isinstance(error, ImportError) and "industrynav_ros.ros.hosting" not in sys.modules:
            raise
        traceback.print_exc()  # Now, as the process may not survive leaving ROS.
        return 1
    return 0


def _refuse_plain_arguments(executable: str) -> None:
    """ROS ignores whatever stands before `--ros-args`, and the node would run with its defaults."""
    is_for_ros = False
    for word in sys.argv[1:]:
        if word in ("--ros-args", "--"):
            is_for_ros = word == "--ros-args"
        elif not is_for_ros and word != "--json":
            raise InputError(
                f"Unknown argument {word.partition('=')[0]!r:.60}. "
                f"Write: {executable} --ros-args -p NAME:=VALUE -r FROM:=TO"
            )


def _json_printer(results: IO[str]) -> Callable[[object], None]:
    lock = threading.Lock()

    def show(news: object) -> None:
        from industrynav_ros.ros.launching.reports import write_report

        with lock:
            write_report(results.fileno(), news)

    return show


def _table_printer(results: IO[str]) -> Callable[[object], None]:
    def show(news: object) -> None:
        if (summary := getattr(news, "summary", None)) and summary.episodes:
            from industrynav_ros.cli.results import print_summary

            with redirect_stdout(results):
                print_summary(summary, as_json=False)
        elif verdict := getattr(news, "verdict", None):
            print(verdict, one_line(getattr(news, "text", "")), file=results)

    return show
