"""A node's process, as the supervisor starts it: `python -m industrynav_ros.nodes NAME CHANNEL LIFELINE`."""

import importlib
import logging
import os
import signal
import sys
import threading
import time
from contextlib import closing
from multiprocessing.connection import Connection
from typing import Any

import rclpy
from rclpy.signals import SignalHandlerOptions

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.nodes.crew import GRACE, Desk
from industrynav_ros.nodes.link import Link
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
    ours = logging.getLogger("industrynav_ros")
    ours.addHandler(_Forwarder(desk))
    ours.setLevel(logging.INFO)
    ours.propagate = False
    node = importlib.import_module(f"{__package__}.{name}")
    folder, paths, graph = desk.briefing()
    os.chdir(folder)
    sys.path[:] = dict.fromkeys([*paths, *sys.path])
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with closing(Link(name, graph)) as link:
            desk.wait_for_the_others()
            link.wait_for_peers()
            desk.wait_for_the_others()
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
