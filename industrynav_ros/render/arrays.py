"""Array types of this layer, and the index tricks that it rests on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
Mask = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Matrix = NDArray[np.float64]


def ranges(starts: Indices, counts: Indices) -> Indices:
    """Every `range(start, start + count)`, end to end."""
    ends = np.cumsum(counts, dtype=np.int32)
    joined = np.repeat(starts - ends + counts, counts)
    joined += np.arange(len(joined), dtype=np.int32)
    return joined


def runs(keys: NDArray[np.floating[Any]]) -> tuple[Indices, Indices]:
    """The start and the length of each run of equal columns."""
    starts = np.flatnonzero(np.r_[True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)])
    return starts.astype(np.int32), np.diff(starts, append=keys.shape[1]).astype(np.int32)
