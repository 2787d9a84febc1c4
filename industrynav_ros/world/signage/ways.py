"""A site's own axes, and a grid along them of the floor that one can walk."""

import cmath
import math

import numpy as np
import shapely
from scipy.ndimage import label
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import connected_components, dijkstra

from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.pose import Point
from industrynav_ros.world.generate.area import Area
from industrynav_ros.world.geometry import Points, place, rows, segments
from industrynav_ros.world.model import World
from industrynav_ros.world.obstacles import obstacles, per_world
from industrynav_ros.world.rules import Rule, site_rules
from industrynav_ros.world.signage.destinations import BODY_HEIGHT

_BINS = 900
"""Tenths of a degree in a right angle."""
_POCKET = 4.0
"""Square metres of floor that may be cut off without harm."""
_RULE_MARGIN = 0.4
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))
"""The rows and columns that a step in each heading adds. Headings count left turns from the site's axis."""


@per_world
def site_frame(world: World) -> Area:
    """A rectangle that holds the bounds, and lies along most of the walls and racks."""
    _, spans, _ = segments(obstacles(world, BODY_HEIGHT).shapes)
    bins = np.round(np.degrees(np.angle(spans)) * 10 + 0.013).astype(int) % _BINS
    lengths = np.bincount(bins, np.round(np.abs(spans) * 100 + 0.013), _BINS)
    near = sum(np.roll(lengths, shift) for shift in range(-10, 11))
    window = (int(np.argmax(near)) + np.arange(-10, 11)) % _BINS
    heading = int(window[lengths[window].argmax()]) / 10 if len(spans) else 0.0
    axis = cmath.rect(1, math.radians(heading))
    corners = shapely.get_coordinates(shapely.box(*world.bounds)) @ np.array([1, 1j]) / axis
    # The odd offset keeps the grids' points off the faces of things, where rounding would decide.
    origin = complex(corners.real.min() - 0.0137, corners.imag.min() - 0.0137)
    size = complex(corners.real.max(), corners.imag.max()) - origin
    return Area(size.real, size.imag, Point((origin * axis).real, (origin * axis).imag), heading)


def cell_centres(frame: Area, cell: float) -> Points:
    """Rows run along the frame's length."""
    u, v = ((np.arange(math.ceil(side / cell)) + 0.5) * cell for side in (frame.length, frame.depth))
    return np.asarray(
        place(frame.origin) + (u + 1j * v[:, None]) * cmath.rect(1, math.radians(frame.heading))
    )


