"""What the middlewares other than Fast DDS need: Cyclone DDS's limits, and Zenoh's router. No ROS import."""

import os
import re
import socket
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import read_text
from industrynav_ros.ros.doctor import Diagnostic
from industrynav_ros.ros.namespaces import domain_id

_MAX_PARTICIPANT_INDEX = 99
"""Cyclone's own default after 0.10. Humble has 9 and Jazzy 32, and each process takes one index."""
_ENOUGH_IN_ANY_DOMAIN = 62
ZENOH_PORT = 7447
"""Where on this machine rmw_zenoh looks for its router, unless it is told otherwise."""
_MAX_ROUTERS, _CONNECT_TIMEOUT, _MAX_CONFIG_BYTES = 4, 2.0, 2**18
_START_ROUTER = "ros2 run rmw_zenoh_cpp rmw_zenohd"
# Of Zenoh's JSON5, only connect.endpoints is read. A block that comes before it nests once at most.
_STRING_OR_COMMENT = re.compile(r"""("[^"\n]*"|'[^'\n]*')|//[^\n]*|/\*.*?(?:\*/|\Z)""", re.DOTALL)
_ENDPOINTS = re.compile(r"""\bconnect["']?\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?\bendpoints["']?\s*:\s*\[([^{}]*)""")
_TCP_ADDRESS = re.compile(r"""["']tcp/([\w.:\[\]-]+)""")


def cyclone_variables(simulated: bool) -> dict[str, str]:
    """The variables to add to a node's environment. Other middlewares ignore them.

    They make room for a run's processes where there is no multicast, as on localhost. With `simulated`,
    processes that stand still for up to an hour are not given up, which a robot's must be.
    """
    settings = f"<MaxAutoParticipantIndex>{_highest_index()}</MaxAutoParticipantIndex>"
    if simulated:
        settings += "<LeaseDuration>3600 s</LeaseDuration>"  # The longest that Cyclone accepts.
    sources = [f"<CycloneDDS><Domain><Discovery>{settings}</Discovery></Domain></CycloneDDS>"]
    if own := os.environ.get("CYCLONEDDS_URI"):
        sources.append(own)  # Of two sources that set one value, the later counts.
    return {"CYCLONEDDS_URI": ",".join(sources)}


def _highest_index() -> int:
    """A participant's last port is 7411 + 250 * domain + 2 * index. Cyclone refuses a limit with no port."""
    return min(_MAX_PARTICIPANT_INDEX, (65535 - 7411 - 250 * domain_id()) // 2)


def check_middleware() -> Iterator[Diagnostic]:
    """What `doctor` has to say of the middleware that RMW_IMPLEMENTATION names."""
    middleware = os.environ.get("RMW_IMPLEMENTATION")
    if middleware == "rmw_zenoh_cpp":
        yield _zenoh_router()
    elif middleware == "rmw_cyclonedds_cpp" and _has_nine_participants():
        lack = "Humble allows 9 processes on localhost. Ours raise that, but yours may not start beside them."
        setting = f"<Discovery><MaxAutoParticipantIndex>{_ENOUGH_IN_ANY_DOMAIN}</></Discovery>"
        yield Diagnostic("Cyclone", "warn", f"{lack} Run: export CYCLONEDDS_URI='{setting}'")


def _has_nine_participants() -> bool:
    is_local = os.environ.get("ROS_LOCALHOST_ONLY") == "1"
    return os.environ.get("ROS_DISTRO") == "humble" and is_local and not os.environ.get("CYCLONEDDS_URI")


def _zenoh_router() -> Diagnostic:
    """Only an address that the user wrote is connected to. The default is looked up in the kernel's table."""
    file = os.environ.get("ZENOH_SESSION_CONFIG_URI")
    pairs = (pair.partition("=") for pair in os.environ.get("ZENOH_CONFIG_OVERRIDE", "").split(";"))
    overrides = {key: value for key, _, value in pairs}
    try:
        endpoints = _endpoints_in(Path(file)) if file else None
    except InputError as error:
        return Diagnostic("Zenoh", "FAIL", f"{error} Correct ZENOH_SESSION_CONFIG_URI, or unset it.")
    endpoints = overrides.get("connect/endpoints", endpoints)

    if endpoints is None:
        where, is_there = f"port {ZENOH_PORT} of this machine", _is_listened_on(ZENOH_PORT)
    elif addresses := _TCP_ADDRESS.findall(endpoints)[:_MAX_ROUTERS]:
        answering = next(filter(_accepts_connections, addresses), None)
        where, is_there = answering or " or ".join(addresses), answering is not None
    else:
        fix = "See that `ros2 node list` shows the nodes of another terminal."
        return Diagnostic("Zenoh", "warn", f"Your settings name no router over TCP to check. {fix}")

    if is_there:
        return Diagnostic("Zenoh", "ok", f"The router's address, {where}, is listened on.")
    lack = f"No router listens on {where}."
    if file or any(key.startswith(("scouting", "listen", "connect/endpoints/")) for key in overrides):
        return Diagnostic("Zenoh", "warn", f"{lack} Your settings may do without. If not: {_START_ROUTER}")
    return Diagnostic("Zenoh", "FAIL", f"{lack} Nodes find each other through it. Run: {_START_ROUTER}")


def _endpoints_in(file: Path) -> str:
    """The text of the list connect.endpoints, or nothing."""
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", read_text(file, _MAX_CONFIG_BYTES))
    found = _ENDPOINTS.search(text)
    return found[1] if found else ""


def _accepts_connections(address: str) -> bool:
    with suppress(OSError, ValueError):
        url = urlsplit(f"//{address}")
        if url.hostname and url.port:
            socket.create_connection((url.hostname, url.port), _CONNECT_TIMEOUT).close()
            return True
    return False


def _is_listened_on(port: int) -> bool:
    listening = re.compile(rf":{port:04X} 0+:0000 0A ")  # The local port, no remote address, and the state.
    for table in ("/proc/net/tcp", "/proc/net/tcp6"):
        with suppress(OSError):
            if listening.search(Path(table).read_text(encoding="ascii")):
                return True
    return False
