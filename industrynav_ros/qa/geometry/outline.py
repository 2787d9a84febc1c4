"""The shape of a mask in the image."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.qa.masks import Box, Mask

Points = NDArray[np.float64]
"""The last axis holds the coordinates."""
_MOST_EDGES = 8
_SHORTEST_EDGE = 12


def lengths(edges: Points) -> Points:
    return np.asarray(np.linalg.norm(edges[..., 1, :] - edges[..., 0, :], axis=-1))


@dataclass(frozen=True)
class Outline:
    mask: Mask

    @property
    def box(self) -> Box:
        return self.mask.box

    @cached_property
    def _patch(self) -> NDArray[np.uint8]:
        return self.mask.patch().view(np.uint8)

    @cached_property
    def _contours(self) -> list[Any]:
        found, _ = cv2.findContours(
            self._patch, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE, offset=self.box[:2]
        )
        return list(found)

    @cached_property
    def hull(self) -> Points:
        """Columns and rows of its convex hull."""
        return np.asarray(cv2.convexHull(np.concatenate(self._contours))[:, 0], dtype=np.float64)

    @cached_property
    def centroid(self) -> Points:
        """The hull's centroid, which holes and occlusion move less than they move the pixels' mean."""
        moments = cv2.moments(self.hull.astype(np.float32))
        if moments["m00"] < 1:
            return np.asarray(self.hull.mean(axis=0))
        return np.array([moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]])

    @cached_property
    def edges(self) -> Points:
        """Both ends of its longest straight edges, but for those that the frame cut."""
        corners = cv2.approxPolyDP(max(self._contours, key=len), 2.0, True)[:, 0].astype(np.float64)
        sides = np.stack([corners, np.roll(corners, -1, axis=0)], axis=1)
        sides = sides[~self._on_frame(sides, margin=2).all(axis=1).any(axis=-1)]
        sides = sides[np.argsort(-lengths(sides))[:_MOST_EDGES]]
        return np.asarray(sides[lengths(sides) > _SHORTEST_EDGE])

    @property
    def is_cut(self) -> bool:
        return bool(self._on_frame(np.reshape(self.box, (2, 2)).astype(float), margin=0).any())

    def sample(self, most: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Columns and rows of a grid of its pixels."""
        stride = max(1, int(np.sqrt(self.mask.area / most)))
        rows, columns = np.nonzero(self._patch[::stride, ::stride])
        return columns * stride + self.box[0], rows * stride + self.box[1]

    def _on_frame(self, points: Points, margin: int) -> NDArray[np.bool_]:
        far = np.array([self.mask.width, self.mask.height]) - 1 - margin
        return np.concatenate([points <= margin, points >= far], axis=-1)
