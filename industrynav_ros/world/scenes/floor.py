"""A scene's floor: how high it lies, how far it reaches, and which part of it is the site."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely
from numpy.typing import NDArray

from industrynav_ros.core.errors import InputError
from industrynav_ros.world.floor_plan.outline import parts
from industrynav_ros.world.floor_plan.scene import MAX_SIDE, SMALLEST_FLOOR
from industrynav_ros.world.model import Bounds
from industrynav_ros.world.scenes.colliders import STEP, Canvas
from industrynav_ros.world.scenes.models import Model
from industrynav_ros.world.scenes.shapes import Corners, area_vectors, triangles_of

_LEVEL = 0.95
"""The least upward part of a floor's normal."""
_THICKEST_SLAB, _LOWEST_ROOF = 0.5, 1.5
_LEAST_SHARE = 0.2
"""Of the site's rectangle, that a floor covers. The tops of walls and shelves cover less."""
_MARGIN, _WIDEST_MARGIN = 2.0, 10.0
"""Of ground round what stands on it, where that has no edge, or a distant one."""
_CRACK = 0.1
"""Square metres of a hole in the floor that a wheel rolls over."""
_NARROWEST = 0.45
_WIDEST_SHELF = 3.0
_ANY_HEIGHT = 1e6
_HINT = "Check that it is in metres and upright, and give --scale or --up if it is not."


def floor_height(models: Sequence[Model]) -> float:
    """The lowest broad level that faces up, or that of a slab which lies on it."""
    solids = [(model, piece) for model in models for piece in model.shape.solids]
    standing = [model.placed(piece.triangles) for model, piece in solids if not piece.is_plane]
    if not standing:
        return max((float(piece.triangles[..., 2].max()) for _, piece in solids), default=0.0)
    triangles = np.concatenate(standing)
    normals, heights = area_vectors(triangles), triangles[..., 2].mean(axis=1)
    is_level = np.abs(normals[:, 2]) > _LEVEL * np.linalg.norm(normals, axis=1)
    # The ground round a building may be far wider than its floor, so the walls give the site's size.
    walls = triangles if is_level.all() else triangles[~is_level]
    site = float(np.ptp(walls[..., 0]) * np.ptp(walls[..., 1]))
    planes = [p.triangles[..., 2] for _, p in solids if p.is_plane and np.ptp(p.triangles[..., 2]) < STEP]
    lowest, highest = float(triangles[..., 2].min()), float(walls[..., 2].max())
    for facing in (1, -1):  # The second is for a floor whose faces are the wrong way round.
        chosen = is_level & (facing * normals[:, 2] > 0)
        levels = _levels(heights[chosen], np.abs(normals[chosen, 2]), site)
        levels = [
            (height, area)
            for height, area in levels
            if area > 0.7 * site or not _is_shelving(triangles[chosen & (np.abs(heights - height) <= STEP)])
        ]
        levels = sorted([*levels, *((float(plane.mean()), site) for plane in planes)])
        # A level with nothing above it is a roof, unless there is no room below it.
        levels = [level for level in levels if level[0] < max(highest - 1, lowest + _LOWEST_ROOF)]
        if levels:
            height, area = levels[0]
            slabs = [z for z, own in levels if z <= height + _THICKEST_SLAB and own >= min(area, site) / 2]
            return max(slabs)
    return 0.0 if lowest - STEP <= 0 <= highest - 0.5 else lowest


def _is_shelving(level: Corners) -> bool:
    """Whether a level lies in separate, narrow pieces, as the boards of racks and the tops of pallets do."""
    points = level[..., :2].reshape(-1, 2)
    shape = _traced(level, shapely.box(*points.min(axis=0), *points.max(axis=0)))
    is_parted = _largest_piece(shape).area < 0.7 * shape.area
    return bool(is_parted and shape.buffer(-_WIDEST_SHELF / 2, quad_segs=2).is_empty)


def _levels(
    heights: NDArray[np.float32], areas: NDArray[np.float32], site: float
) -> list[tuple[float, float]]:
    """The height and the area of each broad level. A scanned one is uneven, so each is a few cm thick."""
    order = heights.argsort(kind="stable")
    heights, areas = heights[order], areas[order].astype(float)
    levels = []
    while len(heights):
        totals = np.r_[0, np.cumsum(areas)]
        ends = np.searchsorted(heights, heights + STEP, side="right")
        first = int((totals[ends] - totals[:-1]).argmax())
        if (area := totals[ends[first]] - totals[first]) < _LEAST_SHARE * site:
            break
        median = np.searchsorted(totals, totals[first] + area / 2) - 1
        levels.append((float(heights[median]), float(area)))
        heights, areas = (np.delete(column, slice(first, ends[first])) for column in (heights, areas))
    return levels


@dataclass(frozen=True)
class Ground:
    bounds: Bounds
    shape: shapely.Geometry
    """Where there is floor to drive on."""
    is_drawn: bool


