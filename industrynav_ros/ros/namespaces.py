"""Locks on namespaces and topics, so that two runs on a machine share neither topics nor a base."""

import errno
import hashlib
import logging
import os
import re
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from itertools import chain, count
from weakref import WeakSet

from industrynav_ros.core.errors import IndustryNavError, InputError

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


@contextmanager
def held_name(name: str, refusal: str) -> Iterator[None]:
    """Hold a namespace or a topic in this ROS domain, or raise `refusal` if another run has it."""
    with ExitStack() as stack:
        if not _hold(name, stack):
            raise InputError(refusal)
        yield


def held_simulator(namespace: str) -> AbstractContextManager[None]:
    """Hold the simulator's place in a namespace. `robot` may share the namespace itself."""
    refusal = f"Another simulator runs in {namespace}. End it, or choose another --namespace."
    return held_name(f"{namespace.rstrip('/')}/sim_node", refusal)


@contextmanager
def held_namespace(wanted: str | None, insist: bool = True) -> Iterator[str]:
    """Lock a namespace. If another run has it, take the next free one inside it, unless we `insist`."""
    first = absolute(wanted)
    others = () if insist and wanted is not None else count(2)
    names = chain([first], (f"{first.rstrip('/')}/run{number}" for number in others))
    with ExitStack() as stack:
        if not (name := next((name for name in names if _hold(name, stack)), None)):
            raise InputError(
                f"Another run is using the namespace {first}. End it, or choose another --namespace."
            )
        if name != "/" and (name != first or wanted is None):
            log.info("Topics are in the namespace %s, with clock, tf and tf_static inside it.", name)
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
