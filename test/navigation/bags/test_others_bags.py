"""Bags as other recorders write them. rosbags' writer stands in for `ros2 bag record`."""

import io
import math
import random
from dataclasses import replace

import mcap.reader
import mcap.writer
import pytest
import zstandard
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from industrynav_ros import InputError, score
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.messages.types import STORE, serialize
from industrynav_ros.navigation import topics
from industrynav_ros.navigation.bags.episodes import NEEDED, read_entries
from support.runs import command, quick

STORAGES = [StoragePlugin.MCAP, StoragePlugin.SQLITE3]


def record(path, messages, storage=StoragePlugin.MCAP, compression=CompressionMode.NONE):
    writer, connections = Writer(path, version=8, storage_plugin=storage), {}
    writer.set_compression(compression, CompressionFormat.ZSTD)
    with writer:
        for index, (name, message) in enumerate(messages):
            if name not in connections:
                connections[name] = writer.add_connection(name, message.__msgtype__, typestore=STORE)
            writer.write(connections[name], 1_700_000_000 * 10**9 + index, serialize(message))
    return path


def odometry(*places, name="/odom"):
    return [(name, topics.ODOM.encode(0, Pose(x, y, 0.0))) for x, y in places]


def goal(x, y):
    return [("/goal_pose", topics.GOAL.encode(0, Point(x, y)))]


def map_to_odom(pose):
    message = topics.TF.encode(0, pose)
    (link,) = message.transforms
    return [
        (
            "/tf",
            replace(
                message,
                transforms=[
                    replace(link, header=replace(link.header, frame_id="map"), child_frame_id="odom")
                ],
            ),
        )
    ]


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("compression", [CompressionMode.NONE, CompressionMode.FILE, CompressionMode.MESSAGE])
def test_every_storage_and_compression_gives_the_same_path_without_metadata(tmp_path, storage, compression):
    bag = record(tmp_path / "bag", odometry((0, 0), (3, 0), (3, 4)), storage, compression)
    (bag / "metadata.yaml").unlink()
    metrics = score(bag, goal=(6, 8)).metrics
    assert [metrics[name] for name in ("path_length", "SR", "DR", "CR")] == [7, 0, 50, None]


def test_the_pieces_of_a_split_bag_are_read_in_order_and_once(tmp_path):
    (tmp_path / "bag").mkdir()
    for piece in range(12):
        part = record(tmp_path / f"bag_{piece}", odometry((piece, 0))) / f"bag_{piece}.mcap"
        part = part.rename(tmp_path / "bag" / part.name)
    (tmp_path / "bag" / "bag_3.mcap.zstd").write_bytes(
        zstandard.compress((part.parent / "bag_3.mcap").read_bytes())
    )
    assert score(tmp_path / "bag").metrics["path_length"] == 11


@pytest.mark.slow
@pytest.mark.parametrize("storage", STORAGES)
def test_a_bag_cut_short_gives_the_path_up_to_the_cut(tmp_path, storage):
    bag = record(tmp_path / "bag", odometry(*((x, 0) for x in range(5000))), storage)
    (file,) = bag.glob("bag.*")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    assert 2000 < score(bag).metrics["path_length"] < 4000


def test_each_goal_begins_a_drive_and_is_carried_into_the_odometrys_frame(tmp_path):
    # Odometry's x is the map's y, from (10, 0). The robot goes to (10, 4), then halfway to (10, 12).
    first = [*goal(10, 4), *odometry((0, 0)), *goal(10, 4), *odometry((4, 0))]
    second = [*goal(10, 12), *odometry((4, 0), (8, 0))]
    summary = score(
        record(tmp_path / "bag", [*map_to_odom(Pose(10, 0, math.pi / 2)), *odometry((9, 9)), *first, *second])
    )
    assert summary.episodes == 2
    assert [summary.metrics[name] for name in ("SR", "DR", "path_length")] == pytest.approx([50, 75, 4])


def test_a_goal_in_a_frame_that_nothing_links_is_not_guessed(tmp_path):
    summary = score(record(tmp_path / "bag", [*goal(1, 0), *odometry((0, 0), (1, 0))]))
    assert summary.metrics["SR"] is None
    assert "--goal" in summary.missing["SR"]


def test_several_odometry_topics_are_listed_and_one_can_be_chosen(tmp_path):
    bag = record(
        tmp_path / "bag", odometry((0, 0), (1, 0)) + odometry((0, 0), (2, 0), name="/odometry/filtered")
    )
    with pytest.raises(InputError, match="/odom, /odometry/filtered"):
        score(bag)
    assert score(bag, odom="odometry/filtered").metrics["path_length"] == 2


@pytest.fixture(scope="module")
def whole_run(yard, tmp_path_factory):
    """A run's summary, and its two episodes as one recording: raw, namespaced and unordered."""
    run = quick(yard, tmp_path_factory.mktemp("run"), planner="greedy", max_steps=6)
    kept = {
        f"/{topic.name}": topic
        for topic in (*NEEDED, topics.COMMAND, topics.DEPTH_PNG, topics.CAMERA_INFO, topics.TRUTH)
    }
    messages, last = [], 0
    for bag in run.out.glob("episodes/*/bag"):
        offset = last
        for topic, stamp, _, value in read_entries(bag, kept):
            live = topics.DEPTH if topic is topics.DEPTH_PNG else topic
            # On the graph, an episode is announced with the stamp that the one before ended with.
            last = offset if topic is topics.EPISODE and not value.ending else offset + stamp
            messages.append((f"/run2/{live.name}", live.encode(last, value)))
    random.Random(0).shuffle(messages)
    return run.summary, messages


