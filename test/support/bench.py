"""A robot's rules, wired to the stand-in's body and camera in simulated time."""

import math
from collections import deque

import numpy as np

from industrynav_ros.control.actions import Action, Cause
from industrynav_ros.control.stops import Stop
from industrynav_ros.core.camera import Intrinsics, Mount, from_millimetres
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.readings import Contacts, DepthView, Odometry, Sample, Scan
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.robot.controller import BaseController
from industrynav_ros.robot.drivers import Drivers, load_drivers
from industrynav_ros.robot.monitor import RobotMonitor
from industrynav_ros.robot.settings import RobotSettings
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


class Bench:
    """Odometry comes at 20 Hz, and depth and any scan at 10. Set an attribute to break something.

    A `scene` takes the place of the level camera among `boxes`. `base` amends the driver file's section.
    """

    def __init__(self, chassis=None, limits=DRIVERS.base.limits, scene=None, base=None, **settings):
        settings = RobotSettings(drivers="any", **settings)
        section = DRIVERS.base.model_dump() | (base or {})
        if scene:  # The body is as tall as its camera.
            section["footprint"]["height"] = scene.told.z + 0.11
        drivers = Drivers(base=section, camera=DRIVERS.camera)
        protocol = settings.as_evaluation(drivers).protocol
        self.base = BaseController(protocol, limits, settings.safety, settings.dry_run)
        self.monitor = RobotMonitor(protocol, drivers, settings.safety, settings.dry_run)
        self.chassis, self.camera = chassis or Chassis((1.0, -2.0, np.radians(37))), DepthCamera(64, 48)
        self.boxes, self.contacts, self.outside, self.slip = [], Contacts(), None, 0.0
        self.has_depth = self.has_odometry = self.has_monitor = True
        self.scene, self.spoil = scene, lambda depth: None
        self.lidar, self._scan_at = None, -math.inf
        """Gives the ranges at a pose, or None for no scan."""
        self.odometry_delay, self.skew, self._on_the_way = 0.0, 0.0, deque()
        self.now, self.sent, self.results = 100.0, [], []
        self._ticks, self._depth_at, self._odometry_at = 0, 0.0, 0.0
        self.run(0.2)
        self.base.begin()
        self.monitor.begin()
        self.run(0.1)

    def order(self, action):
        self.results.clear()
        self.base.obey(Command(0, Action(action), Action(action), Cause.PLANNER), self.now)

    def finish(self):
        for _ in range(6000):
            if self.results:
                return self.results[0]
            self._tick()
        raise AssertionError("no result came")

    def do(self, action):
        self.order(action)
        return self.finish()

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self._tick()

    def _tick(self):
        self._ticks, self.now = self._ticks + 1, self.now + TICK
        self.chassis.advance(self.now)
        self._sense()
        stale = self.now - self._odometry_at > DRIVERS.base.timeout
        if velocity := self.base.step(self.now, self.outside or (Stop.STALE_ODOMETRY if stale else None)):
            self.chassis.command(self.now, *velocity)
            self.sent.append((self.now, *velocity))
        self.results += filter(None, [self.base.take_result()])

    def _sense(self):
        x, y, yaw = self.chassis.pose
        if self.has_odometry and self._ticks % 5 == 0:
            self._on_the_way.append(Odometry(Pose(x + self.slip, y, wrap(yaw)), *self.chassis.velocity))
            is_due = len(self._on_the_way) > self.odometry_delay / (5 * TICK)
            odometry = self._on_the_way.popleft() if is_due else self._on_the_way[0]
            sample = Sample(odometry, round(self.now * 1e9), "odom", self.now, skew=self.skew)
            self._odometry_at = self.now
            self.base.sense(sample)
            self.monitor.sense(sample)
        if self.has_depth and self._ticks % 10 == 0:
            pose, self._depth_at = self.chassis.pose, self.now
            view = self.scene.view(pose) if self.scene else view_of(self.camera, pose, self.boxes)
            self.spoil(view.depth)
            self.monitor.look(view)
            if self.scene and self.scene.paint:
                self.monitor.see_color(self.scene.paint(pose))
        if self.lidar and self._ticks % 10 == 3:
            self._scan_at = self.now
            self.monitor.see_scan(Scan(self.lidar(self.chassis.pose), -math.pi, math.radians(1), 0.15, 12))
        if self.has_monitor:
            ages = self.now - self._depth_at, self.now - self._odometry_at, self.now - self._scan_at
            self.base.hear(self.now, self.monitor.clearance(self.contacts, *ages))
