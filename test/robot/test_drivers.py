"""Driver files, each against what its driver's own source or manual says."""

import os
from functools import partial

import numpy as np
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from industrynav_ros import InputError
from industrynav_ros.control.footprint import Footprint
from industrynav_ros.core.resources import shipped
from industrynav_ros.core.settings_files import MAX_FILE_BYTES
from industrynav_ros.core.yaml_files import read_yaml
from industrynav_ros.messages.images import read_rgb
from industrynav_ros.messages.sensors import read_measured_depth
from industrynav_ros.robot.drivers import MAX_FILES, load_drivers, resolve, shipped_drivers
from support.capped import refusals
from support.encoders import depth_image, raw
from support.fuzzing import may_refuse

RED = {"rgb8": (255, 0, 0), "bgr8": (0, 0, 255), "bgra8": (0, 0, 255, 255)}
CAMERAS = {
    # realsenseai/realsense-ros 1cbd81b and 775b167 (4.58.2): rs_node_setup.cpp, and _rs_format_to_ros_format
    # in base_realsense_node.cpp, in realsense2_camera/src.
    "realsense": (
        ("/camera/camera/color/image_raw", ["rgb8"]),
        ("/camera/camera/aligned_depth_to_color/image_raw", ["16UC1"]),
        "/camera/camera/aligned_depth_to_color/camera_info",
    ),
    # luxonis/depthai-ros 9132443: rgb.cpp, stereo.cpp and img_pub.cpp in
    # depthai_ros_driver/src/dai_nodes/sensors, the node's name in launch/camera.launch.py, and
    # depthai_bridge/src/ImageConverter.cpp.
    "oakd": (
        ("/oak/rgb/image_raw", ["bgr8"]),
        ("/oak/stereo/image_raw", ["16UC1"]),
        "/oak/stereo/camera_info",
    ),
    # The same driver, named oakd by turtlebot4_bringup/launch/oakd.launch.py and given its preview by
    # config/oakd_pro.yaml, in turtlebot/turtlebot4_robot 629d969.
    "turtlebot4": (
        ("/oakd/rgb/preview/image_raw", ["bgr8", "rgb8"]),
        ("/oakd/stereo/image_raw", ["16UC1"]),
        "/oakd/stereo/camera_info",
    ),
    # stereolabs/zed-ros2-wrapper 33dfefa: zed_camera_component_video_depth.cpp, the node's name in
    # zed_wrapper/launch/zed_camera.launch.py, and enable_24bit_output and openni_depth_mode in
    # config/common_stereo.yaml.
    "zed": (
        ("/zed/zed_node/rgb/color/rect/image", ["bgra8", "bgr8"]),
        ("/zed/zed_node/depth/depth_registered", ["32FC1", "mono16"]),
        "/zed/zed_node/depth/camera_info",
    ),
}


def written(tmp_path, text):
    (path := tmp_path / "mine.yaml").write_text(text)
    return path


@pytest.mark.parametrize("name", CAMERAS)
def test_a_cameras_topics_are_its_drivers_and_its_encodings_are_read(name):
    (color, colours), (depth, depths), info = CAMERAS[name]
    camera = load_drivers(name).camera
    assert [resolve(None, topic) for topic in (camera.color, camera.depth, camera.info)] == [
        color,
        depth,
        info,
    ]
    for encoding in colours:
        assert read_rgb(raw(np.array([[RED[encoding]]], np.uint8), encoding))[1].tolist() == [[[255, 0, 0]]]
    for encoding in depths:
        assert read_measured_depth(depth_image(np.array([[1.25]]), encoding)) == 1.25


def test_every_realsense_sees_down_to_its_min_range_at_its_largest_size():
    # Left to itself, a D415 starts at 1280 x 720 (d400-factory.cpp in librealsense). A D400 searches 126
    # disparities, so it sees down to its focal length in pixels times its baseline over 126.
    camera = load_drivers("realsense").camera
    for fov_deg, baseline in ((65, 0.055), (87, 0.05), (87, 0.095)):  # D415, D435 and D455
        assert 1280 / 2 / np.tan(np.radians(fov_deg / 2)) * baseline / 126 <= camera.min_range


