"""The processes of one graph: starting them, answering them, and leaving none behind."""

import logging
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

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.nodes.graph import SEQUENCER, Graph
from industrynav_ros.runs.campaign import HOW_TO_GO_ON, Campaign

GRACE = 3.0
"""Seconds for a node to close its files. `ros2 launch` escalates after five."""
log = logging.getLogger(__name__)


class Desk:
    """What a node may ask of the supervisor, besides the campaign."""

    def __init__(self, graph: Graph) -> None:
        self.error: IndustryNavError | None = None
        self.barrier = threading.Barrier(len(graph.nodes))
        self._graph = graph

    def briefing(self) -> tuple[Path, list[str], Graph]:
        """The folder and the import path come along, so that a user's files are found as they were here."""
        return Path.cwd(), sys.path, self._graph

    def wait_until_all_are_ready(self) -> None:
        self.barrier.wait()

    def log(self, level: int, text: str) -> None:
        log.log(level, "%s", text)

    def fail(self, error: IndustryNavError) -> None:
        self.error = self.error or error


class Crew:
    def __init__(self, graph: Graph, campaign: Campaign) -> None:
        self._graph, self._desk = graph, Desk(graph)
        self._targets: dict[object, object] = {"campaign": campaign, "desk": self._desk}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._lifeline, self._held_end = os.pipe()

    def start(self, environment: dict[str, str], more: Mapping[str, dict[str, str]]) -> None:
        """`more` holds further variables for some nodes."""
        for name in self._graph.nodes:
            ours, theirs = Pipe()
            descriptors = (theirs.fileno(), self._lifeline)
            with theirs:
                self._processes[name] = subprocess.Popen(
                    [sys.executable, "-m", "industrynav_ros.nodes", name, *map(str, descriptors)],
                    env=environment | more.get(name, {}),
                    # `-m` imports from here first: this very package, and no `random.py` of the user's.
                    cwd=Path(__file__).parents[2],
                    pass_fds=descriptors,
                    stdin=subprocess.DEVNULL,
                    stdout=2,  # What a planner prints must not mix with our own output.
                    start_new_session=True,  # Ctrl-C goes to the supervisor alone, which ends them in order.
                )
            threading.Thread(target=self._serve, args=(ours,), daemon=True).start()

    def is_done(self) -> bool:
        """Whether the sequencer has run out of episodes. Raises if a node died."""
        for name, process in self._processes.items():
            status = process.poll()
            if status is not None and (status or name != SEQUENCER):
                raise self._desk.error or _death(name, status)
        return self._processes[SEQUENCER].returncode == 0

    def dismiss(self) -> None:
        """Tell every node to leave."""
        os.close(self._held_end)
        os.close(self._lifeline)
        self._desk.barrier.abort()

    def reap(self) -> None:
        deadline = time.monotonic() + GRACE
        for process in self._processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            # The whole group, which holds whatever a planner started too.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _serve(self, connection: Connection) -> None:
        with connection, suppress(EOFError, OSError, threading.BrokenBarrierError):
            while True:
                call = connection.recv()
                connection.send(call.on(self._targets[call.target]))


def _death(name: str, status: int) -> IndustryNavError:
    how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
    return IndustryNavError(f"{name} {how}. {HOW_TO_GO_ON}")
