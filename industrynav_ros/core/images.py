"""Opening untrusted images with Pillow."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from industrynav_ros.core.errors import InputError
from industrynav_ros.core.files import reading

PHOTOS = ("PNG", "JPEG", "WEBP")


@contextmanager
def reading_image(path: Path, max_pixels: int, formats: tuple[str, ...] = PHOTOS) -> Iterator[Image.Image]:
    """Open an image, and check its size before any pixel is decoded.

    Only `formats` are tried, because some of Pillow's others start programs.
    """
    too_large = InputError(f"{path} is past the limit of {max_pixels:,} pixels. Crop it, or scale it down.")
    with reading(path) as file:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", Image.DecompressionBombWarning)
                image = Image.open(file, formats=formats)
            if image.width * image.height > max_pixels:
                raise too_large
            yield image
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, SyntaxError, ValueError):
            kinds = ", ".join(formats)
            as_text = " If it is text, save it as UTF-8 with no byte-order mark." if "PPM" in formats else ""
            raise InputError(
                f"Cannot read {path}: it is no whole picture. Save it as one of {kinds}.{as_text}"
            ) from None


def has_16_bits(image: Image.Image) -> bool:
    return image.mode.startswith("I")


def in_colour(image: Image.Image) -> Image.Image:
    """Convert to 8-bit RGB. 16 bits are scaled down, where Pillow would clip them."""
    shallow = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if has_16_bits(image) else image
    return shallow.convert("RGB")
