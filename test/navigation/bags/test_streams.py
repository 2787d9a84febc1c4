"""A robot's bag, with what it streams between its steps."""

import tracemalloc
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from industrynav_ros import score
from industrynav_ros.control.actions import Action, Cause, Result
from industrynav_ros.core.camera import Intrinsics, Mount
from industrynav_ros.core.pose import Point, Pose
from industrynav_ros.core.readings import Frame, Scan
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages.bags.storage import read_messages
from industrynav_ros.messages.scans import scan_message
from industrynav_ros.navigation.bags import streams
from industrynav_ros.navigation.bags.playback import instants
from industrynav_ros.navigation.bags.recorder import Recorder
from industrynav_ros.navigation.monitor import SafetyStatus
from industrynav_ros.navigation.payloads import ActionResult, Command, EpisodeState
from industrynav_ros.navigation.protocol import Protocol
from industrynav_ros.navigation.records import Ending, Episode

SECOND, MOUNT = 10**9, Mount(z=0.3)
TASK = Episode("robot", "g1", 1, 0, Pose(0, 0, 0), Point(2, 0), Protocol(stride=0.5), camera=MOUNT)
RUNNING = EpisodeState(TASK.id, "greedy", "running", TASK, MOUNT)
LASER = scan_message(7, Scan(np.ones(720, np.float32), 0.0, 0.008, 0.1, 9.0), "laser")


def add_frame(recorder, seconds, x, result):
    lens = Intrinsics.from_fov(32, 24, 1.2)
    frame = Frame(Pose(x, 0, 0), np.zeros((24, 32, 3), np.uint8), np.full((24, 32), 3, np.float32), lens)
    recorder.add_frame(seconds * SECOND, frame, result, None, SafetyStatus(False, 3, False, True))


def record(folder, between=lambda recorder: None):
    """A forward from second 10 to 20 that ends at a bump."""
    with closing(Recorder(folder, RUNNING)) as recorder:
        add_frame(recorder, 10, 0, ActionResult(-1, None, Result.DONE))
        recorder.add_command(Command(0, Action.FORWARD, Action.FORWARD, Cause.PLANNER))
        between(recorder)
        add_frame(recorder, 20, 0.3, ActionResult(0, Action.FORWARD, Result.BLOCKED))
        recorder.add_end(EpisodeState(TASK.id, "greedy", "ended", TASK, MOUNT, Ending("safety")))
    return folder


def stream(recorder, start=10, seconds=11):
    for tick in range(10 * seconds):
        stamp = start * SECOND + tick * SECOND // 10
        recorder.add_streamed(stamp, (streams.CMD_VEL, streams.SentVelocity(0.2, -0.1)))
        recorder.add_streamed(stamp, (streams.BUMPER, tick == 99))
        recorder.add_streamed(stamp, (streams.ESTOP, False))
        recorder.add_streamed(stamp, (streams.SCAN, LASER))


def test_streams_change_neither_the_score_nor_what_a_replay_publishes(tmp_path):
    plain, full = record(tmp_path / "plain"), record(tmp_path / "full", stream)
    assert score(full) == score(plain)
    assert score(full).metrics["CR"] == 100

    def played(bag):
        return [(stamp, [(one.topic.name, one.data) for one in group]) for stamp, group in instants(bag)]

    assert played(full) == played(plain)


def test_another_library_reads_every_streamed_message_and_finds_the_lidar_on_the_body(tmp_path):
    def between(recorder):
        recorder.add_static_link(FrameLink("base_link", "lidar_link", (0.1, 0, 0.2), (1, 0, 0, 0)))
        stream(recorder)

    with AnyReader([record(tmp_path / "bag", between)]) as reader:
        found = [(to.topic, reader.deserialize(data, to.msgtype)) for to, _, data in reader.messages()]
        assert len(reader.connections) == len(reader.topics)
    counts, last = Counter(topic for topic, _ in found), dict(found)
    assert [counts[topic] for topic in ("/recorded/cmd_vel", "/bumper", "/recorded/estop", "/scan")] == [
        110
    ] * 4
    assert not {"/cmd_vel", "/estop"} & set(counts)  # Playing the bag must neither move nor release a base.
    assert (last["/recorded/cmd_vel"].linear.x, last["/recorded/cmd_vel"].angular.z) == (0.2, -0.1)
    assert (last["/scan"].header.frame_id, last["/scan"].header.stamp.sec) == ("lidar_link", 20)
    frames = [link.child_frame_id for link in last["/tf_static"].transforms]
    assert frames == ["odom", "camera_link", "camera_optical_frame", "lidar_link"]


def test_what_streams_before_the_first_frame_follows_the_first_clock_and_is_limited(tmp_path):
    with closing(Recorder(tmp_path / "bag", RUNNING)) as recorder:
        stream(recorder, start=1, seconds=20)
        add_frame(recorder, 30, 0, ActionResult(-1, None, Result.DONE))
    stored = list(read_messages(tmp_path / "bag", lambda *_: True))
    assert (stored[0].topic, {one.log_time for one in stored}) == ("/clock", {30 * SECOND})
    assert sum(one.topic == "/scan" for one in stored) == 125


@pytest.mark.slow
def test_while_a_model_thinks_the_streams_go_to_the_disk_and_not_into_memory(tmp_path):
    with closing(Recorder(tmp_path / "bag", RUNNING)) as recorder:
        add_frame(recorder, 10, 0, ActionResult(-1, None, Result.DONE))
        stream(recorder, seconds=1)
        tracemalloc.start()
        stream(recorder, start=11, seconds=120)
        held = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        unclosed = read_messages(tmp_path / "bag", lambda name, _: name == "/scan", lambda _: None)
        assert len(list(unclosed)) >= 1200
    assert held < 300_000  # The scans alone are 3.5 MB.
