"""The supervisor's side of a group of nodes."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from pathlib import Path
from typing import IO

from industrynav_ros.ros.processes.supervisor import GRACE, NodeSpec, Supervisor
from industrynav_ros.ros.shared_memory import remove_dead_segments

FORK_SERVER = "The nodes' fork server"
POLL = 0.02


class NodeGroup:
    """Starts at once. `served` are further objects that the nodes may call, by name."""

    def __init__(
        self,
        nodes: Mapping[str, NodeSpec],
        environment: Mapping[str, str],
        served: Mapping[str, object] | None = None,
        output: IO[bytes] | int = 2,  # What a planner prints must not mix with our own output.
    ) -> None:
        remove_dead_segments()
        self.supervisor = Supervisor(nodes)
        self._served = {"supervisor": self.supervisor, **(served or {})}
        self._pids: dict[str, int] = {}
        self._statuses: dict[str, int] = {}
        lifeline, self._lifeline = Pipe(duplex=False)
        self._reports, reports = Pipe(duplex=False)
        channels = {name: Pipe() for name in nodes}
        theirs = {"lifeline": lifeline, "reports": reports} | {n: ends[1] for n, ends in channels.items()}
        self._server = _start_fork_server(theirs, environment, output)
        for ours, _ in channels.values():
            threading.Thread(target=self._serve, args=(ours,), daemon=True).start()

    def ended(self) -> dict[str, int]:
        """The exit status of each node that has ended, and that of a fork server which went before them."""
        status = self._server.poll()
        with suppress(EOFError):
            while self._reports.poll():
                name, self._pids[name], ending = self._reports.recv()
                if ending is not None:
                    self._statuses[name] = 0 if name in self.supervisor.finished else ending
        return self._statuses | ({FORK_SERVER: status} if status else {})

    def dismiss(self) -> None:
        """Tell every node to leave."""
        self._lifeline.close()
        self.supervisor.barrier.abort()

    def close(self) -> None:
        """Returns once no process is left."""
        self.dismiss()
        self._await_nodes()
        for pid in self._pids.values():
            # The whole group, which holds whatever a planner started too, or RViz.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(pid, signal.SIGKILL)
        self._await_nodes()
        self._server.kill()
        self._server.wait()
        self._reports.close()

    def _await_nodes(self) -> None:
        deadline = time.monotonic() + GRACE
        while time.monotonic() < deadline:
            ended = self.ended()
            if not any(name not in ended and _exists(pid) for name, pid in self._pids.items()):
                return
            time.sleep(POLL)

    def _serve(self, connection: Connection) -> None:
        with connection, suppress(EOFError, OSError, threading.BrokenBarrierError):
            while True:
                call = connection.recv()
                connection.send(call.on(self._served[call.target]))


def how_it_ended(status: int) -> str:
    return f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"


def _start_fork_server(
    ends: Mapping[str, Connection], environment: Mapping[str, str], output: IO[bytes] | int
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            [sys.executable, "-m", __package__, *(f"{name}={end.fileno()}" for name, end in ends.items())],
            env=environment,
            # `-m` imports from here first: this very package, and no `random.py` of the user's.
            cwd=Path(__file__).parents[3],
            pass_fds=[end.fileno() for end in ends.values()],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,  # Ctrl-C goes to the supervisor alone, which ends the nodes in order.
        )
    finally:
        for end in ends.values():
            end.close()


def _exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, PermissionError):
        return False
    return True
