"""Keeping a command's output, end and exit status right while a user's planner runs in its process."""

import ctypes
import io
import os
import platform
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import NoReturn

SECONDS_TO_END = 5.0
"""What a planner's threads and child processes get, once the command is done."""
_exit = os._exit


class _Results(io.TextIOWrapper):
    """Results come from the main thread. Any other may be a planner's, and print at any time."""

    def write(self, text: str) -> int:
        is_ours = threading.current_thread() is threading.main_thread()
        return super().write(text) if is_ours else sys.stderr.write(text)


@contextmanager
def private_stdout() -> Iterator[None]:
    """What compiled code, child processes, other threads and `atexit` functions print goes to stderr."""
    encoding = sys.stdout.encoding if sys.stdout else None
    # A name that the locale cannot write must not end a run.
    results = _Results(os.fdopen(os.dup(1), "wb"), encoding, "backslashreplace", line_buffering=True)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    with redirect_stdout(results):
        yield


@contextmanager
def early_exit_fails() -> Iterator[None]:
    """`os._exit`, and `exit` in compiled code, raise nothing. Here they give status 1 and say so."""
    ours = os.getpid()

    def fail() -> None:
        if os.getpid() == ours:  # A forked child may leave as it likes.
            print(
                "Error: A planner or a library ended the process. What was finished is kept.", file=sys.stderr
            )
            _exit(1)

    def leave(status: int) -> NoReturn:
        fail()
        _exit(status)

    with ExitStack() as stack:
        if platform.libc_ver()[0] == "glibc":
            stack.callback(_call_at_c_exit(fail))
        os._exit = leave
        try:
            yield
        finally:
            os._exit, ours = _exit, 0


def _call_at_c_exit(function: Callable[[], None]) -> Callable[[], object]:
    """Returns what takes the hook off again, which also runs it."""
    libc, hook = ctypes.CDLL(None), ctypes.CFUNCTYPE(None)(function)
    libc["__cxa_atexit"](hook, None, hook)
    return lambda: libc["__cxa_finalize"](hook)


def end_soon(status: int) -> None:
    """Python would wait for ever for a thread or a child process that was left running."""

    def end() -> None:
        time.sleep(SECONDS_TO_END)
        import multiprocessing

        children = multiprocessing.active_children()
        threads = [t for t in threading.enumerate() if not t.daemon and t is not threading.main_thread()]
        if left := [thread.name for thread in threads] + [child.name for child in children]:
            print(f"Warning: Ending what was left running: {ascii(left)[1:-1]}.", file=sys.stderr)
            for child in children:
                child.kill()
            _exit(status)

    threading.Thread(target=end, daemon=True).start()
