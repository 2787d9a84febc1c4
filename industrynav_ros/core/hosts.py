"""Host names."""

import ipaddress


def is_loopback(host: str) -> bool:
    """Whether `host` is this machine, which is reached without a proxy."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
