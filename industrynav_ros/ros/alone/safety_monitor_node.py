"""Answers each frame of any driver's depth topic on `safety/warning` and `safety/status`."""

from collections import deque
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.health import Level
from industrynav_ros.messages.sensors import read_measured_depth
from industrynav_ros.messages.topic import json_topic
from industrynav_ros.messages.types import stamp_of
from industrynav_ros.navigation import topics
from industrynav_ros.robot.alone.monitor import UNREADABLE, DepthStatus, judge
from industrynav_ros.robot.alone.settings import MonitorParameters
from industrynav_ros.ros.alone.camera import DepthCamera
from industrynav_ros.ros.alone.inputs import Inputs
from industrynav_ros.ros.messaging.node_io import LONGEST_WAIT
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

STATUS = json_topic(topics.SAFETY.name, DepthStatus)
_QUEUE = 5
"""Frames that may wait. A burst is answered whole, and a slow computer falls no farther behind."""
_BLIND = "Most of the warning region has no valid depth, which counts as a warning."
_UNPLACED = "Running. Neither TF nor camera.height places the camera, so a floor that is near would warn."


def run(io: StandaloneIO, settings: MonitorParameters) -> None:
    monitor = _MonitorNode(io, settings)
    while True:
        io.spin(LONGEST_WAIT)
        monitor.report()


class _MonitorNode:
    def __init__(self, io: StandaloneIO, settings: MonitorParameters) -> None:
        self._io, self._settings, self._inputs = io, settings, Inputs(io)
        self._unanswered: deque[Any] = deque(maxlen=_QUEUE)
        self._problem: str | None = None
        self._is_blind = False
        io.advertise([topics.WARNING, STATUS])
        self._camera = DepthCamera(self._inputs, settings, self._on_depth, self._answer, _QUEUE)

    def report(self) -> None:
        images = self._camera.images
        if fault := images.fault() or self._problem:
            self._inputs.report([], Level.ERROR, fault)
        elif doubt := images.standstill() or (_BLIND if self._is_blind else None):
            self._inputs.report(self._camera.missing, Level.WARN, doubt)
        else:
            text = "Running" if self._camera.calibration.placed_by else _UNPLACED
            self._inputs.report(self._camera.missing, Level.OK, text)

    def _on_depth(self, image: Any) -> None:
        self._unanswered.append(image)
        self._answer()

    def _answer(self) -> None:
        """A frame that has overtaken the first CameraInfo waits for it."""
        while self._unanswered and (status := self._status(self._unanswered[0])):
            self._is_blind = status.blind
            stamp = stamp_of(self._unanswered.popleft())
            self._io.publish(stamp, [(topics.WARNING, status.warning), (STATUS, status)])

    def _status(self, image: Any) -> DepthStatus | None:
        try:
            depth = read_measured_depth(image)
            intrinsics = self._camera.calibration.intrinsics(depth)
        except InputError as error:
            self._problem = f"{self._camera.images.topic}: {error}"
            return UNREADABLE
        self._problem = None
        if intrinsics is None:
            return None
        return judge(self._settings, depth, intrinsics, self._camera.mount(image, depth, intrinsics))
