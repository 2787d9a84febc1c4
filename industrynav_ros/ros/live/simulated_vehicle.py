"""A simulated drone or car as its drivers: commands in, sensor streams out."""

import logging
from collections.abc import Callable
from typing import Any

from industrynav_ros.city.vehicles.motion import TICK
from industrynav_ros.city.vehicles.simulation import Simulation
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.topic import CMD_POSE, CMD_VEL, COMMAND, Control
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.robot.realtime.vehicle import VehiclePlant, read_command, read_target
from industrynav_ros.ros.live.streaming import VelocitySubscriber, stream
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.messaging.types import ros_type

log = logging.getLogger(__name__)
_DEPTH = 10


def simulate(ros: StandaloneIO, settings: LiveSettings) -> None:
    with Simulation(settings.world) as simulation:
        plant, node = VehiclePlant(simulation, settings), ros.node
        renderer = simulation.environment.renderer
        VelocitySubscriber(
            node,
            _warning_on_refusal(CMD_VEL, lambda twist: plant.follow(_xyz(twist.linear), twist.angular.z)),
        )
        _obey(node, COMMAND, lambda text: plant.obey(read_command(text.data)))
        if settings.vehicle == "drone":
            _obey(node, CMD_POSE, lambda pose: plant.obey(read_target(pose)))
        where = simulation.world.name, *plant.vehicle.state().position, node.get_namespace()
        log.info("A %s in %s at %g,%g,%g, with its topics in %s.", settings.vehicle, *where)
        stream(ros, plant, renderer, settings, grain=TICK)


def _xyz(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z


def _obey(node: Any, topic: Control, act: Callable[[Any], None]) -> None:
    node.create_subscription(ros_type(*topic.types), topic.name, _warning_on_refusal(topic, act), _DEPTH)


def _warning_on_refusal(topic: Control, act: Callable[[Any], None]) -> Callable[[Any], None]:
    """Wrap a callback, so that refused messages give one warning for each reason in a row."""
    said = ""

    def heed(message: Any) -> None:
        nonlocal said
        try:
            act(message)
            said = ""
        except InputError as error:
            if said != (said := str(error)):
                log.warning("Refused a message on %s. %s", topic.name, error)

    return heed
