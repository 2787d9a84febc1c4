"""The system's packages: which are missing, and how they get installed."""

from __future__ import annotations

import ctypes.util
import os
import shutil
import sys
from pathlib import Path

from steps import say, succeeds, works

# Debian's package, and the programs of which one will do. The tests that need them skip without.
TEST_PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "npm": ["npm"],
    "xdotool": ["xdotool"],
    "xvfb": ["Xvfb"],
}


def missing_at_run_time(extras: set[str]) -> list[str]:
    if sys.platform != "linux":
        return []
    has_opengl = all(map(ctypes.util.find_library, ["EGL", "GL"]))
    missing = [] if has_opengl else ["libegl1", "libgl1", "libgl1-mesa-dri"]
    missing += [] if shutil.which("c++") else ["g++"]
    if "embodied" in extras and not Path("/usr/share/wordnet/index.noun").exists():
        missing.append("wordnet-base")
    if "dev" in extras:
        missing += [package for package, names in TEST_PROGRAMS.items() if not any(map(shutil.which, names))]
    return missing


def missing_build_tools(python: str, on_wheels: bool) -> list[str]:
    """What making the environment needs, and on wheels what building `tf2_msgs` needs."""
    missing = [] if works(python, "import ensurepip") else ["python3-venv"]
    if sys.platform == "linux" and on_wheels:
        headers = "import sysconfig; open(sysconfig.get_path('include') + '/Python.h')"
        missing += [] if shutil.which("make") else ["make"]
        missing += [] if works(python, headers) else ["python3-dev"]
    return missing


def install_system(packages: list[str]) -> None:
    """Install as root; otherwise name the command and go on, since much works without them."""
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        say(f"install your system's equivalents of these Debian packages: {names}")
    elif os.geteuid() != 0 or not apt_install(names):
        say(f"system packages are missing. Run: sudo apt-get install --no-install-recommends {names}")


def apt_install(names: str) -> bool:
    say(f"installing {names}")
    apt = "DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300"
    return succeeds(["sh", "-c", f"{apt} update; {apt} install --no-install-recommends {names} >/dev/null"])
