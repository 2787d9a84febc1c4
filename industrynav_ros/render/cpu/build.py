"""Compiling the rasteriser for this processor, once, into the user's cache."""

import ctypes
import functools
import hashlib
import os
import platform
import shlex
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import cv2

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.resources import cache_dir
from industrynav_ros.render import air, figures
from industrynav_ros.render.drawing import TEXTURE_BITS
from industrynav_ros.render.light import bake
from industrynav_ros.render.viewpoint import NEAR

NAME = "industrynav_ros rasteriser 1"
"""Raise its number with any change that alters a pixel: runs record it."""

INSTRUCTIONS = {
    "AVX512-SKX": ("-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl"),
    "AVX2": ("-mavx2",),
}
"""By OpenCV's name for each set, the fastest first. All give the same pixels."""

_SOURCES = Path(__file__).parent
# A fused multiply and add rounds differently, which would open cracks and tie pixels to the processor.
_FLAGS = ("-std=c++17", "-O3", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno")
_CONSTANTS = {
    "NEAR": NEAR,
    "TEXTURE_BITS": TEXTURE_BITS,
    **{name: getattr(bake, name) for name in ("BRIGHTEST", "GAMMA", "FOOT_SHADE", "FOOT_HEIGHT")},
    **{name: getattr(figures, name) for name in ("SHADOW_BLUR", "SHADOW_DEPTH", "SHADOW_LIFT")},
    **{name: getattr(air, name) for name in ("HORIZON", "ZENITH", "HAZE")},
}
_OPENCV_FEATURES = 512


def supported() -> list[str]:
    """Which of INSTRUCTIONS this processor has."""
    has = {cv2.getHardwareFeatureName(n) for n in range(_OPENCV_FEATURES) if cv2.checkHardwareSupport(n)}
    return [name for name in INSTRUCTIONS if name in has]


@functools.cache
def rasteriser() -> ctypes.CDLL:
    return load(next((INSTRUCTIONS[name] for name in supported()), ()))


def load(instructions: tuple[str, ...]) -> ctypes.CDLL:
    """A library that is missing or damaged is built. One that cannot be kept still serves this process."""
    flags = [*_FLAGS, *instructions, *(f"-D{k}={str(v).strip('()')}" for k, v in _CONSTANTS.items())]
    kept = cache_dir() / "rasteriser" / f"{_digest(flags)}.so"
    with suppress(OSError):
        return _opened(kept)
    try:
        with _scratch(kept.parent) as folder:
            built = _compile(flags, Path(folder) / kept.name)
            library = _opened(built)
            with suppress(OSError):
                built.replace(kept)
            return library
    except (OSError, subprocess.CalledProcessError) as error:
        cause = str(getattr(error, "stderr", None) or error).strip().partition("\n")[0]
        raise IndustryNavError(
            f"Cannot build the rasteriser ({cause}). It needs a C++ compiler: sudo apt-get install g++."
        ) from None


def _digest(flags: list[str]) -> str:
    """Machines of different kinds may share one home folder."""
    sources = [path.read_bytes() for path in sorted(_SOURCES.glob("*.?pp"))]
    return hashlib.sha256(
        repr((flags, platform.machine(), platform.libc_ver(), sources)).encode()
    ).hexdigest()[:16]


def _scratch(folder: Path) -> "tempfile.TemporaryDirectory[str]":
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(dir=folder)
    return tempfile.TemporaryDirectory()


def _compile(flags: list[str], out: Path) -> Path:
    compiler = shlex.split(os.environ.get("CXX") or "c++")
    command = [*compiler, *flags, str(_SOURCES / "draw.cpp"), "-o", str(out)]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=True)
    return out


def _opened(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.draw.argtypes, library.draw.restype = (ctypes.c_void_p, ctypes.c_void_p), ctypes.c_bool
    return library
