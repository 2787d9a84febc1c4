"""Installs Gazebo from conda-forge into the user's cache, and runs it headless and on loopback."""

import os
import shutil
import signal
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from industrynav_ros.core.resources import cache_dir

PACKAGES = (
    "gz-sim=10.1",
    "gz-transport-python",
    "gz-msgs-python",
    "gz-math-python",
    "sdformat-python",
    "python=3.11",
)
_PATIENCE = 10


class Gazebo:
    """One partition of Gazebo's transport. Its programs hear each other, and no other Gazebo."""

    def __init__(self, models: Sequence[Path] = ()) -> None:
        """`models` are the folders in which `model://` is looked up."""
        self.prefix = _installed()
        (home := self.prefix / "home").mkdir(exist_ok=True)
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("GZ_", "PYTHON", "DISPLAY", "LD_"))
        }
        self.environment = inherited | {
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(home),  # It writes logs and settings there.
            "CONDA_PREFIX": str(self.prefix),
            "OGRE2_RESOURCE_PATH": str(self.prefix / "lib" / "OGRE-Next"),
            "GZ_IP": "127.0.0.1",
            "GZ_PARTITION": f"industrynav-{uuid.uuid4().hex}",
            "GZ_TRANSPORT_IMPLEMENTATION": "zeromq",  # Zenoh would not heed GZ_IP.
            "GZ_SIM_RESOURCE_PATH": os.pathsep.join(str(folder.absolute()) for folder in models),
        }

    def run(self, *words: object, timeout: float = 600) -> subprocess.CompletedProcess[str]:
        """Run `gz`, or the `python` that has `gz.transport` and `gz.msgs`. Its errors are in `stdout` too."""
        command = [str(word) for word in words]
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(
            command, env=self.environment, text=True, timeout=timeout, check=False, **output
        )

    def run_beside(self, server: subprocess.Popen[bytes], *words: object) -> int:
        """Run a client to its end and give its exit status, but stop it if the server has stopped."""
        with subprocess.Popen([str(word) for word in words], env=self.environment) as client:
            try:
                while client.poll() is None and server.poll() is None:
                    time.sleep(0.1)
            finally:
                client.kill()
        return client.returncode

    def is_valid(self, world: Path) -> bool:
        checked = self.run("gz", "sdf", "-k", world)
        return checked.returncode == 0 and checked.stdout.strip().endswith("Valid.")

    @contextmanager
    def serving(self, world: Path, log: Path, paused: bool = False) -> Iterator[subprocess.Popen[bytes]]:
        """Simulate a world until the block ends. Gazebo's messages go to `log`."""
        command = ["gz", "sim", "-s", "--headless-rendering", "-v", "2", *["-r"] * (not paused), str(world)]
        with log.open("wb") as file:
            options = {"stdout": file, "stderr": file, "start_new_session": True}
            server = subprocess.Popen(command, env=self.environment, **options)
        try:
            yield server
        finally:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(server.pid, signal.SIGINT)
                server.wait(_PATIENCE)
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            server.wait()


def _installed() -> Path:
    prefix = cache_dir() / "gazebo"
    receipt, wanted = prefix / "packages.txt", " ".join(PACKAGES)
    if receipt.is_file() and receipt.read_text() == wanted:
        return prefix
    if not (conda := shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")):
        sys.exit("Gazebo comes from conda-forge. Install micromamba, and run this again.")
    print(f"Installing Gazebo into {prefix}. It takes over 3 GB.", file=sys.stderr)
    verb = "install" if (prefix / "conda-meta").is_dir() else "create"
    command = [
        conda,
        verb,
        "-y",
        "-q",
        "-p",
        str(prefix),
        "--override-channels",
        "-c",
        "conda-forge",
        *PACKAGES,
    ]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        sys.exit("Cannot install Gazebo. Fix what is reported above, and run this again.")
    receipt.write_text(wanted)
    return prefix
