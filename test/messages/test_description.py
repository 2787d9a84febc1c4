import math
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from industrynav_ros.core.pose import Pose
from industrynav_ros.robot.realtime.base import WheeledBase
from industrynav_ros.robot.realtime.settings import LiveSettings
from support.floors import floor


@pytest.fixture(scope="module")
def latched():
    settings = LiveSettings(body={"radius": 0.4, "height": 1.5}, camera={"height": 1.1, "pitch_deg": 20})
    posts = {
        topic.name: value for topic, value in WheeledBase(floor(), Pose(5, 5, 0), settings).latched_posts()
    }
    return fromstring(posts["robot_description"]), {link.child: link for link in posts["tf_static"]}


def numbers(text):
    return [float(word) for word in text.split()]


def test_every_link_hangs_on_the_body_by_a_fixed_joint_that_tf_static_has_too(latched):
    robot, static = latched
    joints = {joint.find("child").get("link"): joint for joint in robot.iter("joint")}
    assert [link.get("name") for link in robot.iter("link")] == ["base_link", *joints]
    assert set(joints) == {"camera_link", "camera_optical_frame", "lidar_link"}
    for child, joint in joints.items():
        origin, (w, *xyz) = joint.find("origin"), static[child].rotation
        assert (joint.get("type"), joint.find("parent").get("link")) == ("fixed", static[child].parent)
        assert numbers(origin.get("xyz")) == pytest.approx(static[child].translation)
        turn = Rotation.from_euler("xyz", numbers(origin.get("rpy")))
        np.testing.assert_allclose(turn.as_matrix(), Rotation.from_quat([*xyz, w]).as_matrix(), atol=1e-7)
    assert numbers(joints["camera_link"].find("origin").get("rpy"))[1] == pytest.approx(math.radians(20))
    assert (static["camera_link"].translation[2], static["lidar_link"].translation[2]) == (1.1, 0.2)


def test_the_body_is_the_simulators_cylinder_and_each_visual_has_a_material(latched):
    robot, _ = latched
    for role in ("visual", "collision"):
        part = robot.find(f"link[@name='base_link']/{role}")
        assert part.find("geometry/cylinder").attrib == {"radius": "0.4", "length": "1.5"}
        assert part.find("origin").get("xyz") == "0 0 0.75"
    used = {visual.find("material").get("name") for visual in robot.iter("visual")}
    assert used == {material.get("name") for material in robot.findall("material")}
