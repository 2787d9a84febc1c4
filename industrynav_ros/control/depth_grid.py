"""A depth image averaged into a coarse grid, for the checks that need shapes and not thin obstacles."""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from industrynav_ros.core.arrays import Flags, Floats
from industrynav_ros.core.camera import Depth, Intrinsics, Mount
from industrynav_ros.core.pose import Pose
from industrynav_ros.core.readings import DepthView

_COLUMNS = 64
_BLOCK = 5
"""A cell is the mean of at most so many by so many of its pixels."""
_LEAST_VALID = 0.6


class GridCamera:
    """Where each cell looks, in the body's frame."""

    def __init__(self, intrinsics: Intrinsics, mount: Mount) -> None:
        cell = max(min(intrinsics.width // _COLUMNS, intrinsics.height), 1)
        self.block = min(cell, _BLOCK)
        self.skip = cell // self.block
        size, middle = self.block * self.skip, (self.block - 1) / 2 * self.skip
        self.intrinsics = Intrinsics(
            intrinsics.width // size,
            intrinsics.height // size,
            intrinsics.fx / size,
            intrinsics.fy / size,
            (intrinsics.cx - middle) / size,
            (intrinsics.cy - middle) / size,
        )
        self.mount = mount
        matrix = mount.optical_to_map(Pose(0.0, 0.0, 0.0))
        self.rotation, self.origin = matrix[:3, :3], matrix[:3, 3:]
        rows, columns = np.mgrid[: self.intrinsics.height, : self.intrinsics.width]
        self.rays: Floats = np.moveaxis(self.intrinsics.rays(columns, rows) @ self.rotation.T, -1, 0).copy()
        """3 x rows x columns."""
        self.quarter_turns = max(range(4), key=lambda turns: np.rot90(self.rays[2], turns)[0].mean())
        """Of `np.rot90`, that stand the image upright, however the camera is rolled."""
        with np.errstate(divide="ignore", invalid="ignore"):
            floor_depth = np.where(self.rays[2] < 0, -mount.z / self.rays[2], np.nan)
        self.floor_points: Floats = self.rays[:2] * floor_depth + self.origin[:2, :, None]
        """Where each ray meets the floor; NaN if it never does."""
        self.floor_range: Floats = np.nan_to_num(np.hypot(*self.floor_points), nan=np.inf)

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The column, row and inverse depth of 3 x N points. One behind the camera gets column -1."""
        right, down, ahead = self.rotation.T @ (points - self.origin)
        inverse, lens = 1 / np.maximum(ahead, 1e-3), self.intrinsics
        columns = np.where(ahead > 1e-3, lens.fx * right * inverse + lens.cx, -1.0)
        return columns, lens.fy * down * inverse + lens.cy, inverse


_camera = lru_cache(maxsize=2)(GridCamera)


def subsampled(view: DepthView, skip: int) -> DepthView:
    """Every `skip`-th row and column of the image, with the intrinsics to match."""
    depth, lens = np.ascontiguousarray(view.depth[::skip, ::skip]), view.intrinsics
    height, width = depth.shape
    small = Intrinsics(width, height, lens.fx / skip, lens.fy / skip, lens.cx / skip, lens.cy / skip)
    return DepthView(depth, small, view.mount)


class DepthGrid:
    """Cells of mean inverse depth, which is linear across a plane and equally noisy at every range."""

    def __init__(self, view: DepthView) -> None:
        self.camera = camera = _camera(view.intrinsics, view.mount)
        size, cell = (camera.intrinsics.width, camera.intrinsics.height), camera.block * camera.skip
        sampled = view.depth[: size[1] * cell : camera.skip, : size[0] * cell : camera.skip].copy()
        valid = (sampled > 0) & (sampled < np.inf)
        inverse = np.reciprocal(sampled, out=np.zeros_like(sampled), where=valid)
        total, share = (
            cv2.resize(part, size, interpolation=cv2.INTER_AREA)
            for part in (inverse, valid.astype(np.float32))
        )
        self.valid: Flags = np.asarray(share > _LEAST_VALID)
        self.inverse: Depth = np.divide(total, share, out=np.full_like(total, np.nan), where=self.valid)
        self.depth: Depth = np.reciprocal(self.inverse)

    @cached_property
    def points(self) -> Floats:
        """3 x rows x columns, in the body's frame; NaN where there is no depth."""
        return np.asarray(self.camera.rays * self.depth + self.camera.origin[..., None])
