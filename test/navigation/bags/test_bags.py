import shutil

import cv2
import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

from industrynav_ros import InputError, score
from industrynav_ros.navigation.bags.episodes import read_episodes
from industrynav_ros.navigation.run_folder import EpisodeFolder
from support.model_server import ModelServer
from support.runs import quick


@pytest.fixture(scope="module")
def run(yard, tmp_path_factory):
    """Six steps of a model that walks into the crate."""
    with ModelServer() as server:
        settings = {
            "model": "m",
            "base_url": server.url,
            "tasks": "blocked",
            "max_steps": 6,
            "image_size": 256,
        }
        return quick(yard, tmp_path_factory.mktemp("run"), **settings)


@pytest.fixture
def bag(run, tmp_path):
    """A copy, away from the rest of the run."""
    return shutil.copytree(run.out / "episodes" / "yard-blocked-r1" / "bag", tmp_path / "bag")


def first_messages(bag):
    found = {}
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages():
            found.setdefault(connection.topic, reader.deserialize(data, connection.msgtype))
    return found


def test_the_bag_alone_gives_the_live_steps_and_score(run, bag):
    assert run.summary.metrics["CR"] == 50
    assert score(bag) == run.summary
    assert (
        read_episodes(bag)[0].attempt.steps == EpisodeFolder(run.out / "episodes" / "yard-blocked-r1").steps()
    )


def test_the_mcap_reader_finds_an_indexed_ros2_bag_that_matches_its_metadata(bag):
    information = yaml.safe_load((bag / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    with (bag / information["relative_file_paths"][0]).open("rb") as file:
        reader = make_reader(file, validate_crcs=True)
        messages = list(reader.iter_messages(log_time_order=False))
        assert reader.get_header().profile == "ros2"
        assert reader.get_summary().statistics.message_count == information["message_count"] == len(messages)
    assert {(schema.encoding, channel.message_encoding) for schema, channel, _ in messages} == {
        ("ros2msg", "cdr")
    }
    assert messages[0][1].topic == "/clock"
    assert information["version"] == 5
    static = next(channel for _, channel, _ in messages if channel.topic == "/tf_static")
    assert yaml.safe_load(static.metadata["offered_qos_profiles"])[0]["durability"] == 1


def test_a_depth_pixel_carried_through_camera_info_and_tf_lands_on_the_crate(yard, tmp_path):
    view = {"start": "6,6,-30", "goal": "20,9", "camera.pitch_deg": 10, "image_size": 256}
    quick(yard, tmp_path, planner="greedy", max_steps=1, **view)
    seen = first_messages(tmp_path / "episodes" / "yard-custom-r1" / "bag")
    millimetres = cv2.imdecode(seen["/camera/depth/compressedDepth"].data[12:], cv2.IMREAD_UNCHANGED)
    blue, _, red = cv2.split(
        cv2.imdecode(seen["/camera/rgb/compressed"].data, cv2.IMREAD_COLOR).astype(np.int16)
    )
    rows, columns = np.nonzero(cv2.erode((red > 3 * blue + 20).astype(np.uint8), np.ones((5, 5))))
    rays = (
        np.c_[columns, rows, np.ones_like(rows)]
        @ np.linalg.inv(seen["/camera/camera_info"].k.reshape(3, 3)).T
    )
    points, frame = (
        rays * millimetres[rows, columns, None] / 1000,
        seen["/camera/camera_info"].header.frame_id,
    )
    links = {link.child_frame_id: link for topic in ("/tf", "/tf_static") for link in seen[topic].transforms}
    while frame != "map":
        q, t = links[frame].transform.rotation, links[frame].transform.translation
        points = Rotation.from_quat([q.x, q.y, q.z, q.w]).apply(points) + np.array([t.x, t.y, t.z])
        frame = links[frame].header.frame_id
    # The crate spans x 10 to 11, y 2 to 4 and z 0 to 1.5, and shows its west and north faces.
    assert len(points) > 500
    assert np.all((points > (9.99, 1.99, -0.01)) & (points < (11.01, 4.01, 1.51)))
    assert np.all(np.minimum(abs(points[:, 0] - 10), abs(points[:, 1] - 4)) < 0.01)


def test_a_bag_cut_short_gives_its_whole_steps_and_no_score(bag):
    (bag / "metadata.yaml").unlink()
    data = (bag / "bag_0.mcap").read_bytes()
    (bag / "bag_0.mcap").write_bytes(data[: len(data) * 2 // 3])
    assert 0 < len(read_episodes(bag)[0].attempt.steps) < 6
    assert (score(bag).status, score(bag).metrics["SR"]) == ("incomplete", None)


@pytest.mark.parametrize("content", [b"", b"not a bag at all"])
def test_a_file_that_is_no_bag_is_named(tmp_path, content):
    (tmp_path / "x.mcap").write_bytes(content)
    with pytest.raises(InputError, match=r"x\.mcap"):
        score(tmp_path / "x.mcap")
