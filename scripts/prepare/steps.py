"""Running the programs that set things up."""

from __future__ import annotations

import shutil
import subprocess
import sys
from pathlib import Path


class SetupError(Exception):
    """A step failed. The message says what to do."""


def say(message: str) -> None:
    print(f"industrynav: {message}", file=sys.stderr, flush=True)


def succeeds(command: list[str | Path]) -> bool:
    return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode == 0


def run(command: list[str | Path], failure: str) -> None:
    if not succeeds(command):
        raise SetupError(failure)


def works(python: str | Path, code: str) -> bool:
    if not shutil.which(python):
        return False
    return subprocess.run([python, "-c", code], capture_output=True, check=False).returncode == 0
