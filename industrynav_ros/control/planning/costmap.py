"""A grid that knows the nearest obstacle to each place, and the cheapest way across it to a goal."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage, sparse
from scipy.sparse import csgraph

from industrynav_ros.core.arrays import Floats, Indices
from industrynav_ros.world.geometry import Points

CELL = 0.1
_NARROW = 1.2
_NOWHERE = complex(1e12, 1e12)
_MOVES = np.array([(x, y) for x in range(-2, 3) for y in range(-2, 3) if math.gcd(x, y) == 1])
"""With a knight's moves, a way across open floor is within 3% of the straight line."""
_MOVE_LENGTHS = np.hypot(*_MOVES.T)


class Grid:
    """Square cells over a box, numbered row by row from the south-west."""

    def __init__(self, corner: complex, rows: int, columns: int, cell: float) -> None:
        self.corner, self.shape, self.cell = corner, (rows, columns), cell
        self.far_corner = corner + complex(columns, rows) * cell

    @classmethod
    def over(cls, south_west: complex, size: complex, cell: float) -> "Grid":
        """An even number of cells each way, which lie in the same places wherever the box is."""
        pair = 2 * cell
        corner = complex(math.floor(south_west.real / pair), math.floor(south_west.imag / pair)) * pair
        return cls(corner, 2 * math.ceil(size.imag / pair), 2 * math.ceil(size.real / pair), cell)

    def centres(self) -> Points:
        rows, columns = (self.cell * (np.arange(count) + 0.5) for count in self.shape)
        return np.asarray((self.corner + columns + 1j * rows[:, None]).ravel())

    def cells_of(self, points: Points) -> Indices:
        """A point outside gets the nearest cell."""
        local = (points - self.corner) * (1 / self.cell)
        rows = np.minimum(np.maximum(local.imag, 0), self.shape[0] - 1).astype(np.intp)
        columns = np.minimum(np.maximum(local.real, 0), self.shape[1] - 1).astype(np.intp)
        return np.asarray(rows * self.shape[1] + columns)

    def nearest_of(self, points: Points) -> Indices | None:
        """For each cell, which point is nearest. Of several in a cell, the last. None if all are outside."""
        low, high = points - self.corner, self.far_corner - points
        inside = np.flatnonzero((low.real >= 0) & (low.imag >= 0) & (high.real > 0) & (high.imag > 0))
        if not len(inside):
            return None
        owners = np.full(self.shape[0] * self.shape[1], -1)
        owners[self.cells_of(points[inside])] = inside
        rows, columns = ndimage.distance_transform_edt(
            (owners < 0).reshape(self.shape), return_distances=False, return_indices=True
        )
        return np.asarray(owners.take((rows * self.shape[1] + columns).ravel()))


class Costmap:
    """Each cell holds the very point of its nearest obstacle, so clearances are finer than the cells.

    Ways are searched over nodes of two by two cells. Each node lies in its roomiest cell, so that no door is
    lost between them.
    """

    def __init__(self, grid: Grid, obstacles: Points) -> None:
        self.grid = grid
        rows, columns = grid.shape
        self.nodes = Grid(grid.corner, rows // 2, columns // 2, 2 * grid.cell)
        nearest = grid.nearest_of(obstacles)
        self._nearest = np.full(rows * columns, _NOWHERE) if nearest is None else obstacles[nearest]
        centres = grid.centres()
        clearances, quarters = np.abs(centres - self._nearest), _quarters(rows, columns)
        roomiest = quarters[np.arange(len(quarters)), clearances[quarters].argmax(axis=1)]
        self.node_clearances: Floats = clearances[roomiest]
        self.node_places: Points = centres[roomiest]
        self._centre_in_gaps()

    def clearance(self, points: Points) -> Floats:
        """The distance from each point to the nearest obstacle."""
        return np.asarray(np.abs(points - self._nearest[self.grid.cells_of(points)]))

    def _centre_in_gaps(self) -> None:
        """Move each node that is near the middle of a narrow gap onto it. Half a cell matters there."""
        nodes = np.flatnonzero((self.node_clearances > self.grid.cell) & (self.node_clearances < _NARROW / 2))
        places, near = self.node_places[nodes], self.node_clearances[nodes]
        away = (places - self._nearest[self.grid.cells_of(places)]) / near
        opposite = (self._nearest[self.grid.cells_of(places + self.grid.cell * away)] - places) / away
        shifts = (np.abs(opposite) - near) / 2
        shifts *= (opposite.real > np.abs(opposite.imag)) & (shifts < self.grid.cell / 2)
        self.node_places[nodes] += shifts * away
        self.node_clearances[nodes] += shifts

    def search(self, costs: Floats, room: float, goals: Indices) -> tuple[Floats, Indices]:
        """For each node, the cost of the cheapest way to any of the `goals`, and the next node on it.

        `costs` are those of a metre at each node. No way leads through a node with less clearance than
        `room`, but one leads out of it. Where there is none, the cost is infinite and the next node itself.
        """
        rows, columns = self.nodes.shape
        costs = np.where(self.node_clearances >= room, costs, np.inf).reshape(rows, columns)
        costs[:2] = costs[-2:] = costs[:, :2] = costs[:, -2:] = np.inf
        lengths = _MOVE_LENGTHS * self.nodes.cell
        weights = costs.reshape(-1, 1) * lengths
        # A long move could hop through a gap that is too narrow, or carry a small body over a thin wall.
        is_tight = (self.node_clearances >= room) & (self.node_clearances < room + 0.75 * self.nodes.cell)
        weights[np.ix_(is_tight, _MOVE_LENGTHS > 2)] = np.inf
        if 2 * room < lengths.max() + self.grid.cell:
            weights[lengths + self.grid.cell / 2 > (self.node_clearances + room)[:, None]] = np.inf
        graph = sparse.csr_matrix((weights.ravel(), *_neighbours(rows, columns)), shape=(costs.size,) * 2)
        to_go, following, _ = csgraph.dijkstra(graph, indices=goals, min_only=True, return_predecessors=True)
        return to_go, np.where(following < 0, np.arange(costs.size), following)


@lru_cache(maxsize=2)
def _quarters(rows: int, columns: int) -> Indices:
    """The four cells of each node."""
    cells = np.arange(rows * columns).reshape(rows // 2, 2, columns // 2, 2)
    return cells.transpose(0, 2, 1, 3).reshape(-1, 4)


@lru_cache(maxsize=2)
def _neighbours(rows: int, columns: int) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The indices and row pointers of a sparse matrix. Moves over the rim wrap, but cost infinitely much."""
    count = rows * columns
    ends = (np.arange(count)[:, None] + _MOVES[:, 0] + _MOVES[:, 1] * columns) % count
    return ends.ravel().astype(np.int32), np.arange(count + 1, dtype=np.int32) * len(_MOVES)
