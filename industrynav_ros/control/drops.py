"""Cliff detection: where the floor is missing, remembered after the edge has passed under the view."""

import math

import cv2
import numpy as np

from industrynav_ros.control.depth_grid import DepthGrid
from industrynav_ros.control.footprint import Outline, from_body, to_body
from industrynav_ros.control.warning import FLOOR_SLOPE
from industrynav_ros.core.arrays import Flags, Floats, Indices
from industrynav_ros.core.pose import Pose
from industrynav_ros.world.geometry import Points

EDGE_RANGE = 2.6
"""Floor that ends farther away than this may have met the end of the camera's range."""
_SINK = 0.05
"""Metres a metre by which the floor may seem to sink, as when the body rears by three degrees."""
_LONGEST_PATCH = 2.5
"""Metres of invalid depth that are a shiny patch if something is seen behind them."""
_NARROWEST_VOID = 0.15
"""Of the image's width. Narrower is glare, the shadow of a stereo camera, or the band along its edge."""
_VOID_FRAMES = 4
"""Holes come and go sooner."""
_FIRST_FLOOR = 0.75
"""Metres of the nearest floor in view that are watched even if they are out of reach."""
_CELL = 0.05


class DropDetector:
    """A place is kept until the camera shows floor there, or the robot has left it behind."""

    def __init__(self, reach: float, floor: float) -> None:
        self._reach, self._floor = reach, floor
        self._places: Points = np.empty(0, np.complex128)
        self._was_below: Flags = np.empty(0, bool)
        self._void_frames: Indices = np.empty(0, np.intp)
        self.has_edge_in_view = False
        """Whether the floor of the last frame ended within EDGE_RANGE, with no depth behind."""
        self._brink: Floats = np.empty(0)
        """How far to the left lie the places at which even the nearest floor in view is missing."""

    def around(self, pose: Pose) -> Points:
        """The known drops, in the frame of the body at `pose`."""
        return to_body(pose, self._places)

    def may_be_underfoot(self, half_width: float) -> bool:
        """Whether a drop in the lane begins under the view, so that its edge may be anywhere before it."""
        return bool(np.any(np.abs(self._brink) < half_width))

    def forget_within(self, pose: Pose, outline: Outline) -> None:
        self._places = self._places[~outline.contains(self.around(pose))]

    def update(self, pose: Pose, grid: DepthGrid) -> None:
        camera, height = grid.camera, grid.points[2]
        below = height < -(self._floor + _SINK * grid.depth)
        floor = (height <= self._floor + FLOOR_SLOPE * grid.depth) & ~below
        watched = max(self._reach, min(float(camera.floor_range.min()), 2 * EDGE_RANGE) + _FIRST_FLOOR)
        missing = self._lower_floor(below) | self._void(grid, floor, below)
        left, is_missing = (
            np.rot90(cells, camera.quarter_turns) for cells in (camera.floor_points[1], missing)
        )
        self._brink = left[-1, is_missing[-1]]
        x, y = camera.floor_points[:, missing & (camera.floor_range < watched)]
        if len(x) or len(self._places):
            new = from_body(pose, x + 1j * y)
            is_near = np.abs(self.around(pose)) < watched + 1
            places = np.concatenate([new, self._places[is_near & ~self._shows_floor(pose, grid, floor)]])
            self._places = places[np.unique(np.round(places / _CELL), return_index=True)[1]]

    def _lower_floor(self, below: Flags) -> Flags:
        """Rays that went through the floor, three abreast and in two frames running."""
        below = _opened(below, 3)
        lasting = below & self._was_below if below.shape == self._was_below.shape else np.zeros_like(below)
        self._was_below = below
        return lasting

    def _void(self, grid: DepthGrid, floor: Flags, below: Flags) -> Flags:
        """Invalid cells with floor before or a drop behind them, and nothing on a floor behind them."""
        camera = grid.camera
        looks_down = camera.floor_range < np.inf
        ranges = np.where(grid.valid & looks_down & ~below, np.hypot(*grid.points[:2]), np.inf)
        ranges, expected = (np.rot90(cells, camera.quarter_turns) for cells in (ranges, camera.floor_range))
        valid, floor, below = (np.rot90(cells, camera.quarter_turns) for cells in (grid.valid, floor, below))
        width = math.ceil(_NARROWEST_VOID * ranges.shape[1])
        bounded = np.logical_or.accumulate(floor[::-1])[::-1] | np.logical_or.accumulate(below)
        void = ~valid & (np.minimum.accumulate(ranges) > expected + _LONGEST_PATCH)
        void &= cv2.dilate(bounded.astype(np.uint8), np.ones((1, width | 1), np.uint8)) > 0  # Across holes.
        void &= expected < max(EDGE_RANGE, float(expected.min()) + _FIRST_FLOOR)
        columns = _opened(void.any(axis=0).reshape(1, -1), width)[0]
        before = self._void_frames if columns.shape == self._void_frames.shape else 0
        self._void_frames = np.where(columns, before + 1, 0)
        self.has_edge_in_view = bool(columns.any())
        return np.rot90(void & (self._void_frames >= _VOID_FRAMES), -camera.quarter_turns)

    def _shows_floor(self, pose: Pose, grid: DepthGrid, floor: Flags) -> Flags:
        """Whether the camera now shows floor at each known drop."""
        drops = self.around(pose)
        on_floor = np.stack([drops.real, drops.imag, np.zeros(len(drops))])
        columns, rows, _ = np.rint(grid.camera.project(on_floor)).astype(np.intp)
        shown = (columns >= 0) & (columns < floor.shape[1]) & (rows >= 0) & (rows < floor.shape[0])
        shown[shown] = floor[rows[shown], columns[shown]]
        return np.asarray(shown)


def _opened(mask: Flags, width: int) -> Flags:
    """Without the runs along a row that are shorter than `width`."""
    kernel = np.ones((1, width | 1), np.uint8)
    kept = cv2.erode(mask.astype(np.uint8), kernel, borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return np.asarray(cv2.dilate(kept, kernel) > 0)
