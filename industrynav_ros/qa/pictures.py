"""Where a record's image and depth are, and what they hold."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Rgb, from_millimetres
from industrynav_ros.core.files import within
from industrynav_ros.core.images import has_16_bits, in_colour, reading_image
from industrynav_ros.qa.masks import MAX_SIDE

MAX_PIXELS = MAX_SIDE**2


@dataclass(frozen=True)
class Pictures:
    """A folder with `images/NAME.png` and `depths/NAME_depth.png`. Each method takes a record's `image`."""

    folder: Path

    @classmethod
    def beside(cls, questions: Path) -> "Pictures":
        """For `val.json` and `val_labels.json` the folder `val`; without one, the file's own folder."""
        split = questions.parent / questions.stem.removesuffix("_labels")
        return cls(split if split.is_dir() else questions.parent)

    def image_path(self, image: str) -> Path:
        return within(self.folder / "images", image)

    def depth_path(self, image: str) -> Path:
        path = within(self.folder / "depths", image)
        usual, shouted = (path.with_name(f"{path.stem}_depth{suffix}") for suffix in (".png", ".PNG"))
        return shouted if not os.path.lexists(usual) and os.path.lexists(shouted) else usual

    def rgb(self, image: str) -> Rgb:
        with reading_image(self.image_path(image), MAX_PIXELS) as picture:
            return np.array(in_colour(picture))

    def stored_depth(self, image: str) -> NDArray[Any]:
        """As in its file: uint16 is millimetres, and uint8 has no known scale."""
        with reading_image(self.depth_path(image), MAX_PIXELS) as picture:
            return np.array(picture, np.uint16) if has_16_bits(picture) else np.array(picture.convert("L"))

    def has_depth(self, image: str) -> bool:
        return bool(image) and os.path.lexists(self.depth_path(image))

    def metric_depth(self, image: str) -> Depth | None:
        """Metres along the optical axis. None without a file, and for the data set's 8-bit depth."""
        if not self.has_depth(image):
            return None
        with reading_image(self.depth_path(image), MAX_PIXELS) as picture:
            return from_millimetres(np.array(picture, np.uint16)) if has_16_bits(picture) else None
