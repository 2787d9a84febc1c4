"""Python processes that are forked from one that has done nothing but import.

Importing is most of what a start costs, and a run over ROS starts seven processes. A forked one is its
starter's own child, with its own environment, folder, streams and session. The launch files, and tests that
pass `cold=True`, still start every process as a new interpreter. So do the benchmarks, and all tests with
INDUSTRYNAV_TEST_FORKS=0.
"""

import atexit
import ctypes
import functools
import os
import runpy
import signal
import subprocess
import sys
import threading
import time
import types
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle, send_handle
from pathlib import Path
from typing import NamedTuple

from setproctitle import setproctitle

_TESTS = Path(__file__).parents[1]
_SERVERS_PATH = [str(_TESTS.parent), str(_TESTS)]
_AT_IMPORT = dict(os.environ)
_READ_AT_START = ("PYTHON", "LD_", "LANG", "LC_", "TZ", "OMP_", "OPENBLAS_", "OPENCV_", "RMW_")
_APPLIED_LATER = ("PYTHONPATH", "PYTHONUNBUFFERED", "LD_LIBRARY_PATH")
_LIBRARY_SLOTS = 6
_SERVE = "from support.forked import serve; serve()"
_PR_SET_CHILD_SUBREAPER = 36
_asking = threading.Lock()
_servers = []
"""The connection to this process's server, once it has one."""


class _Request(NamedTuple):
    words: list
    env: dict
    cwd: str
    has_own_session: bool
    forks_too: bool
    is_node: bool


class Forked(subprocess.Popen):
    """`Popen`, which starts a new interpreter only where a fork could not be the same.

    Pass `forks_too` for a process that starts nodes or commands. It then has one more child.
    """

    def __init__(self, words, *, forks_too=False, is_node=False, **options):
        env, cwd = dict(options.get("env") or os.environ), os.path.realpath(options.get("cwd") or ".")
        has_own_session = options.get("start_new_session", False)
        self._request = _Request([*map(str, words)], env, cwd, has_own_session, forks_too, is_node)
        super().__init__(words, **options)

    def _execute_child(self, *arguments):
        if not _can_fork(self._request.words, self._request.env):
            super()._execute_child(*arguments)
            return
        pipes = arguments[10:16]
        stdin, _, _, stdout, _, stderr = pipes
        streams = [own if given == -1 else given for own, given in enumerate((stdin, stdout, stderr))]
        self.pid = _ask(self._request, streams)
        self._child_created = True
        self._close_pipe_fds(*pipes)


