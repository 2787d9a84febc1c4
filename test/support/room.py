"""A sluggish round base, a depth camera and a lidar among boxes. It uses neither the package nor ROS."""

import math
from collections import deque

import numpy as np

RADIUS = 0.171
CAMERA = (0.1, 0.0, 0.25)
WALLS = [[-30, -8, 30, -7, 0, 3], [-30, 7, 30, 8, 0, 3]]
"""A box is west, south, east, north, bottom, top."""


class Chassis:
    """It delivers 95% of each command 100 ms late, and keeps the last for ever."""

    def __init__(self, pose=(0.0, 0.0, 0.0), gain=0.95, delay=0.1):
        self.pose, self.gain, self.delay = tuple(pose), gain, delay
        self.velocity = self.commanded = (0.0, 0.0)
        self._queue, self._time = deque(), None

    def command(self, now, speed, turn_speed):
        self.commanded = (speed, turn_speed)
        self._queue.append((now + self.delay, self.commanded))

    def advance(self, now):
        while self._queue and self._queue[0][0] <= now:
            when, commanded = self._queue.popleft()
            self._roll(when)
            self.velocity = tuple(self.gain * part for part in commanded)
        self._roll(now)

    def _roll(self, now):
        elapsed, self._time = max(now - (self._time or now), 0), max(now, self._time or now)
        (x, y, yaw), (speed, turn_speed) = self.pose, self.velocity
        middle = yaw + turn_speed * elapsed / 2
        x, y = x + speed * elapsed * math.cos(middle), y + speed * elapsed * math.sin(middle)
        self.pose = (x, y, yaw + turn_speed * elapsed)


class DepthCamera:
    """Level, with a RealSense's colour field of view. Nearer than 0.28 m or beyond 10 m it reads 0."""

    def __init__(self, width=160, height=120):
        self.width, self.height, self.focal = width, height, 0.73 * width
        self._left = -(np.arange(width) - (width - 1) / 2) / self.focal
        self._up = -(np.arange(height)[:, None] - (height - 1) / 2) / self.focal

    def millimetres(self, pose, boxes):
        x, y, yaw = pose
        cos, sin = math.cos(yaw), math.sin(yaw)
        origin = (x + CAMERA[0] * cos, y + CAMERA[0] * sin, CAMERA[2])
        rays = (cos - sin * self._left + 1e-12, sin + cos * self._left + 1e-12, self._up)
        depth = np.where(self._up < 0, -CAMERA[2] / self._up, np.inf) + 0 * self._left
        for west, south, east, north, bottom, top in boxes:
            enter, leave = -np.inf, np.inf
            for ends, start, ray in zip(
                ((west, east), (south, north), (bottom, top)), origin, rays, strict=True
            ):
                first, second = ((end - start) / ray for end in ends)
                enter, leave = (
                    np.maximum(enter, np.minimum(first, second)),
                    np.minimum(leave, np.maximum(first, second)),
                )
            depth = np.where((enter < leave) & (enter > 0), np.minimum(depth, enter), depth)
        return np.where((depth > 0.28) & (depth < 10), np.rint(np.minimum(depth, 10) * 1000), 0).astype(
            np.uint16
        )


def lidar_ranges(pose, boxes, x=0.0, yaw=0.0, sense=1, beams=360):
    """From -180 degrees on, at a height of 0.2 m. It sits `x` ahead, and a `sense` of -1 is upside down."""
    angles = pose[2] + yaw + sense * (np.arange(beams) * math.tau / beams - math.pi)
    origin = np.array([pose[0] + x * math.cos(pose[2]), pose[1] + x * math.sin(pose[2])])
    rays, ranges = np.array([np.cos(angles), np.sin(angles)]) + 1e-12, np.full(beams, np.inf)
    for box in (box for box in boxes if box[4] <= 0.2 < box[5]):
        ends = (np.reshape(box[:4], (2, 2)) - origin)[..., None] / rays
        enter, leave = ends.min(axis=0).max(axis=0), ends.max(axis=0).min(axis=0)
        ranges = np.where((enter < leave) & (enter > 0), np.minimum(ranges, enter), ranges)
    return np.where(ranges < 12, ranges.round(3), np.inf).astype(np.float32)


def box_ahead(pose, distance, half=0.1, bottom=0.0, top=1.0, left=0.0):
    """A box whose middle is `distance` ahead of the body's."""
    x, y, yaw = pose
    x, y = (
        x + distance * math.cos(yaw) - left * math.sin(yaw),
        y + distance * math.sin(yaw) + left * math.cos(yaw),
    )
    return [x - half, y - half, x + half, y + half, bottom, top]