class Ways:
    """The cells that strides mostly get to, and between any two of which one can go by the rules.

    Cells go by their index in `points`. All distances are whole numbers of cells, so that they are exact.
    """

    def __init__(self, world: World, stride: float) -> None:
        self.frame, self.room = site_frame(world), 0.4 + 0.3 * min(stride, 2.55)
        self.cell = 0.5 if stride >= 1.5 or self.frame.length * self.frame.depth > 4_000 else 0.25
        self.axis = cmath.rect(1, math.radians(self.frame.heading))
        grid = cell_centres(self.frame, self.cell)
        self.shape, self.points = grid.shape, grid.ravel()
        self.clearance = obstacles(world, BODY_HEIGHT).clearance(rows(self.points))
        index = np.arange(grid.size).reshape(grid.shape)
        firsts, seconds = (
            np.r_[index[:, :-1].ravel(), index[:-1].ravel()],
            np.r_[index[:, 1:].ravel(), index[1:].ravel()],
        )
        is_roomy = self.clearance >= self.room
        pairs = np.c_[firsts, seconds][is_roomy[firsts] & is_roomy[seconds]]
        self._edges: Indices = np.r_[pairs, pairs[:, ::-1]]
        self._lawful = np.ones(len(self._edges), dtype=bool)
        for rule in site_rules(world):
            self._lawful &= ~self._against(rule)
        self.open: Flags = self._largest_part(self._lawful, self._near_tasks(world, is_roomy)) & is_roomy

    def distances(self, targets: Indices, by_the_rules: bool = True, limit: float = math.inf) -> Floats:
        """Metres from each cell to the nearest of `targets`; infinite beyond `limit`, or without a way."""
        graph = self._graph(self._lawful if by_the_rules else np.ones_like(self._lawful))
        return np.asarray(
            dijkstra(graph, indices=targets, min_only=True, limit=limit / self.cell) * self.cell
        )

    def spot(self, point: complex, heading: int = 0) -> Area:
        """An area of no size at a point, along a heading. A negative `inset` grows it."""
        return Area(0, 0, Point(point.real, point.imag), self.frame.heading + 90 * heading)

    def cells_in(self, shape: shapely.Geometry) -> Indices:
        cells = np.flatnonzero(self.open)
        return np.asarray(cells[shapely.contains_xy(shape, self.points[cells].real, self.points[cells].imag)])

    def largest_piece(self, cells: Indices) -> Indices:
        """Of those that are still open. A zone may have cut an aisle in two."""
        among = np.zeros_like(self.open)
        among[cells] = self.open[cells]
        pieces = label(among.reshape(self.shape))[0].ravel()
        return np.flatnonzero(among & (pieces == np.bincount(pieces[among], minlength=1).argmax()))

    def runs(self, heading: int) -> Floats:
        """For each cell, the metres of open cells that follow it in a heading."""
        turned = np.rot90(self.open.reshape(self.shape), heading)
        columns = np.arange(len(turned[0]))
        next_shut = np.minimum.accumulate(np.where(turned, len(columns), columns)[:, ::-1], axis=1)[:, ::-1]
        return np.asarray(np.rot90(np.maximum(next_shut - columns - 1, 0), -heading).ravel() * self.cell)

    def add_rule(self, rule: Rule) -> bool:
        """Add it unless it would cut other floor off. Returns whether it was added."""
        lawful = self._lawful & ~self._against(rule)
        if not self._stays_whole(lawful, self._cells_closed_by(rule)):
            return False
        self._lawful = lawful
        return True

    def add_obstacle(self, shape: shapely.Polygon) -> bool:
        """As `add_rule`, for a thing that stands on `shape`."""
        x, y = shapely.get_coordinates(shape).mean(axis=0)
        near = np.flatnonzero(np.abs(self.points - complex(x, y)) < shape.length / 2 + self.room)
        closed = np.zeros_like(self.open)
        closed[near] = shapely.dwithin(shape, shapely.points(rows(self.points[near])), self.room)
        kept = ~closed[self._edges].any(axis=1)
        if not self._stays_whole(self._lawful & kept, closed):
            return False
        self._edges, self._lawful = self._edges[kept], self._lawful[kept]
        return True

    def _against(self, rule: Rule) -> Flags:
        return rule.forbids(self.points[self._edges[:, 0]], self.points[self._edges[:, 1]], _RULE_MARGIN)

    def _cells_closed_by(self, rule: Rule) -> Flags:
        return rule.forbids(self.points, self.points, _RULE_MARGIN)

    def _stays_whole(self, lawful: Flags, closed: Flags) -> bool:
        """Whether the floor stays in one piece without the `closed` cells. If so, it becomes `open`."""
        wanted = self.open & ~closed
        left = self._largest_part(lawful, wanted) & wanted
        if not left.any() or np.count_nonzero(wanted & ~left) * self.cell**2 > _POCKET:
            return False
        self.open = left
        return True

    def _graph(self, kept: Flags) -> csr_matrix:
        """Its edges run backwards, so that one search finds the ways to a place from everywhere."""
        starts, ends = self._edges[kept].T
        return csr_matrix((np.ones(len(starts)), (ends, starts)), (len(self.points), len(self.points)))

    def _largest_part(self, lawful: Flags, among: Flags) -> Flags:
        """Of the parts that hold one of these cells."""
        if not among.any():
            return among
        parts = connected_components(self._graph(lawful), connection="strong")[1]
        sizes = np.where(among, np.bincount(parts)[parts], 0)
        return np.asarray(parts == parts[sizes.argmax()])

    def _near_tasks(self, world: World, is_roomy: Flags) -> Flags:
        """The floor outside a building may be larger than that inside it, where the tasks are."""
        near = np.zeros_like(is_roomy)
        for task in world.tasks[:8]:
            for spot in (task.start, task.goal):
                near |= np.abs(self.points - place(spot)) < self.room
        return near & is_roomy if (near & is_roomy).any() else is_roomy
