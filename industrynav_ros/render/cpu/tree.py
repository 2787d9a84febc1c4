"""A bounding-volume hierarchy over a scene's patches."""

from typing import NamedTuple

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, ranges
from industrynav_ros.render.scene import Scene

_LEAF_PATCHES = 8


class Tree(NamedTuple):
    """A complete binary tree. Node n holds nodes 2n and 2n + 1, the root is 1, and the leaves come last."""

    nodes: Floats
    """Rows of a centre, half the size, and the distance beyond which nothing in the node is drawn."""
    leaves: Indices
    """Rows of the first patch, the number of patches, and their group."""


def tree_over(scene: Scene) -> Tree:
    leaves, boxes = _leaves(scene), scene.patches.boxes
    low = np.minimum.reduceat(boxes[:, :3] - boxes[:, 3:], leaves[:, 0])
    high = np.maximum.reduceat(boxes[:, :3] + boxes[:, 3:], leaves[:, 0])
    # The level of detail goes by the distance to the whole thing, which may be nearer than the leaf.
    reach = (scene.groups.spans[:, 1] + 2 * np.linalg.norm(scene.groups.boxes[:, 3:], axis=1) + 1)[
        leaves[:, 2]
    ]
    order = _halved(np.hstack([low, high]))
    is_filler, order = order >= len(leaves), order % len(leaves)
    levels = [np.c_[-low[order], high[order], np.where(is_filler, 0, reach[order])]]
    while len(levels[-1]) > 1:
        levels.append(np.maximum(levels[-1][::2], levels[-1][1::2]))
    nodes = np.concatenate([levels[-1], *reversed(levels)])
    low, high = -nodes[:, :3], nodes[:, 3:6]
    return Tree(np.c_[(low + high) / 2, (high - low) / 2, nodes[:, 6]].astype(np.float32), leaves[order])


def _leaves(scene: Scene) -> Indices:
    counts = scene.groups.counts
    shares = -(-counts // _LEAF_PATCHES)
    groups = np.repeat(np.arange(len(counts)), shares)
    firsts = (np.cumsum(counts) - counts)[groups] + _LEAF_PATCHES * ranges(np.zeros_like(shares), shares)
    return np.column_stack([firsts, np.diff(firsts, append=counts.sum()), groups]).astype(np.int32)


def _halved(corners: Floats) -> Indices:
    """An order in which each half, quarter and so on lies together. Indices past the end are fillers.

    Splitting by both corners of the boxes also keeps large ones apart from small ones.
    """
    count, columns = len(corners), np.ascontiguousarray(corners.T)
    order = np.arange(1 << (count - 1).bit_length(), dtype=np.int32)[None]
    while (width := order.shape[1]) > 1:
        keys = columns[:, order % count]
        widest = keys[np.ptp(keys, axis=2).argmax(axis=0), np.arange(len(order))]
        order = np.take_along_axis(order, widest.argsort(axis=1, kind="stable"), 1).reshape(-1, width // 2)
    return order.ravel()
