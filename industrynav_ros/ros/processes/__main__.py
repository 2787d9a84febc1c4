"""The fork server. Its arguments are NAME=DESCRIPTOR: `lifeline`, `reports`, and a channel for each node.

It forks with no thread, no DDS and no OpenGL, since none of them survives that. multiprocessing's own fork
server can be given no environment, and would import the user's main script again.
"""

import gc
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from setproctitle import setproctitle

from industrynav_ros.ros.processes.node import run_node
from industrynav_ros.ros.processes.supervisor import GRACE


def main(*arguments: str) -> int:
    """Returns in the server once every node has ended, and in each node when that does."""
    channels = {name: int(number) for name, _, number in (word.partition("=") for word in arguments)}
    lifeline, reports = channels.pop("lifeline"), Connection(channels.pop("reports"), readable=False)
    if len(channels) > 1:
        _preload()
    names: dict[int, str] = {}
    while channels:
        name, channel = channels.popitem()
        if not (pid := os.fork()):
            reports.close()
            for other in channels.values():
                os.close(other)
            return run_node(name, channel, lifeline)
        os.close(channel)
        names[pid] = name
        _report(reports, name, pid, None)
    # Not sooner: with a space in its name, Python 3.12 takes a process's niceness for its number of threads,
    # and warns at each fork.
    setproctitle("industrynav fork server")
    threading.Thread(target=_kill_stragglers, args=(lifeline, names), daemon=True).start()
    while names:
        pid, status = os.wait()
        _report(reports, names.pop(pid), pid, os.waitstatus_to_exitcode(status))
    return 0


def _preload() -> None:
    gc.disable()
    from industrynav_ros.ros.processes.preload import preload

    preload()
    gc.freeze()  # A collection would write to every shared page, and take longer than a robot's frame.
    gc.enable()


def _kill_stragglers(lifeline: int, names: dict[int, str]) -> None:
    """The supervisor may be dead, and a node that sticks in compiled code cannot end itself."""
    os.read(lifeline, 1)
    time.sleep(GRACE)
    for pid in list(names):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _report(reports: Connection, name: str, pid: int, status: int | None) -> None:
    with suppress(OSError):
        reports.send((name, pid, status))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
