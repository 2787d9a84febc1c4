"""Where the server listens."""

import ipaddress
import logging
import os
import re
import socket
from dataclasses import dataclass

from industrynav_ros.core.errors import InputError

log = logging.getLogger(__name__)
TOKEN = re.compile(r"[!-~]{1,256}")
_STRONG_TOKEN = 16


@dataclass(frozen=True)
class Address:
    host: str
    public: bool
    """Other machines can reach it."""
    socket: socket.socket

    @property
    def url(self) -> str:
        host = socket.gethostname() if self.host in ("0.0.0.0", "::") else self.host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.socket.getsockname()[1]}"


def listen(host: str, port: int, token: str | None) -> Address:
    _check(port, token)
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"--host: {host!r} is no address of this machine. Try 127.0.0.1.") from None
    family, *_, where = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if public := not ipaddress.ip_address(where[0]).is_loopback:
        _require_token(host, token)
    try:
        listener = socket.create_server(where, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from None
    # asyncio sets this only on sockets that it made. Without it, each reply waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return Address(host, public, listener)


def _check(port: int, token: str | None) -> None:
    if not 0 <= port <= 65535:
        raise InputError(f"--port: Give a number up to 65535, or 0 for any free port, not {port}.")
    if token is not None and not TOKEN.fullmatch(token):
        raise InputError("--token: Give 1 to 256 ASCII letters, digits or signs, without spaces.")


def _require_token(host: str, token: str | None) -> None:
    if token is None:
        raise InputError(
            f"Other machines could reach {host}, so the server needs a token. "
            "Give one with --token or INDUSTRYNAV_TOKEN, such as the output of `openssl rand -hex 16`."
        )
    if len(token) < _STRONG_TOKEN:
        log.warning("A token of under %d characters can be guessed.", _STRONG_TOKEN)
