"""The one OpenGL context of this process."""

import functools
import sys
from collections.abc import Iterator
from typing import Any

import moderngl

from industrynav_ros.core.errors import IndustryNavError

_MAX_DEVICES = 16
_FIX = (
    "On Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 libegl-mesa0 libgl1-mesa-dri. "
    "On Fedora: sudo dnf install mesa-libEGL mesa-libGL mesa-dri-drivers. No GPU or display is needed."
    if sys.platform == "linux"
    else "Install or update the graphics driver."
)


@functools.cache
def context() -> moderngl.Context:
    """OpenGL 3.3 on the first device that works. Use it from one thread."""
    causes = []
    for options in _candidates():
        try:
            return moderngl.create_context(require=330, standalone=True, **options)
        except Exception as error:  # glcontext raises the bare class.
            causes.append(str(error).strip())
    raise IndustryNavError(f"Cannot start OpenGL 3.3, which the simulator draws with ({causes[0]}). {_FIX}")


def renderer_name() -> str:
    """The device and its driver. Equal names give equal pixels."""
    info = context().info
    return f"{info['GL_RENDERER']}, OpenGL {info['GL_VERSION']}"


def _candidates() -> Iterator[dict[str, Any]]:
    """EGL lists GPUs before Mesa's software device, so the first that works is the fastest."""
    if sys.platform != "linux":
        yield {}
        return
    for index in range(_MAX_DEVICES):
        # The names without a version exist only where development packages are installed.
        yield {"backend": "egl", "device_index": index, "libgl": "libGL.so.1", "libegl": "libEGL.so.1"}
