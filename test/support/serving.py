"""A real server on loopback, in this process or as a command."""

import threading
from contextlib import contextmanager

from industrynav_ros.server.address import listen
from industrynav_ros.server.app import Server
from industrynav_ros.server.site import Site
from industrynav_ros.sim.vehicles.simulation import Simulation

TOKEN = "correct-horse"


@contextmanager
def serving(world, token=TOKEN):
    """Yields its address."""
    address = listen("127.0.0.1", 0, token)
    with address.socket, Simulation(world) as simulation:
        site = Site(simulation, token)
        site.warm_up()
        server = Server(site, address)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield address.url
        finally:
            server.stop()
            thread.join()
