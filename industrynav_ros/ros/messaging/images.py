"""Colour in encodings that only cv_bridge reads, such as Bayer and YUV."""

import array
from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from industrynav_ros.core.camera import Rgb
from industrynav_ros.messages.images import EncodingError, read_rgb
from industrynav_ros.messages.types import stamp_of


def read_any_rgb(image: Any) -> tuple[int, Rgb]:
    try:
        return read_rgb(image)
    except EncodingError as unread:
        try:
            from cv_bridge import CvBridge, CvBridgeError
        except ImportError:
            raise unread from None
    fields = {name: getattr(image, name) for name in ("height", "width", "encoding", "is_bigendian", "step")}
    native = Image(data=array.array("B", image.data.tobytes()), **fields)
    try:
        return stamp_of(image), np.asarray(CvBridge().imgmsg_to_cv2(native, "rgb8"))
    except (CvBridgeError, RuntimeError) as error:
        raise EncodingError(f"cv_bridge cannot turn {image.encoding!r} into colour: {error}") from None