def test_a_camera_of_ones_own_is_trusted_no_nearer_than_any_shipped_one(tmp_path):
    own = load_drivers(written(tmp_path, "camera: {color: rgb, depth: depth}")).camera
    assert own.min_range >= max(load_drivers(name).camera.min_range for name in CAMERAS)


def test_the_oak_ds_hint_names_the_launch_file_of_either_driver():
    # depthai_ros_driver/launch in luxonis/depthai-ros, at 9132443 (version 2) and 05537aa (version 3).
    hint = load_drivers("oakd").camera.hint
    assert ("camera.launch.py" in hint, "Kilted and later, driver.launch.py" in hint) == (True, True)


def test_the_turtlebots_base_is_a_create_3_within_its_limits():
    # iRobotEducation/create3_docs 53f188f: docs/api/ros2.md and safety.md. turtlebot/turtlebot4-user-manual
    # 573bac9: overview/features.md. turtlebot/turtlebot4 d688175: urdf/standard/turtlebot4.urdf.xacro.
    drivers = load_drivers("turtlebot4")
    base, pose = drivers.base, drivers.camera.pose
    topics = [resolve("robot1", topic) for topic in (base.odom, base.cmd_vel, base.hazards, base.dock)]
    assert topics == ["/robot1/odom", "/robot1/cmd_vel", "/robot1/hazard_detection", "/robot1/dock_status"]
    assert base.cmd_vel_type == "auto"  # Jazzy's robot.launch.py maps cmd_vel_stamped to cmd_vel.
    assert np.less_equal([0.342, 0.351], [2 * base.footprint.radius, base.footprint.height]).all()
    limits = base.limits
    assert np.less([limits.speed, limits.turn_speed, limits.acceleration], [0.306, 1.9, 0.9]).all()
    assert (pose.x, pose.z) == pytest.approx((-0.118 + 0.0584, 0.0942 + 0.05257 + 0.09676), abs=0.001)


def test_the_turtlebots_lidar_is_used_where_it_runs():
    # turtlebot/turtlebot4_robot f2f30da: turtlebot4_bringup/launch/rplidar.launch.py, which leaves topic_name
    # as in src/rplidar_node.cpp of allenh1/rplidar_ros 6c4a993. The pose is in the URDF named above.
    scan = load_drivers("turtlebot4").base.scan
    assert (resolve("robot1", scan.topic), scan.required) == ("/robot1/scan", False)
    assert scan.pose.matrix[:2] @ (1, 0, 0, 1) == pytest.approx((-0.04, 1))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("base: {scan: front/scan}", ("front/scan", True, 0.5)),
        ("base.scan.timeout: 1", ("scan", False, 1)),
        ("base.scan.required: true", ("scan", True, 0.5)),
        ("base: {scan: null}", None),
    ],
)
def test_a_scan_that_a_user_names_is_required_and_null_takes_it_away(tmp_path, text, expected):
    scan = load_drivers(["turtlebot4", written(tmp_path, text)]).base.scan
    assert (scan and (scan.topic, scan.required, scan.timeout)) == expected


CORNERS = "[[0.4, 0.3], [0.4, -0.3], [-0.2, 0]]"


@pytest.mark.parametrize(
    "text",
    [f"base: {{footprint: '{CORNERS}'}}", f"base.footprint: {CORNERS}", f"base.footprint.polygon: {CORNERS}"],
)
def test_a_polygon_replaces_a_circle_and_a_circle_a_polygon_and_the_height_stays(tmp_path, text):
    files = ["turtlebot4", written(tmp_path, text)]
    footprint = load_drivers(files).base.footprint
    assert (footprint.polygon[2], footprint.radius, footprint.height) == ((-0.2, 0), 0.5, 0.36)
    (later := tmp_path / "later.yaml").write_text("base.footprint.height: 0.5")
    assert load_drivers([*files, later]).base.footprint == footprint.model_copy(update={"height": 0.5})
    later.write_text("base.footprint.radius: 0.7")
    assert load_drivers([*files, later]).base.footprint == Footprint(radius=0.7, height=0.36)


