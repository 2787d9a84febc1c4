"""The controller in a closed loop among boxes, on a base and sensors that use nothing of the package."""

import math
from collections import deque

import numpy as np
import shapely

from industrynav_ros.control.controller import PERIOD, Controller
from industrynav_ros.control.intents import IntentStatus, Target
from industrynav_ros.control.motion import MotionLimits
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.fields import Body
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Odometry, Scan
from support.room import lidar_ranges
from support.scene import Scene

FAST = MotionLimits(1.2, 1.0, 2.0, 1.5, 4.0, reverse_speed=0.5)
SLOW = MotionLimits(0.25, 0.4, 0.4, 0.6, 1.2)
LARGE, SMALL = Body(radius=0.3, height=1.2), Body(radius=0.175, height=0.36)
EYE_LEVEL = Mount(z=0.8)


def box(x, y, half=0.4, half_y=None, top=1.8):
    half_y = half_y or half
    return [x - half, y - half_y, x + half, y + half_y, 0.0, top]


def scan_of(pose, boxes, beams=720):
    return Scan(lidar_ranges(pose, boxes, beams=beams), -math.pi, math.tau / beams, 0.05, 12.0)


def map_of(boxes, west=-10.0, south=-10.0, size=30.0, resolution=0.1):
    centres = (np.arange(round(size / resolution)) + 0.5) * resolution
    x, y = west + centres, south + centres[:, None]
    cells = np.zeros((len(centres),) * 2, bool)
    for left, bottom, right, top, *_ in boxes:
        cells |= (x > left) & (x < right) & (y > bottom) & (y < top)
    return OccupancyMap(cells, Point(west, south), resolution)


class Drive:
    """`movers` gives the moving boxes at a time. Readings come `late` seconds after they were taken.

    The base follows each command from the next tick on, as quickly as its limits allow.
    """

    def __init__(self, boxes=(), body=LARGE, limits=FAST, scan=True, camera=None, late=0.0, movers=None):
        self.boxes, self.movers = list(boxes), movers or (lambda time: [])
        self.body, self.limits, self.has_scan, self.late = body, limits, scan, late
        self.scene = None if camera is None else Scene(**{"mount": EYE_LEVEL, "size": (64, 48)} | camera)
        self.controller = Controller(body, limits)
        self.ticks, self.pose, self.velocity = 0, Pose(0.0, 0.0, 0.0), (0.0, 0.0)
        self.commands, self.stops, self.poses, self.least_gap = [(0.0, 0.0)], [None], [], math.inf
        self.silent = set()
        """Of `add_odometry`, `add_scan` and `add_depth`."""
        self._under_way = deque()
        self._sense()

    @property
    def time(self):
        return self.ticks * PERIOD

    def follow(self, x, y, **more):
        return self.controller.follow(self.time, Target(Point(x, y), **more))

    def to(self, x, y, seconds=30.0, **more):
        """Drive until the target is over. Returns its status."""
        assert self.follow(x, y, **more) is IntentStatus.DRIVING
        end = self.time + seconds
        while self.time < end and self.controller.status in (IntentStatus.DRIVING, IntentStatus.BLOCKED):
            self.run(PERIOD)
        return self.controller.status

    def run(self, seconds):
        for _ in range(round(seconds / PERIOD)):
            command = self.controller.step(self.time)
            self._roll(self.commands[-1])
            self.commands.append(tuple(command))
            self.stops.append(self.controller.stop)
            self.poses.append(self.pose)
            self.ticks += 1
            self.least_gap = min(self.least_gap, self.gap())
            self._sense()

    def gap(self):
        boxes = [shapely.box(*each[:4]) for each in self.boxes + self.movers(self.time)]
        x, y, yaw = self.pose
        if corners := getattr(self.body, "polygon", None):
            placed = np.dot(corners, [1, 1j]) * np.exp(1j * yaw) + complex(x, y)
            return shapely.distance(shapely.Polygon(np.c_[placed.real, placed.imag]), boxes).min(
                initial=np.inf
            )
        return shapely.distance(shapely.Point(x, y), boxes).min(initial=np.inf) - self.body.radius

    def _roll(self, command):
        (speed, turn), limits = self.velocity, self.limits
        rate = limits.deceleration if (command[0] - speed) * speed < 0 else limits.acceleration
        new_speed = speed + np.clip(command[0] - speed, -rate * PERIOD, rate * PERIOD)
        new_turn = turn + np.clip(command[1] - turn, *np.multiply([-1, 1], limits.turn_acceleration * PERIOD))
        length, angle = (speed + new_speed) / 2 * PERIOD, (turn + new_turn) / 2 * PERIOD
        x, y, yaw = self.pose
        middle = yaw + angle / 2
        self.pose = Pose(x + length * math.cos(middle), y + length * math.sin(middle), float(yaw + angle))
        self.velocity = (float(new_speed), float(new_turn))

    def _sense(self):
        readings = {"add_odometry": Odometry(self.pose, *self.velocity)}
        if self.ticks % 2 == 0:
            boxes = self.boxes + self.movers(self.time)
            if self.has_scan:
                readings["add_scan"] = scan_of(self.pose, boxes)
            if self.scene:
                self.scene.boxes = boxes
                readings["add_depth"] = self.scene.view(self.pose)
        self._under_way.append((self.time, readings))
        while self._under_way and self._under_way[0][0] <= self.time - self.late + 1e-9:
            taken, readings = self._under_way.popleft()
            for method in (method for method in readings if method not in self.silent):
                getattr(self.controller, method)(taken, readings[method])
