import importlib.util

import numpy as np
import pytest

from industrynav_ros import InputError
from industrynav_ros.messages.types import header, message, serialize
from industrynav_ros.navigation import topics

pytest.importorskip("rclpy")
from industrynav_ros.ros.messaging.node_io import read_any_rgb

HAS_CV_BRIDGE = importlib.util.find_spec("cv_bridge") is not None
needs_cv_bridge = pytest.mark.skipif(not HAS_CV_BRIDGE, reason="needs ROS 2's cv_bridge")


def orange_mosaic(encoding="bayer_rggb8"):
    pixels = np.tile(np.array([[200, 100], [100, 20]], np.uint8), (4, 4))
    return message("sensor_msgs/Image", header(7, ""), 8, 8, encoding, 0, 8, pixels.ravel())


@needs_cv_bridge
def test_cv_bridge_turns_a_bayer_mosaic_into_colour():
    stamp, rgb = read_any_rgb(orange_mosaic())
    assert (stamp, rgb[4, 4].tolist()) == (7, [200, 100, 20])


@needs_cv_bridge
def test_cv_bridge_reads_the_images_that_we_publish():
    from cv_bridge import CvBridge
    from rclpy.serialization import deserialize_message
    from sensor_msgs.msg import Image

    def bridged(topic, pixels, encoding):
        return CvBridge().imgmsg_to_cv2(
            deserialize_message(serialize(topic.encode(0, pixels)), Image), encoding
        )

    rgb, depth = np.arange(18, dtype=np.uint8).reshape(2, 3, 3), np.array([[1.5, np.inf]], np.float32)
    np.testing.assert_array_equal(bridged(topics.RGB, rgb, "bgr8"), rgb[..., ::-1])
    np.testing.assert_array_equal(bridged(topics.DEPTH, depth, "passthrough"), depth)


def test_an_encoding_that_nothing_reads_is_named():
    with pytest.raises(InputError, match=r"cv_bridge.*'made_up'|'made_up'.*cv_bridge"):
        read_any_rgb(orange_mosaic("made_up"))
