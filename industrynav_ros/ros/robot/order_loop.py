"""Orders for a `controller_node` that runs alone, with what a run's episodes do for `robot`: latch stops."""

import logging
import math
import time
from collections.abc import Callable
from typing import NamedTuple

from industrynav_ros.control.actions import Cause, Result
from industrynav_ros.control.intents import Intent, IntentStatus, Target
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.payloads import ActionResult, Command
from industrynav_ros.robot.contact_sites import ContactSites
from industrynav_ros.robot.localization import pose_in
from industrynav_ros.robot.orders import Order
from industrynav_ros.robot.settings import Robot
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.robot.drive_loop import DriveLoop

log = logging.getLogger(__name__)


class LatchedStop(NamedTuple):
    stop: Stop
    stamp: int


class OrderLoop:
    """Stops are latched from an order until the robot is idle. One that ends an episode needs `release`."""

    def __init__(self, io: StandaloneIO, robot: Robot, loop: DriveLoop) -> None:
        self._io, self._robot, self.loop = io, robot, loop
        self._contacts: list[tuple[str, Pose]] = []
        self._orders, self._is_armed = 0, False
        self.ended: LatchedStop | None = None
        self.result: ActionResult | None = ActionResult(-1, None, Result.DONE)
        """Of the last order, once it has one."""
        self.is_on_a_trip = False
        """Orders then keep coming, and each reports what has happened since the last."""
        assert loop.sensors.switches
        self._switches = loop.sensors.switches
        self._switches.arm()
        io.advertise([topics.ACTION_RESULT])

    def spin(self) -> None:
        loop = self.loop
        loop.spin()
        if not self.is_on_a_trip:
            loop.steps.follow_up()
        if (result := loop.steps.take_result()) and result.action:
            self._note(result)
        is_busy = self.is_on_a_trip or loop.gate.is_moving or not self.result or self.result.goes_on
        if self._is_armed and not (is_busy or self.ended):
            self._disarm()  # Whoever drives the robot meanwhile may dock it, or spin its wheels.

    def spin_until(self, holds: Callable[[], object], patience: float = math.inf) -> bool:
        deadline = clock.now() + patience
        while not holds() and clock.now() < deadline:
            self.spin()
        return bool(holds())

    def give(
        self,
        intent: Intent,
        pose: Pose,
        target: Target | IntentStatus | None,
        goal: Point | None = None,
        taken: float = math.inf,
    ) -> None:
        """`pose` is odometry's for the frame that the intent is relative to, which was `taken` then."""
        if not self._is_armed:
            self.loop.monitoring.monitor.begin()
            self.loop.steps.begin(clock.now())
            self._is_armed = True
        sites = self._sites()
        command = sites.guard(Command(self._orders, intent, intent, Cause.PLANNER), pose)
        order = Order(
            command, pose, target, sites.near(pose, pose), goal, voided_by=self.loop.disturbances.since(taken)
        )
        self._orders, self.result = self._orders + 1, None
        self.loop.steps.obey(order, clock.now(), is_paced=self.is_on_a_trip)

    def halt(self) -> None:
        self.loop.steps.obey(Order(None), clock.now())

    def come_to_rest(self) -> None:
        """It also ends a trip, so that a contact on the way is reported."""
        self.halt()
        self.is_on_a_trip = False
        self.spin_until(lambda: self.loop.gate.is_settled and self.result and not self.result.goes_on)

    def release(self, given: int) -> str:
        """Clear a latched stop for somebody who asked at that stamp. Returns why not, if it stays."""
        self.come_to_rest()
        answers: list[str] = []
        self._switches.reset(given, answers.append)
        self.spin_until(lambda: answers)
        if not answers[0]:
            self._disarm()
            self.spin()
        return answers[0]

    def _disarm(self) -> None:
        self.loop.monitoring.monitor.end()
        self.loop.steps.end(clock.now())
        self._is_armed, self.ended = False, None

    def _note(self, result: ActionResult) -> None:
        self.result, sensors = result, self.loop.sensors
        if result.stop and not (result.goes_on or self.ended):
            log.warning("Stopped by %s", result.stop.explained())
            if self.loop.gate.is_latched:
                self.ended = LatchedStop(result.stop, time.time_ns())
                log.warning("No intent is driven until a new goal, or a call of the service `reset`.")
        if result.result is Result.BLOCKED and (odometry := sensors.odom()):
            frame = sensors.localization_frame() or odometry.frame
            self._contacts.append((frame, pose_in(frame, sensors.tree, odometry)))
        self._io.publish(self._io.now(), [(topics.ACTION_RESULT, result)])

    def _sites(self) -> ContactSites:
        """In odometry's frame, where localisation has them now."""
        robot, sensors = self._robot, self.loop.sensors
        sites = ContactSites(robot.protocol, robot.safety, robot.drivers.base.footprint)
        odometry = sensors.odom()
        assert odometry
        for frame, pose in self._contacts:
            sites.add(pose, frame, odometry.frame, sensors.tree)
        return sites
