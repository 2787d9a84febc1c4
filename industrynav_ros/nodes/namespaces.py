"""Keeping two runs on one machine from hearing each other."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from industrynav_ros.core.errors import InputError

_MAX_DOMAIN = 232


class _TakenError(InputError):
    pass


def domain_id() -> int:
    text = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not text.isdecimal() or int(text) > _MAX_DOMAIN:
        raise InputError(
            f"ROS_DOMAIN_ID is {text!r}. Set it to a number from 0 to {_MAX_DOMAIN}, or unset it."
        )
    return int(text)


@contextmanager
def claimed(wanted: str, insist: bool) -> Iterator[str]:
    """Hold `wanted` in this ROS domain. If another run has it, refuse or take the next free one inside it."""
    base = wanted.strip("/")
    for number in count(1):
        name = "/" + (base if number == 1 else f"{base}/run{number}".lstrip("/"))
        lock = FileLock(_lock_path(name), timeout=0, mode=0o666)
        try:
            lock.acquire()
        except (Timeout, PermissionError):
            if insist or number > 1000:
                raise _TakenError(
                    f"Another run is using the namespace {name}. Choose another --namespace."
                ) from None
            continue
        try:
            yield name
        finally:
            lock.release()
        return


@contextmanager
def claimed_robot(namespace: str, cmd_vel: str) -> Iterator[str]:
    """Its velocity topic is held too, since a driver file may name one outside the namespace."""
    with ExitStack() as claims:
        try:
            claims.enter_context(claimed(cmd_vel, insist=True))
        except _TakenError:
            raise InputError(f"Another `industrynav robot` drives {cmd_vel}. End it first.") from None
        try:
            name = claims.enter_context(claimed(namespace, insist=True))
        except _TakenError:
            raise InputError(
                f"Another run is using the namespace /{namespace.strip('/')}. End it first. An `eval` that "
                "starts after `robot` takes another namespace by itself."
            ) from None
        yield name


def _lock_path(namespace: str) -> Path:
    # Not under TMPDIR, which two runs may set differently.
    folder = "/tmp" if os.access("/tmp", os.W_OK) else tempfile.gettempdir()
    return Path(folder) / f"industrynav-domain{domain_id()}{namespace.replace('/', '.')}.lock"