def run(words, *, input=None, timeout=None, **options):  # noqa: A002
    """`subprocess.run`, with the output captured as text."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with Forked(words, **pipes | options) as process:
        try:
            output = process.communicate(input, timeout)
        finally:
            process.kill()
    return subprocess.CompletedProcess(words, process.returncode, *output)


def fork_nodes():
    """From now on, the launcher in this process forks its nodes."""
    from industrynav_ros.ros.launching import processes

    start = functools.partial(Forked, is_node=True)
    processes.subprocess = types.SimpleNamespace(**vars(subprocess) | {"Popen": start})


def restore_start_variables():
    """Dask leaves PYTHONHASHSEED set, for one, after which no process could be forked."""
    for name in _changed_start_variables(os.environ):
        if name in _AT_IMPORT:
            os.environ[name] = _AT_IMPORT[name]
        else:
            del os.environ[name]


def _changed_start_variables(env):
    names = {name for name in (*env, *_AT_IMPORT) if name.startswith(_READ_AT_START)} - {*_APPLIED_LATER}
    return [name for name in names if env.get(name) != _AT_IMPORT.get(name)]


def _can_fork(words, env):
    return (
        sys.platform == "linux"
        and _AT_IMPORT.get("INDUSTRYNAV_TEST_FORKS") == "1"
        and words[0] == sys.executable
        and (words[1] in ("-c", "-m") or words[1].endswith(".py"))
        and not _changed_start_variables(env)
        and len(_more_libraries(env)) <= _LIBRARY_SLOTS
    )


def _folders(env, name):
    return [folder for folder in env.get(name, "").split(os.pathsep) if folder]


def _more_libraries(env):
    known = _folders(_AT_IMPORT, "LD_LIBRARY_PATH")
    return [folder for folder in _folders(env, "LD_LIBRARY_PATH") if folder not in known]


def _ask(request, streams):
    """The id of the new process. It is forked twice, and we adopt it as the one in between ends."""
    prctl = ctypes.CDLL(None).prctl
    with _asking:
        if not _servers:
            _servers.append(_start_server())
        (server,) = _servers
        prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        try:
            server.send(request)
            for stream in streams:
                send_handle(server, stream, None)
            return server.recv()
        finally:
            prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def _start_server():
    """The loader reads LD_LIBRARY_PATH once. So it gets descriptors, which a fork points at its folders."""
    ours, theirs = Pipe()
    slots = [os.open(_TESTS, os.O_RDONLY) for _ in range(_LIBRARY_SLOTS)]
    libraries = [*(f"/proc/self/fd/{slot}" for slot in slots), *_folders(_AT_IMPORT, "LD_LIBRARY_PATH")]
    paths = {
        "LD_LIBRARY_PATH": libraries,
        "PYTHONPATH": [*_SERVERS_PATH, *_folders(_AT_IMPORT, "PYTHONPATH")],
    }
    ours.process = subprocess.Popen(
        [sys.executable, "-c", _SERVE, *map(str, [theirs.fileno(), *slots])],
        env=_AT_IMPORT | {name: os.pathsep.join(folders) for name, folders in paths.items()},
        cwd=_TESTS,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        pass_fds=[theirs.fileno(), *slots],
    )
    theirs.close()
    for slot in slots:
        os.close(slot)
    ours.recv()
    return ours


def _next_fork(client):
    """Returns in each new process, with its request and streams. The server ends with its client."""
    while True:
        try:
            request = client.recv()
            streams = [recv_handle(client) for _ in range(3)]
        except (EOFError, OSError):
            os._exit(0)
        if not (between := os.fork()):
            break
        for stream in streams:
            os.close(stream)
        os.waitpid(between, 0)
    between = os.getpid()
    if os.fork():
        os._exit(0)
    while os.getppid() == between:
        time.sleep(0.001)
    if request.has_own_session:
        os.setsid()
    client.send(os.getpid())
    client.close()
    return request, streams


def _become(request, streams, slots):
    """Set up what an interpreter does as it starts."""
    words, env, cwd = request.words, request.env, request.cwd
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    for slot, folder in zip(slots, filter(os.path.isdir, _more_libraries(env)), strict=False):
        os.dup2(opened := os.open(folder, os.O_RDONLY), slot)
        os.close(opened)
    setproctitle(" ".join(words))
    own = ["", *_folders(os.environ, "PYTHONPATH")]
    os.chdir(cwd)
    first = {"-c": "", "-m": cwd}.get(words[1], str(Path(words[1]).parent))
    sys.path[:] = [first, *_folders(env, "PYTHONPATH"), *(path for path in sys.path if path not in own)]
    os.environ.clear()
    os.environ.update(env)
    buffering = 1 if env.get("PYTHONUNBUFFERED") or os.isatty(1) else -1
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", buffering, closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", 1, errors="backslashreplace", closefd=False)
    sys.orig_argv = words
    signal.signal(signal.SIGINT, signal.default_int_handler)


def _run(words):
    if words[1] == "-c":
        sys.argv[:] = ["-c", *words[3:]]
        sys.modules["__main__"] = main = types.ModuleType("__main__")
        exec(words[2], vars(main))
    elif words[1] == "-m":
        sys.argv[1:] = words[3:]
        runpy.run_module(words[2], run_name="__main__", alter_sys=True)
    else:
        sys.argv[1:] = words[2:]
        runpy.run_path(words[1], run_name="__main__")


def _run_and_leave(words):
    """As an interpreter ends, but without freeing its modules, which would copy every shared page."""
    try:
        _run(words)
    except SystemExit as end:
        if isinstance(end.code, int):
            threading._shutdown()
            atexit._run_exitfuncs()
            ctypes.PyDLL(None).exit(end.code)
        raise


def serve():
    from support.preload import preload

    descriptor, *slots = map(int, sys.argv[1:])
    client = Connection(descriptor)
    after_fork = preload()
    fork_nodes()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    client.send("ready")
    request, streams = _next_fork(client)
    while request.forks_too:  # It gets a server below it, since only an ancestor can adopt a process.
        ours, client = Pipe()
        if os.fork():
            client.close()
            _servers.append(ours)
            break
        os.setsid()
        ours.close()
        for stream in streams:
            os.close(stream)
        request, streams = _next_fork(client)
    after_fork()
    _become(request, streams, slots)
    (_run_and_leave if request.is_node else _run)(request.words)
