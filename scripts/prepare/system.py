"""The system's packages: which are missing, and how they get installed."""

from __future__ import annotations

import ctypes.util
import os
import shutil
import sys
from pathlib import Path

from steps import SetupError, say, succeeds, works

# Debian's package, and the programs of which one will do. The tests that need them skip without.
TEST_PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "npm": ["npm"],
    "xdotool": ["xdotool"],
    "xvfb": ["Xvfb"],
}
# Debian's package, and its library. SUMO's wheel links to these and to OpenGL, though it opens no window.
SUMO_LIBRARIES = {"libatomic1": "atomic", "libxext6": "Xext", "libxrender1": "Xrender"}


def missing_packages(extras: set[str], python: str) -> list[str]:
    """What `extras` lack here. `ros` stands for the wheels, on which `python` builds `tf2_msgs`."""
    if sys.platform != "linux":
        return []
    missing = [] if has_libraries("EGL", "GL") else ["libegl1", "libgl1", "libgl1-mesa-dri"]
    missing += [] if shutil.which("c++") else ["g++"]
    if "ros" in extras:
        headers = "import sysconfig; open(sysconfig.get_path('include') + '/Python.h')"
        missing += [] if shutil.which("make") else ["make"]
        missing += [] if works(python, headers) else ["python3-dev"]
    if "city" in extras:
        missing += [package for package, name in SUMO_LIBRARIES.items() if not has_libraries(name)]
    if "embodied" in extras and not Path("/usr/share/wordnet/index.noun").exists():
        missing.append("wordnet-base")
    if "dev" in extras:
        missing += [package for package, names in TEST_PROGRAMS.items() if not any(map(shutil.which, names))]
    return missing


def has_libraries(*names: str) -> bool:
    return all(map(ctypes.util.find_library, names))


def install_system(packages: list[str], for_tests: bool) -> None:
    """Install as root; otherwise name the command. Go on, since much works, unless tests would fail."""
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"install your system's equivalents of these Debian packages: {names}")
    elif os.geteuid() != 0 or not apt_install(names):
        advice = f"system packages are missing. Run: sudo apt-get install --no-install-recommends {names}"
        if for_tests and set(packages) - {*TEST_PROGRAMS, "wordnet-base"}:
            raise SetupError(advice)
        say(advice)


def apt_install(names: str) -> bool:
    say(f"installing {names}")
    apt = "DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300"
    return succeeds(["sh", "-c", f"{apt} update; {apt} install --no-install-recommends {names} >/dev/null"])
