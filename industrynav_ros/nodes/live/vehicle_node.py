"""A simulated drone or car as its drivers: commands in, sensor streams out."""

import logging
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String

from industrynav_ros.core.errors import InputError
from industrynav_ros.nodes.live.streaming import stream
from industrynav_ros.nodes.live.velocities import Velocities
from industrynav_ros.nodes.messaging.standalone_io import StandaloneIO
from industrynav_ros.runs.live.settings import LiveSettings
from industrynav_ros.runs.live.vehicle import VehiclePlant
from industrynav_ros.runs.wire.vehicles import read_command, read_target
from industrynav_ros.sim.vehicles.motion import TICK
from industrynav_ros.sim.vehicles.simulation import Simulation

log = logging.getLogger(__name__)
_DEPTH = 10


def run(ros: StandaloneIO, settings: LiveSettings) -> None:
    with Simulation(settings.world) as simulation:
        plant, node = VehiclePlant(simulation, settings), ros.node
        renderer = simulation.arena.renderer
        Velocities(node, _heeding("cmd_vel", lambda twist: plant.follow(_xyz(twist.linear), twist.angular.z)))
        obey = _heeding("command", lambda text: plant.obey(read_command(text.data)))
        node.create_subscription(String, "command", obey, _DEPTH)
        if settings.vehicle == "drone":
            fly = _heeding("cmd_pose", lambda pose: plant.obey(read_target(pose)))
            node.create_subscription(PoseStamped, "cmd_pose", fly, _DEPTH)
        where = simulation.world.name, *plant.vehicle.state().position, node.get_namespace()
        log.info("A %s in %s at %g,%g,%g, with its topics in %s.", settings.vehicle, *where)
        stream(ros, plant, renderer, settings, grain=TICK)


def _xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def _heeding(topic: str, act: Callable[[Any], None]) -> Callable[[Any], None]:
    """A stream of messages that are refused for one reason gives one warning."""
    said = ""

    def heed(message: Any) -> None:
        nonlocal said
        try:
            act(message)
            said = ""
        except InputError as error:
            if said != (said := str(error)):
                log.warning("Refused a message on %s. %s", topic, error)

    return heed
