"""Opening a picture that may come from anyone."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import encoding_of, has_byte_order_mark, read_bytes, reading

PHOTOS = ("PNG", "JPEG", "WEBP")
_PLAIN_NETPBM = ("P1", "P2", "P3")


@contextmanager
def reading_image(path: Path, max_pixels: int, formats: tuple[str, ...] = PHOTOS) -> Iterator[Image.Image]:
    """Its size is checked before any pixel is decoded. Pillow's other formats can start programs."""
    too_large = InputError(f"{path} is past the limit of {max_pixels:,} pixels. Crop it, or scale it down.")
    with reading(path) as file:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", Image.DecompressionBombWarning)
                image = Image.open(_unmarked(path, file), formats=formats)
            if image.width * image.height > max_pixels:
                raise too_large
            yield image
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, SyntaxError, ValueError):
            kinds = ", ".join(formats)
            raise InputError(
                f"Cannot read {path}: it is no whole picture. Save it as one of {kinds}."
            ) from None


def _unmarked(path: Path, file: BinaryIO) -> BinaryIO:
    """A plain PGM is text, which an editor may save with a byte-order mark."""
    if not has_byte_order_mark(file):
        return file
    text = read_bytes(path).decode(encoding_of(file), errors="replace")
    if not text.startswith(_PLAIN_NETPBM):
        raise InputError(
            f"Cannot read {path}: it starts with a byte-order mark, as a text editor leaves one. "
            "Give the original picture."
        )
    return io.BytesIO(text.encode())


def has_16_bits(image: Image.Image) -> bool:
    return image.mode.startswith("I")


def in_colour(image: Image.Image) -> Image.Image:
    """Pillow would clip 16 bits to 8, not scale them."""
    shallow = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if has_16_bits(image) else image
    return shallow.convert("RGB")
