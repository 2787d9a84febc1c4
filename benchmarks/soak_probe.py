"""What soak.py can learn only inside the process that draws, which over ROS is sim_node's."""

import ctypes
import os
import threading
from multiprocessing.connection import Client, Listener
from typing import Any

ADDRESS, SABOTAGE = "SOAK_PROBE", "SOAK_SABOTAGE"
KINDS = ("Buffer", "Texture", "Framebuffer", "Renderbuffer", "VertexArray", "Program", "Shader")
GAP = 20_000
"""Drivers number objects from 1, and some never use a number again. So many unused ones end the search."""


def settle() -> int | None:
    """Returns the number of OpenGL objects, if OpenGL draws.

    First malloc gives back what is free. Loading a world leaves up to 25 MB of that, which would hide a leak.
    """
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    return gl_objects() if os.environ.get("INDUSTRYNAV_RENDERER", "").lower() == "opengl" else None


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


def settle_sim_node() -> Any:
    with Client(os.environ[ADDRESS]) as connection:
        count = connection.recv()
        connection.poll(None)  # Until it has closed its end, which would count as an open file.
    return count


def serve() -> None:
    """In sim_node's process: start a thread that answers `settle_sim_node`."""

    def answer(listener: Listener) -> None:
        while True:
            with listener.accept() as connection:
                connection.send(settle())

    threading.Thread(target=answer, args=(Listener(os.environ[ADDRESS]),), daemon=True).start()
