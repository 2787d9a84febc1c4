"""Numbering the members of many groups at once."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def enumerated(counts: NDArray[np.integer[Any]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For groups of these sizes laid end to end: each member's group, and its place in that group."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]
