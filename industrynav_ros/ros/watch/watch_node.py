"""Publishes the displays, and opens RViz on them."""

from typing import Any, NoReturn

from industrynav_ros.messages import spatial
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.report.spectator import STORY, Spectator
from industrynav_ros.robot.drivers import Drivers, resolve
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.watch.rviz import NO_GOALS, SIMULATED, open_rviz

_LOCKSTEP_PERIOD, _STREAM_PERIOD = 0.02, 0.1
_ODOMETRY_PATIENCE = 5.0
_OF_THE_GRAPH: tuple[Topic[Any], ...] = (topics.ODOM, topics.RGB, *STORY, topics.MOTION)


def run(ros: StandaloneIO, drivers: Drivers | None, simulated: bool) -> None:
    ros.advertise([display_topics.PICTURE, display_topics.SHAPES])
    if drivers:
        _watch_drivers(ros, drivers, simulated)
    else:
        _watch_graph(ros)


def _watch_graph(ros: StandaloneIO) -> NoReturn:
    spectator, news = Spectator(), list[int]()

    def hear(stamp: int, value: Any) -> None:
        spectator.hear(value)
        news.append(stamp)

    for topic in _OF_THE_GRAPH:
        ros.listen(topic, hear)
    open_rviz(ros, spatial.ODOM, SIMULATED | NO_GOALS)
    ros.ready()
    while True:
        ros.spin(_LOCKSTEP_PERIOD)
        if news:
            ros.publish(max(news), spectator.posts())
            news.clear()


def _watch_drivers(ros: StandaloneIO, drivers: Drivers, simulated: bool) -> NoReturn:
    sensors = Sensors(ros.node, drivers, {"odom", "color", "tf"})
    ros.spin_until(sensors.odom, _ODOMETRY_PATIENCE)
    frame = odom.frame if (odom := sensors.odom()) else spatial.ODOM
    spectator = Spectator(frame, drivers.base.footprint)
    for topic in STORY:
        ros.listen(topic, lambda _, value: spectator.hear(value))
    open_rviz(ros, frame, SIMULATED if simulated else _remaps(ros, sensors, drivers))
    ros.ready()
    while True:
        ros.spin(_STREAM_PERIOD)
        odom, color = sensors.odom(), sensors.color()
        if color:
            spectator.hear(color.value)
        if odom:
            spectator.hear(odom.value.pose)
        ros.publish(odom.stamp if odom else 0, spectator.posts())


def _remaps(ros: StandaloneIO, sensors: Sensors, drivers: Drivers) -> dict[str, str]:
    """The map and the movers, if there are any, are looked for beside TF."""
    home = sensors.tf.namespace if sensors.tf else "/"
    beside = {"/tf": "tf", "/tf_static": "tf_static", "map": "map", "markers": "markers"}
    depth = resolve(ros.node.get_namespace(), drivers.camera.depth)
    return {old: resolve(home, new) for old, new in beside.items()} | {topics.DEPTH.name: depth}
