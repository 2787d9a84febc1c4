"""Drives the continuous simulator at set velocities, with no controller."""

import json

from industrynav_ros.core.pose import Pose
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.sim.continuous import ContinuousSimulator
from industrynav_ros.navigation.sim.motion import Twist
from industrynav_ros.navigation.sim.trace import Trace

TICK = 0.05


def industrial(**movers):
    """Its rules, with nobody distracted unless that is asked for."""
    return Protocol(preset="industrial", movers={"distracted": 0, **movers})


def drive(world, start, seconds, speed=0.0, turn=0.0, seed=0, **movers):
    """The truth and the lines of the trace, for a body that has this velocity from the start."""
    trace = Trace(world)
    simulator = ContinuousSimulator(world, industrial(**movers), Pose(*start), seed, trace)
    simulator.velocity = Twist(speed, turn)
    for _ in range(round(seconds / TICK)):
        simulator.tick(Twist(speed, turn), TICK)
    return simulator.take_truth(), [json.loads(line) for line in trace.take().splitlines()]


def track(lines, mover=0):
    """A mover's x and y in each line."""
    return [line["movers"][mover][:2] for line in lines]
