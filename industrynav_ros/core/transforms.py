"""A tree of frames, as TF describes it, that holds the newest transform of each link."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from transforms3d.quaternions import quat2mat

from industrynav_ros.core.pose import Point

Matrix = NDArray[np.float64]
"""4 x 4, rigid."""

MAX_FRAMES = 10_000


class FrameLink(NamedTuple):
    """The child's pose in the parent. The quaternion is w, x, y, z."""

    parent: str
    child: str
    translation: tuple[float, float, float]
    rotation: tuple[float, float, float, float]

    @property
    def is_valid(self) -> bool:
        finite = abs(sum(self.translation)) < np.inf
        return finite and self.parent != self.child and 0.5 < sum(q * q for q in self.rotation) < 2

    @property
    def matrix(self) -> Matrix:
        matrix = np.eye(4)
        matrix[:3, :3], matrix[:3, 3] = quat2mat(self.rotation), self.translation
        return matrix


class TransformTree:
    def __init__(self) -> None:
        self._links: dict[str, FrameLink] = {}

    def add(self, links: Iterable[FrameLink]) -> None:
        """Keep these links. As in tf2, one that is no rigid motion is dropped."""
        for link in links:
            if link.is_valid and (link.child in self._links or len(self._links) < MAX_FRAMES):
                self._links[link.child] = link

    @property
    def frames(self) -> set[str]:
        return {*self._links, *(link.parent for link in self._links.values())}

    def parent(self, frame: str) -> str | None:
        return self._links[frame].parent if frame in self._links else None

    def root(self, frame: str) -> str:
        return list(self.ancestry(frame))[-1]

    def joint(self, one: str, other: str) -> str | None:
        """The nearest common ancestor of two frames, if any."""
        above = set(self.ancestry(one))
        return next((frame for frame in self.ancestry(other) if frame in above), None)

    def lookup(self, target: str, source: str) -> Matrix | None:
        """The transform of points from `source` to `target`, or None if the frames are not connected."""
        if (shared := self.joint(target, source)) is None:
            return None
        return np.linalg.solve(self._up(target, shared), self._up(source, shared)).astype(np.float64)

    def carry(self, point: Point, source: str, target: str) -> Point | None:
        """Transform a point on the ground plane of `source` to `target`, and drop its height."""
        if (matrix := self.lookup(target, source)) is None:
            return None
        return Point(*map(float, matrix[:2] @ (point.x, point.y, 0.0, 1.0)))

    def ancestry(self, frame: str) -> Iterator[str]:
        """The frame, then its ancestors. It stops at a loop, which two publishers that disagree can make."""
        seen = set()
        while frame not in seen:
            yield frame
            seen.add(frame)
            frame = self._links[frame].parent if frame in self._links else frame

    def _up(self, frame: str, ancestor: str) -> Matrix:
        matrix = np.eye(4)
        while frame != ancestor:
            link = self._links[frame]
            matrix, frame = link.matrix @ matrix, link.parent
        return matrix
