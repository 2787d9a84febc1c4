"""Images as real drivers and image_transport's plugins write them, for rosbags' message classes.

The formats follow compressed_depth_image_transport/src/codec.cpp and rvl_codec.cpp in
github.com/ros-perception/image_transport_plugins, commit 7404d77.
"""

import struct
from itertools import groupby

import cv2
import numpy as np

from industrynav_ros.messages.types import header, message


def raw(pixels, encoding, padding=0, big_endian=False, stamp=0, frame="optical"):
    ordered = pixels.astype(pixels.dtype.newbyteorder(">" if big_endian else "<"))
    rows = np.pad(ordered.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)), constant_values=7)
    shape = (*pixels.shape[:2], encoding, big_endian, rows.shape[1])
    return message("sensor_msgs/Image", header(stamp, frame), *shape, rows.ravel())


def packed(image_format, data, stamp=0, frame="optical"):
    payload = np.frombuffer(bytes(data), np.uint8)
    return message("sensor_msgs/CompressedImage", header(stamp, frame), image_format, payload)


def depth_image(metres, form, **more):
    """`form` is an encoding, and for compressedDepth the codec after it."""
    encoding, _, codec = form.partition(" ")
    measured = np.isfinite(metres) & (metres > 0)
    values, a, b = np.rint(1000 * np.where(measured, metres, 0)).astype(np.uint16), 0, 0
    if not codec:
        return raw(metres.astype(np.float32) if encoding == "32FC1" else values, encoding, **more)
    if encoding == "32FC1":
        a, b = 100 * 101, 1 - 100 * 101 / 10  # The plugin's defaults.
        values = np.where(measured & (metres < 10), a / np.where(measured, metres, 1) + b, 0).astype(
            np.uint16
        )
    data = rvl(values) if codec == "rvl" else cv2.imencode(".png", values)[1].tobytes()
    return packed(f"{encoding}; compressedDepth {codec}", struct.pack("<iff", 0, a, b) + data, **more)


def rvl(values):
    runs = [list(run) for _, run in groupby(values.ravel().tolist(), bool)]
    runs = [[]] * bool(runs[0][0]) + runs
    numbers, last = [], 0
    for index, run in enumerate(runs + [[]] * (len(runs) % 2)):
        numbers.append(len(run))
        for value in run * (index % 2):
            numbers.append(2 * (value - last) if value >= last else 2 * (last - value) - 1)
            last = value
    digits = [f"{number:o}" for number in numbers]
    nibbles = "".join("".join(f"{int(d) + 8:x}" for d in text[:0:-1]) + text[0] for text in digits)
    words = [int(nibbles[at : at + 8].ljust(8, "0"), 16) for at in range(0, len(nibbles), 8)]
    return struct.pack(f"<II{len(words)}I", *values.shape[::-1], *words)
