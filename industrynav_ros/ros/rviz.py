"""The window of `--rviz`: opening it as a child that ends with its node, and waiting to have found it."""

import logging
import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress

from industrynav_ros.core.resources import shipped
from industrynav_ros.navigation import display_topics, topics
from industrynav_ros.ros.messaging.graph_io import GraphIO
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

log = logging.getLogger(__name__)

OWN_TF = {"/tf": "tf", "/tf_static": "tf_static"}
SIMULATED = {**OWN_TF, "/clock": "clock"}
NO_GOALS = {"goal_pose": "watch/unused_goal"}
"""Nav2 obeys `goal_pose`, so a click in the window of a simulated run must not reach it."""
_PATIENCE = 20.0
_NODE_PATIENCE = 60.0


def await_viewer(ros: GraphIO) -> None:
    """Each node of a run finds watch_node and RViz by itself, up to seconds apart.

    What it publishes before is lost to them. watch_node subscribes to the run once RViz is open.
    """
    node = ros.node
    shapes, command = (node.resolve_topic_name(t.name) for t in (display_topics.SHAPES, topics.COMMAND))

    def missing_node() -> list[str]:
        is_heard = node.count_subscribers(command) > len(ros.graph.subscribers(topics.COMMAND))
        return [] if is_heard and node.count_publishers(shapes) else ["watch_node"]

    with suppress(TimeoutError):
        ros.io.wait_for(missing_node, _NODE_PATIENCE)
        ros.io.wait_for(lambda: [] if _lack() or node.count_subscribers(shapes) else ["rviz2"], _PATIENCE)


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
