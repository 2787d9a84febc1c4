"""The commands' launcher: it starts a layout's executables, passes on what they say, and leaves none."""

import logging
import math
import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.ros.launching.layout import (
    GRACE,
    NODE_LOST,
    TIME_TO_SCORE,
    Layout,
    NodeSpec,
    how_it_ended,
)
from industrynav_ros.ros.launching.reports import read_report
from industrynav_ros.ros.shared_memory import remove_dead_segments

log = logging.getLogger(__name__)
_POLL = 0.02
_MARK = "\x1elog "
_CONSOLE = {
    "RCUTILS_CONSOLE_OUTPUT_FORMAT": _MARK + "{severity} {message}",
    "RCUTILS_COLORIZED_OUTPUT": "0",
    "RCUTILS_LOGGING_USE_STDOUT": "0",
}
# `-c` would import from the user's folder first.
_PROGRAM = (
    "import sys; sys.path[:] = filter(None, sys.path); del sys.argv[0]; "
    "from industrynav_ros.__main__ import node; node()"
)


class NodeDiedError(IndustryNavError):
    """A node ended without saying why."""


def run_layout(
    layout: Layout, hear: Callable[[object], None] = lambda news: None, printed: list[str] | None = None
) -> None:
    """Run the nodes until the main one ends, and raise the error of whichever failed first.

    `hear` gets their progress and results. With `printed`, their output goes there, and not to the terminal.
    """
    remove_dead_segments()
    with layout.placed() as specs, selectors.DefaultSelector() as pipes:
        group = _Group(pipes)
        try:
            for spec in specs:
                group.nodes.append(_Node(spec, pipes, hear, printed))
            group.run()
        except BaseException:
            group.stop(signal.SIGTERM, TIME_TO_SCORE)
            raise
        finally:
            group.kill()
    if error := group.error():
        raise error


class _Node:
    def __init__(
        self,
        spec: NodeSpec,
        pipes: selectors.BaseSelector,
        hear: Callable[[object], None],
        printed: list[str] | None,
    ) -> None:
        self.name, self._hear, self._printed = spec.name, hear, printed
        self.error: IndustryNavError | None = None
        self._is_killed = False
        rules = ["-r", f"__node:={spec.name}", "-r", f"__ns:={spec.namespace}", "--disable-external-lib-logs"]
        # With our import path, a user's planner is found as it was here.
        path = {"PYTHONPATH": os.pathsep.join([*_python_path(spec), *map(os.path.abspath, sys.path)])}
        self.process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, spec.executable, "--json", "--ros-args", *rules],
            env=os.environ | spec.environment() | _CONSOLE | path,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,  # Signals go to the command alone, which ends the nodes in order.
        )
        assert self.process.stdout and self.process.stderr  # noqa: PT018
        pipes.register(self.process.stdout, selectors.EVENT_READ, _Lines(self._report))
        pipes.register(self.process.stderr, selectors.EVENT_READ, _Lines(self._console))

    def kill(self) -> None:
        """With whatever it has started, such as a planner's workers or RViz."""
        if not self._is_killed:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self._is_killed = True
        self.process.wait()

    def _report(self, line: bytes) -> None:
        if not line.endswith(b"\n"):  # It was killed as it wrote.
            return
        if isinstance(news := read_report(line), IndustryNavError):
            self.error = news
        else:
            self._hear(news)

    def _console(self, line: bytes) -> None:
        """A node's last words come as a report too, and the command prints those."""
        plain, _, logged = line.decode(errors="replace").partition(_MARK)
        severity, _, message = logged.rstrip("\n").partition(" ")
        if self._printed is not None:
            self._printed.append(message or plain.strip())
            return
        sys.stderr.write(plain)
        if logged and severity != "FATAL":
            log.log(logging.INFO if severity == "INFO" else logging.WARNING, "%s", message)


def _python_path(spec: NodeSpec) -> list[str]:
    """What the node's environment adds to ours, such as the built `tf2_msgs`."""
    folders = spec.variables.get("PYTHONPATH", "").split(os.pathsep)
    return [folder for folder in folders if folder and os.path.abspath(folder) not in sys.path]  # noqa: PTH100


class _Lines:
    def __init__(self, take: Callable[[bytes], None]) -> None:
        self._take, self._rest = take, b""

    def read(self, pipe: IO[bytes]) -> bool:
        """Hand on the lines that have come. False at the pipe's end."""
        piece = os.read(pipe.fileno(), 2**16)
        lines = (self._rest + piece).splitlines(keepends=True)
        self._rest = lines.pop() if piece and not piece.endswith((b"\n", b"\r")) else b""
        for line in lines:
            self._take(line)
        return bool(piece)


class _Group:
    """The first node is the main one."""

    def __init__(self, pipes: selectors.BaseSelector) -> None:
        self.nodes: list[_Node] = []
        self._pipes = pipes
        self._first: _Node | None = None

    def run(self) -> None:
        """When a node ends, the main one is told. It has dismissed the others already if the run is over."""
        while not (ended := [node for node in self.nodes if node.process.poll() is not None]):
            self._listen(_POLL)
        self._first = ended[0]
        self.stop(NODE_LOST, TIME_TO_SCORE if self._first.process.returncode else math.inf)

    def stop(self, main_signal: int, patience: float) -> None:
        began = time.monotonic()
        for index, node in enumerate(self.nodes):
            node.process.send_signal(signal.SIGTERM if index else main_signal)
        while running := [node for node in self.nodes if node.process.poll() is None]:
            for node in running:
                if time.monotonic() - began > (patience if node is self.nodes[0] else GRACE):
                    node.kill()
            self._listen(_POLL)
        for node in self.nodes:
            node.kill()
        while self._listen(0) and time.monotonic() - began < patience:
            pass

    def kill(self) -> None:
        for node in self.nodes:
            node.kill()
        for key in list(self._pipes.get_map().values()):
            self._close(key)

    def error(self) -> IndustryNavError | None:
        main = self.nodes[0]
        was_told = main.process.returncode in (128 + NODE_LOST, -NODE_LOST)
        is_hung = main.process.returncode == -signal.SIGKILL and not main.error
        culprit = self._first if self._first and (was_told or is_hung) else main
        if culprit is main and not main.process.returncode:
            return None
        return culprit.error or NodeDiedError(how_it_ended(culprit.name, culprit.process.returncode))

    def _listen(self, timeout: float) -> bool:
        """Whether anything came."""
        ready = self._pipes.select(timeout)
        for key, _ in ready:
            if not key.data.read(key.fileobj):
                self._close(key)
        return bool(ready)

    def _close(self, key: selectors.SelectorKey) -> None:
        self._pipes.unregister(key.fileobj)
        key.fileobj.close()  # type: ignore[union-attr]
