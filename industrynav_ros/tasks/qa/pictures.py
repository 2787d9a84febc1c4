"""Where a record's image and depth are, and what they hold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from industrynav_ros.core.camera import Depth, Rgb, from_millimetres
from industrynav_ros.core.errors import InputError
from industrynav_ros.tasks.qa.masks import MAX_SIDE
from industrynav_ros.tasks.qa.records import Record


@dataclass(frozen=True)
class Pictures:
    """A folder with `images/NAME.png` and `depths/NAME_depth.png`."""

    folder: Path

    @classmethod
    def beside(cls, questions: Path) -> "Pictures":
        """For `val.json` and `val_labels.json` the folder `val`; without one, the file's own folder."""
        split = questions.parent / questions.stem.removesuffix("_labels")
        return cls(split if split.is_dir() else questions.parent)

    def image_path(self, image: str) -> Path:
        return self.folder / "images" / _inside(image)

    def depth_path(self, image: str) -> Path:
        name = _inside(image)
        return self.folder / "depths" / name.with_name(f"{name.stem}_depth.png")

    def rgb(self, record: Record) -> Rgb:
        with _opened(self.image_path(record.image)) as picture:
            return np.array(picture.convert("RGB"))

    def stored_depth(self, record: Record) -> NDArray[Any] | None:
        """As in its file, if there is one: uint16 is millimetres, and uint8 has no known scale."""
        if not (path := self._depth_file(record)):
            return None
        with _opened(path) as picture:
            return _millimetres(picture) if _is_metric(picture) else np.array(picture.convert("L"))

    def metric_depth(self, record: Record) -> Depth | None:
        """Metres along the optical axis. None without a file, and for the data set's 8-bit depth."""
        if not (path := self._depth_file(record)):
            return None
        with _opened(path) as picture:
            return from_millimetres(_millimetres(picture)) if _is_metric(picture) else None

    def _depth_file(self, record: Record) -> Path | None:
        return path if record.image and _exists(path := self.depth_path(record.image)) else None


def _inside(image: str) -> PurePosixPath:
    """A record may come from anyone, and its pictures go to a model: it cannot name a file elsewhere."""
    name = PurePosixPath(image.replace("\\", "/"))
    if not name.name or name.is_absolute() or ".." in name.parts or "\0" in image:
        raise InputError(f"Its 'image' must name a file within the images folder, not {image!r:.80}.")
    return name


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def _is_metric(picture: Image.Image) -> bool:
    return picture.mode.startswith("I")


def _millimetres(picture: Image.Image) -> NDArray[np.uint16]:
    return np.asarray(picture).astype(np.uint16)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as picture:
            if max(picture.size) > MAX_SIDE:
                raise InputError(f"{path} is larger than the limit of {MAX_SIDE} pixels a side.")
            yield picture
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or "it is not a whole PNG or JPEG picture"
        raise InputError(f"Cannot read {path}: {cause}.") from None
