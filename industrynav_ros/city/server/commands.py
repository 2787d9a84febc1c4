"""`serve`: drones and cars over HTTP, and the web console."""

import logging
from collections.abc import Callable
from pathlib import Path

from industrynav_ros.city.server import pyodide
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.core.extras import require_extra

log = logging.getLogger(__name__)


def serve(world: str | Path, host: str, port: int, token: str | None, ready: Callable[[str], None]) -> None:
    """Serve `world` until interrupted. `ready` is called with the URL once the world has loaded."""
    require_extra("serve", "The server", "starlette", "uvicorn")
    from industrynav_ros.city.server.app import Server, listen

    address = listen(host, port, token)
    with address.socket, Simulation(world) as simulation:
        live = LiveSimulation(simulation, token)
        live.warm_up()
        log.info("Serving %s with the agents %s.", simulation.world.name, ", ".join(live.registry.agents))
        if not pyodide.is_installed():
            log.info("For the console's Python editor, run this once: industrynav serve --install-pyodide")
        ready(address.url)
        Server(live, address).run()


def install_pyodide() -> None:
    if not pyodide.is_installed():
        log.info("Installed Pyodide into %s.", pyodide.install())