def test_the_turtlebots_camera_settings_add_depth_and_keep_the_preview():
    # The names are those of depthai_ros_driver/src/param_handlers. ROS refuses an integer for a double.
    settings = read_yaml(shipped("config") / "drivers/turtlebot4/oakd.yaml")["/oakd"]["ros__parameters"]
    assert settings["camera"]["i_pipeline_type"] == "RGBD"
    assert (settings["stereo"]["i_publish_topic"], settings["rgb"]["i_enable_preview"]) == (True, True)
    assert [repr(settings[sensor]["i_fps"]) for sensor in ("rgb", "left", "right")] == ["15.0"] * 3
    # A preview of another shape is a crop or is squeezed, and a pixel in it lies elsewhere in depth.
    colour, depth = settings["rgb"], settings["stereo"]
    assert colour["i_preview_width"] * depth["i_height"] == colour["i_preview_height"] * depth["i_width"]


def test_the_generic_base_uses_the_customary_names_and_needs_a_camera():
    base = load_drivers("generic,zed").base
    assert [base.odom, base.cmd_vel, base.bumper, base.estop, base.hazards] == [
        "odom",
        "cmd_vel",
        "bumper",
        "estop",
        None,
    ]
    with pytest.raises(InputError, match="no camera"):
        load_drivers("generic")
    assert {"generic", *CAMERAS} <= shipped_drivers().keys()


def test_a_camera_replaces_the_bases_own_and_a_users_file_amends_both(tmp_path):
    mine = written(tmp_path, "base: {limits: {speed: '0.1'}, odom: /ekf}\ncamera: {pose: {pitch_deg: 10}}")
    drivers = load_drivers(f" TurtleBot4, realsense,{mine}")
    assert (drivers.base.limits.speed, drivers.base.footprint.radius) == (0.1, 0.175)
    assert resolve("/robot1/", drivers.base.odom) == "/ekf"
    mount = drivers.camera.pose.mount
    assert (drivers.camera.name, mount.x, mount.z, round(mount.pitch, 4)) == ("realsense", 0, 0.3, 0.1745)


@pytest.mark.parametrize(
    ("names", "text", "fault"),
    [
        ("realsens", "", "Did you mean 'realsense'"),
        ("realsense,turtlebot4", "", "realsense has no effect"),
        ("{},turtlebot4", "base: {limits: {speed: 0.1}}", "mine.yaml has no effect"),
        ("zed,{},generic", "base: {limits: {speed: 0.1}}\ncamera: {timeout: 1}", "mine.yaml has no effect"),
        ("turtlebot4,{}", "base: {limits: {sped: 0.1}}", "base.limits.*Did you mean 'speed'"),
        ("turtlebot4,{}", "limits: {speed: 0.1}", "Did you mean 'base.limits'"),
        ("turtlebot4,{}", "base: {limits: {speed: 20}}", "base.limits.speed"),
        (
            "turtlebot4,{}",
            "base.footprint: {radius: 1, polygon: [[1, 0], [-1, 1], [-1, -1]]}",
            "one of the two",
        ),
        ("turtlebot4,{}", "base.footprint: 0.3", "base.footprint.polygon: Give a list of corners"),
        ("turtlebot4,{}", "base.scan: my scan", "base.scan.topic.*no topic name"),
        ("turtlebot4,{}", "base: {odom: my odom}", "no topic name"),
        ("turtlebot4,{}", f"base.odom: {'o' * 121}", "limit of 120"),
        ("turtlebot4,{}", "format: 2\nbase: {}", "Upgrade"),
        ("turtlebot4,{}", "", "`base:` section"),
        ("", "", "turtlebot4"),
    ],
)
def test_a_fault_is_named(tmp_path, names, text, fault):
    with pytest.raises(InputError, match=fault):
        load_drivers(names.format(written(tmp_path, text)))


