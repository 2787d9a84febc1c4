"""Patches: runs of an asset's faces that lie together and face one way, and so are culled together."""

from dataclasses import dataclass

import numpy as np

from industrynav_ros.render.arrays import Floats, Indices, Mask, runs
from industrynav_ros.render.mesh import GLOWS, NORMAL, POSITION, Mesh, area_vectors
from industrynav_ros.render.panels import panelled

GROUND_HEIGHT = 0.03
"""Upward faces this near to z = 0 are ground, whose light comes from a map and not from vertices."""

_LIGHT_SPACING = 3.5
_OVERHEAD_LIGHT_SPACING = 9.0
_CELL, _OUTDOOR_CELL = 1.5, 50.0
_DISTANT = 300.0
_INDOOR_GROUND, _OUTDOOR_GROUND = (-GROUND_HEIGHT, GROUND_HEIGHT), (-1.0, 0.12)
"""From and to what z. Outdoors, kerbs are ground, and so is the sheet that stands in for distant streets."""
_FACINGS = np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]).astype(np.float32)
"""The first stands for every direction that is not an axis."""


@dataclass(frozen=True, eq=False)
class Patched:
    """A mesh whose faces are sorted by level of detail and then by patch, and a row for each patch."""

    mesh: Mesh
    counts: Indices
    low: Floats
    high: Floats
    facings: Floats
    """The normal that its faces share, or zero."""
    spans: Floats
    ground: Mask


def patched(mesh: Mesh, overhead: bool, outdoor: bool = False) -> Patched:
    if not outdoor:
        spacing = _OVERHEAD_LIGHT_SPACING if overhead else _LIGHT_SPACING
        mesh = panelled(mesh, spacing, _is_ground(mesh, *_INDOOR_GROUND))
    corners, ground = mesh.corners, _is_ground(mesh, *(_OUTDOOR_GROUND if outdoor else _INDOOR_GROUND))
    cell = _OUTDOOR_CELL if outdoor else _CELL
    low, high = corners.min(axis=1), corners.max(axis=1)
    facings = _facings(corners)
    cells = ((low + high) / 2 - low.min(axis=0)) // cell
    sizes = (high - low).max(axis=1) > 2 * cell
    if outdoor:  # From afar, drawing a few faces is quicker than culling them.
        distant = mesh.spans[:, 0] >= _DISTANT
        cells[distant], sizes[distant], facings[distant] = 0, False, 0
    keys = np.vstack([cells.T, sizes, facings, ground, mesh.spans.T])
    # Whoever sees a patch is in front of it, so its foremost faces are the nearest, and are drawn first.
    order = np.lexsort([-(_FACINGS[facings] * low).sum(axis=1), *keys])
    starts, counts = runs(keys[:, order])
    firsts = order[starts]
    return Patched(
        mesh=Mesh(mesh.vertices, mesh.faces[order], mesh.spans[order]),
        counts=counts,
        low=np.minimum.reduceat(low[order], starts),
        high=np.maximum.reduceat(high[order], starts),
        facings=_FACINGS[facings[firsts]],
        spans=mesh.spans[firsts],
        ground=ground[firsts],
    )


def _is_ground(mesh: Mesh, lowest: float, highest: float) -> Mask:
    heights, upness = mesh.vertices[:, POSITION][:, 2], mesh.vertices[:, NORMAL][:, 2]
    lying = (lowest <= heights) & (heights <= highest) & (upness > 0.99) & (mesh.vertices[:, GLOWS] == 0)
    ground: Mask = lying[mesh.faces].all(axis=1)
    return ground


def _facings(corners: Floats) -> Indices:
    """Each face's row of _FACINGS."""
    normals = area_vectors(corners)
    alignments = np.hstack([normals, -normals])
    aligned = alignments.max(axis=1) > (1 - 1e-5) * np.abs(normals).sum(axis=1)
    return np.where(aligned, alignments.argmax(axis=1) + 1, 0).astype(np.int32)
