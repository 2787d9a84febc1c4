"""The views of a place: where each looks, their files, and all of them on one sheet."""

import io
import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageOps

from industrynav_ros.core.arrays import Floats
from industrynav_ros.core.camera import Intrinsics, Mount, Rgb
from industrynav_ros.core.images import in_colour, reading_image
from industrynav_ros.core.pose import Pose

AROUND = ("forward", "forward-left", "left", "rear-left", "rear", "rear-right", "right", "forward-right")
NINE = (*AROUND, "top-down")
IN_FLIGHT = ("forward", "down", "left", "right")
SIZE = 512
INTRINSICS = Intrinsics.from_fov(SIZE, SIZE, math.pi / 2)
TOP_DOWN_RISE = 30.0
_COMPASS = (1, 0, 7, 2, 8, 6, 3, 4, 5)
"""On a sheet, each of the nine views lies in its own direction from the top-down one."""
MAX_PIXELS = 120_000_000
_LONGEST_SIDE = 2048

Views = Mapping[str, Rgb]


class Eye(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float

    def optical_to_map(self, view: str) -> Floats:
        if view in AROUND:
            mount = Mount(z=self.z, yaw=AROUND.index(view) * math.pi / 4)
        else:
            mount = Mount(z=self.z + TOP_DOWN_RISE * (view == "top-down"), pitch=math.pi / 2)
        return mount.optical_to_map(Pose(self.x, self.y, self.yaw))


def read_image(path: Path) -> Rgb:
    """Upright, as a phone shows it, and no larger than a model takes it."""
    with reading_image(path, MAX_PIXELS) as file:
        file.draft(None, (2 * _LONGEST_SIDE, 2 * _LONGEST_SIDE))
        (image := in_colour(file)).thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        image.info.clear()  # Turning it would write every tag again, and fail at a damaged one.
        image.getexif()[ExifTags.Base.Orientation] = file.getexif().get(ExifTags.Base.Orientation)
        return np.array(ImageOps.exif_transpose(image))


def jpeg(image: Rgb, quality: int = 92) -> bytes:
    Image.fromarray(image).save(file := io.BytesIO(), "JPEG", quality=quality)
    return file.getvalue()


def sheet(views: Views, side: int = SIZE) -> Rgb:
    """A grid of squares of this side, each with its name."""
    names = [NINE[index] for index in _COMPASS] if set(views) == set(NINE) else list(views)
    columns = math.ceil(math.sqrt(len(names)))
    page = Image.new("RGB", (columns * side, math.ceil(len(names) / columns) * side), "white")
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(max(side // 14, 12))
    for index, name in enumerate(names):
        left, top = index % columns * side, index // columns * side
        page.paste(_square(views[name], side - 4), (left + 2, top + 2))
        pen.text((left + 8, top + 4), name[:24], "white", font, stroke_width=2, stroke_fill="black")
    return np.array(page)


def _square(view: Rgb, side: int) -> Image.Image:
    """A strip so thin that it would shrink to nothing is stretched."""
    image, is_strip = Image.fromarray(view), min(view.shape[:2]) * side < max(view.shape[:2])
    return image.resize((side, side)) if is_strip else ImageOps.pad(image, (side, side))