def ground_of(models: Sequence[Model], standing: Sequence[shapely.Geometry], scene: Path) -> Ground:
    """The floor is at z = 0. `standing` has the footprints of the things."""
    has_plane, lying, drawn = False, [], []
    for model in models:
        pieces = dict.fromkeys([*model.shape.visuals, *model.shape.solids])
        has_plane |= any(len(_lying(piece.triangles)) for piece in model.shape.solids if piece.is_plane)
        lying.append(model.placed(_lying(triangles_of(piece for piece in pieces if not piece.is_plane))))
        drawn.append(model.placed(_lying(triangles_of(model.shape.visuals))))
    triangles, covered = np.concatenate(lying), shapely.union_all(standing)
    tight = _extent(triangles[..., :2].reshape(-1, 2), standing, scene)
    shape = _traced(triangles, tight)
    is_everywhere = has_plane or not _is_floor(shape, tight, covered)
    if is_everywhere and not _is_walled(tight, covered):
        tight = tight.buffer(_MARGIN, join_style="mitre")
    west, south, east, north = tight.bounds
    require_site_size(np.array([east - west, north - south]), scene)
    low = [math.floor(round(100 * edge, 1)) / 100 for edge in (west, south)]
    high = [math.ceil(round(100 * edge, 1)) / 100 for edge in (east, north)]
    whole = shapely.box(*low, *high)
    is_drawn = _is_floor(_traced(np.concatenate(drawn), whole), whole, covered)
    return Ground(Bounds(*low, *high), whole if is_everywhere else shape.intersection(whole), is_drawn)


def _lying(triangles: Corners) -> Corners:
    return triangles[(np.abs(triangles[..., 2]) <= STEP).all(axis=1)]


def _traced(triangles: Corners, within: shapely.Polygon) -> shapely.Geometry:
    if not len(triangles) or within.is_empty:
        return shapely.Polygon()
    return Canvas(within.bounds).traced(triangles, -_ANY_HEIGHT, _ANY_HEIGHT, _CRACK)


def _is_floor(shape: shapely.Geometry, site: shapely.Polygon, covered: shapely.Geometry) -> bool:
    """Whether one piece covers a fair share of the open ground. The undersides of racks and walls do not."""
    free = site.difference(covered)
    return bool(_largest_piece(shape).intersection(shape).intersection(free).area > _LEAST_SHARE * free.area)


def _largest_piece(shape: shapely.Geometry) -> shapely.Geometry:
    """It is grown by a little, so that the joints between tiles do not part it."""
    pieces = parts(shape.buffer(0.05, quad_segs=1))
    return max(pieces, key=lambda piece: piece.area, default=shapely.Polygon())


def _extent(floor: NDArray[np.float32], standing: Sequence[shapely.Geometry], scene: Path) -> shapely.Polygon:
    """The rectangle round the floor and the things. Of a floor that is too wide, the part near them."""
    things = shapely.get_coordinates(standing)
    if not len(floor) + len(things):
        raise InputError(f"{scene} has neither a floor with edges nor anything that stands on one. {_HINT}")
    points = np.vstack([floor, things])
    low, high = points.min(axis=0), points.max(axis=0)
    if (high - low).max() > MAX_SIDE and len(things):
        low = np.maximum(low, things.min(axis=0) - _WIDEST_MARGIN)
        high = np.minimum(high, things.max(axis=0) + _WIDEST_MARGIN)
    if (high - low).max() > MAX_SIDE or (high - low).min() <= 0:
        require_site_size(high - low, scene)
    return shapely.box(*low, *high)


def _is_walled(site: shapely.Polygon, covered: shapely.Geometry) -> bool:
    """Whether things line much of its edge. Ground outside them would only draw tasks out of the building.

    Rows of racks line it too, but their aisles open on to it, and are joined only by the ground outside.
    """
    rim = site.buffer(-0.03, join_style="mitre").exterior
    if covered.intersection(rim).length <= 0.4 * rim.length:
        return False
    pockets = parts(site.difference(covered).buffer(-_NARROWEST / 2, quad_segs=2))
    is_open = shapely.dwithin(pockets, rim, _NARROWEST / 2)
    areas = shapely.area(pockets)
    return bool(len(pockets) and areas[is_open].sum() < 1.5 * areas.max())


def require_site_size(sides: NDArray[np.floating], scene: Path) -> None:
    size = "{:.4g} x {:.4g} m".format(*sides)
    if sides.max() > MAX_SIDE:
        raise InputError(f"{scene} is {size}, past the limit of {MAX_SIDE:g} m a side. {_HINT}")
    if sides.min() < 1 or sides.prod() < SMALLEST_FLOOR:
        raise InputError(
            f"{scene} is only {size}, and a task needs {SMALLEST_FLOOR:g} square metres. {_HINT}"
        )


def open_floor(
    ground: Ground, obstacles: Sequence[shapely.Geometry], scene: Path
) -> tuple[shapely.Polygon, shapely.Geometry]:
    """The connected floor that is the site, and the floor that is cut off from it.

    The site is the largest, unless that lies round a building with a fair share of floor in it.
    """
    free = ground.shape.difference(shapely.union_all(obstacles))
    cores = parts(free.buffer(-_NARROWEST / 2, quad_segs=2))
    pockets = [core.buffer(_NARROWEST / 2, join_style="mitre", mitre_limit=1.5) for core in cores]
    largest = max(pockets, key=lambda pocket: pocket.area, default=shapely.Polygon())
    if largest.area < SMALLEST_FLOOR:
        raise InputError(
            f"{scene} has no room for a task: its largest open floor is {largest.area:.1f} square metres, "
            f"and a task needs {SMALLEST_FLOOR:g}. {_HINT} --floor chooses another storey."
        )
    rim = shapely.box(*ground.bounds).exterior
    indoors = [
        p for p in pockets if p.area >= max(largest.area / 4, SMALLEST_FLOOR) and p.distance(rim) > 0.02
    ]
    is_outdoors = largest.buffer(0.02).intersection(rim).length > 0.2 * rim.length
    site = max(indoors, key=lambda pocket: pocket.area) if indoors and is_outdoors else largest
    others = shapely.union_all([pocket for pocket in pockets if pocket is not site])
    return site, others.difference(site).intersection(free)
