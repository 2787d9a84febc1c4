"""Publishes the displays of `--rviz`, and opens RViz on them."""

from typing import Any, NoReturn

from industrynav_ros.messages import spatial
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.report.spectator import STORY, Spectator
from industrynav_ros.robot.drivers import BaseDriver, CameraDriver, Drivers, load_drivers, resolve
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.executables import ViewerParameters
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.rviz import NO_GOALS, OWN_TF, SIMULATED, open_rviz

_LOCKSTEP_PERIOD, _STREAM_PERIOD = 0.02, 0.1
_ODOMETRY_PATIENCE = 20.0
_OF_THE_GRAPH: tuple[Topic[Any], ...] = (topics.ODOM, topics.RGB, *STORY, topics.MOTION)


def run(ros: StandaloneIO, settings: ViewerParameters) -> None:
    ros.advertise([display_topics.PICTURE, display_topics.SHAPES])
    if settings.simulated:
        camera = CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name)
        _watch_drivers(
            ros, Drivers(base=BaseDriver(footprint=settings.body.model_dump()), camera=camera), simulated=True
        )
    elif settings.drivers:
        _watch_drivers(ros, load_drivers(settings.drivers), simulated=False)
    else:
        _watch_graph(ros)


def _watch_graph(ros: StandaloneIO) -> NoReturn:
    spectator, news = Spectator(), list[int]()

    def hear(stamp: int, value: Any) -> None:
        spectator.hear(value)
        news.append(stamp)

    open_rviz(ros, spatial.ODOM, SIMULATED | NO_GOALS)
    for topic in _OF_THE_GRAPH:  # The run begins once these are heard.
        ros.listen(topic, hear)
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
    open_rviz(ros, frame, SIMULATED if simulated else _remaps(ros, sensors, drivers))
    for topic in STORY:
        ros.listen(topic, lambda _, value: spectator.hear(value))
    while True:
        ros.spin(_STREAM_PERIOD)
        odom, color = sensors.odom(), sensors.color()
        if color:
            spectator.hear(color.value)
        if odom:
            spectator.hear(odom.value.pose)
        ros.publish(odom.stamp if odom else 0, spectator.posts())


def _remaps(ros: StandaloneIO, sensors: Sensors, drivers: Drivers) -> dict[str, str]:
    """The map, the movers and the robot's description, if there are any, are looked for beside TF."""
    home = sensors.tf.namespace
    beside = OWN_TF | {topic.name: topic.name for topic in (topics.MAP, topics.MARKERS, topics.DESCRIPTION)}
    named = {topics.DEPTH.name: drivers.camera.depth}
    if drivers.base.scan:
        named[topics.SCAN.name] = drivers.base.scan.topic
    remaps = {old: resolve(home, new) for old, new in beside.items()}
    return remaps | {old: resolve(ros.node.get_namespace(), new) for old, new in named.items()}
