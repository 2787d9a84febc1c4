"""What can be told of a host from its name."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Such a host is asked directly, since a proxy cannot reach it."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
