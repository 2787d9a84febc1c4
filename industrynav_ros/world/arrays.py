"""The array type of this layer, and its one index trick."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def enumerated(counts: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For groups of these sizes laid end to end: each member's group, and its place in that group."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]
