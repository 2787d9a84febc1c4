"""Every static thing of a world, merged into one mesh in the map frame."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Floats, Indices, Mask, runs
from industrynav_ros.render.mesh import (
    COLOR,
    GLOWS,
    LAYER,
    NORMAL,
    POSITION,
    UV,
    Patched,
    patched,
    require_drawable,
)
from industrynav_ros.world.asset import Asset
from industrynav_ros.world.model import Thing


@dataclass(frozen=True, eq=False)
class Vertices:
    positions: Floats
    normals: Floats
    uvs: Floats
    colors: Floats
    layers: NDArray[np.uint8]
    glows: Mask
    instances: Indices


@dataclass(frozen=True, eq=False)
class Patches:
    counts: Indices
    """Of faces, which are stored patch by patch."""
    boxes: Floats
    """A centre and half the size, along the map's axes."""
    planes: Floats
    """A normal and an offset. From behind this plane, only the backs of its faces can be seen."""
    ground: Mask


@dataclass(frozen=True, eq=False)
class Groups:
    """A row for each level of detail of each thing."""

    counts: Indices
    """Of patches, which are stored group by group."""
    boxes: Floats
    """Of the whole thing, so that all its levels agree on how far away it is."""
    spans: Floats
    overhead: Mask


@dataclass(frozen=True, eq=False)
class Scene:
    vertices: Vertices
    faces: Indices
    patches: Patches
    groups: Groups

    @property
    def standing(self) -> Mask:
        """Which patches are of full detail and not overhead."""
        return np.repeat(~self.groups.overhead & (self.groups.spans[:, 0] == 0), self.groups.counts)

    def faces_where(self, patches: Mask) -> Indices:
        return self.faces[np.repeat(patches, self.patches.counts)]


_Table = TypeVar("_Table", Vertices, Patches, Groups)


def merge(things: Sequence[Thing], layers: Mapping[str, int]) -> Scene:
    """Merge things into one scene. Equal things are prepared once and placed together."""
    things = things or [Thing(Asset("nothing", ()), Pose(0, 0, 0))]
    kinds: dict[tuple[Asset, float], list[int]] = defaultdict(list)
    for index, thing in enumerate(things):
        kinds[thing.asset, thing.z].append(index)
    parts, vertices = [], 0
    for kind, indices in kinds.items():
        source = patched(*kind, layers)
        require_drawable(vertices := vertices + len(source.mesh.vertices) * len(indices))
        parts.append(_copies(source, things, indices))
    firsts = np.cumsum([0, *(len(part.vertices.positions) for part in parts[:-1])], dtype=np.int32)
    return Scene(
        _stacked([part.vertices for part in parts]),
        np.concatenate([part.faces + first for part, first in zip(parts, firsts, strict=True)]),
        _stacked([part.patches for part in parts]),
        _stacked([part.groups for part in parts]),
    )


class _Placements:
    """Carries rows from an asset's frame to the map's, once for each copy of the asset."""

    def __init__(self, things: Sequence[Thing]) -> None:
        self._x, self._y, yaw = np.array([thing.pose for thing in things]).T[..., None]
        self._cos, self._sin = np.cos(yaw).round(15), np.sin(yaw).round(15)

    def repeated(self, rows: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([rows] * len(self._x))

    def directions(self, rows: Floats) -> Floats:
        x, y, z = rows.T
        return _rows(self._cos * x - self._sin * y, self._sin * x + self._cos * y, z)

    def points(self, rows: Floats) -> Floats:
        x, y, z = rows.T
        return _rows(self._cos * x - self._sin * y + self._x, self._sin * x + self._cos * y + self._y, z)

    def boxes(self, low: Floats, high: Floats) -> Floats:
        (x, y, z), cos, sin = (high - low).T / 2, np.abs(self._cos), np.abs(self._sin)
        return np.hstack([self.points((low + high) / 2), _rows(cos * x + sin * y, sin * x + cos * y, z)])


def _rows(x: NDArray[Any], y: NDArray[Any], z: NDArray[Any]) -> Floats:
    rows = np.empty((*x.shape, 3), np.float32)
    rows[..., 0], rows[..., 1], rows[..., 2] = x, y, z
    return rows.reshape(-1, 3)


def _copies(source: Patched, things: Sequence[Thing], indices: list[int]) -> Scene:
    place, table = _Placements([things[index] for index in indices]), source.mesh.vertices
    vertices = Vertices(
        positions=place.points(table[:, POSITION]),
        normals=place.directions(table[:, NORMAL]),
        uvs=place.repeated(table[:, UV]),
        colors=place.repeated(table[:, COLOR]),
        layers=place.repeated(table[:, LAYER].astype(np.uint8)),
        glows=place.repeated(table[:, GLOWS] > 0),
        instances=np.repeat(np.array(indices, np.int32) + 1, len(table)),
    )
    faces = source.mesh.faces + len(table) * np.arange(len(indices), dtype=np.int32)[:, None, None]
    normals = place.directions(source.facings)
    rearmost = place.points(np.where(source.facings > 0, source.low, source.high))
    patches = Patches(
        counts=place.repeated(source.counts),
        boxes=place.boxes(source.low, source.high),
        planes=np.c_[normals, -(normals * rearmost).sum(axis=1)],
        ground=place.repeated(source.ground),
    )
    firsts, counts = runs(source.spans.T)
    low, high = source.low.min(axis=0), source.high.max(axis=0)
    groups = Groups(
        counts=place.repeated(counts),
        boxes=place.boxes(np.tile(low, (len(firsts), 1)), np.tile(high, (len(firsts), 1))),
        spans=place.repeated(source.spans[firsts]),
        overhead=np.full(len(firsts) * len(indices), things[indices[0]].asset.overhead),
    )
    return Scene(vertices, faces.reshape(-1, 3), patches, groups)


def _stacked(tables: list[_Table]) -> _Table:
    columns = ([getattr(table, field.name) for table in tables] for field in fields(tables[0]))
    return type(tables[0])(*map(np.concatenate, columns))
