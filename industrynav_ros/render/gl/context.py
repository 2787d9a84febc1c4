"""The one OpenGL context of this process."""

import ctypes
import functools
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import moderngl

from industrynav_ros.core.errors import IndustryNavError

_DEVICES_TRIED = 16
_LIBGL = "libGL.so.1"
_FIX = (
    "On Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri. "
    "On Fedora: sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers. No GPU or display is needed."
)
_lock = threading.Lock()


@contextmanager
def opengl() -> Iterator[moderngl.Context]:
    """Make the context current for a while. All OpenGL calls belong inside, and these blocks do not nest.

    Holding it no longer than that lets any thread draw, and lets another library have a context too.
    """
    with _lock:
        gl, owner = _start()
        if owner != os.getpid():
            raise IndustryNavError(
                "This process was forked after OpenGL had started, so drawing would hang. "
                "Start worker processes with the 'spawn' or 'forkserver' method."
            )
        with gl:
            yield gl


def driver_name() -> str:
    with opengl() as gl:
        return f"{gl.info['GL_RENDERER']}, OpenGL {gl.info['GL_VERSION']}"


def flush() -> None:
    """Have llvmpipe's threads start on what is queued. moderngl only offers to wait for them."""
    _library().glFlush()


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(_LIBGL)


@functools.cache
def _start() -> tuple[moderngl.Context, int]:
    """EGL lists GPUs before Mesa's software device, so the first that works is the fastest."""
    causes = []
    for index in range(_DEVICES_TRIED):
        # The names without a version exist only where development packages are installed.
        options: dict[str, Any] = {
            "backend": "egl",
            "device_index": index,
            "libgl": _LIBGL,
            "libegl": "libEGL.so.1",
        }
        try:
            return moderngl.create_context(require=330, standalone=True, **options), os.getpid()
        except Exception as error:  # glcontext raises the bare class.
            causes.append(str(error).strip())
    raise IndustryNavError(f"Cannot start OpenGL 3.3 ({causes[0]}). {_FIX}")
