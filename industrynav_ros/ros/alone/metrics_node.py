"""Publishes `metrics` of whatever drives, from odometry, its goals, and what is said of its safety."""

from contextlib import suppress
from functools import partial
from typing import Any

from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.displays import Scoreboard
from industrynav_ros.messages.health import Level
from industrynav_ros.navigation import topics
from industrynav_ros.robot.alone.metrics import LiveScore
from industrynav_ros.robot.alone.settings import MetricsParameters
from industrynav_ros.ros.alone.course import Course
from industrynav_ros.ros.alone.inputs import Inputs
from industrynav_ros.ros.graph import VERDICT
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO

_PERIOD = 0.5
_QUEUE = 100
_CONTACTS = {"collision": topics.COLLISION.name, "bumper": "bumper"}


def run(io: StandaloneIO, settings: MetricsParameters) -> None:
    node = _MetricsNode(io, settings)
    while True:
        io.spin(_PERIOD)
        node.report()


class _MetricsNode:
    def __init__(self, io: StandaloneIO, settings: MetricsParameters) -> None:
        self._io, self._inputs, self._score = io, Inputs(io), LiveScore(settings)
        io.advertise([topics.METRICS])
        self._course = Course(self._inputs, settings.sensor_timeout, self._on_odometry, self._on_goal, _QUEUE)
        subscribe, flag = partial(self._inputs.subscribe, queue=_QUEUE), topics.WARNING.type
        self._warnings = subscribe({topics.WARNING.name: flag}, self._on_warning)
        self._has_warnings = False
        subscribe({VERDICT.name: VERDICT.type}, self._on_status)
        for source, topic in _CONTACTS.items():
            subscribe({topic: flag}, partial(self._on_contact, source))

    def report(self) -> None:
        course = self._course
        self._publish()
        if fault := course.fault():
            self._inputs.report([], Level.ERROR, fault)
        elif doubt := course.goals.refusal or course.odom.standstill():
            self._inputs.report(course.odom.missing, Level.WARN, doubt)
        else:
            self._inputs.report([*course.odom.missing, *[course.goal_topic] * (not self._score.goal)])

    def _publish(self) -> None:
        if scores := self._score.scores():
            name = self._score.goal.id if self._score.goal else "no goal"
            self._io.publish(self._io.now(), [(topics.METRICS, Scoreboard(name, scores))])

    def _on_odometry(self) -> None:
        self._move()
        self._on_goal()

    def _on_goal(self) -> None:
        """The drive that ends gets its last score out. The next begins at the newest pose."""
        if (goal := self._course.goal()) is not self._score.goal:
            self._publish()
            self._score.begin(goal)
            self._move()

    def _move(self) -> None:
        if odometry := self._course.odom.newest():
            self._score.move(odometry, self._inputs.tf.tree)
            self._course.goals.is_under_way = not self._score.has_reached_goal

    def _on_warning(self, flag: Any) -> None:
        self._has_warnings = True
        self._score.note_frame(bool(flag.data))

    def _on_status(self, text: Any) -> None:
        """For a monitor that publishes nothing else. One that publishes both would be counted twice."""
        assert VERDICT.decode
        if not (self._has_warnings or self._warnings.offered):
            with suppress(InputError):
                self._score.note_frame(VERDICT.decode(text)[1].warning)

    def _on_contact(self, source: str, flag: Any) -> None:
        self._score.note_contact(source, bool(flag.data))
