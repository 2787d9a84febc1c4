"""The displays and RViz beside a run. They only listen, so the run is the same with them or without."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from industrynav_ros.navigation.display_topics import LAST_LOOK
from industrynav_ros.robot.drivers import Drivers
from industrynav_ros.ros.environment import large_displays, local_environment, robot_environment
from industrynav_ros.ros.processes.standalone import StandaloneNode


@contextmanager
def watching(namespace: str, drivers: Drivers | None = None, simulated: bool = False) -> Iterator[None]:
    """Without `drivers`, the camera and the odometry are those of the lockstep graph."""
    is_real = drivers is not None and not simulated
    environment = robot_environment() if is_real else local_environment() | large_displays()
    with closing(StandaloneNode(".watch.watch_node", namespace, environment, drivers, simulated)) as node:
        node.wait_until_ready()
        yield
        time.sleep(LAST_LOOK)
