"""The things that stand on the floor, from one depth image: their pixels, boxes and distances."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy import ndimage, sparse
from scipy.sparse.csgraph import connected_components

from industrynav_ros.control.warning import FLOOR_HEIGHT, FLOOR_SLOPE
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose

MOST_REGIONS = 12
REACH = 12.0
"""Metres along the floor."""
_COLUMNS = 256
_OVERHEAD = 2.2
_CELL = 0.08
"""Points in touching cells of the floor are one thing."""
_STEP, _GLANCING_STEP, _ALIKE = 0.035, 0.15, 0.7
"""So are neighbouring pixels whose depths differ by less than this share."""
_LONGEST, _PIECE = 4.0, 3.0
"""A longer thing is cut into squares, since the one box and distance of a whole aisle would say nothing."""
_SMALLEST = 0.0005
"""A region's share of the image."""
_BEHIND = 0.5
_NEAREST_PERCENTILE = 2


@dataclass(frozen=True, eq=False)
class Region:
    mask: Flags
    """In an evenly thinned image, of at most 256 pixels a side."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, as shares of the image."""
    distance: float
    """Along the floor, from the body's centre to its nearest part."""
    ahead: float
    """How far in front of the body's centre it begins."""
    sides: tuple[float, float]
    """Of its left and its right edge, in the body's frame, where left is positive."""
    centre: tuple[float, float]
    """Of the smallest rectangle of floor under what is seen of it, in the body's frame."""

    def described(self) -> dict[str, Any]:
        """For a reader: the box in whole percent, and lengths to a decimetre."""
        names = ("distance", "ahead", "left", "right")
        lengths = (round(length, 1) + 0.0 for length in (self.distance, self.ahead, *self.sides))
        return {"box": [round(100 * edge) for edge in self.box], **dict(zip(names, lengths, strict=True))}


def _thinned(depth: Depth, intrinsics: Intrinsics) -> tuple[Depth, Intrinsics]:
    """An evenly spaced sample of the pixels, with its own intrinsics."""
    skip = math.ceil(max(depth.shape) / _COLUMNS)
    start = min(skip, *depth.shape) // 2
    kept = depth[start::skip, start::skip]
    centre = ((intrinsics.cx - start) / skip, (intrinsics.cy - start) / skip)
    return kept, Intrinsics(kept.shape[1], kept.shape[0], intrinsics.fx / skip, intrinsics.fy / skip, *centre)


def find_regions(depth: Depth, intrinsics: Intrinsics, mount: Mount) -> list[Region]:
    """The nearest regions, from left to right in the image. Floor and roof are left out."""
    depth, intrinsics = _thinned(depth, intrinsics)
    points, standing = _points(depth, intrinsics, mount)
    links = _links(depth, standing & ~_glimpsed(depth, standing))
    # A stereo camera smears stray pixels across each edge, which would tie a thing to what is behind it.
    supported = np.bincount(links.ravel(), minlength=depth.size) >= 2
    pixels = np.flatnonzero(supported)
    if not len(pixels):
        return []
    things = _groups(pixels, _things(points, pixels, links[:, supported[links].all(axis=0)]))
    pieces = (piece for thing in things for piece in _pieces(thing, points))
    regions = [
        _region(piece, points, depth.shape) for piece in pieces if len(piece) >= _SMALLEST * depth.size
    ]
    nearest = sorted(regions, key=lambda region: region.distance)[:MOST_REGIONS]
    return sorted(nearest, key=lambda region: region.box[0] + region.box[2])


