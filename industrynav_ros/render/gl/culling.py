"""Which faces a camera can see, nearest first."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, Mask, ranges
from industrynav_ros.render.gl.window import NEAREST, ImageWindow
from industrynav_ros.render.scene import Scene

_SHELLS = (6.0, 18.0, math.inf)
"""The depths at which drawing pauses, to learn what is hidden by now."""
_PAUSE, _PAUSE_PER_PIXEL = 400, 0.003
"""What a pause costs, counted in patches. With fewer left, drawing them all is quicker."""
_EDGE_ON = np.float32(0.02)
"""A face is kept until the eye is this many metres behind it, which covers rounding."""


class Culler:
    """Tables are stored a column for each row of the scene's, which is what NumPy is fast at."""

    def __init__(self, scene: Scene) -> None:
        self._faces, patches, groups = scene.faces, scene.patches, scene.groups
        self._group_boxes, self._spans = groups.boxes.T.copy(), groups.spans.T.copy()
        self._patch_counts, self._first_patches = groups.counts, _starts(groups.counts)
        self._face_counts, self._first_faces = patches.counts, _starts(patches.counts)
        self._boxes, self._planes = patches.boxes.T.copy(), patches.planes.T.copy()
        self._ground, self._in_plan = patches.ground, scene.standing & _seen_from_above(self._planes)

    def plan(self) -> Iterator[Indices]:
        yield np.flatnonzero(self._in_plan).astype(np.int32)

    def shells(self, window: ImageWindow, depths: Callable[[], Floats] | None) -> Iterator[Indices]:
        """Lots of patches, near to far. Draw each before taking the next, so that `depths` shows it."""
        groups, group_outlines = _shown(window, *self._in_detail(window))
        patches: Indices = np.empty(0, np.int32)
        outlines: Floats = np.empty((5, 0), np.float32)
        pause = _PAUSE + _PAUSE_PER_PIXEL * window.pixels
        for depth in _SHELLS:
            reached = group_outlines[NEAREST] < depth
            added = self._facing(groups[reached], window.eye)
            outlines = np.hstack([outlines, window.outlines(self._boxes.take(added, axis=1))])
            patches, outlines = _shown(window, np.concatenate([patches, added]), outlines)
            due = outlines[NEAREST] < depth
            yield patches[due][_nearest_first(outlines[NEAREST][due])]
            patches, outlines = patches[~due], outlines.compress(~due, axis=1)
            groups, group_outlines = groups[~reached], group_outlines.compress(~reached, axis=1)
            if depths and len(patches) + self._patch_counts[groups].sum() / 2 > pause:
                window.narrow(depths(), depth)
                groups, group_outlines = _shown(window, groups, group_outlines)

    def faces(self, patches: Indices, ground: bool) -> Indices:
        patches = patches[self._ground[patches] == ground]
        faces: Indices = self._faces.take(
            ranges(self._first_faces[patches], self._face_counts[patches]), axis=0
        )
        return faces

    def _in_detail(self, window: ImageWindow) -> tuple[Indices, Floats]:
        """Each thing's groups at the level of detail for its distance."""
        gaps = np.maximum(np.abs(self._group_boxes[:3] - window.eye[:, None]) - self._group_boxes[3:], 0)
        away = np.sqrt(np.einsum("kn,kn->n", gaps, gaps))
        groups = np.flatnonzero((self._spans[0] <= away) & (away < self._spans[1])).astype(np.int32)
        return groups, window.outlines(self._group_boxes.take(groups, axis=1))

    def _facing(self, groups: Indices, eye: Floats) -> Indices:
        patches = ranges(self._first_patches[groups], self._patch_counts[groups])
        planes = self._planes.take(patches, axis=1)
        return patches.compress(np.einsum("kn,k->n", planes[:3], eye) + planes[3] > -_EDGE_ON)


def _shown(window: ImageWindow, items: Indices, outlines: Floats) -> tuple[Indices, Floats]:
    shown = window.shows(outlines)
    return items[shown], outlines.compress(shown, axis=1)


def _seen_from_above(planes: Floats) -> Mask:
    seen: Mask = (planes[2] > 0) | ~planes[:3].any(axis=0)
    return seen


def _starts(counts: Indices) -> Indices:
    return np.cumsum(counts, dtype=np.int32) - counts


def _nearest_first(depths: Floats) -> Indices:
    """A stable order, so that faces at equal depths resolve alike whatever else is drawn."""
    return np.argsort(np.minimum(depths * 8, 65535).astype(np.uint16), kind="stable").astype(np.int32)
