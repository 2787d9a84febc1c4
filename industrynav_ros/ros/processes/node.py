"""The life of a node's process, from the fork on."""

import importlib
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue
from typing import Any

from setproctitle import setproctitle

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.terminal import tolerate_lost_stderr
from industrynav_ros.ros.processes.supervisor import Channel, Supervisor


def run_node(name: str, descriptor: int, lifeline: int) -> int:
    os.setsid()
    tolerate_lost_stderr()
    sys.stdout = sys.stderr
    setproctitle(f"industrynav {name}")
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_follow, args=(lifeline,), daemon=True).start()
    channel = Channel(descriptor)
    with ExitStack() as later:
        later.callback(_end_group)
        try:
            channel.supervisor.finish(name, _run(name, channel, later))
        except IndustryNavError as error:
            channel.supervisor.fail(error)
            return error.exit_status
        except Exception:
            traceback.print_exc()  # Now, as the process may not survive `later`.
            return 1
    return 0


def _end_group() -> None:
    """This node leads a group, with whatever a planner started."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(os.getpid(), signal.SIGTERM)


def _run(name: str, channel: Channel, later: ExitStack) -> Any:
    folder, paths, spec = channel.supervisor.briefing(name)
    os.environ.update(spec.environment)
    # rclpy starts threads as it is imported, so the fork server must not import these.
    from industrynav_ros.ros.processes.hosting import host

    node = importlib.import_module(spec.module, "industrynav_ros.ros")
    os.chdir(folder)
    sys.path[:] = dict.fromkeys([*paths, *sys.path])
    with _logging_to(channel.supervisor, queued=spec.is_on_a_robot):
        return host(name, node.run, spec, channel, later)


class _Forwarder(logging.Handler):
    """The supervisor owns the terminal, and prints these above its progress bar."""

    def __init__(self, supervisor: Supervisor) -> None:
        super().__init__()
        self._supervisor = supervisor

    def emit(self, record: logging.LogRecord) -> None:
        self._supervisor.log(record.levelno, record.getMessage())


@contextmanager
def _logging_to(supervisor: Supervisor, queued: bool) -> Iterator[None]:
    """A node that drives a robot must never wait for a supervisor that is frozen, or for its terminal."""
    ours, records = logging.getLogger("industrynav_ros"), SimpleQueue[logging.LogRecord]()
    ours.addHandler(QueueHandler(records) if queued else _Forwarder(supervisor))
    ours.setLevel(logging.INFO)
    ours.propagate = False
    listener = QueueListener(records, _Forwarder(supervisor))
    listener.start()
    try:
        yield
    finally:
        listener.stop()


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit(128 + signal.SIGTERM)


def _follow(lifeline: int) -> None:
    """The pipe closes when the supervisor is done or dies, even of SIGKILL."""
    os.read(lifeline, 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
