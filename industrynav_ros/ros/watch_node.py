"""Publishes the displays of `--rviz`, and opens RViz on them as a child that ends with its node."""

import logging
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping
from typing import Any, NoReturn

from industrynav_ros.core.resources import shipped
from industrynav_ros.messages import spatial
from industrynav_ros.messages.topic import Topic
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.navigation.report.spectator import STORY, Spectator
from industrynav_ros.robot.drivers import BaseDriver, CameraDriver, Drivers, load_drivers, resolve
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.executables import ViewerParameters
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

log = logging.getLogger(__name__)

_OWN_TF = {"/tf": "tf", "/tf_static": "tf_static"}
SIMULATED = {**_OWN_TF, "/clock": "clock"}
NO_GOALS = {"goal_pose": "watch/unused_goal"}
"""Nav2 obeys `goal_pose`, so a click in the window of a simulated run must not reach it."""
_PATIENCE = 20.0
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
    beside = _OWN_TF | {topic.name: topic.name for topic in (topics.MAP, topics.MARKERS, topics.DESCRIPTION)}
    named = {topics.DEPTH.name: drivers.camera.depth}
    if drivers.base.scan:
        named[topics.SCAN.name] = drivers.base.scan.topic
    remaps = {old: resolve(home, new) for old, new in beside.items()}
    return remaps | {old: resolve(ros.node.get_namespace(), new) for old, new in named.items()}


def open_rviz(ros: StandaloneIO, frame: str, remaps: Mapping[str, str]) -> None:
    """Returns once RViz shows the displays. With `/clock` among the remaps, it runs on simulated time."""
    if lack := _lack():
        image, markers = (
            ros.node.resolve_topic_name(t.name) for t in (display_topics.PICTURE, display_topics.SHAPES)
        )
        log.warning("%s The displays are still published, on %s and %s.", lack, image, markers)
        return
    rules = {"__ns": ros.node.get_namespace(), **remaps}
    command = [
        *("rviz2", "-d", str(shipped("config") / "viewers" / "industrynav.rviz"), "-f", frame, "--ros-args"),
        *(word for old, new in rules.items() for word in ("-r", f"{old}:={new}")),
        *("-p", f"use_sim_time:={str('/clock' in remaps).lower()}", "--log-level", "warn"),
    ]
    window = subprocess.Popen(command)
    threading.Thread(target=_report_exit, args=(window,), daemon=True).start()
    ros.spin_until(lambda: window.returncode is not None or ros.is_watched(display_topics.SHAPES), _PATIENCE)


def _lack() -> str | None:
    if not shutil.which("rviz2"):
        return "rviz2 is not installed here. It comes with a desktop ROS 2, or as ros-DISTRO-rviz2."
    if not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        return "There is no screen for rviz2 here: DISPLAY is not set."
    return None


def _report_exit(window: "subprocess.Popen[bytes]") -> None:
    if (status := window.wait()) not in (0, -signal.SIGINT, -signal.SIGTERM):
        log.warning("rviz2 ended with status %d. Everything else goes on.", status)
