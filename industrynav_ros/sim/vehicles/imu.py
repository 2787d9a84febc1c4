"""What an ideal accelerometer and gyroscope at the body's origin read along a path."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from industrynav_ros.sim.vehicles.motion import GRAVITY, TICK, Motion
from industrynav_ros.sim.vehicles.readings import Imu


def measure(path: Sequence[Motion], end: float) -> Imu:
    """A sample for each tick of a path whose last motion is at time `end`."""
    if len(path) < 2:
        return Imu(np.zeros(0), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 4)))
    attitudes = Rotation.from_euler("xyz", [(motion.roll, motion.pitch, motion.spot.yaw) for motion in path])
    velocities = np.array([(motion.velocity.real, motion.velocity.imag, motion.climb) for motion in path])
    forces = np.diff(velocities, axis=0) / TICK + (0, 0, GRAVITY)
    before, after = attitudes[:-1], attitudes[1:]
    times = np.round(end - TICK * np.arange(len(forces))[::-1], 9).astype(np.float64)
    rates = (before.inv() * after).as_rotvec() / TICK
    return Imu(times, after.inv().apply(forces), rates, after.as_quat())
