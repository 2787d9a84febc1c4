"""Publishes the displays, and opens RViz on them."""

from typing import Any, NoReturn

from industrynav_ros.core.drivers import Drivers, resolve
from industrynav_ros.nodes.intake import Intake
from industrynav_ros.nodes.port import Port
from industrynav_ros.nodes.rviz import NO_GOALS, SIMULATED, open_rviz
from industrynav_ros.report.spectator import STORY, Spectator
from industrynav_ros.runs.wire import spatial, topics, watch
from industrynav_ros.runs.wire.topics import Topic

_LOCKSTEP_PERIOD, _STREAM_PERIOD = 0.02, 0.1
_ODOMETRY_PATIENCE = 5.0
_OF_THE_GRAPH: tuple[Topic[Any], ...] = (topics.ODOM, topics.RGB, *STORY, topics.MOTION)


def run(port: Port, drivers: Drivers | None, simulated: bool) -> None:
    port.advertise([watch.PICTURE, watch.SHAPES])
    if drivers:
        _watch_drivers(port, drivers, simulated)
    else:
        _watch_graph(port)


def _watch_graph(port: Port) -> NoReturn:
    spectator, news = Spectator(), list[int]()

    def hear(stamp: int, value: Any) -> None:
        spectator.hear(value)
        news.append(stamp)

    for topic in _OF_THE_GRAPH:
        port.listen(topic, hear)
    open_rviz(port, spatial.ODOM, SIMULATED | NO_GOALS)
    port.ready()
    while True:
        port.spin(_LOCKSTEP_PERIOD)
        if news:
            port.publish(max(news), spectator.posts())
            news.clear()


def _watch_drivers(port: Port, drivers: Drivers, simulated: bool) -> NoReturn:
    intake = Intake(port.node, drivers, {"odom", "color", "tf"})
    port.spin_until(intake.odom, _ODOMETRY_PATIENCE)
    frame = odom.frame if (odom := intake.odom()) else spatial.ODOM
    spectator = Spectator(frame, drivers.base.footprint)
    for topic in STORY:
        port.listen(topic, lambda _, value: spectator.hear(value))
    open_rviz(port, frame, SIMULATED if simulated else _remaps(port, intake, drivers))
    port.ready()
    while True:
        port.spin(_STREAM_PERIOD)
        odom, color = intake.odom(), intake.color()
        if color:
            spectator.hear(color.value)
        if odom:
            spectator.hear(odom.value.pose)
        port.publish(odom.stamp if odom else 0, spectator.posts())


def _remaps(port: Port, intake: Intake, drivers: Drivers) -> dict[str, str]:
    """The map and the movers, if there are any, are looked for beside TF."""
    home = intake.tf.namespace if intake.tf else "/"
    beside = {"/tf": "tf", "/tf_static": "tf_static", "map": "map", "markers": "markers"}
    depth = resolve(port.node.get_namespace(), drivers.camera.depth)
    return {old: resolve(home, new) for old, new in beside.items()} | {topics.DEPTH.name: depth}
