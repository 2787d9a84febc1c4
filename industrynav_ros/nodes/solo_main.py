"""The process that `Solo` starts: `python -m industrynav_ros.nodes.solo_main NAME CHANNEL`."""

import importlib
import logging
import os
import signal
import sys
import threading
import time
from contextlib import closing, suppress
from multiprocessing.connection import Connection

import rclpy
from rclpy.signals import SignalHandlerOptions

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.nodes.crew import GRACE
from industrynav_ros.nodes.port import Port


class _Parent(logging.Handler):
    """It owns the terminal."""

    def __init__(self, connection: Connection) -> None:
        super().__init__()
        self._connection = connection

    def emit(self, record: logging.LogRecord) -> None:
        self.tell((record.levelno, record.getMessage()))

    def tell(self, news: object = None) -> None:
        with suppress(OSError):
            self._connection.send(news)

    def follow(self) -> None:
        """The channel closes when the parent dies, even of SIGKILL."""
        with suppress(EOFError, OSError):
            self._connection.recv()
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
        time.sleep(GRACE)
        os.killpg(os.getpid(), signal.SIGKILL)


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise SystemExit(128 + signal.SIGTERM)


def main(name: str, descriptor: str) -> int:
    signal.signal(signal.SIGTERM, _leave)
    connection = Connection(int(descriptor))
    folder, namespace, arguments = connection.recv()
    parent = _Parent(connection)
    threading.Thread(target=parent.follow, daemon=True).start()
    ours = logging.getLogger("industrynav_ros")
    ours.addHandler(parent)
    ours.setLevel(logging.INFO)
    ours.propagate = False
    node = importlib.import_module(f"{__package__}.{name}")
    os.chdir(folder)
    rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    try:
        with closing(Port(name, namespace, parent.tell)) as port:
            node.run(port, *arguments)
    except IndustryNavError as error:
        parent.tell(error)
        return error.exit_status
    finally:
        rclpy.try_shutdown()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(os.getpid(), signal.SIGTERM)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
