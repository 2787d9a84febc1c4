"""Encodes and decodes image messages, raw and in image_transport's compressed formats."""

import io
import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from industrynav_ros.core.camera import Depth, Intrinsics, Rgb, from_millimetres, to_millimetres
from industrynav_ros.core.errors import InputError
from industrynav_ros.messages.spatial import OPTICAL
from industrynav_ros.messages.types import header, message, stamp_of

_COLOURS = {
    "rgb8": (3, None),
    "bgr8": (3, cv2.COLOR_BGR2RGB),
    "rgba8": (4, cv2.COLOR_RGBA2RGB),
    "bgra8": (4, cv2.COLOR_BGRA2RGB),
    "mono8": (1, cv2.COLOR_GRAY2RGB),
}
# compressedDepth starts with an enum and two floats, which 16UC1 leaves unused.
_DEPTH_HEADER = struct.pack("<iff", 0, 0.0, 0.0)
_JPEG_QUALITY = 90
_DAMAGED_RVL = "An RVL depth image is damaged and cannot be decoded."
MAX_PIXELS = 2**25
"""Pixels of any image in a message. An 8K frame is within it."""


class EncodingError(InputError):
    """An image is in an encoding that is not read here."""


def rgb_message(stamp: int, rgb: Rgb, frame: str = OPTICAL) -> Any:
    return image_message(stamp, frame, rgb, "rgb8")


def depth_message(stamp: int, depth: Depth) -> Any:
    return image_message(stamp, OPTICAL, depth.astype("<f4", copy=False), "32FC1")


def read_rgb(image: Any) -> tuple[int, Rgb]:
    """From an Image or a CompressedImage."""
    if _is_compressed(image):
        # The format ends with the order of channels that was handed to the codec, which expects BGR.
        pixels = decode_image(image.data, cv2.IMREAD_COLOR)
        conversion = None if "compressed rgb" in image.format else cv2.COLOR_BGR2RGB
    elif image.encoding in _COLOURS:
        channels, conversion = _COLOURS[image.encoding]
        pixels = _pixels(image, "u1", channels)
    else:
        raise EncodingError(
            f"Colour in {image.encoding!r} needs cv_bridge. Install it, or publish {' or '.join(_COLOURS)}."
        )
    return stamp_of(image), pixels if conversion is None else np.asarray(cv2.cvtColor(pixels, conversion))


def read_depth(image: Any) -> tuple[int, Depth]:
    """From an Image or a CompressedImage."""
    if _is_compressed(image):
        return stamp_of(image), _decompressed_depth(image)
    if image.encoding == "32FC1":
        return stamp_of(image), _pixels(image, "f4", 1)[..., 0].astype(np.float32, copy=False)
    if image.encoding in ("16UC1", "mono16"):
        return stamp_of(image), from_millimetres(_pixels(image, "u2", 1)[..., 0])
    raise EncodingError(f"Depth is {image.encoding!r}. Publish 32FC1 metres or 16UC1 millimetres (REP-118).")


def jpeg_message(stamp: int, rgb: Rgb) -> Any:
    _, data = cv2.imencode(
        ".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY]
    )
    return _compressed(stamp, "rgb8; jpeg compressed bgr8", data.tobytes())


def png_depth_message(stamp: int, depth: Depth) -> Any:
    _, data = cv2.imencode(".png", to_millimetres(depth))
    return _compressed(stamp, "16UC1; compressedDepth png", _DEPTH_HEADER + data.tobytes())


