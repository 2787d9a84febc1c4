"""Readings as JPEG, for eyes and for clients that read nothing else."""

import colorsys
import zlib

import cv2
import numpy as np

from industrynav_ros.city.vehicles.readings import Segmentation
from industrynav_ros.core.camera import Depth, Rgb

WHITE_DEPTH = 100.0


def jpeg(rgb: Rgb, quality: int = 90) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def greys(depth: Depth) -> Rgb:
    """Black at the camera, and white from `WHITE_DEPTH` on."""
    grey = np.rint(np.fmin(depth, WHITE_DEPTH) * (255 / WHITE_DEPTH)).astype(np.uint8)
    return np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB))


def class_colors(segmentation: Segmentation) -> Rgb:
    """A colour for each class, the same in every world. Nothing is black."""
    palette = np.zeros((max(segmentation.labels, default=0) + 1, 3), np.uint8)
    for instance, label in segmentation.labels.items():
        palette[instance] = _color_of(label)
    return palette[segmentation.instances]


def _color_of(label: str) -> list[int]:
    hue, saturation, value, _ = (byte / 255 for byte in zlib.crc32(label.encode()).to_bytes(4, "little"))
    return [round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.4 + 0.6 * saturation, 0.5 + 0.5 * value)]
