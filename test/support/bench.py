"""A robot's rules, wired to the stand-in's body and camera in simulated time."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.control.intents import IntentStatus
from industrynav_ros.control.motion import Velocity
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Intrinsics, Mount, from_millimetres
from industrynav_ros.core.pose import Pose, bearing, wrap
from industrynav_ros.core.readings import Contacts, DepthView, Odometry, Sample, Scan
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.robot.controller import RobotController
from industrynav_ros.robot.drivers import Drivers, load_drivers
from industrynav_ros.robot.gate import VelocityGate
from industrynav_ros.robot.monitor import RobotMonitor
from industrynav_ros.robot.orders import Order, Steering, target_of
from industrynav_ros.robot.settings import RobotSettings
from industrynav_ros.robot.steps import StepRunner
from support.room import CAMERA, WALLS, Chassis, DepthCamera

TICK = 0.01
DRIVERS = load_drivers("turtlebot4,realsense")


def view_of(camera, pose, boxes):
    intrinsics = Intrinsics(
        camera.width,
        camera.height,
        camera.focal,
        camera.focal,
        (camera.width - 1) / 2,
        (camera.height - 1) / 2,
    )
    return DepthView(from_millimetres(camera.millimetres(pose, WALLS + boxes)), intrinsics, Mount(*CAMERA))


class Heedless:
    """A controller that sees nothing and makes straight for its target, so that only the gate stops it."""

    def __init__(self, limits):
        self._limits, self._request, self._is_there = limits, None, False

    def sense(self, odometry):
        self._pose = odometry.value.pose

    def obey(self, request, _now):
        self._request, self._is_there = request, False

    def step(self, _now):
        if not (target := self._request and self._request.target):
            return None
        rest = self._pose.distance_to(target.point) if target.point else 0.0
        self._is_there |= rest <= target.tolerance
        if not self._is_there:
            error = bearing(self._pose, target.point)
            speed = min(2 * rest, math.sqrt(0.7 * self._limits.acceleration * rest)) * (abs(error) < 0.5)
        else:
            speed, error = 0.0, 0.0 if target.heading is None else wrap(target.heading - self._pose.yaw)
        is_over = self._is_there and abs(error) < 0.03
        status = IntentStatus.ARRIVED if is_over else IntentStatus.DRIVING
        return Steering(self._request.number, Velocity(speed, 2 * error), status)


class Bench:
    """Odometry comes at 20 Hz, and depth and any scan at 10. Set an attribute to break something.

    A `scene` takes the place of the level camera among `boxes`. `base` amends the driver file's section.
    The stop rules must hold under any controller, so a heedless one steers unless the bench is `controlled`.
    """

    def __init__(
        self, chassis=None, limits=DRIVERS.base.limits, scene=None, base=None, controlled=False, **settings
    ):
        settings = RobotSettings(drivers="any", **settings)
        section = DRIVERS.base.model_dump() | {"limits": limits} | (base or {})
        if scene:  # The body is as tall as its camera.
            section["footprint"]["height"] = scene.told.z + 0.11
        drivers = Drivers(base=section, camera=DRIVERS.camera)
        protocol = self.protocol = settings.as_evaluation(drivers).protocol
        self.gate, self._limits, self._controlled = (
            VelocityGate(drivers.base, settings.safety),
            limits,
            controlled,
        )
        self.base, self._requested = StepRunner(self.gate, protocol, settings.dry_run), self.gate.request
        self.controller = RobotController(drivers, settings.safety) if controlled else Heedless(limits)
        self.monitor = RobotMonitor(protocol, drivers, settings.safety, settings.dry_run)
        self.chassis, self.camera = chassis or Chassis((1.0, -2.0, np.radians(37))), DepthCamera(64, 48)
        self.boxes, self.contacts, self.outside, self.slip = [], Contacts(), None, 0.0
        self.has_depth = self.has_odometry = self.has_monitor = self.has_controller = True
        self.scene, self.spoil = scene, lambda depth: None
        self.lidar, self._scan_at = None, -math.inf
        """Gives the ranges at a pose, or None for no scan."""
        self.odometry_delay, self.skew, self._on_the_way = 0.0, 0.0, deque()
        self.now, self.sent, self.results = 100.0, [], []
        self._ticks, self._depth_at, self._odometry_at = 0, 0.0, 0.0
        self.run(0.2)
        self.next_goal()

    def next_goal(self):
        self.base.end(self.now)
        self.monitor.end()
        self.base.begin(self.now)
        self.monitor.begin()
        self.run(0.1)
        self.seen_at = self.gate.odometry.pose

    def order(self, intent, stop=None, **fields):
        """An action's word or a point, as of the last result."""
        intent = Action(intent) if isinstance(intent, str) else intent
        target = target_of(intent, self.seen_at, self._view, self.protocol, self._limits)
        self.results.clear()
        command = Command(0, intent, intent, Cause.PLANNER, stop=stop)
        self.base.obey(Order(command, self.seen_at, target, **fields), self.now)

    def finish(self):
        for _ in range(6000):
            if self.results:
                return self.results[0]
            self._tick()
        raise AssertionError("no result came")

    def do(self, intent, **fields):
        self.order(intent, **fields)
        return self.finish()

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self._tick()

    def _tick(self):
        self._ticks, self.now = self._ticks + 1, self.now + TICK
        self.chassis.advance(self.now)
        self._sense()
        self._steer()
        stale = self.now - self._odometry_at > DRIVERS.base.timeout
        if velocity := self.base.step(self.now, self.outside or (Stop.STALE_ODOMETRY if stale else None)):
            self.chassis.command(self.now, *velocity)
            self.sent.append((self.now, *velocity))
        if result := self.base.take_result():
            self.results.append(result)
            self.seen_at = self.gate.odometry.pose

    def _steer(self):
        if self.gate.request is not self._requested:
            self._requested = self.gate.request
            self.controller.obey(self._requested, self.now)
        if self.has_controller and self._ticks % 5 == 1 and (steering := self.controller.step(self.now)):
            self.gate.steer(self.now, steering)

    def _sense(self):
        x, y, yaw = self.chassis.pose
        if self.has_odometry and self._ticks % 5 == 0:
            self._on_the_way.append(Odometry(Pose(x + self.slip, y, wrap(yaw)), *self.chassis.velocity))
            is_due = len(self._on_the_way) > self.odometry_delay / (5 * TICK)
            odometry = self._on_the_way.popleft() if is_due else self._on_the_way[0]
            sample = Sample(odometry, round(self.now * 1e9), "odom", self.now, skew=self.skew)
            self._odometry_at = self.now
            self.gate.sense(sample)
            self.controller.sense(sample)
            self.monitor.sense(sample)
        if self.has_depth and self._ticks % 10 == 0:
            pose, self._depth_at = self.chassis.pose, self.now
            view = self.scene.view(pose) if self.scene else view_of(self.camera, pose, self.boxes)
            self.spoil(view.depth)
            self.monitor.look(view)
            self._view = replace(view, mount=self.monitor.mount)
            if self._controlled:
                self.controller.see_view(self.now, self._view, self.monitor.hazards())
            if self.scene and self.scene.paint:
                self.monitor.see_color(self.scene.paint(pose))
        if self.lidar and self._ticks % 10 == 3:
            self._scan_at = self.now
            self.monitor.see_scan(
                scan := Scan(self.lidar(self.chassis.pose), -math.pi, math.radians(1), 0.15, 12)
            )
            if self._controlled:
                self.controller.see_scan(Sample(scan, round(self.now * 1e9), "lidar", self.now))
        if self.has_monitor:
            ages = self.now - self._depth_at, self.now - self._odometry_at, self.now - self._scan_at
            self.gate.hear(self.now, self.monitor.clearance(self.contacts, *ages))
