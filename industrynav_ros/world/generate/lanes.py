"""Where there is room to drive or walk: loops round blocks, and trips along aisles."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage
from shapely import Polygon

from industrynav_ros.core.pose import Point
from industrynav_ros.world.rng import Rng

Cell = tuple[int, int]
Cells = NDArray[np.bool_]
SQUARE = ((1, 0), (0, 1), (-1, 0), (0, -1))
DIAGONAL = ((1, 1), (-1, 1), (-1, -1), (1, -1))
_PITCH = 0.5
_FAR = 2.5
_SHORTEST_LEG = 5.0
_MOST_LEGS = 4


class LaneGrid:
    """A lattice over a floor that knows each point's distance to whatever is in the way."""

    def __init__(self, floor: Polygon, obstacles: Sequence[Polygon]) -> None:
        west, south, east, north = floor.bounds
        self._xs, self._ys = (
            np.arange(low, high + _PITCH, _PITCH) for low, high in ((west, east), (south, north))
        )
        self._points = shapely.points(*np.meshgrid(self._xs, self._ys, indexing="ij"))
        self._room = np.where(shapely.contains(floor, self._points), _FAR, 0.0)
        self.block([*obstacles, floor.boundary])
        self._blocks = ndimage.find_objects(ndimage.label(self._room < 0.7)[0])

    def block(self, shapes: Sequence[Polygon]) -> None:
        (cells, _), distances = shapely.STRtree(shapes).query_nearest(
            self._points.ravel(), max_distance=_FAR, return_distance=True, all_matches=False
        )
        # Rounding keeps the last bits, which differ between libraries, out of every choice.
        self._room.flat[cells] = np.minimum(self._room.flat[cells], distances.round(4))

    def starts(self, room: float) -> list[Point]:
        return [self._point((i, j)) for i, j in np.argwhere(self._room >= room).tolist()]

    def loops(self, room: float, longest: float, dice: Rng) -> Iterator[list[Point]]:
        """The corners of rectangles that each go round one block of structure."""
        clear = self._room >= room
        for across, up in dice.shuffled(self._blocks):
            for _ in range(6):
                west, south = across.start - dice.integer(1, 3), up.start - dice.integer(1, 3)
                east, north = across.stop + dice.integer(0, 3), up.stop + dice.integer(0, 3)
                fits = 24 <= 2 * (east - west + north - south) * _PITCH <= longest
                if fits and _rim_is_clear(clear, west, south, east, north):
                    corners = [(west, south), (east, south), (east, north), (west, north)]
                    yield [self._point(corner) for corner in corners[:: dice.pick((1, -1))]]

    def trip(self, start: Point, room: float, length: float, ways: Sequence[Cell], dice: Rng) -> list[Point]:
        """Straight legs from `start` that turn into side aisles but never back, up to `length` metres."""
        clear = self._room >= room
        cells = [(round((start.x - self._xs[0]) / _PITCH), round((start.y - self._ys[0]) / _PITCH))]
        way: Cell | None = max(dice.shuffled(ways), key=lambda way: min(_run(clear, cells[0], way), 16))
        while way and len(cells) <= _MOST_LEGS:
            pace = math.hypot(*way) * _PITCH
            run = min(_run(clear, cells[-1], way), int(length / pace))
            ahead = [_step(cells[-1], way, n) for n in range(math.ceil(_SHORTEST_LEG / pace), run + 1)]
            if not ahead:
                break
            ways = [other for other in ways if way[0] * other[0] + way[1] * other[1] >= 0]
            end, way = self._junction(clear, ahead, [other for other in ways if other != way], dice)
            length -= math.dist(cells[-1], end) * _PITCH
            cells.append(end)
        return [self._point(cell) for cell in cells]

    def _junction(
        self, clear: Cells, ahead: list[Cell], turns: list[Cell], dice: Rng
    ) -> tuple[Cell, Cell | None]:
        """The middle of a side aisle in the far half of a leg, and the way into it."""
        reach = int(_SHORTEST_LEG / _PITCH)
        exits = [
            (cell, turn)
            for cell in ahead[len(ahead) // 2 :]
            for turn in turns
            if _run(clear, cell, turn, reach) == reach
        ]
        if not exits:
            return ahead[max(0, len(ahead) - 4)], None
        return max(dice.shuffled(exits), key=lambda way_out: self._tightest(way_out[0], way_out[1], reach))

    def _tightest(self, cell: Cell, way: Cell, count: int) -> float:
        return min(1.6, *(float(self._room[_step(cell, way, step)]) for step in range(count)))

    def _point(self, cell: Cell) -> Point:
        return Point(float(self._xs[cell[0]]), float(self._ys[cell[1]]))


def _step(cell: Cell, way: Cell, count: int) -> Cell:
    return cell[0] + way[0] * count, cell[1] + way[1] * count


def _run(clear: Cells, cell: Cell, way: Cell, limit: int = 200) -> int:
    """How many clear cells lie ahead. The lattice's rim is never clear, so no run leaves it."""
    return next((count for count in range(limit) if not clear[_step(cell, way, count + 1)]), limit)


def _rim_is_clear(clear: Cells, west: int, south: int, east: int, north: int) -> bool:
    if min(west, south) < 0 or east >= clear.shape[0] or north >= clear.shape[1]:
        return False
    window = clear[west : east + 1, south : north + 1]
    return bool(window[[0, -1]].all() and window[:, [0, -1]].all())