def camera_info_message(stamp: int, camera: Intrinsics) -> Any:
    k = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    return message(
        "sensor_msgs/CameraInfo",
        header=header(stamp, OPTICAL),
        height=camera.height,
        width=camera.width,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=k.ravel(),
        r=np.eye(3).ravel(),
        p=np.hstack([k, np.zeros((3, 1))]).ravel(),
        binning_x=0,
        binning_y=0,
        roi=message("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
    )


def read_camera_info(info: Any) -> tuple[int, Intrinsics]:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    return stamp_of(info), Intrinsics(info.width, info.height, fx, fy, cx, cy)


def image_message(stamp: int, frame: str, pixels: NDArray[Any], encoding: str) -> Any:
    height, width = pixels.shape[:2]
    data = np.ascontiguousarray(pixels).reshape(-1).view(np.uint8)
    step = len(data) // height
    return message("sensor_msgs/Image", header(stamp, frame), height, width, encoding, 0, step, data)


def _pixels(image: Any, kind: str, channels: int) -> NDArray[Any]:
    """A view of the message's bytes that honours padded rows and either byte order."""
    dtype = np.dtype((">" if image.is_bigendian else "<") + kind)
    pixel = channels * dtype.itemsize
    if not 0 < image.width * pixel <= image.step or not 0 < image.step * image.height <= len(image.data):
        raise InputError(f"An image of {image.width} x {image.height} {image.encoding} has too few bytes.")
    _check_size(image.width, image.height)
    shape, strides = (image.height, image.width, channels), (image.step, pixel, dtype.itemsize)
    return np.ndarray(shape, dtype, image.data, strides=strides)


def _compressed(stamp: int, image_format: str, data: bytes) -> Any:
    payload = np.frombuffer(data, np.uint8)
    return message("sensor_msgs/CompressedImage", header(stamp, OPTICAL), image_format, payload)


def _is_compressed(image: Any) -> bool:
    return hasattr(image, "format")


def _decompressed_depth(image: Any) -> Depth:
    """32FC1 travels as quantised inverse depth, in which 0 stands for invalid and for too far alike."""
    has_header = "compressedDepth" in image.format and image.data[:4].tobytes() != b"\x89PNG"
    data = image.data[len(_DEPTH_HEADER) :] if has_header else image.data
    values = decode_rvl(data) if "rvl" in image.format else decode_image(data, cv2.IMREAD_UNCHANGED)
    is_inverse = image.format.startswith("32FC1")
    if values.dtype != np.uint16 or values.ndim != 2 or (is_inverse and not has_header):
        raise EncodingError(
            f"Depth compressed as {image.format!r} has lost its ranges. Use the compressedDepth transport."
        )
    if not is_inverse:
        return from_millimetres(values)
    _, a, b = struct.unpack("<iff", image.data[: len(_DEPTH_HEADER)].tobytes())
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(values == 0, np.float32("nan"), a / (values.astype(np.float32) - b))


def decode_image(data: NDArray[np.uint8], flags: int) -> NDArray[Any]:
    """Decode with OpenCV's `flags`. The size is checked first: OpenCV allocates what a header claims."""
    from PIL import JpegImagePlugin, PngImagePlugin, TiffImagePlugin  # Raw images need none of this.

    readers = {b"\xff\xd8": JpegImagePlugin.JpegImageFile, b"\x89P": PngImagePlugin.PngImageFile}
    reader = readers.get(data[:2].tobytes(), TiffImagePlugin.TiffImageFile)
    try:
        _check_size(*reader(io.BytesIO(data.data)).size)
        pixels = cv2.imdecode(data, flags)
    except (cv2.error, OSError, SyntaxError, ValueError):
        pixels = None
    if pixels is None:
        raise InputError("A compressed image is damaged, or no JPEG, PNG or TIFF, and cannot be decoded.")
    return pixels


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise InputError(f"An image of {width} x {height} is past the limit of {MAX_PIXELS:,} pixels.")


def decode_rvl(data: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """Decode RVL, from Wilson's "Fast Lossless Depth Image Compression" (2017), as ROS frames it.

    After the width and the height come numbers of any length, three bits a nibble. They say how many zeros
    follow, how many other pixels, and then each of those as a zigzag difference from the last.
    """
    width, height = struct.unpack("<II", data[:8].tobytes()) if len(data) >= 12 else (0, 0)
    _check_size(width, height)
    if not width * height or len(data) > 8 * width * height + 64:
        raise InputError(_DAMAGED_RVL)
    numbers = _rvl_numbers(data[8:])
    counts = _rvl_count_positions(numbers, width * height)
    runs = numbers[counts]
    zigzag = np.delete(numbers[: counts[-1] + 1 + runs[-1]], counts)
    is_measured = np.repeat(np.tile([False, True], len(runs) // 2), runs)
    pixels = np.zeros(width * height, np.uint16)
    pixels[is_measured] = np.cumsum((zigzag >> 1) ^ -(zigzag & 1), dtype=np.uint16)
    return pixels.reshape(height, width)


def _rvl_numbers(data: NDArray[np.uint8]) -> NDArray[np.int32]:
    """Nibbles fill little-endian words from the top. A set fourth bit says that more follow."""
    octets = np.frombuffer(data[: len(data) // 4 * 4].tobytes(), "<u4").byteswap().view(np.uint8)
    nibbles = np.empty(2 * len(octets), np.uint8)
    nibbles[::2], nibbles[1::2] = octets >> 4, octets & 15
    ends = np.flatnonzero(nibbles < 8)
    # Most numbers have one or two nibbles, so those are joined everywhere at once.
    before = np.concatenate([np.zeros(1, np.uint8), nibbles[:-1]])
    joined = nibbles + (before >> 3) * (nibbles * 7 + (before & 7))
    numbers: NDArray[np.int32] = joined.take(ends).astype(np.int32)
    longer = np.flatnonzero(np.diff(ends, prepend=-1) > 2)
    for back in range(2, 10):
        numbers[longer] = numbers[longer] << 3 | nibbles[ends[longer] - back] & 7
        longer = longer[(ends[longer] > back) & (nibbles[ends[longer] - back - 1] >= 8)]
    return numbers


def _rvl_count_positions(numbers: NDArray[np.int32], pixels: int) -> list[int]:
    positions: list[int] = []
    at, values = 0, numbers.data
    while pixels > 0 and at + 2 <= len(values):
        positions += (at, at + 1)
        pixels -= values[at] + values[at + 1]
        at += 2 + values[at + 1]
    if pixels or at > len(values):
        raise InputError(_DAMAGED_RVL)
    return positions
