"""The life of a node's process: its signals, its parent, and an end that always comes."""

import ctypes
import os
import select
import signal
import threading
import time
from contextlib import suppress

import psutil

from industrynav_ros.ros.launching.layout import NODE_LOST, PARENT

_LEAVING = 6
"""Seconds from the end of a node's work to that of its process."""
_CHILDS_GRACE = 1.0
_PR_SET_PDEATHSIG, _SIGEV_THREAD = 1, 2
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, NODE_LOST)
_launcher = int(os.environ.pop(PARENT, 0))
_signalled: list[float] = []


class NodeLost(BaseException):
    """The launcher has seen another node of the run end. Like Ctrl-C, no handler of errors may swallow it."""

    exit_status = 128 + NODE_LOST


def is_launched() -> bool:
    """Whether our command or one of our launch files started this node."""
    return bool(_launcher)


def is_launcher_stopped() -> bool:
    """As by Ctrl-Z. Its user then takes the robot for stopped too."""
    with suppress(psutil.Error):
        return is_launched() and psutil.Process(_launcher).status() == psutil.STATUS_STOPPED
    return False


def pause_with_launcher() -> None:
    """A run whose command is stopped must not go on spending money."""
    while is_launcher_stopped():
        time.sleep(0.1)


def leave_terminal() -> None:
    """Move out of the launcher's process group, all of which one signal can kill."""
    if is_launched() and os.getpgrp() != os.getpid():
        os.setsid()


def is_leaving() -> bool:
    return bool(_signalled)


def handle_signals(may_hurry: bool) -> None:
    """Raise for the first signal alone, since a terminal and a launcher may each pass the same Ctrl-C on.

    With `may_hurry`, a later Ctrl-C cuts the clean-up short.
    """

    def interrupt(number: int, _frame: object) -> None:
        _signalled.append(time.monotonic())
        is_later = number == signal.SIGINT and _signalled[-1] - _signalled[0] > 1.0
        if len(_signalled) == 1 and number == NODE_LOST:
            raise NodeLost("Another node of the run has ended.")
        if len(_signalled) == 1 or (is_later and may_hurry):
            raise KeyboardInterrupt

    for number in _SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Honour nohup.
            signal.signal(number, interrupt)


def ignore_signals() -> None:
    """For a node that is leaving already."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def leave() -> None:
    """End this node as Ctrl-C would. Any thread may call it."""
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def follow_launcher() -> None:
    """Leave when the launcher has gone. `ros2 launch` passes no SIGTERM on, and nobody passes SIGKILL on."""

    def follow() -> None:
        with suppress(psutil.Error):
            launcher = psutil.Process(_launcher)  # Not the parent, which may be a debugger.
            with suppress(AttributeError, OSError):  # Before Linux 5.3 there is only polling.
                select.select([os.pidfd_open(_launcher)], [], [])
            while launcher.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.1)
        leave()

    if is_launched():
        threading.Thread(target=follow, daemon=True).start()
        # A node that sticks in compiled code runs no Python. So the parent's death also sends a signal whose
        # handler is C's own `alarm`. That gets the signal's number, 12, as its seconds, and SIGALRM kills.
        libc = ctypes.CDLL(None)
        libc.signal(signal.SIGUSR2, libc.alarm)
        libc.prctl(_PR_SET_PDEATHSIG, signal.SIGUSR2)


class _SignalEvent(ctypes.Structure):
    """Linux's `struct sigevent`."""

    _fields_ = (
        ("argument", ctypes.c_long),
        ("signal", ctypes.c_int),
        ("notify", ctypes.c_int),
        ("function", ctypes.c_void_p),
        ("rest", ctypes.c_char * 48),
    )


def end_soon(status: int) -> None:
    """End what this node has started, and see to it that the process exits with this status.

    Fast DDS can spin for ever, holding the GIL, as a node is destroyed. So a timer of C's calls `_exit`.
    """
    ignore_signals()
    children = psutil.Process().children(recursive=True)
    for end in (psutil.Process.terminate, psutil.Process.kill):
        for child in children:
            with suppress(psutil.Error):
                end(child)
        _, children = psutil.wait_procs(children, _CHILDS_GRACE)
    timers, timer = ctypes.CDLL("librt.so.1"), ctypes.c_void_p()
    event = _SignalEvent(status, 0, _SIGEV_THREAD, ctypes.cast(ctypes.CDLL(None)._exit, ctypes.c_void_p))
    timers.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer))
    timers.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, _LEAVING, 0), None)
