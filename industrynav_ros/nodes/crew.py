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
from industrynav_ros.core.stops import Stop
from industrynav_ros.nodes.graph import SEQUENCER, DiscoveryError, Graph
from industrynav_ros.runs.campaign import HOW_TO_GO_ON, Campaign

GRACE = 3.0
"""Seconds for a node to close its files. `ros2 launch` escalates after five."""
_STARTS = 3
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

    def wait_for_the_others(self) -> None:
        self.barrier.wait()

    def log(self, level: int, text: str) -> None:
        log.log(level, "%s", text)

    def fail(self, error: IndustryNavError) -> None:
        self.error = self.error or error


class Crew:
    """`more` holds further environment variables for some nodes."""

    def __init__(
        self,
        graph: Graph,
        campaign: Campaign,
        environment: dict[str, str],
        more: Mapping[str, dict[str, str]],
    ) -> None:
        self._graph, self._campaign, self._desk = graph, campaign, Desk(graph)
        self._environments = {name: environment | more.get(name, {}) for name in graph.nodes}
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._lifeline: list[int] = []
        self._starts = 0

    def start(self) -> None:
        self._desk, self._lifeline, self._starts = Desk(self._graph), list(os.pipe()), self._starts + 1
        for name, environment in self._environments.items():
            ours, theirs = Pipe()
            descriptors = (theirs.fileno(), self._lifeline[0])
            with theirs:
                self._processes[name] = subprocess.Popen(
                    [sys.executable, "-m", "industrynav_ros.nodes", name, *map(str, descriptors)],
                    env=environment,
                    # `-m` imports from here first: this very package, and no `random.py` of the user's.
                    cwd=Path(__file__).parents[2],
                    pass_fds=descriptors,
                    stdin=subprocess.DEVNULL,
                    stdout=2,  # What a planner prints must not mix with our own output.
                    start_new_session=True,  # Ctrl-C goes to the supervisor alone, which ends them in order.
                )
            threading.Thread(target=self._serve, args=(ours, self._desk), daemon=True).start()

    def is_done(self) -> bool:
        """Whether the sequencer has run out of episodes. Raises if a node died."""
        for name, process in self._processes.items():
            status = process.poll()
            if status is not None and isinstance(self._desk.error, DiscoveryError) and self._starts < _STARTS:
                self._start_again()
                return False
            if status is not None and (status or name != SEQUENCER):
                raise self._desk.error or _death(name, status, self._graph)
        return self._processes[SEQUENCER].returncode == 0

    def dismiss(self) -> None:
        """Tell every node to leave."""
        while self._lifeline:
            os.close(self._lifeline.pop())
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

    def _start_again(self) -> None:
        """Now and then, DDS never matches two of the nodes that start together."""
        log.warning("%s Starting the nodes again.", self._desk.error)
        self.dismiss()
        self.reap()
        self.start()

    def _serve(self, connection: Connection, desk: Desk) -> None:
        targets: dict[object, object] = {"campaign": self._campaign, "desk": desk}
        with connection, suppress(EOFError, OSError, threading.BrokenBarrierError):
            while True:
                call = connection.recv()
                connection.send(call.on(targets[call.target]))


def _death(name: str, status: int, graph: Graph) -> IndustryNavError:
    how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"
    if graph.robot:
        return IndustryNavError(f"Stopped by {Stop.NODE_LOST}: {name} {how}. Every finished step is kept.")
    return IndustryNavError(f"{name} {how}. {HOW_TO_GO_ON}")
