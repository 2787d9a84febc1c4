"""`controller_node` alone: goals, or intents on `cmd_action`, in, and `cmd_vel` out. It stores nothing."""

import logging
import math
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from std_srvs.srv import Trigger

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import Pixel
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.intents import read_action
from industrynav_ros.robot.goal import Goal
from industrynav_ros.robot.orders import target_of
from industrynav_ros.robot.settings import Robot, RobotSettings
from industrynav_ros.ros.drivers.cmd_vel import Motors
from industrynav_ros.ros.messaging.standalone_io import StandaloneIO
from industrynav_ros.ros.robot.brake import Brake
from industrynav_ros.ros.robot.drive_loop import DriveLoop, PastView
from industrynav_ros.ros.robot.goals import GoalProgress, GoalServer
from industrynav_ros.ros.robot.heartbeats import held_motors
from industrynav_ros.ros.robot.order_loop import OrderLoop
from industrynav_ros.ros.robot.trip import GoalFailedError, RouteTrip

log = logging.getLogger(__name__)
RESET = "reset"


def run(io: StandaloneIO, settings: RobotSettings) -> None:
    if not settings.drivers:
        raise InputError("Parameter drivers: name the robot's, as in -p drivers:=turtlebot4,realsense.")
    signal.signal(signal.SIGTSTP, signal.SIG_IGN)
    robot = settings.robot()
    with (
        held_motors(io, robot),
        closing(Brake(io, robot.drivers.base, robot.safety)) as brake,
        closing(Motors(io.node, robot.drivers.base, dry_run=False)) as motors,
    ):
        loop = DriveLoop(io, robot, motors, brake)
        orders = OrderLoop(io, robot, loop)
        loop.monitoring.await_drivers(loop.spin)
        orders.spin_until(lambda: loop.stop not in (Stop.NODE_LOST, Stop.NO_BASE), robot.start_timeout)
        node = _Standalone(io, robot, orders)
        try:
            while True:
                node.spin()
        except (IndustryNavError, KeyboardInterrupt) as error:
            motors.close()  # First, since answering a goal takes a moment.
            node.goals.close(f"The node has ended. {error}".strip())
            raise


class _Standalone:
    def __init__(self, io: StandaloneIO, robot: Robot, orders: OrderLoop) -> None:
        self._io, self._robot, self._orders, self._loop = io, robot, orders, orders.loop
        self._searcher = ThreadPoolExecutor(1)
        self._trip: RouteTrip | None = None
        self._resets: list[tuple[int, Any]] = []
        """When each was asked for, and the future that its caller awaits."""
        self.goals = GoalServer(io, orders.halt, lambda: not self._loop.gate.is_moving, self._progress)
        io.listen(topics.CMD_ACTION, self._on_intent)
        io.node.create_service(Trigger, RESET, self._on_reset, callback_group=ReentrantCallbackGroup())
        intents = io.node.resolve_topic_name(topics.CMD_ACTION.name)
        log.info("Ready for goals on %s, and for intents on %s.", self.goals.names, intents)

    def spin(self) -> None:
        self._orders.spin()
        if self._resets:
            given, answer = self._resets[0]
            answer.set_result(self._orders.release(given))
            del self._resets[0]
        elif goal := self.goals.take():
            self._serve(goal)

    def _serve(self, goal: Goal) -> None:
        self._trip, failure = RouteTrip(goal, self._robot, self._orders, self._searcher), ""
        try:
            self._trip.drive()
        except GoalFailedError as error:
            failure = str(error)
        self._orders.come_to_rest()
        self._trip = None
        if ended := self._orders.ended:  # Only a goal that is given after the stop may undo it.
            self.goals.drop_waiting(f"Stopped by {ended.stop.explained()}", given_before=ended.stamp)
        self.goals.finish(failure)
        log.log(logging.WARNING if failure else logging.INFO, "%s", failure or "The goal is reached.")

    def _progress(self) -> GoalProgress | None:
        return self._trip.progress() if self._trip else None

    async def _on_reset(self, _request: Any, response: Any) -> Any:
        if self._trip:
            response.message = "The robot is on its way to a goal. Cancel that first."
            return response
        answer = Future(executor=self._io.node.executor)
        self._resets.append((time.time_ns(), answer))
        response.message = await answer
        response.success = not response.message
        return response

    def _on_intent(self, _stamp: int, text: str) -> None:
        """One that cannot be driven leaves the last in force, until that lapses."""
        intent, stamp = read_action(text)
        if not intent:
            log.warning("%.80r on cmd_action is none of %s, a waypoint or a pixel.", text, ", ".join(Action))
        elif intent is Action.STOP:  # Whatever its stamp.
            self.goals.withdraw_all("A `stop` came on cmd_action.")
            if not self.goals.active:
                self._orders.give(intent, self._loop.gate.odometry.pose, None)
        elif self._trip or self._resets:
            log.warning("Dropped %.80r on cmd_action: a goal or a reset is being served.", text)
        elif not (past := self._view(stamp)):
            log.warning("Dropped %.80r on cmd_action: no depth image of the last 30 s has its stamp.", text)
        else:
            if stamp is None and not isinstance(intent, Pixel):
                past = past._replace(taken=math.inf, pose=self._loop.gate.odometry.pose)
            limits = self._robot.drivers.base.limits
            target = target_of(intent, past.pose, past.view, self._robot.protocol, limits)
            self._orders.give(intent, past.pose, target, taken=past.taken)

    def _view(self, stamp: object) -> PastView | None:
        if stamp is None:
            return self._loop.view()
        with suppress(ValueError):
            return self._loop.view(int(str(stamp)[:30]))
        return None
