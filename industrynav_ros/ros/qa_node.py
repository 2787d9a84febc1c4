"""Answers questions about the live camera, whether the simulator's or a real one."""

import json
import logging
import time
from collections import deque
from contextlib import ExitStack, closing
from typing import Any

from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.models.backend import Backend
from industrynav_ros.models.connect import check, connect
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.protocol import CameraSettings
from industrynav_ros.qa.answers import Prediction
from industrynav_ros.qa.live import (
    MAX_QUESTION,
    LiveView,
    Question,
    answer_by_geometry,
    answer_by_model,
    read_question,
)
from industrynav_ros.qa.topics import ANSWER, IMAGE, QUESTION, REGIONS
from industrynav_ros.robot.drivers import CameraDriver, CameraPose, Drivers, load_drivers
from industrynav_ros.ros.drivers.sensors import Sensors
from industrynav_ros.ros.executables import QaParameters
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

log = logging.getLogger(__name__)

MAX_WAITING, _KEPT_VIEWS = 100, 20
_PATIENCE = 10.0
"""Seconds for which a question waits for a frame."""
_SHOW_EVERY = 0.5
_SAME_INSTANT = 200_000_000
"""Nanoseconds within which colour and depth count as one frame."""


def run(ros: StandaloneIO, settings: QaParameters) -> None:
    model = settings.model_settings
    drivers = load_drivers(settings.drivers) if settings.drivers else _of_eval()
    check(model)
    with ExitStack() as stack:
        backend = stack.enter_context(closing(connect(model))) if model.model else None
        sensors = Sensors(ros.node, drivers, ("depth", "color"))
        answerer = _Answerer(ros, sensors, backend)
        names = [ros.node.resolve_topic_name(topic.name) for topic in (QUESTION, ANSWER, IMAGE)]
        log.info("Ask on %s. Answers come on %s, and %s shows the regions' numbers. Ctrl-C ends.", *names)
        while True:
            ros.spin(0.05)
            silent = [name for name in ("depth", "color", "odom") if not sensors.streams[name].received]
            ros.waiting_for([sensors.inputs[name].topic for name in silent])
            answerer.work()


def _of_eval() -> Drivers:
    pose = CameraPose(z=CameraSettings().height)
    return Drivers(
        camera=CameraDriver(color=topics.RGB.name, depth=topics.DEPTH.name, min_range=0, pose=pose)
    )


class _Answerer:
    def __init__(self, ros: StandaloneIO, sensors: Sensors, backend: Backend | None) -> None:
        self._ros, self._sensors, self._backend = ros, sensors, backend
        self._waiting: deque[tuple[str, float]] = deque()
        self._views: deque[LiveView] = deque(maxlen=_KEPT_VIEWS)
        self._source: object = None
        self._looked = 0.0
        ros.advertise([ANSWER, REGIONS, IMAGE])
        ros.listen(QUESTION, self._hear)

    def work(self) -> None:
        """One question at most, so that the next finds a fresh frame."""
        is_due = time.monotonic() - self._looked > _SHOW_EVERY
        if is_due and (self._ros.is_watched(IMAGE) or self._ros.is_watched(REGIONS)):
            self._look()
        if self._waiting and self._attend(*self._waiting[0]):
            self._waiting.popleft()

    def _hear(self, _: int, message: str) -> None:
        if len(self._waiting) < MAX_WAITING:
            self._waiting.append((message, time.monotonic()))
        else:
            self._refuse(message, None, f"{MAX_WAITING} questions are waiting already. Ask again later.")

    def _attend(self, message: str, asked: float) -> bool:
        """Whether it is done with."""
        view = None
        try:
            message, view = (question := read_question(message)).text, self._view_for(question)
            if view and not self._backend:
                self._reply(message, view, answer_by_geometry(message, view.regions))
            elif view and self._backend and view.rgb is not None:
                self._reply(message, view, answer_by_model(message, view, self._backend))
            elif time.monotonic() - asked < _PATIENCE:
                return False
            else:
                raise InputError(
                    " ".join(self._sensors.missing()) or "Colour and depth come with unlike stamps."
                )
        except IndustryNavError as error:
            self._refuse(message, view, str(error))
        return True

    def _view_for(self, question: Question) -> LiveView | None:
        if question.stamp is None:
            return self._look()
        for view in reversed(self._views):
            if view.stamp == question.stamp:
                return view
        raise InputError(f"None of the last {_KEPT_VIEWS} frames on {REGIONS.name} has that stamp.")

    def _look(self) -> LiveView | None:
        """The newest frame. One that is new is published."""
        self._looked = time.monotonic()
        if not (depth := self._sensors.depth()):
            return None
        color = self._sensors.color()
        rgb = color.value if color and abs(color.stamp - depth.stamp) < _SAME_INSTANT else None
        if self._source != (source := (depth, rgb is None)):
            self._source, view = source, LiveView.of(depth.stamp, depth.value, rgb)
            self._views.append(view)
            self._ros.publish(view.stamp, [(REGIONS, json.dumps(_about(view)))])
            if rgb is not None:
                self._ros.publish(view.stamp, [(IMAGE, view.marked())])
        return self._views[-1]

    def _refuse(self, question: str, view: LiveView | None, reason: str) -> None:
        self._reply(question, view, Prediction(None, review=True), reason)

    def _reply(
        self, question: str, view: LiveView | None, answer: Prediction, error: str | None = None
    ) -> None:
        said = {"question": question[:MAX_QUESTION], "answer": answer.value, "error": error}
        how = {"review": answer.review, "steps": answer.steps}
        self._ros.publish(0, [(ANSWER, json.dumps(said | how | _about(view)))])


def _about(view: LiveView | None) -> dict[str, Any]:
    return {"stamp": view.stamp if view else None, "regions": view.described() if view else []}
