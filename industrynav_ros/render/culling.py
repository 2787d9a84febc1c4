"""Which faces a camera can see, nearest first."""

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, Mask, ranges
from industrynav_ros.render.scene import Scene
from industrynav_ros.render.viewpoint import Viewpoint

_MARGIN = np.float32(0.02)
"""In metres. It covers rounding, so that culling changes no pixel."""


def in_frustum(boxes: Floats, viewpoint: Viewpoint) -> Mask:
    """`boxes` has a column each: a centre relative to the eye, and half the size."""
    sides = viewpoint.sides.astype(np.float32)
    weights = np.hstack([sides[:, :3], np.abs(sides[:, :3])])
    slack = sides[:, 3:] + _MARGIN * weights[:, 3:].sum(axis=1, keepdims=True)
    # Unlike `@`, einsum starts no threads, which would compete with the rasteriser's.
    inside: Mask = (np.einsum("pk,kn->pn", weights, boxes) >= -slack).all(axis=0)
    return inside


def faces_the_eye(planes: Floats, eye: Floats) -> Mask:
    facing: Mask = np.einsum("kn,k->n", planes[:3], eye) + planes[3] > -_MARGIN
    return facing


def distances(boxes: Floats) -> Floats:
    """From the eye to the nearest point of each box."""
    gaps = np.maximum(np.abs(boxes[:3]) - boxes[3:], 0)
    lengths: Floats = np.sqrt(np.einsum("kn,kn->n", gaps, gaps))
    return lengths


class Culler:
    def __init__(self, scene: Scene) -> None:
        self._faces, patches, groups = scene.faces, scene.patches, scene.groups
        self._group_boxes, self._overhead = groups.boxes.T.copy(), groups.overhead
        self._patch_counts, self._first_patches = groups.counts, _starts(groups.counts)
        self._face_counts, self._first_faces = patches.counts, _starts(patches.counts)
        self._boxes, self._planes, self._ground = (
            patches.boxes.T.copy(),
            patches.planes.T.copy(),
            patches.ground,
        )
        self._near, self._far = patches.spans.T.copy()

    def visible(self, viewpoint: Viewpoint) -> tuple[Indices, Indices]:
        """The faces to draw: those above the ground, and those of the ground."""
        patches = self._from_above() if viewpoint.is_plan else self._in_view(viewpoint)
        ground = self._ground[patches]
        return self._faces_of(patches[~ground]), self._faces_of(patches[ground])

    def _from_above(self) -> Indices:
        shown = ~np.repeat(self._overhead, self._patch_counts) & (self._near == 0)
        upward = (self._planes[2] > 0) | ~self._planes[:3].any(axis=0)
        return np.flatnonzero(shown & upward).astype(np.int32)

    def _in_view(self, viewpoint: Viewpoint) -> Indices:
        eye = viewpoint.eye.astype(np.float32)
        origin = np.r_[eye, 0, 0, 0].astype(np.float32)[:, None]
        patches = self._in_detail(self._group_boxes - origin, viewpoint)
        patches = patches[faces_the_eye(self._planes.take(patches, axis=1), eye)]
        boxes = self._boxes.take(patches, axis=1) - origin
        inside = in_frustum(boxes, viewpoint)
        return patches[inside][_nearest_first(boxes[:3, inside])]

    def _in_detail(self, boxes: Floats, viewpoint: Viewpoint) -> Indices:
        """The patches of the things in view, each thing at the level of detail for its distance."""
        groups = np.flatnonzero(in_frustum(boxes, viewpoint))
        counts = self._patch_counts[groups]
        patches = ranges(self._first_patches[groups], counts)
        away = np.repeat(distances(boxes.take(groups, axis=1)), counts)
        return patches[(self._near.take(patches) <= away) & (away < self._far.take(patches))]

    def _faces_of(self, patches: Indices) -> Indices:
        return self._faces.take(ranges(self._first_faces[patches], self._face_counts[patches]), axis=0)


def _starts(counts: Indices) -> Indices:
    return np.cumsum(counts, dtype=np.int32) - counts


def _nearest_first(centres: Floats) -> Indices:
    """A stable order, so that faces at equal depths resolve alike whatever else is drawn."""
    steps = np.sqrt(np.einsum("kn,kn->n", centres, centres)) * 2
    return np.argsort(np.minimum(steps, 65535).astype(np.uint16), kind="stable").astype(np.int32)
