"""A real server on loopback, in this process or as a command."""

import math
import threading
import time
from contextlib import contextmanager

import pytest

from industrynav_ros.city.server.app import Server, listen
from industrynav_ros.city.server.live import LiveSimulation
from industrynav_ros.city.vehicles.simulation import Simulation
from support.runs import wait_until

TOKEN = "correct-horse"


@contextmanager
def serving(world, token=TOKEN, port=0):
    """Yields its address."""
    address = listen("127.0.0.1", port, token)
    with address.socket, Simulation(world) as simulation:
        live = LiveSimulation(simulation, token)
        live.warm_up()
        server = Server(live, address)
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            yield address.url
        finally:
            server.stop()
            thread.join()


def port_of(url):
    return int(url.rpartition(":")[2])


def speed(client):
    return math.hypot(*client.state().velocity)


def later(client, seconds):
    """Its state once that much of the world's time has passed, however busy the machine is."""
    end = client.state().time + seconds
    time.sleep(seconds)  # The world's clock is never the faster one.
    return wait_until(lambda: (state := client.state()).time >= end and state, "the world's time")


def assert_stops(client):
    """From 2 m/s, a drone needs about a second. Nothing but a command may have stopped it."""
    state = later(client, 2)
    assert (state.velocity, state.busy) == (pytest.approx((0, 0, 0), abs=0.01), False)
    assert not state.blocked
