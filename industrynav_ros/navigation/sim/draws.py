"""The random numbers from which tasks are sampled."""

import numpy as np

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.world.rng import Rng


class Draws:
    """NumPy's generator, which gave the shipped tasks. NumPy may change its numbers in any release."""

    start_offset = goal_offset = 0j
    """From the centimetres to which places are rounded."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def shares(self, count: int) -> Floats:
        """From 0 to 1."""
        return self._rng.random(count)

    def below(self, limit: int) -> int:
        return int(self._rng.integers(limit))

    def order(self, count: int) -> Indices:
        return self._rng.permutation(count)


class PortableDraws(Draws):
    """The same tasks on any machine and NumPy.

    Things stand at whole millimetres. A place at whole centimetres can then have exactly the clearance that
    is asked for, and the processor's last bit would decide. The offsets rule such ties out.
    """

    start_offset, goal_offset = 0.00037 + 0.00061j, 0.00013 + 0.00029j

    def __init__(self, seed: int) -> None:
        self._portable = Rng(f"tasks/{seed}")

    def shares(self, count: int) -> Floats:
        return np.array([self._portable.between(0, 1) for _ in range(count)])

    def below(self, limit: int) -> int:
        return self._portable.integer(0, limit - 1)

    def order(self, count: int) -> Indices:
        return np.array(self._portable.shuffled(range(count)), dtype=np.intp)
