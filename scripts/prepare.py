"""Sets up what is missing for this checkout, and talks only on stderr. Needs only the standard library.

prepare.py extras [NAME ...]   prints the folder of the virtual environment, with these extras in it
prepare.py run [ARG ...]       becomes `industrynav ARG ...`, with the extras that the arguments call for
"""

from __future__ import annotations

import contextlib
import ctypes.util
import fcntl
import hashlib
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCED_ROS = os.environ.get("ROS_DISTRO", "") if os.environ.get("AMENT_PREFIX_PATH") else ""
# One environment per ROS, so that the wheels' libraries and a sourced ROS's never meet.
VENV = ROOT / (f".venv-{SOURCED_ROS}" if SOURCED_ROS else ".venv")
LOCK = ROOT / "scripts" / ("lock-sourced.txt" if SOURCED_ROS else "lock-wheels.txt")
PYTHONS = ["python3", "/usr/bin/python3", "python3.13", "python3.12", "python3.11", "python3.10"]
CALLS_FOR = {
    "local": r"(?<![\w.-])local:[\w./~]|\Aqa\nfinetune\b",
    "city": r"\Aworld\n(import-osm\b|generate\n(.*\n)*--city\b)",
    "embodied": r"\Aembodied\n(eval|score)\b",
    "serve": r"\Aserve\b",
    "dask": r"""\bengine["']?[\s=:]+["']?dask\b""",
    "video": r"(?m)^--video\b",
}
SDK = "embodiedcity==0.3.0"
# Debian's package, and the programs of which one will do. The tests that need them skip without.
TEST_PROGRAMS = {
    "chromium": ["chromium", "chromium-browser", "google-chrome"],
    "npm": ["npm"],
    "xdotool": ["xdotool"],
    "xvfb": ["Xvfb"],
}


class SetupError(Exception):
    """A step failed. The message says what to do."""


def say(message: str) -> None:
    print(f"industrynav: {message}", file=sys.stderr, flush=True)


def succeeds(command: list) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode == 0


def run(command: list, failure: str) -> None:
    if not succeeds(command):
        raise SetupError(failure)


def works(python: str | Path, code: str) -> bool:
    if not shutil.which(python):
        return False
    return subprocess.run([python, "-c", code], capture_output=True, check=False).returncode == 0


def extras_for(arguments: list[str]) -> set[str]:
    """The extras that a command line, or a settings file that it names, calls for."""
    words = [part for word in arguments for part in re.split(r"(?<=^--config)=", word)]
    files = [words[i] for i in range(1, len(words)) if words[i - 1] == "--config"]
    text = "\n".join([*arguments, *map(settings_text, files)])
    return {extra for extra, pattern in CALLS_FOR.items() if re.search(pattern, text, re.IGNORECASE)}


def settings_text(name: str) -> str:
    """A file without its comments. What is wrong with it is for `industrynav` to say."""
    if not Path(name).is_file() or not os.access(name, os.R_OK):
        return ""
    text = Path(name).read_bytes().replace(b"\0", b"").decode("ascii", "ignore")  # Reads UTF-16 too.
    return re.sub(r"(?m)(^|\s)#.*", "", text)


def base_python() -> str:
    check = "import rclpy" if SOURCED_ROS else "import sys; assert (3, 10) <= sys.version_info[:2] <= (3, 13)"
    for python in PYTHONS:
        if works(python, check):
            return python
    if SOURCED_ROS:
        raise SetupError(
            f"ROS {SOURCED_ROS} is sourced, but no Python on PATH imports its rclpy. "
            "Repair that ROS, or use a shell in which it is not sourced."
        )
    raise SetupError("Python 3.10 to 3.13 is needed, and none is on PATH. Install one, then try again.")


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


def missing_build_tools(python: str) -> list[str]:
    """What making the environment needs, and on wheels what building `tf2_msgs` needs."""
    missing = [] if works(python, "import ensurepip") else ["python3-venv"]
    if sys.platform == "linux" and not SOURCED_ROS:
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


def create_venv(python: str) -> None:
    if not works(python, "import ensurepip"):
        raise SetupError(f"{python} cannot make a virtual environment without them. Start again afterwards.")
    say(f"creating {VENV} with " + (f"the sourced ROS {SOURCED_ROS}" if SOURCED_ROS else "ROS from wheels"))
    options = ["--system-site-packages"] if SOURCED_ROS else []
    options += [] if (VENV / "bin" / "python").exists() else ["--clear"]
    run([python, "-m", "venv", *options, VENV], f"{python} could not create {VENV}; see above.")


def install_extras(extras: set[str]) -> None:
    say(f"installing the locked Python packages for: {', '.join(sorted(extras))}")
    if extras & {"embodied", "local"} and sys.platform == "linux" and not shutil.which("nvidia-smi"):
        say("no GPU found. With PyTorch's CPU index in PIP_EXTRA_INDEX_URL, torch is 3 GB smaller.")
    pip = [VENV / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    names = ",".join(sorted(extras - {"base"}))
    run(
        [*pip, "--constraint", LOCK, "--editable", f"{ROOT}[{names}]" if names else ROOT],
        "pip failed; see above. A first start needs the network.",
    )
    for extra in extras:
        stamp(extra).write_text(recipe())


def install_sdk() -> None:
    """The `embodiedcity` client, which a test drives our server with. It needs NumPy 1, so it lives apart."""
    sdk = VENV / "sdk"
    pip = [sdk / "bin" / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if (sdk / "installed").exists():
        return
    say("installing the embodiedcity client for its test")
    if succeeds([VENV / "bin" / "python", "-m", "venv", "--clear", sdk]) and succeeds([*pip, SDK]):
        (sdk / "installed").touch()


def prepare(extras: set[str]) -> None:
    """What comes after the environment is optional: whatever lacks it says so."""
    prepare_environment(extras)
    if "dev" in extras:
        install_sdk()
    if "serve" in extras:
        succeeds([VENV / "bin" / "industrynav", "serve", "--install-pyodide"])


def prepare_environment(extras: set[str]) -> None:
    wanted = extras | ({"base"} if SOURCED_ROS else {"base", "ros"})
    if is_installed(wanted):
        install_system(missing_at_run_time(extras))
        return
    with exclusive(ROOT / "scripts"):
        python = None if has_pip() else base_python()
        install_system(missing_at_run_time(extras) + (missing_build_tools(python) if python else []))
        if python:
            create_venv(python)
        if not is_installed(wanted):
            install_extras(wanted)


def recipe() -> str:
    """Changes when the environment has to: new dependencies, new versions, or a moved checkout."""
    return hashlib.sha256(bytes(ROOT) + (ROOT / "setup.py").read_bytes() + LOCK.read_bytes()).hexdigest()


def stamp(extra: str) -> Path:
    return VENV / f"installed-{extra}"


def is_installed(extras: set[str]) -> bool:
    return has_pip() and all(path.exists() and path.read_text() == recipe() for path in map(stamp, extras))


def has_pip() -> bool:
    """False for an environment that was left half made, or whose interpreter is gone."""
    return (VENV / "bin" / "python").exists() and (VENV / "bin" / "pip").exists()


@contextlib.contextmanager
def exclusive(folder: Path):
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("waiting for another start to finish setting up")
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def main(mode: str, *arguments: str) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that pip ends with us.
    if mode == "extras":
        prepare(set(arguments))
        print(VENV)
    else:
        prepare(extras_for(list(arguments)))
        os.execv(VENV / "bin" / "industrynav", ["industrynav", *arguments])


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except (SetupError, OSError) as error:
        sys.exit(f"industrynav: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
