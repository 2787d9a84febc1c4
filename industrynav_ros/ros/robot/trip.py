"""The way to one goal for a `controller_node` that runs alone, along the route of `navigator`."""

import math
from concurrent.futures import Executor

from industrynav_ros.control.actions import Action
from industrynav_ros.control.intents import IntentStatus, Waypoint
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.errors import IndustryNavError, InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.payloads import ActionResult
from industrynav_ros.navigation.planners.navigator_route import RouteFinder
from industrynav_ros.robot.goal import Goal, heading_failure
from industrynav_ros.robot.localization import in_other_frame, place_goal, place_heading, pose_in
from industrynav_ros.robot.orders import final_turn, target_of
from industrynav_ros.robot.settings import Robot
from industrynav_ros.ros.drivers import clock
from industrynav_ros.ros.robot.goals import GoalProgress
from industrynav_ros.ros.robot.order_loop import OrderLoop


class GoalFailedError(IndustryNavError):
    """With the reason for the goal's client. The node goes on."""


class RouteTrip:
    """Routes are searched by `searcher`, so that the robot is guarded and driven meanwhile."""

    def __init__(self, goal: Goal, robot: Robot, orders: OrderLoop, searcher: Executor) -> None:
        self._goal, self._robot, self._orders, self._searcher = goal, robot, orders, searcher
        self._loop, self._sensors, rules = orders.loop, orders.loop.sensors, robot.protocol
        self._finder = RouteFinder(
            robot.drivers.base.footprint, rules.goal_radius, rules.intents.reach, robot.safety
        )
        assert goal.place  # Only a run of `robot` takes instructions.
        self._given = goal.place
        self._frame, self._place, self._heading = "", goal.place, goal.heading
        self._status: IntentStatus | None = None

    def progress(self) -> GoalProgress | None:
        if not self._frame:
            return None
        pose, route = self._pose(), self._finder.remaining
        remaining = max(pose.distance_to(self._place), route if math.isfinite(route) else 0.0)
        return GoalProgress(self._frame, pose, remaining, self._robot.drivers.base.limits.speed)

    def drive(self) -> None:
        """Return at the goal, or raise GoalFailedError."""
        orders = self._orders
        if refusal := orders.release(self._goal.given):
            raise GoalFailedError(f"Not started, because of {Stop.ESTOP}: {refusal}")
        if not orders.spin_until(
            lambda: self._goal.withdrawn or not self._pin(), self._robot.safety.patience
        ):
            raise GoalFailedError(self._pin())
        orders.is_on_a_trip = True
        while True:
            while not self._is_inside(self._pose_when_ready()):
                self._step()
            stop = self._turn()
            if self._is_inside(self._pose()):  # Braking can carry it out again.
                break
        if failure := heading_failure(self._heading, self._pose(), stop):
            raise GoalFailedError(failure)

    def _is_inside(self, pose: Pose) -> bool:
        return pose.distance_to(self._place) <= self._robot.protocol.goal_radius

    def _pin(self) -> str:
        """Fix the goal in the best frame that TF offers. Returns why that cannot be done yet, if so."""
        goal, odometry = self._goal, self._sensors.odom()
        tree, live = self._sensors.tree, self._sensors.tf.live_frames()
        assert odometry
        try:
            self._frame, self._place = place_goal(tree, odometry, goal.frame, self._given, live)
        except InputError as error:
            return str(error)
        if goal.heading is not None:
            self._heading = place_heading(tree, odometry, goal.frame, goal.heading, live)
        return ""

    def _pose(self, by_odometry: Pose | None = None) -> Pose:
        odometry = self._sensors.odom()
        assert odometry
        return pose_in(self._frame, self._sensors.tree, odometry, by_odometry)

    def _pose_when_ready(self) -> Pose:
        """Wait for any fault to pass. One that has come under way is reported by the next order."""
        loop, last = self._loop, self._orders.result

        def may_go_on() -> bool:
            return bool(
                self._goal.withdrawn or not loop.stop or loop.stop.is_final or (last and last.goes_on)
            )

        self._orders.spin_until(may_go_on, self._robot.safety.patience)
        if self._goal.withdrawn:
            raise GoalFailedError(self._goal.withdrawn)
        if loop.stop and not (last and last.goes_on):
            raise GoalFailedError(f"Stopped by {loop.stop.explained()}")
        return self._pose()

    def _step(self) -> None:
        past, robot = self._loop.view(), self._robot
        assert past
        pose, floor_map = self._pose(past.pose), self._loop.maps.in_frame(self._frame)
        scan = self._loop.monitoring.scan_from(past.pose)
        arguments = (clock.now(), pose, self._place, past.view, scan, floor_map, self._status)
        search = self._searcher.submit(self._finder.next_waypoint, *arguments)
        self._orders.spin_until(search.done)
        if not isinstance(waypoint := search.result(), Waypoint):
            raise GoalFailedError(waypoint)
        if not self._goal.withdrawn:
            target = target_of(waypoint, past.pose, None, robot.protocol, robot.drivers.base.limits)
            self._orders.give(waypoint, past.pose, target, in_other_frame(past.pose, pose, self._place))
            drive = self._result().drive
            self._status = drive.status if drive else None

    def _turn(self) -> Stop | None:
        """Come to rest, facing the goal's heading. Returns what cut that short."""
        robot, odometry = self._robot, self._loop.gate.odometry.pose
        turn = final_turn(
            self._heading, self._pose(odometry), odometry, robot.protocol, robot.drivers.base.limits
        )
        self._orders.give(Action.STOP, odometry, turn)
        return self._result().stop

    def _result(self) -> ActionResult:
        self._orders.spin_until(lambda: self._orders.result)
        result = self._orders.result
        assert result
        if result.stop and result.ends_episode:
            raise GoalFailedError(f"Stopped by {result.stop.explained()}")
        return result
