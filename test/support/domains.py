"""ROS domains that no other worker has, nor another run of the tests on this machine."""

import os
from pathlib import Path

from filelock import FileLock

# Away from 0, where a developer's own robot may be. The ports of later ones are also given to any socket.
_DOMAINS = list(range(20, 102))
_held = []


def own_domain():
    """A new one, which is this process's until it ends."""
    first = os.getpid() % len(_DOMAINS)
    for domain in _DOMAINS[first:] + _DOMAINS[:first]:
        lock = FileLock(Path("/tmp", f"industrynav-tests-domain{domain}.lock"), timeout=0, mode=0o666)
        try:
            _held.append(lock.acquire())
        except OSError:  # It is held, or another user's.
            continue
        return str(domain)
    raise RuntimeError("Other tests hold every ROS domain.")
