"""Listening to a map server or to SLAM."""

import logging
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.text import one_line
from industrynav_ros.messages.maps import read_map
from industrynav_ros.messages.spatial import MAP, frame_of
from industrynav_ros.navigation import topics
from industrynav_ros.robot.drivers import BaseDriver, resolve
from industrynav_ros.ros.drivers.driver_topic import DriverTopic
from industrynav_ros.ros.drivers.sensors import REFRESH
from industrynav_ros.ros.messaging.node_io import steady_timer

log = logging.getLogger(__name__)


class MapListener:
    """The newest map, if anybody publishes one. Of a run's nodes, only one `warns`."""

    def __init__(self, node: Any, base: BaseDriver, warns: bool = True) -> None:
        self.newest: tuple[str, OccupancyMap] | None = None
        """With its frame."""
        self._warns, self._told = warns, ""
        if base.map:
            topic = {resolve(node.get_namespace(), base.map): topics.MAP.type}
            steady_timer(node, REFRESH, DriverTopic(node, topic, self._receive, "all").refresh)

    def in_frame(self, frame: str) -> OccupancyMap | None:
        if not (newest := self.newest):
            return None
        if newest[0] != frame:
            self._warn(f"It is in {one_line(newest[0])}, and TF has the robot in {one_line(frame)}.")
        return newest[1] if newest[0] == frame else None

    def _receive(self, grid: Any) -> None:
        try:
            self.newest = frame_of(grid) or MAP, read_map(grid)[1]
        except InputError as error:
            self._warn(str(error))

    def _warn(self, reason: str) -> None:
        if self._warns and reason != self._told:
            log.warning("The map is not used. %s", reason)
        self._told = reason
