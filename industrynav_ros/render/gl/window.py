"""Whether a box can reach any pixel. Every answer errs towards yes, so that culling changes no pixel."""

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.render.arrays import Floats, Mask
from industrynav_ros.render.viewpoint import NEAR, Viewpoint

NEAREST = 4
"""The row of an outline that holds its least depth. Before it come its left, top, right and bottom."""

_SLACK = np.float32(0.002)
"""In metres, for rounding."""
_PIXEL_SLACK = np.float32(0.02)
"""A rasteriser snaps vertices to a fraction of a pixel."""
_MOST_CELLS = 400**2
"""A larger image is judged in blocks of pixels."""


class ImageWindow:
    """A camera's image, and the part of it that is still open to what lies beyond some depth."""

    def __init__(self, viewpoint: Viewpoint) -> None:
        self.eye = viewpoint.eye.astype(np.float32)
        self.pixels = viewpoint.size[0] * viewpoint.size[1]
        self._size = np.array(viewpoint.size, np.float32)[:, None]
        rows = viewpoint.to_clip[[0, 1, 3]] * np.r_[self._size[:, 0] / 2, 1][:, None]
        self._turn, self._shift = rows[:, :3].astype(np.float32), rows[:, 3:].astype(np.float32)
        self._opening: _Opening | None = None

    def outlines(self, boxes: Floats) -> Floats:
        """The pixels that each box may cover, and its least depth. A column is a centre and half a size."""
        # Unlike `@`, einsum starts no threads, which would compete with the rasteriser's.
        centres = np.einsum("rk,kn->rn", self._turn, boxes[:3] - self.eye[:, None]) + self._shift
        halves = np.einsum("rk,kn->rn", np.abs(self._turn), boxes[3:] + _SLACK)
        low, high = centres - halves, centres + halves
        nearest, farthest = np.maximum(low[2], NEAR), np.maximum(high[2], NEAR)
        outlines = np.empty((5, boxes.shape[1]), np.float32)
        middle = (self._size - 1) / 2
        outlines[:2] = np.minimum(low[:2] / nearest, low[:2] / farthest) + (middle - _PIXEL_SLACK)
        outlines[2:4] = np.maximum(high[:2] / nearest, high[:2] / farthest) + (middle + _PIXEL_SLACK)
        outlines[:2] = np.maximum(np.ceil(outlines[:2]), 0)
        outlines[2:4] = np.minimum(np.floor(outlines[2:4]) + 1, self._size * (high[2] >= NEAR))
        outlines[NEAREST] = nearest
        return outlines

    def shows(self, outlines: Floats) -> Mask:
        shown: Mask = (outlines[0] < outlines[2]) & (outlines[1] < outlines[3])
        if self._opening is not None:
            behind = np.flatnonzero(shown & (outlines[NEAREST] >= self._opening.beyond))
            shown[behind] = self._opening.meets(outlines[:4].take(behind, axis=1).astype(np.intp))
        return shown

    def narrow(self, depths: Floats, beyond: float) -> None:
        """Close the pixels that are already drawn nearer than `beyond`."""
        self._opening = _Opening(depths, beyond)


class _Opening:
    """Open pixels as a summed-area table, which counts those of any rectangle in four look-ups."""

    def __init__(self, depths: Floats, beyond: float) -> None:
        self.beyond = beyond
        self._block = 4 if depths.size > _MOST_CELLS else 1
        rows, columns = (-(-side // self._block) for side in depths.shape)
        pixels = np.zeros((rows * self._block, columns * self._block), bool)
        np.greater(depths, 0.99 * beyond, out=pixels[: depths.shape[0], : depths.shape[1]])
        # Viewed as one integer, a block's row is non-zero if any of its pixels is open.
        blocks = np.bitwise_or.reduce(
            pixels.view(f"u{self._block}").reshape(rows, self._block, columns), axis=1
        )
        self._sums = cv2.integral((blocks != 0).view(np.uint8))

    def meets(self, rectangles: NDArray[np.intp]) -> Mask:
        (left, top), (right, bottom) = rectangles[:2] // self._block, -(-rectangles[2:] // self._block)
        top, bottom, count = top * self._sums.shape[1], bottom * self._sums.shape[1], self._sums.take
        met: Mask = count(bottom + right) + count(top + left) > count(bottom + left) + count(top + right)
        return met
