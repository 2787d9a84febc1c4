"""Discs against line segments. Points and directions on the floor are complex numbers, x + iy.

Every function broadcasts. A segment runs from `tail` to `tail + span`.
"""

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.core.pose import Point, Pose

Points = NDArray[np.complex128]
_PARALLEL = 1e-7
"""A slope below this is rounding noise, and closes no gap."""


def place(point: Point | Pose) -> complex:
    return complex(point.x, point.y)


def rows(points: Points) -> Floats:
    """The same points with x and y on a last axis."""
    return np.stack([points.real, points.imag], axis=-1)


def segments(shapes: ArrayLike) -> tuple[Points, Points, Indices]:
    """The tail and span of each side of some polygons, and which shape it belongs to."""
    parts, shape_of_part = shapely.get_parts(shapes, return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    corners = xy[:, 0] + 1j * xy[:, 1]
    sides = np.flatnonzero((ring[1:] == ring[:-1]) & (corners[1:] != corners[:-1]))
    return corners[sides], corners[sides + 1] - corners[sides], shape_of_part[part_of_ring[ring[sides]]]


def offset_from(point: Points, tail: Points, span: Points) -> Points:
    """The vector to a point from the nearest point of a segment."""
    relative = point - tail
    share = (relative * (span.conj() / (span.real**2 + span.imag**2 + 1e-30))).real
    return np.asarray(relative - np.minimum(np.maximum(share, 0.0), 1.0) * span)


def distance_to_sides(point: Points, tail: Points, span: Points) -> Floats:
    """The distance to the nearest of the segments along the last axis."""
    offset = offset_from(point, tail, span)
    return np.asarray(np.sqrt((offset.real**2 + offset.imag**2).min(axis=-1)))


def signed_distance(point: Points, tail: Points, span: Points) -> Floats:
    """The distance to the polygons whose sides lie along the last axis; negative inside them."""
    distance, relative = distance_to_sides(point, tail, span), point - tail
    straddles = (relative.imag < 0) != (relative.imag < span.imag)
    crosses = straddles & (((span.conj() * relative).imag > 0) == (span.imag > 0))
    return np.asarray(np.where(crosses.sum(axis=-1) % 2, -distance, distance))


def travel_to_point(relative: Points, radius: Floats | float) -> Floats:
    """How far a disc goes along +x before it touches the point at `relative`; infinite if it never does."""
    half_chord_squared = radius**2 - relative.imag**2
    hits = (half_chord_squared > 0) & (relative.real > _PARALLEL)
    return np.where(hits, np.maximum(relative.real - np.sqrt(np.abs(half_chord_squared)), 0.0), np.inf)


def travel_to_segment(
    start: Points, direction: Points, radius: Floats | float, tail: Points, span: Points
) -> Floats:
    """How far a disc goes before it touches a segment. One that touches already may move along or away."""
    to_local = direction.conj()
    tail, span = (tail - start) * to_local, span * to_local
    to_tail, to_head = travel_to_point(np.array([tail, tail + span]), radius)
    length = np.abs(span)
    axis = span.conj() / (length + 1e-30)
    centre = -tail * axis  # In the segment's frame, where the disc moves along `axis`.
    closing = -np.sign(centre.imag) * axis.imag
    travel = np.maximum(np.abs(centre.imag) - radius, 0.0) / np.maximum(closing, _PARALLEL)
    along = centre.real + travel * axis.real
    meets_side = (closing > _PARALLEL) & (along >= 0) & (along <= length)
    return np.where(meets_side, travel, np.minimum(to_tail, to_head))
