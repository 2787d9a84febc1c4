import io
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from industrynav_ros import InputError
from industrynav_ros.core.camera import Mount
from industrynav_ros.core.occupancy import OccupancyMap
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages import displays, images
from industrynav_ros.messages.spatial import ODOM_ON_MAP, camera_links
from industrynav_ros.messages.types import deserialize, header, message, serialize
from industrynav_ros.navigation import topics
from support.runs import needs_ros


def there_and_back(topic, value):
    stamp, back = topic.decode(deserialize(serialize(topic.encode(5_000_000_007, value)), topic.type))
    assert stamp == 5_000_000_007
    return back


def image(encoding, width, step, data, big_endian=0):
    pixels = np.array(data, np.uint8)
    return message(
        "sensor_msgs/Image", header(0, ""), len(data) // step, width, encoding, big_endian, step, pixels
    )


@given(st.floats(-500, 500), st.floats(-500, 500), st.floats(-10, 10) | st.sampled_from([math.pi, -math.pi]))
def test_a_pose_crosses_odometry_without_changing_a_bit(x, y, yaw):
    pose = Pose(x, y, yaw).rounded()
    assert there_and_back(topics.ODOM, pose) == pose


def test_the_optical_frame_has_the_quaternion_of_rep_103():
    chain = topics.TF_STATIC.encode(0, [ODOM_ON_MAP, *camera_links(Mount(z=0.8))]).transforms
    assert [(link.header.frame_id, link.child_frame_id) for link in chain] == [
        ("map", "odom"),
        ("base_link", "camera_link"),
        ("camera_link", "camera_optical_frame"),
    ]
    q = chain[-1].transform.rotation
    assert (q.x, q.y, q.z, q.w) == pytest.approx((-0.5, 0.5, -0.5, 0.5))


def test_depth_in_millimetres_survives_compression_with_its_special_values():
    depth = np.array([[0.301, 65.534], [np.nan, np.inf]], np.float32)
    np.testing.assert_array_equal(there_and_back(topics.DEPTH_PNG, depth), depth)


def test_a_jpeg_keeps_red_red():
    red = np.full((16, 16, 3), (250, 10, 10), np.uint8)
    decoded = Image.open(io.BytesIO(topics.RGB_JPEG.encode(0, red).data.tobytes()))
    assert np.abs(np.asarray(decoded, int) - red).max() < 4


def test_padded_bgra_rows_become_rgb():
    _, rgb = images.read_rgb(image("bgra8", 1, 6, [1, 2, 3, 255, 9, 9, 4, 5, 6, 255, 9, 9]))
    assert rgb.tolist() == [[[3, 2, 1]], [[6, 5, 4]]]


def test_big_endian_millimetres_become_metres():
    _, depth = images.read_depth(image("16UC1", 2, 4, [0x05, 0xDC, 0, 0], big_endian=1))
    np.testing.assert_array_equal(depth, [[1.5, np.nan]])


def test_an_image_with_too_few_bytes_is_refused():
    with pytest.raises(InputError, match="too few bytes"):
        images.read_rgb(image("rgb8", 4, 3, [1, 2, 3]))


@needs_ros
def test_rclpy_reads_the_messages_for_viewers():
    from diagnostic_msgs.msg import DiagnosticArray
    from nav_msgs.msg import OccupancyGrid
    from rclpy.serialization import deserialize_message
    from visualization_msgs.msg import MarkerArray

    def native(topic, value, kind):
        return deserialize_message(serialize(topic.encode(0, value)), kind)

    grid = native(topics.MAP, OccupancyMap(np.eye(2, 3, dtype=bool), Point(-1, 2), 0.5), OccupancyGrid)
    assert (grid.info.width, grid.info.origin.position.x, list(grid.data)) == (3, -1, [100, 0, 0, 0, 100, 0])
    box = displays.MoverBox("worker", Pose(1.0, 2.0, 0.0), (0.5, 0.5, 1.8), True)
    marker = native(topics.MARKERS, [box], MarkerArray).markers[-1]
    assert (marker.ns, marker.type, marker.pose.position.z) == ("worker", marker.CUBE, 0.9)
    board = native(topics.METRICS, displays.Scoreboard("e", {"SR": 50.0, "cost": None}), DiagnosticArray)
    assert [(pair.key, pair.value) for pair in board.status[0].values] == [("SR", "50")]
