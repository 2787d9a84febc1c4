"""The CPU backend: hands a frame's tiles to the rasteriser, on up to eight threads."""

import ctypes
import functools
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Intrinsics, Mount, Rgb
from industrynav_ros.core.pose import Pose
from industrynav_ros.render.arrays import Indices
from industrynav_ros.render.cpu.tables import FrameTable, SceneTables
from industrynav_ros.render.drawing import Drawing
from industrynav_ros.render.viewpoint import NEAR, Viewpoint
from industrynav_ros.world.states import MoverStates

_MOST_THREADS = 8
_KEPT_HEADINGS, _KEPT_PIXELS = 36, 2**18


class CpuBackend:
    """Renders with the rasteriser. Its tables never change, so threads may draw at once."""

    def __init__(self, library: ctypes.CDLL, drawing: Drawing) -> None:
        self._draw = functools.partial(library.draw, SceneTables(drawing))

    def view(self, viewpoint: Viewpoint, movers: MoverStates, sky: bool) -> tuple[Rgb, Depth]:
        frame, shape = _frame(viewpoint, sky), viewpoint.size[::-1]
        rgb, depth = np.empty((*shape, 3), np.uint8), np.empty(shape, np.float32)
        frame.rgb, frame.depth = _address(rgb), _address(depth)
        self._render(frame, movers, rgb, depth)
        return rgb, depth

    def depth(self, viewpoint: Viewpoint, movers: MoverStates) -> Depth:
        frame, depth = _frame(viewpoint, sky=False), np.empty(viewpoint.size[::-1], np.float32)
        frame.depth = _address(depth)
        self._render(frame, movers, depth)
        return depth

    def depth_camera(self, mount: Mount, intrinsics: Intrinsics) -> Callable[[Pose, MoverStates], Depth]:
        """A body that waits, looks round or comes back sees the same structure again, so that is kept."""
        shape, facing = (intrinsics.height, intrinsics.width), _depth_frames(mount, intrinsics)

        @functools.lru_cache(max(_KEPT_PIXELS // math.prod(shape), 4))
        def standing_at(pose: Pose) -> tuple[FrameTable, Depth]:
            frame, structure = FrameTable.from_buffer_copy(facing(pose.yaw)), np.empty(shape, np.float32)
            eye, frame.structure = frame.eye, _address(structure)
            eye[0] += pose.x
            eye[1] += pose.y
            return frame, structure

        def depth_at(pose: Pose, movers: MoverStates) -> Depth:
            kept, structure = standing_at(pose)
            frame, depth = FrameTable.from_buffer_copy(kept), np.empty(shape, np.float32)
            frame.depth = _address(depth)
            self._render(frame, movers, depth, structure)
            kept.has_structure = True
            return depth

        return depth_at

    def segment(self, viewpoint: Viewpoint, movers: MoverStates) -> Indices:
        frame, instances = _frame(viewpoint, sky=False), np.empty(viewpoint.size[::-1], np.int32)
        frame.instances = _address(instances)
        self._render(frame, movers, instances)
        return instances

    def close(self) -> None:
        """The tables go once the last frame that uses them is done."""
        vars(self).pop("_draw", None)

    def _render(self, frame: FrameTable, movers: MoverStates, *images: NDArray[Any]) -> None:
        """`images` are those to which the frame points."""
        frame.movers = movers.table.tobytes()
        # Waking a thread for less than a whole tile costs more than it saves.
        if (tiles := frame.width * frame.height // (frame.tile_width * frame.tile_height)) > 1:
            frame.images = images  # If this thread is interrupted, the others still write to them.
            share = functools.partial(self._draw, frame)
            others = list(_started(share, min(tiles, _threads()) - 1))
            is_drawn = all([share()] + [other.cancel() or other.result() for other in others])
        else:
            is_drawn = self._draw(frame)
        if not is_drawn:
            raise MemoryError


def _address(image: NDArray[Any]) -> int:
    """Several times quicker than `image.ctypes.data`."""
    return ctypes.addressof(ctypes.c_char.from_buffer(image.data))


def _started(share: Callable[[], bool], count: int) -> Iterator[Future[bool]]:
    """Once the main thread has ended, a pool takes no more work. The caller then draws every tile."""
    try:
        for _ in range(count):
            yield _pool(os.getpid()).submit(share)
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise


def _frame(viewpoint: Viewpoint, sky: bool) -> FrameTable:
    frame, (width, height) = FrameTable(), viewpoint.size
    across, down, scale, nearness = [], [], [], []
    for x, y, z, w in viewpoint.to_clip.T.tolist():
        across.append((width * x + (width - 1) * w) / 2)
        down.append((height * y + (height - 1) * w) / 2)
        scale.append(w)
        nearness.append((w - z) / (2 * NEAR))
    frame.projection[:], frame.eye[:] = across + down + scale + nearness, viewpoint.eye.tolist()
    if sky:
        frame.rays[:] = np.linalg.inv(np.array([across, down, scale])[:, :3]).ravel().tolist()
    frame.width, frame.height = width, height
    # Rounding depends on the tiles, so they follow from the image's size alone.
    frame.tile_width, frame.tile_height = (256, 128) if width * height > 400**2 else (128, 128)
    frame.is_plan, frame.has_sky, frame.antialias = viewpoint.is_plan, sky, viewpoint.antialias
    return frame


@functools.lru_cache(8)
def _depth_frames(mount: Mount, intrinsics: Intrinsics) -> Callable[[float], FrameTable]:
    """By the heading of a body at the origin. One that turns by fixed angles has few."""

    @functools.lru_cache(_KEPT_HEADINGS)
    def facing(yaw: float) -> FrameTable:
        frame = _frame(Viewpoint.pinhole(mount.optical_to_map(Pose(0.0, 0.0, yaw)), intrinsics), sky=False)
        frame.is_quantised = True
        return frame

    return facing


@functools.cache
def _threads() -> int:
    return min(cv2.getNumberOfCPUs(), _MOST_THREADS)  # OpenCV heeds affinity and a container's quota.


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(_MOST_THREADS - 1, "rasteriser")