def test_a_recording_of_a_whole_run_is_split_into_its_episodes(whole_run, tmp_path):
    live, messages = whole_run
    assert score(record(tmp_path / "bag", messages, StoragePlugin.SQLITE3)) == live


def test_a_recording_of_a_live_robot_is_scored_by_its_steps_beside_its_streams(whole_run, tmp_path):
    live, messages = whole_run
    graph = {f"/run2/{topic.name}": f"/run2/{name}" for topic, name in topics.ON_A_ROBOT.items()}
    steps = [(graph.get(name, name), message) for name, message in messages]
    bag = record(tmp_path / "bag", steps + odometry((0, 0), (1, 0), name="/run2/odom"))
    assert score(bag) == live
    assert score(bag, goal=(4, 0)).metrics["DR"] == 25


def test_without_depth_only_the_warnings_are_missing(whole_run, tmp_path):
    live, messages = whole_run
    summary = score(record(tmp_path / "bag", [entry for entry in messages if "depth" not in entry[0]]))
    assert (summary.metrics, list(summary.missing)) == ({**live.metrics, "WR": None}, ["WR"])


def test_an_episode_that_ended_before_its_first_step_is_not_scored(whole_run, tmp_path):
    by_name = {f"/run2/{topic.name}": topic for topic in NEEDED}
    decoded = [(by_name[name].decode(sent)[0], name, sent) for name, sent in whole_run[1] if name in by_name]
    reset = min(stamp for stamp, name, _ in decoded if name.endswith("action_result"))
    summary = score(
        record(tmp_path / "bag", [(name, sent) for stamp, name, sent in decoded if stamp <= reset])
    )
    assert (summary.episodes, len(summary.unscored), summary.metrics["SR"]) == (0, 1, None)


def test_without_commands_each_goal_of_ours_begins_a_drive_even_the_same_one(tmp_path):
    attempt = [("/episode/goal", goal(2, 0)[0][1]), *odometry((0, 0), (2, 0))]
    summary = score(record(tmp_path / "bag", attempt * 2))
    assert (summary.episodes, summary.metrics["path_length"]) == (2, 2)


def test_an_episode_with_a_lost_message_is_not_scored(whole_run, tmp_path):
    _, messages = whole_run
    lost = next(entry for entry in messages if entry[0].endswith("step/command"))
    summary = score(record(tmp_path / "bag", [entry for entry in messages if entry is not lost]))
    assert (summary.episodes, summary.planned) == (1, 2)


@pytest.mark.slow
@pytest.mark.parametrize("compression", ["NONE", "ZSTD", "LZ4"])
@pytest.mark.parametrize("tail", [b"", bytes(4096), bytes(2**23)], ids=["kill", "power_cut", "all_zeros"])
def test_a_cut_inside_the_only_chunk_loses_nothing_before_it(tmp_path, caplog, compression, tail):
    file = tmp_path / "bag_0.mcap"
    writer = mcap.writer.Writer(str(file), 2**24, mcap.writer.CompressionType[compression])
    writer.start("ros2")
    channel = writer.register_channel(
        "/odom", "cdr", writer.register_schema("nav_msgs/msg/Odometry", "", b"")
    )
    for x, (_, message) in enumerate(odometry(*((x, 0) for x in range(1000)))):
        writer.add_message(channel, x, serialize(message), x)
    writer.finish()
    (chunk,) = mcap.reader.make_reader(io.BytesIO(file.read_bytes())).get_summary().chunk_indexes
    file.write_bytes(file.read_bytes()[: chunk.chunk_length * 2 // 3] + tail)
    (tmp_path / "bag_1.db3").touch()
    summary = score(tmp_path)
    assert (summary.status, summary.metrics["path_length"]) == ("incomplete", pytest.approx(600, abs=150))
    assert "bag_0.mcap is cut short" in caplog.text


def test_a_real_bag_cut_short_gives_a_part_of_its_path(test_data, tmp_path):
    whole = (test_data / "bags" / "evo_nav2_turtlebot" / "nav2_turtlebot.mcap").read_bytes()
    (tmp_path / "bag.mcap").write_bytes(whole[: len(whole) // 2])
    assert 10 < score(tmp_path).metrics["path_length"] < 30


def test_a_real_turtlebots_path_has_its_known_length(test_data):
    summary = score(test_data / "bags" / "evo_nav2_turtlebot")
    assert summary.metrics["path_length"] == pytest.approx(34.3, rel=0.01)


@pytest.mark.parametrize(
    ("name", "topic"), [("ros2bag_tools_images", "/image"), ("nav2_cm_moving_obstacle", "/clock")]
)
def test_a_real_bag_without_odometry_says_so_and_lists_what_it_has(test_data, name, topic):
    said = command("score", test_data / "bags" / name).stderr
    assert "no nav_msgs/Odometry topic" in said
    assert topic in said
    assert "No WR: the bag has no depth image." in said