MINE = "format: 1\nbase:\n  cmd_vel_type: twist\n  limits:\n    speed: 0.1\ncamera:\n  pose:\n    z: 0.5\n"
SAVED = {
    "mark": MINE.encode("utf-8-sig"),
    "windows": MINE.replace("\n", "\r\n").encode("utf-16"),
    "quoted": MINE.replace("0.1", '"0.1"').replace(": 1", ": '1'").encode(),
    "capitals": MINE.upper().encode(),
    "dotted": b"base.cmd-vel-type: twist\nbase.limits.speed: 0.1\ncamera.pose.z: 0.5\n",
    "blank": MINE.replace("camera:", "  footprint:\ncamera:").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_amends_the_same_however_it_was_saved(tmp_path, how):
    (path := tmp_path / "Mine.YML").write_bytes(SAVED[how])
    drivers = load_drivers(["turtlebot4", path])
    base, pose = drivers.base, drivers.camera.pose
    assert (base.cmd_vel_type, base.limits.speed, pose.z) == ("twist", 0.1, 0.5)
    assert (base.footprint.radius, base.hazards, pose.x) == (0.175, "hazard_detection", -0.06)


def test_a_blank_section_never_brings_back_the_defaults(tmp_path):
    slow = tmp_path / "slow.yaml"
    slow.write_text("base: {limits: {speed: 0.05}}")
    for text in ("base:\ncamera: {pose: null}", "base: {limits: null}\ncamera: {pose: null}"):
        drivers = load_drivers(["turtlebot4", slow, written(tmp_path, text)])
        assert (drivers.base.name, drivers.base.limits.speed, drivers.camera.pose) == (
            "turtlebot4",
            0.05,
            None,
        )


def test_what_is_no_driver_file_or_past_a_limit_is_refused_by_name_and_runs_no_code(tmp_path):
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 35))
    texts = {
        "large": ("#" * (MAX_FILE_BYTES + 1), "limit"),
        "bomb": (bomb, "limit"),
        "deep": ("base." + "x." * 400 + "x: 1", "limit"),
        "code": (f"base: !!python/object/apply:os.mkdir ['{tmp_path}/ran']", "line 1"),
        "list": ("- base", "key: value"),
        "word": ("base: turtlebot4", "key: value"),
        "nan": ("base: {limits: {speed: .nan}}", "base.limits.speed"),
        "twice": ("base: {odom: a, ODOM: b}", "twice"),
        "old": ("format: 0\nbase: {odom: a}", "format"),
    }
    for name, (text, _) in texts.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe")
    causes = {name: cause for name, (_, cause) in texts.items()}
    causes |= {"folder": "directory", "pipe": "pipe", "gone": "No such file"}
    calls = [partial(load_drivers, ["turtlebot4", tmp_path / name]) for name in causes]
    *said, many = refusals([*calls, partial(load_drivers, ["zed"] * (MAX_FILES + 1))])
    for (name, cause), text in zip(causes.items(), said, strict=True):
        assert cause in text.partition(str(tmp_path / name))[2], text
    assert (f"1 to {MAX_FILES}" in many, (tmp_path / "ran").exists()) == (True, False)


WORDS = ["base", "Camera", "format", "name", "limits", "speed", "pose", "z", "odom", "footprint", "a.b"]
KEYS = st.sampled_from([*WORDS, 1, None])
VALUES = st.none() | st.booleans() | st.floats() | st.sampled_from([0, 1, 0.1, "", "odom", [], [{}]])
SPEEDS = (VALUES | st.floats(0, 3)).map(lambda speed: {"base": {"limits": {"speed": speed}}})


@may_refuse
@given(SPEEDS | st.recursive(VALUES, lambda inner: st.dictionaries(KEYS, inner, max_size=3), max_leaves=6))
def test_any_file_gives_limits_within_bounds_or_is_refused_by_name(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "any_driver.yaml"
    path.write_text(yaml.safe_dump(data, sort_keys=False))
    try:
        assert 0 < load_drivers(["turtlebot4", path]).base.limits.speed <= 2
    except InputError as error:
        if str(path) not in str(error):
            pytest.fail(f"The file is not named: {error}")
        raise
