"""The places and steps on which the rendering benchmarks are timed."""

import math
import time
from collections.abc import Iterator

import numpy as np

from industrynav_ros.control.actions import Action
from industrynav_ros.core.errors import InputError
from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.sim.sensors import sense
from industrynav_ros.navigation.sim.simulator import Simulator
from industrynav_ros.render.renderer import Renderer

_ACTIONS = (Action.FORWARD, Action.TURN_LEFT, Action.FORWARD, Action.TURN_RIGHT)


def places(simulator: Simulator) -> Iterator[Pose]:
    """Start episodes without end, evenly over the open floor, at the four headings that tasks use."""
    random, (west, south, east, north) = np.random.default_rng(0), simulator.world.bounds
    while True:
        pose = Pose(
            random.uniform(west, east), random.uniform(south, north), random.integers(4) * math.pi / 2
        )
        try:
            simulator.reset(pose)
        except InputError:
            continue
        yield pose


def step_times(simulator: Simulator, renderer: Renderer) -> Iterator[float]:
    """Seconds for each whole step: the motion with its sweep, the frame, and rounding its depth."""
    for _ in places(simulator):
        for action in _ACTIONS:
            start = time.perf_counter()
            simulator.step(action)
            sense(simulator, renderer)
            yield time.perf_counter() - start
