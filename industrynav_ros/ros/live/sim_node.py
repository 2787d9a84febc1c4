"""The real-time simulator, as a robot's or a vehicle's drivers: commands in, sensor streams out."""

import logging
from contextlib import closing

from industrynav_ros.navigation.suite import own_task
from industrynav_ros.render.renderer import Renderer
from industrynav_ros.robot.realtime.base import WheeledBase, chosen_task
from industrynav_ros.robot.realtime.settings import LiveSettings
from industrynav_ros.ros.live.streaming import CMD_VEL, VelocitySubscriber, stream
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.namespaces import held_simulator
from industrynav_ros.world.density import with_density
from industrynav_ros.world.file import load_world
from industrynav_ros.world.library import find_world

log = logging.getLogger(__name__)


def run(ros: StandaloneIO, settings: LiveSettings) -> None:
    with held_simulator(ros.node.get_namespace()):
        if settings.vehicle == "robot":
            _simulate_robot(ros, settings)
        else:
            from industrynav_ros.ros.live.simulated_vehicle import simulate  # It loads the whole city.

            simulate(ros, settings)


def _simulate_robot(ros: StandaloneIO, settings: LiveSettings) -> None:
    world = with_density(load_world(find_world(settings.world)), settings.movers.density)
    task = chosen_task(world, settings)
    start = task.start if task else own_task(settings.start or (), (0.0, 0.0)).start
    base = WheeledBase(world, start, settings)
    with closing(Renderer(world)) as renderer:
        VelocitySubscriber(ros.node, lambda twist: base.command(twist.linear.x, twist.angular.z))
        goal = f" The goal of {task.id} is {task.goal.x:g},{task.goal.y:g}." if task else ""
        topic = ros.node.resolve_topic_name(CMD_VEL)
        log.info("In %s at %g,%g, obeying %s.%s", world.name, start.x, start.y, topic, goal)
        stream(ros, base, renderer, settings)
