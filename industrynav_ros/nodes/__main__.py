"""A node's process, as the supervisor starts it: `python -m industrynav_ros.nodes NAME CHANNEL LIFELINE`."""

import importlib
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from logging.handlers import QueueHandler, QueueListener
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.nodes.crew import GRACE, Desk
from industrynav_ros.nodes.graph import GUARDS
from industrynav_ros.nodes.link import Link
from industrynav_ros.nodes.robot.pulse import beating
from industrynav_ros.runs.campaign import Campaign
from industrynav_ros.runs.remote import RemoteCall, proxy


class _Channel:
    def __init__(self, descriptor: int) -> None:
        self._connection = Connection(descriptor)
        self._lock = threading.Lock()

    def exchange(self, call: RemoteCall) -> Any:
        try:
            with self._lock:
                self._connection.send(call)
                return self._connection.recv()
        except (EOFError, OSError):
            raise SystemExit(1) from None


class _Forwarder(logging.Handler):
    """The supervisor owns the terminal, and prints these above its progress bar."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk

    def emit(self, record: logging.LogRecord) -> None:
        self._desk.log(record.levelno, record.getMessage())


@contextmanager
def _logging_to(desk: Desk, queued: bool) -> Iterator[None]:
    """A node that drives a robot must never wait for a supervisor that is frozen, or for its terminal."""
    ours, records = logging.getLogger("industrynav_ros"), SimpleQueue[logging.LogRecord]()
    ours.addHandler(QueueHandler(records) if queued else _Forwarder(desk))
    ours.setLevel(logging.INFO)
    ours.propagate = False
    listener = QueueListener(records, _Forwarder(desk))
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
    time.sleep(GRACE)
    os.killpg(os.getpid(), signal.SIGKILL)


def main(name: str, channel_fd: str, lifeline_fd: str) -> int:
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_follow, args=(int(lifeline_fd),), daemon=True).start()
    exchange = _Channel(int(channel_fd)).exchange
    desk = proxy(Desk, "desk", exchange)
    folder, paths, graph = desk.briefing()
    node = importlib.import_module(f"{__package__}.{graph.module_of(name)}")
    os.chdir(folder)
    sys.path[:] = dict.fromkeys([*paths, *sys.path])
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with _logging_to(desk, queued=bool(graph.robot)), closing(Link(name, graph)) as link:
            desk.wait_for_the_others()
            link.wait_for_peers()
            desk.wait_for_the_others()
            with beating(link) if graph.robot and name not in GUARDS else nullcontext():
                node.run(link, proxy(Campaign, "campaign", exchange))
    except IndustryNavError as error:
        desk.fail(error)
        return error.exit_status
    finally:
        rclpy.try_shutdown()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(os.getpid(), signal.SIGTERM)  # This node leads a group, with whatever a planner started.
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
