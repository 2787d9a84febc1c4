"""Online calibration of the camera's pose against the floor, at the start and after a knock."""

import math
from dataclasses import replace

import numpy as np

from industrynav_ros.control.depth_grid import DepthGrid
from industrynav_ros.control.floor_fit import ANGLE_ERROR, REACH, agree, measured_mount, overturned_mount
from industrynav_ros.core.arrays import Flags
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.readings import DepthView

_PERIOD = 0.15
_LASTING = 0.6
"""Seconds. A body that pitches as it brakes is level again sooner."""
_MOST_HEIGHT = 0.06
"""A plane that is farther from the told floor may be a pallet or a lower floor, and is never adopted."""
_BROAD = 1.4
"""Metres. The top of a pallet is shorter."""
_BOTH_SIDES = math.radians(135)
_LEAST_SHARE = 0.03
_SURE_SHARE = 0.1
"""Of the image, to contradict a pose. A strip of floor and a pallet's edge lie in one plane too."""
_STEEPEST = 0.7
_NO_DOUBT = (Mount(), 0.0, 0.0)


class FloorTracker:
    """A wrong tilt and a slightly wrong height are corrected. One that is far off forbids motion."""

    def __init__(self) -> None:
        self.doubt: Mount | None = None
        """Where the last measurement put the camera, if that contradicts the pose in use."""
        self.is_far_off = False
        """The floor's height or tilt cannot be adopted. Only floor in the right place clears this."""
        self._told = self._measured = Mount()
        self._is_confirmed = self._is_adopting = False
        self._first_doubt = _NO_DOUBT
        """The measurement with which the present run of like ones began, its time, and the heading then."""
        self._checked_at = -math.inf

    @property
    def forbids_motion(self) -> bool:
        """Until the floor has agreed once, a doubt that may yet be settled does so too."""
        return self.is_far_off or (self._is_adopting and not self._is_confirmed)

    def is_due(self, time: float) -> bool:
        return time >= self._checked_at + _PERIOD

    def mount(self, told: Mount) -> Mount:
        """The pose to use, for a camera that TF or the driver file puts at `told`."""
        if not agree(told, self._told):
            self._told, self._measured, self._is_confirmed = told, told, False
        if self._measured is self._told:
            return told
        return replace(told, z=self._measured.z, pitch=self._measured.pitch, roll=self._measured.roll)

    def update(self, time: float, pose: Pose, grid: DepthGrid, knows_a_drop: bool) -> bool:
        """`grid` is placed by `mount`. Returns whether the pose in use has changed."""
        self._checked_at, used, level = time, grid.camera.mount, _level_cells(grid)
        seen = used if _lies_on_the_floor(grid, level) else measured_mount(_halved(grid, level), _SURE_SHARE)
        overturned = None if seen else overturned_mount(_halved(grid, grid.valid), knows_a_drop)
        seen = seen or overturned
        self.doubt = None if seen is None or agree(seen, used) else seen
        self._is_adopting = False
        if not self.doubt:
            if seen:
                self._is_confirmed, self.is_far_off, self._first_doubt = True, False, _NO_DOUBT
            return False
        if not agree(self.doubt, self._first_doubt[0]):
            self._first_doubt = self.doubt, time, pose.yaw
        _, since, heading = self._first_doubt
        has_lasted, rise = time - since >= _LASTING, self.doubt.z - self._told.z
        if overturned:
            self.is_far_off |= has_lasted or not self._is_confirmed
            return False
        if abs(rise) <= _MOST_HEIGHT:
            self._is_adopting = True
            if has_lasted:
                self._measured, self._first_doubt = self.doubt, _NO_DOUBT
            return has_lasted
        if self._is_confirmed:  # A higher plane is an obstacle already, and so is a known drop.
            self.is_far_off |= has_lasted and rise > 0 and not knows_a_drop
        else:
            self.is_far_off |= rise > 0 or _is_broad(grid, level, -rise)
        self.is_far_off |= abs(wrap(pose.yaw - heading)) > _BOTH_SIDES
        return False


def _level_cells(grid: DepthGrid) -> Flags:
    """Those below the camera whose surface is nearer to level than a wall is."""
    turns = grid.camera.quarter_turns
    points = np.rot90(grid.points, turns, axes=(1, 2))
    x, y, z = points[:, 2:] - points[:, :-2]
    level = np.zeros(points.shape[1:], bool)
    level[1:-1] = z**2 < _STEEPEST**2 * (x**2 + y**2)
    return np.asarray(np.rot90(level, -turns) & (grid.depth < REACH) & (grid.points[2] < grid.camera.mount.z))


def _lies_on_the_floor(grid: DepthGrid, level: Flags) -> bool:
    """Whether a fair part of the view is a level plane where the floor should be. This spares the search."""
    x, y, z = grid.points[:, level & (np.abs(grid.points[2]) < 0.02 + 0.01 * grid.depth)]
    if len(z) < max(_LEAST_SHARE * level.size, 3):
        return False
    slopes = np.linalg.lstsq(np.stack([x - x.mean(), y - y.mean()], axis=1), z - z.mean(), rcond=None)[0]
    return math.hypot(*slopes) < ANGLE_ERROR


def _is_broad(grid: DepthGrid, level: Flags, height: float) -> bool:
    """Whether all that is level lies at about one height, and goes on for longer than a pallet."""
    x, _, z = grid.points[:, level]
    return bool(np.mean(z < height / 2) < _LEAST_SHARE and np.ptp(x) > _BROAD)


def _halved(grid: DepthGrid, cells: Flags) -> DepthView:
    depth, lens = np.where(cells, grid.depth, np.float32("nan"))[::2, ::2], grid.camera.intrinsics
    halved = Intrinsics(depth.shape[1], depth.shape[0], lens.fx / 2, lens.fy / 2, lens.cx / 2, lens.cy / 2)
    return DepthView(depth, halved, grid.camera.mount)
