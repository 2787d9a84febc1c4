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

from industrynav_ros.core.camera import MAX_DEPTH
from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import write_atomically
from industrynav_ros.core.resources import cache_dir
from industrynav_ros.render import drawing
from industrynav_ros.render.cpu.tables import FrameTable, SceneTables
from industrynav_ros.render.drawing import MOST_TAPS, TEXTURE_BITS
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
_FLAGS = ("-std=c++17", "-O3", "-shared", "-fPIC", "-ffp-contract=off", "-fno-math-errno", "-fwrapv")
_CONSTANTS = {
    "NEAR": NEAR,
    "MAX_DEPTH": MAX_DEPTH,
    "TEXTURE_BITS": TEXTURE_BITS,
    "MOST_TAPS": MOST_TAPS,
    **{name: getattr(bake, name) for name in ("BRIGHTEST", "GAMMA", "FOOT_SHADE", "FOOT_HEIGHT")},
    **{name: getattr(drawing, name) for name in ("SHADOW_BLUR", "SHADOW_DEPTH", "SHADOW_LIFT")},
    **{name: getattr(drawing, name) for name in ("HORIZON", "ZENITH", "HAZE")},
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
    sources = [path.read_bytes() for path in sorted(_SOURCES.glob("*.?pp"))]
    # Machines of different kinds may share one home folder.
    key = _digest(repr((flags, platform.machine(), platform.libc_ver(), sources)).encode())
    folder = cache_dir() / "rasteriser"
    try:
        return _cached(folder, key) or _built(flags, folder, key)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise IndustryNavError(
            f"Cannot build the rasteriser ({_cause(error)}). "
            "It needs a C++ compiler: sudo apt-get install g++."
        ) from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _cached(folder: Path, key: str) -> ctypes.CDLL | None:
    """A file's name holds its checksum, because opening a library that was cut short ends the process."""
    with suppress(OSError):
        for path in folder.glob(f"{key}-*.so"):
            if path.stem.endswith(_digest(path.read_bytes())):
                return _opened(path)
    return None


def _built(flags: list[str], folder: Path, key: str) -> ctypes.CDLL:
    """Either the cache or the temporary folder may be on a disk from which nothing can be run."""
    with tempfile.TemporaryDirectory() as scratch:
        fresh, compiler = Path(scratch) / "rasteriser.so", shlex.split(os.environ.get("CXX") or "c++")
        command = [*compiler, *flags, str(_SOURCES / "draw.cpp"), "-o", str(fresh)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=True)
        content = fresh.read_bytes()
        with suppress(IndustryNavError):
            write_atomically(folder / f"{key}-{_digest(content)}.so", content)
        return _cached(folder, key) or _opened(fresh)


def _cause(error: Exception) -> str:
    """A compiler starts with where it was, and only then says what was wrong."""
    if not isinstance(error, subprocess.CalledProcessError):
        return str(error)
    lines = error.stderr.strip().splitlines() or [f"{error.cmd[0]} ended with status {error.returncode}"]
    return str(next((line for line in lines if "error" in line), lines[0]))


def _opened(path: Path) -> ctypes.CDLL:
    library = ctypes.CDLL(str(path))
    library.draw.argtypes = ctypes.POINTER(SceneTables), ctypes.POINTER(FrameTable)
    library.draw.restype = ctypes.c_bool
    return library
