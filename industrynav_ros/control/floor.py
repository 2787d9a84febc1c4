"""The camera's height, pitch and roll by the floor's plane: fitted in one image, and tracked over many."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from industrynav_ros.control.depth_grid import DepthGrid, subsampled
from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.camera import OPTICAL_IN_LINK, Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose, wrap
from industrynav_ros.core.readings import DepthView

REACH = 3.0
_THICKNESS = 0.01
_LEAST_SHARE = 0.04
"""Of the image. A level camera at 0.8 m sees little floor within reach."""
_LEAST_SPREAD = 0.05
"""A slice through a wall is a line, and tells no tilt."""
_MOST_TILT = math.radians(30)
_UPRIGHT = math.radians(15)
"""A plane that is nearer to upright than this may be a wall."""
_TRIALS = 400
_HEIGHT_ERROR = 0.03
ANGLE_ERROR = math.radians(2)


def measured_mount(view: DepthView, least_share: float = _LEAST_SHARE) -> Mount | None:
    """The view's mount with the height, pitch and roll of the largest level plane; None if none is seen."""
    points, sampled = _points(view)
    if len(points) < max(_LEAST_SHARE * sampled, 3):
        return None
    up = _up(view.mount)
    floor = _largest_plane(points, lambda normals, _distances: normals @ up > math.cos(_MOST_TILT))
    seen = _above(floor, view.mount) if len(floor) >= max(least_share * sampled, 3) else None
    return seen if seen and _up(seen) @ up >= math.cos(_MOST_TILT) else None


def overturned_mount(view: DepthView, may_be_overhead: bool) -> Mount | None:
    """The mount of a camera that is tilted too far for `measured_mount`; None if nothing shows that.

    Its floor fills most of what is near, is as far away as the camera is high, and is not level or upright.
    """
    (points, sampled), up = _points(view), _up(view.mount)
    if len(points) < max(_LEAST_SHARE * sampled, 3):
        return None

    def is_floor(normals: Floats, distances: Floats) -> Flags:
        rise, least = normals @ up, math.sin(_UPRIGHT)
        is_tilted = ((rise > least) & (rise < math.cos(_MOST_TILT))) | ((rise < -least) & may_be_overhead)
        return np.asarray(is_tilted & (np.abs(distances - view.mount.z) < 2 * _HEIGHT_ERROR))

    floor = _largest_plane(points, is_floor)
    is_large = len(floor) >= max(_LEAST_SHARE * sampled, len(points) / 2, 3)
    return _above(floor, view.mount) if is_large else None


def misplacement(told: Mount, seen: Mount) -> str | None:
    """Advice on what to correct if the configured and the measured mount disagree, else None."""
    if agree(seen, told):
        return None
    return (
        f"The floor in view puts the camera at {pose_text(seen)}, not {pose_text(told)}. Correct its "
        "transform, or camera.pose where TF has none."
    )


def agree(one: Mount, other: Mount) -> bool:
    """Whether both put the floor in much the same place."""
    tilt = math.hypot(one.pitch - other.pitch, math.remainder(one.roll - other.roll, math.tau))
    return abs(one.z - other.z) <= _HEIGHT_ERROR and tilt <= ANGLE_ERROR


def pose_text(mount: Mount) -> str:
    """As `camera.pose` is written."""
    angles = {"pitch_deg": mount.pitch, "roll_deg": mount.roll, "yaw_deg": mount.yaw}
    values = {"x": round(mount.x, 2), "y": round(mount.y, 2), "z": round(mount.z, 2)}
    values |= {key: round(math.degrees(angle), 1) for key, angle in angles.items()}
    return "{" + ", ".join(f"{key}: {value:g}" for key, value in values.items() if value or key == "z") + "}"


