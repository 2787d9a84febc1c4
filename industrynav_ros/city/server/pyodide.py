"""Pyodide, the Python that runs in a visitor's browser. It is installed once, into the cache."""

import base64
import hashlib
import io
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from industrynav_ros.core.errors import IndustryNavError
from industrynav_ros.core.files import read_bytes, write_atomically
from industrynav_ros.core.resources import cache_dir

VERSION = "314.0.8"
SHA512 = "74Wq1kXOC+CCEzAfxuRAO701nAcCMLjf8NrwvWpu8S41dVMXwXmLQ05dYB+F4e46AdnGo0oq7YHSVUpHsoarLQ=="
"""Of the npm package, as its `dist.integrity` states it."""
FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
_ARCHIVE = f"pyodide-{VERSION}.tgz"


def folder() -> Path:
    return cache_dir() / f"pyodide-{VERSION}"


def is_installed() -> bool:
    return all((folder() / name).is_file() for name in FILES)


def install() -> Path:
    """Install from an archive that was put into the cache by hand, or else through npm."""
    given = cache_dir() / _ARCHIVE
    archive, source = (read_bytes(given), str(given)) if given.is_file() else (_fetch(), "What npm fetched")
    if base64.b64encode(hashlib.sha512(archive).digest()).decode() != SHA512:
        raise IndustryNavError(f"{source} is not Pyodide {VERSION}: its hash differs. Nothing was installed.")
    with tarfile.open(fileobj=io.BytesIO(archive)) as package:
        for name in FILES:
            member = package.extractfile(f"package/{name}")
            assert member
            write_atomically(folder() / name, member.read())
    return folder()


def _fetch() -> bytes:
    by_hand = f"Or run `npm pack pyodide@{VERSION}` on any machine, and put {_ARCHIVE} into {cache_dir()}."
    if not (npm := shutil.which("npm")):
        raise IndustryNavError(f"Pyodide is fetched with npm, which is missing. Install it. {by_hand}")
    with tempfile.TemporaryDirectory() as scratch:
        command = [npm, "pack", "--ignore-scripts", "--loglevel=error", f"pyodide@{VERSION}"]
        done = subprocess.run(
            command, cwd=scratch, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False
        )
        if done.returncode or not Path(scratch, _ARCHIVE).is_file():
            raise IndustryNavError(f"npm could not fetch Pyodide. Fix what it reports above. {by_hand}")
        return Path(scratch, _ARCHIVE).read_bytes()
