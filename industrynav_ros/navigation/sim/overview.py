"""The map of a world, and what only viewers such as RViz are shown: movers' boxes and animated steps."""

import math
import time
from collections.abc import Callable, Iterator

import numpy as np

from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages.displays import MoverBox
from industrynav_ros.navigation.payloads import Command
from industrynav_ros.navigation.sim import motion
from industrynav_ros.navigation.sim.sensors import Scene
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles, per_world

_RESOLUTION = 0.1


class Viewer:
    """Someone who watches one step, at `pace` world seconds in a second.

    `show` takes the world seconds since the step began, and the scene then.
    """

    def __init__(self, pace: float, show: Callable[[float, Scene], None]) -> None:
        self.pace, self.show = pace, show
        self._began, self._shown_at = time.monotonic(), -math.inf

    def follow(self, seconds: float, scene: Scene) -> None:
        """Hold a scene back until its time. One that comes too soon after the last is not shown."""
        time.sleep(max(self._began + min(seconds / self.pace, _LONGEST) - time.monotonic(), 0))
        if time.monotonic() - self._shown_at > _FRAME_TIME / 2:
            self.show(seconds, scene)
            self._shown_at = time.monotonic()


def occupancy(simulator: Scene) -> OccupancyMap:
    return world_map(simulator.world, simulator.protocol.body.height)


@per_world
def world_map(world: World, height: float) -> OccupancyMap:
    """The structure that a body of this height can hit. All episodes share it, so it is read-only."""
    cells = obstacles(world, height).grid(_RESOLUTION)
    cells.flags.writeable = False
    return OccupancyMap(cells, Point(world.bounds.west, world.bounds.south), _RESOLUTION)


def mover_boxes(simulator: Scene) -> list[MoverBox]:
    boxes = []
    for mover, state in zip(simulator.world.movers, simulator.movers, strict=True):
        asset = mover.asset
        corners = np.vstack([collider.outline for collider in asset.colliders])
        low, high = corners.min(axis=0), corners.max(axis=0)
        size = (float(high[0] - low[0]), float(high[1] - low[1]), max(part.top for part in asset.colliders))
        centre = state.pose.moved(float(low[0] + high[0]) / 2)
        boxes.append(MoverBox(asset.label, centre, size, asset.gait == "worker"))
    return boxes


_FRAME_TIME = 0.05
_LONGEST = 20.0
"""Seconds for one step, well within the time for which the sequencer waits."""


def in_betweens(twin: Simulator, command: Command, end: Pose, factor: float) -> Iterator[float]:
    """Move `twin` from a step's start towards `end`, in wall time. Yields the world seconds gone by."""
    velocity, duration = motion.Twist.of(command.action, twin.protocol), twin.protocol.step_duration
    began = twin.time
    if command.thinking:  # The viewer has sat through it already.
        twin.drive(motion.Twist(), command.thinking)
    moves_at = twin.time
    for share in _shares(min(duration / factor, _LONGEST)):
        dt = moves_at + share * duration - twin.time
        speed = min(velocity.linear, twin.pose.distance_to(end) / dt)  # A blocked body gets no further.
        twin.drive(motion.Twist(speed, velocity.angular), dt)
        yield twin.time - began


def _shares(seconds: float) -> Iterator[float]:
    """Rising shares between 0 and 1, each at its time. A slow machine gets fewer, but at least one."""
    count, began, frame = max(round(seconds / _FRAME_TIME), 2), time.monotonic(), 1
    while frame < count:
        time.sleep(max(began + seconds * frame / count - time.monotonic(), 0))
        yield frame / count
        frame = max(frame + 1, int((time.monotonic() - began) / seconds * count))
    time.sleep(max(began + seconds - time.monotonic(), 0))
