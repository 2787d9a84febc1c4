"""Ground truth about a frame, from the world's geometry: which things it shows well, and how they lie.

Anything ambiguous raises `UnclearError`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

import cv2
import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from scipy.spatial import ConvexHull
from shapely import Polygon

from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.qa.masks import Mask
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.obstacles import placed

Kind = Literal["pallet", "transporter", "shelf", "buffer"]

SMALLEST_MASK = 0.0008
"""As a share of the frame."""
SOLID_SHOWN = 0.6
"""The share of a solid's convex outline, in the frame or not, that its own pixels must fill."""
BUFFER_FRAMED, BUFFER_UNCOVERED = 0.8, 0.15
"""The shares of a buffer's floor that must lie in the frame, and be hidden by nothing."""
_NEAREST = 0.3
_SUBPIXEL_BITS = 4
_GRID = np.stack(np.meshgrid(np.linspace(0.025, 0.975, 20), np.linspace(0.025, 0.975, 20)), -1).reshape(-1, 2)

CameraKind = Literal["raised", "robot"]

Place = Literal["left", "middle", "right"]

SIDE_MARGIN = 0.03
"""In frame widths."""
NEARER_BY, NEARER_FACTOR = 0.4, 1.15
"""The runner-up is this many metres and this many times farther than the nearest."""
INSIDE, OUTSIDE = 0.9, 0.02
"""Shares of a footprint. Between them a thing is neither in a buffer nor out of it."""


@dataclass(frozen=True, eq=False)
class Subject:
    kind: Kind
    pose: Pose
    footprint: Polygon
    asset: Asset | None = None
    """A buffer has none."""
    instance: int = 0
    """Its value in a segmentation image."""
    load: "Subject | None" = None
    """The pallet on a transporter."""
    carried: bool = False

    @property
    def centre(self) -> shapely.Point:
        return shapely.Point(self.pose.point)

    def distance_to(self, other: "Subject") -> float:
        """Along the floor, from its centre to the other's centre or to a buffer's nearest point."""
        return float(self.centre.distance(other.footprint if other.kind == "buffer" else other.centre))


def footprint_at(asset: Asset, pose: Pose) -> Polygon:
    outline = np.array([Polygon(asset.colliders[0].outline)], dtype=object)
    return placed(outline, np.array(pose))[0]


