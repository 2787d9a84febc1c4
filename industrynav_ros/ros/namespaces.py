"""Locks on namespaces and topics, so that two runs on a machine share neither topics nor a base."""

import errno
import hashlib
import json
import logging
import os
import re
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from weakref import WeakSet

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.robot.drivers import resolve
from industrynav_ros.ros.ros2_launch.command_line import REMAPS

MAX_DOMAIN = 232
log = logging.getLogger(__name__)
_held: WeakSet[socket.socket] = WeakSet()


def domain_id() -> int:
    text = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not re.fullmatch("[0-9]{1,9}", text) or int(text) > MAX_DOMAIN:
        raise InputError(
            f"ROS_DOMAIN_ID is {text!r:.40}. Set it to a number from 0 to {MAX_DOMAIN}, or unset it."
        )
    return int(text)


def absolute(name: str | None) -> str:
    return "/" + (name or "").strip("/")


def remappings() -> list[tuple[str, str]]:
    """Those of the launch file that includes ours, for every node."""
    return [(old, new) for old, new in json.loads(os.environ.get(REMAPS, "[]"))]


def remapped(namespace: str | None, topic: str) -> str:
    """The full name that a node in this namespace uses for a topic. The first rule that fits counts."""
    full = resolve(namespace, topic)
    return next(
        (resolve(namespace, new) for old, new in remappings() if resolve(namespace, old) == full), full
    )


@contextmanager
def held_name(name: str, refusal: str) -> Iterator[None]:
    """Hold a namespace or a topic in this ROS domain, or raise `refusal` if another run has it."""
    with ExitStack() as stack:
        if not _hold(name, stack):
            raise InputError(refusal)
        yield


@contextmanager
def held_namespace(wanted: str | None, insist: bool = True) -> Iterator[str]:
    """Lock a namespace. If another run has it, take the next free one inside it, unless we `insist`."""
    first = absolute(wanted)
    others = () if insist and wanted is not None else count(2)
    names = chain([first], (f"{first.rstrip('/')}/run{number}" for number in others))
    with ExitStack() as stack:
        if not (name := next((name for name in names if _hold(name, stack)), None)):
            raise InputError(f"Another run is using the namespace {first}. Choose another --namespace.")
        if name != "/":
            log.info("Topics are in the namespace %s, with clock, tf and tf_static inside it.", name)
        yield name


@contextmanager
def held_robot(namespace: str | None, cmd_vel: str) -> Iterator[str]:
    """Lock a robot's namespace, and its `cmd_vel` too, which a driver file may put outside it."""
    name = absolute(namespace)
    in_use = (
        f"Another run is using the namespace {name}. End it first. An `eval` that starts after `robot` takes "
        "another namespace by itself."
    )
    driven = f"Another `industrynav robot` drives {cmd_vel}. End it first."
    with held_name(cmd_vel, driven), held_name(name, in_use):
        yield name


def _hold(name: str, stack: ExitStack) -> bool:
    """Lock a name with an abstract socket, which ends with its process. A lock file would stay one user's."""
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0industrynav-domain{domain_id()}-{hashlib.sha256(name.encode()).hexdigest()}")
    except OSError as error:
        lock.close()
        if error.errno == errno.EADDRINUSE:
            return False
        raise IndustryNavError(
            f"Cannot reserve {name} against other runs: {error.strerror}. That needs Linux's abstract Unix "
            "sockets. Allow them, or evaluate with --engine local."
        ) from error
    _held.add(stack.enter_context(lock))
    return True


def _release_after_fork() -> None:
    """Release the locks in a forked child, such as a pool's worker, which would keep them after the run."""
    for lock in _held:
        lock.close()


os.register_at_fork(after_in_child=_release_after_fork)
