"""An episode's camera and depth frames, read from its bag and made small enough to show."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth
from industrynav_ros.messages.images import decode_image
from industrynav_ros.messages.types import stamp_of
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.bags.reader import read_instants
from industrynav_ros.render.pictures import shrunk

Bgr = NDArray[np.uint8]

DEPTH_SCALE = (0.5, 32.0)
"""The metres at the two ends of the colours. The scale between them is logarithmic."""
# JPEG can be decoded at a fraction of its size for a fraction of the time, so the bytes are taken as stored.
_JPEG = replace(topics.RGB_JPEG, decode=lambda image: (stamp_of(image), image.data))
_REDUCTIONS = {8: cv2.IMREAD_REDUCED_COLOR_8, 4: cv2.IMREAD_REDUCED_COLOR_4, 2: cv2.IMREAD_REDUCED_COLOR_2}


@dataclass(frozen=True, eq=False)
class PlayerFrame:
    camera: Bgr
    depth: Bgr


def read_views(bag: Path, recorded_size: int, camera_size: int, depth_size: int) -> Iterator[PlayerFrame]:
    """What each step's decision saw, and then the view at the end. No picture is enlarged."""
    fitting = (flag for factor, flag in _REDUCTIONS.items() if recorded_size // factor >= camera_size)
    flag = next(fitting, cv2.IMREAD_COLOR)
    for _, instant in read_instants(bag, (_JPEG, topics.DEPTH_PNG)):
        if len(instant) < 2:
            return
        camera = decode_image(instant[_JPEG], flag)
        if flag != cv2.IMREAD_COLOR and max(camera.shape) < camera_size:  # A robot's camera has its own size.
            camera = decode_image(instant[_JPEG], cv2.IMREAD_COLOR)
        depth = shrunk(instant[topics.DEPTH_PNG], depth_size, cv2.INTER_NEAREST)
        yield PlayerFrame(shrunk(camera, camera_size, cv2.INTER_LINEAR), colour_depth(depth))


def colour_depth(depth: Depth) -> Bgr:
    """Near is bright, far is dark, and invalid is grey."""
    near, far = DEPTH_SCALE
    share = np.log(np.clip(np.nan_to_num(depth, nan=far), near, far) / near) / np.log(far / near)
    colours: Bgr = depth_colours().take(np.rint(share * 255).astype(np.uint8), axis=0)
    colours[np.isnan(depth)] = 128
    return colours


@cache
def depth_colours() -> Bgr:
    """256 colours, from near to far."""
    shades = np.arange(255, -1, -1, dtype=np.uint8)
    return np.asarray(cv2.applyColorMap(shades, cv2.COLORMAP_MAGMA), np.uint8).reshape(-1, 3)
