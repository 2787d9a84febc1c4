"""One node in a process of its own, which has ROS's environment and leaves when its parent does."""

import logging
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.nodes.crew import GRACE

log = logging.getLogger(__name__)


class Solo:
    """Calls `run(port, *arguments)` of the module `name` in this package."""

    def __init__(self, name: str, namespace: str, environment: dict[str, str], *arguments: Any) -> None:
        self._name = name
        self._error: IndustryNavError | None = None
        self._ready = threading.Event()
        self._connection, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "industrynav_ros.nodes.solo_main", name, str(theirs.fileno())],
                env=environment,
                cwd=Path(__file__).parents[2],  # `-m` imports from here first, and nothing of the user's.
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=2,
                start_new_session=True,
            )
        self._connection.send((Path.cwd(), namespace, arguments))
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def wait_until_ready(self) -> None:
        """Raises if it failed before that."""
        while not self._ready.wait(0.05):
            if self._process.poll() is not None:
                self.wait()
                return

    def wait(self) -> None:
        """Until it is done. Raises if it failed."""
        status = self._process.wait()
        self._listener.join(GRACE)
        if status:
            how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with {status}"
            raise self._error or IndustryNavError(f"{self._name} {how}.")

    def close(self) -> None:
        self._process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE)
        with suppress(ProcessLookupError, PermissionError):  # The whole group, which may hold RViz.
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def _listen(self) -> None:
        with self._connection, suppress(EOFError, OSError):
            while True:
                match self._connection.recv():
                    case (level, text):
                        log.log(level, "%s", text)
                    case IndustryNavError() as error:
                        self._error = error
                    case _:
                        self._ready.set()
