"""The `industrynav` command, forked from a process that has done nothing but import.

Importing is most of what a start costs. The manual's commands, and tests that pass `cold=True`, still start a
new interpreter.
"""

import gc
import multiprocessing
import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

_OURS = (
    *(
        "cli.main",
        "cli.results",
        "api.evaluation",
        "api.robot",
        "api.live",
        "navigation.results",
    ),
    *(
        "models.remote",
        "ros.launching.layouts",
        "ros.launching.runs",
        "navigation.report.commands",
        "navigation.report.trajectory",
        "navigation.local",
    ),
)
_THEIRS = ("openai.resources.chat", "scipy.sparse.csgraph", "pytest")
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload([*(f"industrynav_ros.{name}" for name in _OURS), *_THEIRS])
# Starting one process reads the status of all, which can be read only once.
_statuses = threading.Lock()


class Forked:
    """As much of `subprocess.Popen` as tests use, with text pipes and a session of its own."""

    def __init__(self, words, env, cwd=None):
        self.args = words
        readers, writers = zip(*(_FORKS.Pipe(duplex=False) for _ in range(2)), strict=True)
        self._process = _FORKS.Process(target=_run, args=(words, dict(env), cwd, writers))
        with _statuses:
            self._process.start()
        self.pid = self._process.pid
        self.stdout, self.stderr = (open(os.dup(end.fileno())) for end in readers)  # noqa: PTH123, SIM115
        for end in (*readers, *writers):
            end.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.wait()
        self.stdout.close()
        self.stderr.close()

    def poll(self):
        with _statuses:
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if not multiprocessing.connection.wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def communicate(self, timeout):
        pool = ThreadPoolExecutor(2)
        texts = [pool.submit(pipe.read) for pipe in (self.stdout, self.stderr)]
        pool.shutdown(wait=False)
        self.wait(timeout)
        return tuple(text.result(timeout) for text in texts)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _run(words, variables, cwd, pipes):
    from industrynav_ros.__main__ import main

    gc.freeze()  # A collection would copy every page that is shared with the server.
    os.setsid()
    os.chdir(cwd or ".")
    os.environ.clear()
    os.environ.update(variables)
    for number, pipe in enumerate(pipes, 1):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    sys.path[:0] = variables["PYTHONPATH"].split(os.pathsep)
    sys.argv[1:] = words
    main()
