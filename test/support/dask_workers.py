"""The workers of a local Dask cluster, forked as support/forked.py forks nodes.

Only their imports are spared: `multiprocessing` prepares each as one that it has spawned.
"""

import fcntl
import os
import socket
import threading
from multiprocessing import util
from pathlib import Path

from support.forked import Forked

_spawn = util.spawnv_passfds


def fork_dask_workers():
    util.spawnv_passfds = _start


def _start(path, words, descriptors):
    """The id of the new process, which gets these descriptors through its standard input."""
    is_for_dask = threading.current_thread().name.startswith("AsyncProcess")
    if not (is_for_dask and words[-1] == "--multiprocessing-fork"):
        return _spawn(path, words, descriptors)
    *interpreter, program, flag = map(os.fsdecode, words)
    receive = f"from support.dask_workers import receive; receive({list(descriptors)})"
    # Dask gives its workers one seed. Forks have one anyway.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONHASHSEED"}
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(Path(__file__).parents[1])]))
    ours, theirs = socket.socketpair()
    with ours, theirs:
        socket.send_fds(ours, [b"."], descriptors)
        worker = Forked([*interpreter, f"{receive}; {program}", flag], stdin=theirs, env=env, is_node=True)
    worker.returncode = 0  # So that it is left to `multiprocessing` to wait for it.
    return worker.pid


def receive(numbers):
    """Put each descriptor under the number that it has in the parent."""
    with socket.socket(fileno=os.dup(0)) as parent:
        received = socket.recv_fds(parent, 1, len(numbers))[1]
    out_of_the_way = [fcntl.fcntl(one, fcntl.F_DUPFD, max(numbers) + 1) for one in received]
    for one in received:
        os.close(one)
    for one, number in zip(out_of_the_way, numbers, strict=True):
        os.dup2(one, number)
        os.close(one)