@dataclass(frozen=True)
class PlacedCamera:
    kind: CameraKind
    pose: Pose
    mount: Mount
    intrinsics: Intrinsics

    @cached_property
    def optical_to_map(self) -> NDArray[np.float64]:
        return self.mount.optical_to_map(self.pose)

    def project(self, points: ArrayLike) -> NDArray[np.float64]:
        """Rows of column, row and depth, for rows of x, y and z in the map."""
        intrinsics, matrix = self.intrinsics, self.optical_to_map
        x, y, z = ((np.reshape(points, (-1, 3)) - matrix[:3, 3]) @ matrix[:3, :3]).T
        ahead = np.maximum(z, 1e-6)
        return np.column_stack(
            [intrinsics.cx + intrinsics.fx * x / ahead, intrinsics.cy + intrinsics.fy * y / ahead, z]
        )

    def frames(self, projected: NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which rows of `project` lie in the image."""
        limits = (self.intrinsics.width - 1, self.intrinsics.height - 1, np.inf)
        return np.asarray(((projected > 0) & (projected < limits)).all(axis=1))


@dataclass(frozen=True, eq=False)
class SubjectRegion:
    subject: Subject
    mask: NDArray[np.bool_]
    sideways: tuple[float, float]
    """Two readings of how far right it is, in frame widths: of its centre, and of its outline's middle."""

    @cached_property
    def encoded(self) -> Mask:
        return Mask.from_pixels(self.mask)


def find_regions(
    subjects: Iterable[Subject], camera: PlacedCamera, instances: NDArray[np.int32], depth: Depth
) -> list[SubjectRegion]:
    found = (
        _buffer(s, camera, depth) if s.kind == "buffer" else _solid(s, camera, instances) for s in subjects
    )
    return [region for region in found if region and region.mask.mean() >= SMALLEST_MASK]


def _solid(subject: Subject, camera: PlacedCamera, instances: NDArray[np.int32]) -> SubjectRegion | None:
    if subject.load:  # As in the data set, a loaded transporter has its pallet's mask.
        load = _solid(subject.load, camera, instances)
        return load and replace(load, subject=subject)
    corners = _corners_in_map(subject)
    outline = camera.project(corners)
    if outline[:, 2].min() < _NEAREST:
        return None
    mask = instances == subject.instance
    if np.count_nonzero(mask) < SOLID_SHOWN * shapely.MultiPoint(outline[:, :2]).convex_hull.area:
        return None
    middle = (corners[:, 2].min() + corners[:, 2].max()) / 2
    return SubjectRegion(subject, mask, _sideways(subject, middle, outline, camera))


def _buffer(subject: Subject, camera: PlacedCamera, depth: Depth) -> SubjectRegion | None:
    corners = shapely.get_coordinates(subject.footprint, include_z=False)[:4]
    outline = camera.project(np.c_[corners, np.zeros(4)])
    if outline[:, 2].min() < _NEAREST:
        return None
    spots = corners[0] + _GRID @ (corners[[1, 3]] - corners[0])
    floor = camera.project(np.c_[spots, np.zeros(len(spots))])
    framed = floor[camera.frames(floor)]
    columns, rows = np.rint(framed[:, :2]).astype(int).T
    uncovered = np.count_nonzero(depth[rows, columns] > 0.97 * framed[:, 2])
    if len(framed) < BUFFER_FRAMED * len(floor) or uncovered < BUFFER_UNCOVERED * len(floor):
        return None
    mask, polygon = np.zeros(depth.shape, np.uint8), np.rint(outline[:, :2] * 2**_SUBPIXEL_BITS)
    cv2.fillPoly(mask, [polygon.astype(np.int32)], (1,), shift=_SUBPIXEL_BITS)
    return SubjectRegion(subject, mask.astype(bool), _sideways(subject, 0.0, outline, camera))


def _sideways(
    subject: Subject, z: float, outline: NDArray[np.float64], camera: PlacedCamera
) -> tuple[float, float]:
    width = camera.intrinsics.width
    centre = camera.project((*subject.pose.point, z))[0, 0]
    edges = np.clip((outline[:, 0].min(), outline[:, 0].max()), 0, width)
    return float(centre) / width, float(edges.mean()) / width


def _corners_in_map(subject: Subject) -> NDArray[np.float64]:
    assert subject.asset
    x, y, yaw = subject.pose
    turn = np.array([[math.cos(yaw), math.sin(yaw), 0], [-math.sin(yaw), math.cos(yaw), 0], [0, 0, 1]])
    return np.asarray(_corners(subject.asset) @ turn + (x, y, 0))


@lru_cache(maxsize=128)
def _corners(asset: Asset) -> NDArray[np.float32]:
    points = np.concatenate([surface.positions for surface in asset.mesh if not surface.near])
    return np.asarray(points[ConvexHull(points).vertices])


class UnclearError(Exception):
    """This frame gives the question no single answer."""


@dataclass(frozen=True, eq=False)
class FrameFacts:
    camera: PlacedCamera
    subjects: Sequence[Subject]
    """Seen or not."""
    regions: Sequence[SubjectRegion]

    def all_of(self, kind: Kind, least: int = 1) -> list[SubjectRegion]:
        found = [region for region in self.regions if region.subject.kind == kind]
        require(len(found) >= least)
        return found

    def stored_in(self, buffer: SubjectRegion) -> list[SubjectRegion]:
        """Every pallet in the buffer must be a region, and stand on the floor."""
        stored = [s for s in self.subjects if s.kind == "pallet" and is_inside(s, buffer.subject)]
        shown = [region for region in self.regions if region.subject in stored]
        require(len(shown) == len(stored) and not any(pallet.carried for pallet in stored))
        return shown

    def distance(self, start: SubjectRegion, end: SubjectRegion) -> float:
        """The point of a buffer to which it is measured must be in the frame."""
        solid, other = start.subject, end.subject
        if other.kind == "buffer" and not is_inside(solid, other):
            x, y = shapely.shortest_line(solid.centre, other.footprint).coords[1]
            require(self.camera.frames(self.camera.project((x, y, 0.0))).all())
        return solid.distance_to(other)


def require(condition: object) -> None:
    if not condition:
        raise UnclearError


def is_inside(solid: Subject, buffer: Subject) -> bool:
    share = (solid.footprint & buffer.footprint).area / solid.footprint.area
    require(not OUTSIDE < share < INSIDE)
    return bool(share >= INSIDE)


def at_place(regions: Sequence[SubjectRegion], place: Place) -> SubjectRegion:
    """The leftmost, the rightmost or the middle one of three."""
    require(place != "middle" or len(regions) == 3)
    ordered = sorted(regions, key=lambda region: region.sideways)
    index = {"left": 0, "middle": 1, "right": len(ordered) - 1}[place]
    chosen = ordered[index]
    require(all(_clearly_left(other, chosen) for other in ordered[:index]))
    require(all(_clearly_left(chosen, other) for other in ordered[index + 1 :]))
    return chosen


def nearest(start: SubjectRegion, choices: Sequence[SubjectRegion]) -> SubjectRegion:
    """The nearest choice. It must also be the nearest between centres, and between edges."""
    here = start.subject
    ordered = sorted(choices, key=lambda region: here.distance_to(region.subject))
    for first, second in pairwise(here.distance_to(region.subject) for region in ordered[:2]):
        require(second >= max(first + NEARER_BY, first * NEARER_FACTOR))
    require(ordered[0] is min(choices, key=lambda region: here.centre.distance(region.subject.centre)))
    require(ordered[0] is min(choices, key=lambda region: here.footprint.distance(region.subject.footprint)))
    return ordered[0]


def _clearly_left(one: SubjectRegion, other: SubjectRegion) -> bool:
    return all(b - a >= SIDE_MARGIN for a, b in zip(one.sideways, other.sideways, strict=True))