def _points(view: DepthView) -> tuple[Floats, int]:
    """In `camera_link`, and how many pixels were looked at."""
    skip = max(1, view.intrinsics.width // 64)
    rows, columns = np.mgrid[: view.intrinsics.height : skip, : view.intrinsics.width : skip]
    depth = view.depth[::skip, ::skip]
    near = (depth > 0) & (depth < REACH)
    return view.intrinsics.rays(columns[near], rows[near]) * depth[near, None] @ OPTICAL_IN_LINK.T, depth.size


def _up(mount: Mount) -> Floats:
    """In `camera_link`."""
    return np.asarray(mount.optical_to_map(Pose(0.0, 0.0, 0.0))[2, :3] @ OPTICAL_IN_LINK.T)


def _above(floor: Floats, mount: Mount) -> Mount | None:
    """`mount` with the height, pitch and roll that make these points its floor. None if they are a line."""
    variances, axes = np.linalg.eigh(np.cov(floor.T))
    if variances[1] < _LEAST_SPREAD**2:
        return None
    offset = float(floor.mean(axis=0) @ axes[:, 0])
    normal = -math.copysign(1.0, offset) * axes[:, 0]
    return replace(mount, z=abs(offset), pitch=-math.asin(normal[0]), roll=math.atan2(normal[1], normal[2]))


def _largest_plane(points: Floats, admits: Callable[[Floats, Floats], Flags]) -> Floats:
    """RANSAC among the planes that have next to nothing behind them.

    `admits` chooses by their normals, which face the camera, and their distances from it.
    """
    a, b, c = points[np.random.default_rng(0).integers(len(points), size=(3, 5 * _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
    offsets = np.sum(normals * a, axis=1)
    normals, distances = -np.sign(offsets)[:, None] * normals, np.abs(offsets)
    tried = np.flatnonzero(admits(normals, distances))[:_TRIALS]
    heights = points @ normals[tried].T + distances[tried]
    inside = (np.abs(heights) < _THICKNESS) & (np.mean(heights < -5 * _THICKNESS, axis=0) < 0.05)
    return points[inside[:, inside.sum(axis=0).argmax()]] if len(tried) else points[:0]


_PERIOD = 0.15
_LASTING = 0.6
"""Seconds. A body that pitches as it brakes is level again sooner."""
_MOST_HEIGHT = 0.06
"""A plane that is farther from the told floor may be a pallet or a lower floor, and is never adopted."""
_BROAD = 1.4
"""Metres. The top of a pallet is shorter."""
_BOTH_SIDES = math.radians(135)
_LEAST_LEVEL_SHARE = 0.03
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


_REFIT = 1.0
"""Seconds between two fits, once a floor is known."""
_PARALLEL = math.radians(5)


class FloorFinder:
    """The pose of a camera that nothing else places, from the floor in view. `guess` gives its rough tilt.

    The top of a pallet is a plane too. So the floor that is known gives way only to a plane that is longer
    than a pallet, or that is parallel to it and lower.
    """

    def __init__(self, guess: Mount) -> None:
        self._guess = guess
        self._found: Mount | None = None
        self._checked_at = -math.inf

    def mount(self, time: float, depth: Depth, intrinsics: Intrinsics) -> Mount | None:
        """None until a floor has been seen."""
        known = self._found
        if time < self._checked_at + (_REFIT if known else _PERIOD):
            return known
        self._checked_at = time
        seen = measured_mount(DepthView(depth, intrinsics, self._guess))
        if seen is None or (known and agree(seen, known)):
            return known
        is_lower = known and seen.z > known.z and _up(seen) @ _up(known) > math.cos(_PARALLEL)
        if known is None or is_lower or _floor_length(DepthView(depth, intrinsics, seen)) > _BROAD:
            self._found = seen
        return self._found


def _floor_length(view: DepthView) -> float:
    """Metres from the nearest to the farthest level ground at the height where the mount puts the floor."""
    grid = DepthGrid(view)
    ahead = grid.points[0, _level_cells(grid) & (np.abs(grid.points[2]) < _HEIGHT_ERROR)]
    return float(np.ptp(ahead)) if len(ahead) else 0.0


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
    if len(z) < max(_LEAST_LEVEL_SHARE * level.size, 3):
        return False
    slopes = np.linalg.lstsq(np.stack([x - x.mean(), y - y.mean()], axis=1), z - z.mean(), rcond=None)[0]
    return math.hypot(*slopes) < ANGLE_ERROR


def _is_broad(grid: DepthGrid, level: Flags, height: float) -> bool:
    """Whether all that is level lies at about one height, and goes on for longer than a pallet."""
    x, _, z = grid.points[:, level]
    return bool(np.mean(z < height / 2) < _LEAST_LEVEL_SHARE and np.ptp(x) > _BROAD)


def _halved(grid: DepthGrid, cells: Flags) -> DepthView:
    depth = np.where(cells, grid.depth, np.float32("nan"))
    return subsampled(DepthView(depth, grid.camera.intrinsics, grid.camera.mount), 2)
