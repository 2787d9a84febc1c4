"""What soak.py can learn only inside a process: what it holds, and the controller's ticks.

Each node gets a thread that answers on a socket, which is named by its process id.
"""

import ctypes
import os
import sys
import tempfile
import threading
import time
from multiprocessing.connection import Client, Listener
from pathlib import Path
from typing import Any

import psutil

FOLDER, SABOTAGE = "SOAK_PROBES", "SOAK_SABOTAGE"
IN_EACH_NODE = "import soak_probe; soak_probe.serve(); "
KINDS = ("Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program", "Shader")
GAP = 20_000
"""Drivers number objects from 1, and some never use a number again. So many unused ones end the search."""
_ticks: list[tuple[float, bool]] = []
"""Each one's milliseconds, and whether it stopped the robot for a stale sensor."""
_hoard: list[object] = []


def held() -> dict[str, float]:
    """What this process holds, with its OpenGL objects if OpenGL draws.

    First malloc gives back what is free. Loading a world leaves up to 25 MB of that, which would hide a leak.
    Memory is without files and DDS's shared segments, whose pages count only once they have been touched.
    The rasteriser's threads are left out: their pool has a limit, but fills only by chance.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    memory = (process := psutil.Process()).memory_info()
    pooled = sum(thread.name.startswith("rasteriser") for thread in threading.enumerate())
    counts = {
        "memory_mb": round((memory.rss - memory.shared) / 2**20, 1),
        "files": process.num_fds(),
        "threads": process.num_threads() - pooled,
    }
    is_opengl = os.environ.get("INDUSTRYNAV_RENDERER", "").lower() == "opengl"
    if is_opengl and "industrynav_ros.render.gl.context" in sys.modules:
        counts["gl_objects"] = gl_objects()
    return counts


def gl_objects() -> int:
    """As the driver counts them, whatever our own books say."""
    from industrynav_ros.render.gl.context import opengl

    library, total = ctypes.CDLL("libGL.so.1"), 0
    with opengl() as gl:
        if os.environ.get(SABOTAGE):
            gl.buffer(reserve=4)
        for kind in KINDS:
            exists, name, last = getattr(library, f"glIs{kind}"), 0, 0
            exists.restype = ctypes.c_bool
            while (name := name + 1) < last + GAP:
                if exists(name):
                    total, last = total + 1, name
    return total


def leak() -> None:
    """Memory, a file and a thread, to see that each is noticed."""
    _hoard.append((Path(__file__).open(), b"x" * 1_000_000))  # noqa: SIM115
    threading.Thread(target=threading.Event().wait, daemon=True).start()


def _time_ticks() -> None:
    """From now on, if this process has a controller. It is CPU time, so that a busy machine adds little."""
    module = sys.modules.get("industrynav_ros.control.controller")
    if not hasattr(module, "Controller") or hasattr(step := module.Controller.step, "is_timed"):
        return

    def timed(controller: Any, now: float) -> Any:
        began = time.thread_time()
        is_delayed = bool(_hoard) and len(_ticks) == 1  # After a leak, one tick finds every reading old.
        velocity = step(controller, now + is_delayed)
        wasted_until = time.thread_time() + 0.0002 * len(_hoard)
        while time.thread_time() < wasted_until:
            pass
        if controller.path:  # A robot that waits for a goal has nothing to work out.
            _ticks.append((1000 * (time.thread_time() - began), "stale" in (controller.stop or "")))
        return velocity

    timed.is_timed = True
    module.Controller.step = timed


def ask(pid: int) -> dict[str, Any]:
    """What a process holds, and its ticks since it was last asked. Empty if it has no probe."""
    if not (address := Path(os.environ[FOLDER], str(pid))).exists():
        return {}
    with Client(str(address)) as connection:
        return connection.recv()


def serve(leaks: bool = False) -> None:
    """Start the thread that answers `ask`. With `leaks`, a sabotaged process leaks at each question."""

    def answer(listener: Listener) -> None:
        while True:
            with listener.accept() as connection:
                _time_ticks()
                if leaks and os.environ.get(SABOTAGE):
                    leak()
                    Path(tempfile.gettempdir(), f"litter-{os.getpid()}-{len(_hoard)}").write_bytes(
                        bytes(500_000)
                    )
                ticks = _ticks[:]
                del _ticks[: len(ticks)]
                connection.send(held() | {"ticks": ticks})

    listener = Listener(str(Path(os.environ[FOLDER], str(os.getpid()))))
    threading.Thread(target=answer, args=(listener,), daemon=True).start()


def command() -> None:
    """The `industrynav` command, with a probe in its own process and in each of its nodes."""
    from industrynav_ros.__main__ import main
    from industrynav_ros.ros.launching import processes

    processes._PROGRAM = IN_EACH_NODE.replace("serve()", "serve(leaks=True)") + processes._PROGRAM
    serve(leaks=True)
    main()