def _points(depth: Depth, intrinsics: Intrinsics, mount: Mount) -> tuple[Floats, Flags]:
    """Each pixel's place on the floor in the body's frame, and whether it belongs to something standing."""
    rows, columns = np.mgrid[: intrinsics.height, : intrinsics.width]
    valid, camera = np.isfinite(depth) & (depth > 0), mount.optical_to_map(Pose(0.0, 0.0, 0.0))
    optical = intrinsics.rays(columns, rows) * np.where(valid, depth, 0)[..., None]
    points = optical @ camera[:3, :3].T + camera[:3, 3]
    away, z = np.hypot(points[..., 0], points[..., 1]), points[..., 2]
    standing = valid & (away < REACH) & (z > FLOOR_HEIGHT + FLOOR_SLOPE * away) & (z < _OVERHEAD)
    return points[..., :2].reshape(-1, 2), standing


def _glimpsed(depth: Depth, standing: Flags) -> Flags:
    """What shows through a gap, as in a rack: something nearer stands both above and below it."""
    solid = np.where(standing, depth, np.inf)
    above, below = np.minimum.accumulate(solid), np.minimum.accumulate(solid[::-1])[::-1]
    return np.asarray(np.maximum(above, below) + _BEHIND < solid)


def _links(depth: Depth, standing: Flags) -> Indices:
    """Columns of two neighbouring pixels that lie on one surface."""
    index = np.arange(depth.size).reshape(depth.shape)
    logarithm = np.log(np.where(standing, depth, np.nan))
    return np.hstack([_links_down(logarithm, index), _links_down(logarithm.T, index.T)])


def _links_down(log_depth: Depth, index: Indices) -> Indices:
    """A larger step is a surface seen at a glancing angle if the step before or after it is alike."""
    steps = np.pad(np.diff(log_depth, axis=0), ((1, 1), (0, 0)), constant_values=np.nan)
    step, before, after = steps[1:-1], steps[:-2], steps[2:]
    goes_on = np.fmax(before * step, after * step) > _ALIKE * step**2
    joined = np.abs(step) < np.where(goes_on, _GLANCING_STEP, _STEP)
    return np.stack([index[:-1][joined], index[1:][joined]])


def _things(points: Floats, pixels: Indices, links: Indices) -> Indices:
    """For each of `pixels`, the number of the thing that it shows."""
    cells = tuple(((points[pixels] + REACH) / _CELL).astype(int).T)
    occupied = np.zeros((math.ceil(2 * REACH / _CELL) + 1,) * 2, bool)
    occupied[cells] = True
    islands, count = ndimage.label(occupied, np.ones((3, 3)))
    island = np.zeros(len(points), np.intp)
    island[pixels] = islands[cells]
    bridges = sparse.coo_matrix((np.ones(links.shape[1]), tuple(island[links])), shape=(count + 1, count + 1))
    return np.asarray(connected_components(bridges, directed=False)[1][island[pixels]])


def _groups(pixels: Indices, keys: Indices) -> list[Indices]:
    order = np.argsort(keys, kind="stable")
    return np.split(pixels[order], np.flatnonzero(np.diff(keys[order])) + 1)


def _pieces(thing: Indices, points: Floats) -> Iterator[Indices]:
    """One row of squares lies straight ahead, so that what blocks the way is a piece of its own."""
    if np.ptp(points[thing], axis=0).max() <= _LONGEST:
        yield thing
    else:
        squares = np.floor(points[thing] / _PIECE + (0, 0.5)).astype(np.intp)
        yield from _groups(thing, squares @ (1000, 1))


def _region(pixels: Indices, points: Floats, shape: tuple[int, ...]) -> Region:
    mask = np.zeros(shape, bool)
    mask.flat[pixels] = True
    x, y = points[pixels].T
    distance, ahead = np.percentile([np.hypot(x, y), x], _NEAREST_PERCENTILE, axis=1).tolist()
    centre_x, centre_y = cv2.minAreaRect(points[pixels].astype(np.float32))[0]
    return Region(mask, _box(mask), distance, ahead, (float(y.max()), float(y.min())), (centre_x, centre_y))


def _box(mask: Flags) -> tuple[float, float, float, float]:
    (height, width), (left, top, across, down) = mask.shape, cv2.boundingRect(mask.view(np.uint8))
    return left / width, top / height, (left + across) / width, (top + down) / height
