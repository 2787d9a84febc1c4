"""Odometry as trackers, relays and badly launched robots record it. Most drives are 10 m along x."""

import json
import math
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rosbags.rosbag2 import StoragePlugin, Writer
from transforms3d.euler import euler2quat

from industrynav_ros import InputError, score
from industrynav_ros.core.pose import Point
from industrynav_ros.core.transforms import FrameLink
from industrynav_ros.messages import spatial
from industrynav_ros.messages.types import STORE, header, message, serialize
from support.runs import command

START = 1_700_000_000
LEVEL, NULL = (1, 0, 0, 0), (0, 0, 0, 0)


def nanoseconds(seconds):
    return START * 10**9 + round(seconds * 1e9)


def odometry(seconds, x, y=0.0, z=0.0, wxyz=LEVEL, frames=("odom", "base_link"), clock=0.0):
    """When it is recorded, on which topic, and the message."""
    pose = message(
        "geometry_msgs/Pose", spatial.vector_message((x, y, z), "Point"), spatial.quaternion_message(wxyz)
    )
    sent = spatial.odometry_message(0, pose, (0, 0, 0), (0, 0, 0))
    stamped = header(nanoseconds(seconds + clock), frames[0])
    return seconds, "/odom", replace(sent, header=stamped, child_frame_id=frames[1])


def tf(seconds, x, frames=("odom", "base_link"), topic="/tf"):
    return seconds, topic, spatial.links_message(nanoseconds(seconds), [FrameLink(*frames, (x, 0, 0), LEVEL)])


def drive(rate=10, start=0.0, late=0.0, **changes):
    """At 0.5 m/s."""
    return [odometry(n / rate + late, start + n / rate / 2, **changes) for n in range(round(20 * rate) + 1)]


def record(folder, *streams):
    connections = {}
    with Writer(folder / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as writer:
        for seconds, name, sent in sorted((one for stream in streams for one in stream), key=lambda m: m[0]):
            if name not in connections:
                connections[name] = writer.add_connection(name, sent.__msgtype__, typestore=STORE)
            writer.write(connections[name], nanoseconds(seconds), serialize(sent))
    return folder / "bag"


def result(bag, goal=(10, 0), **options):
    summary = score(bag, goal=goal, **options)
    length = summary.metrics["path_length"]
    return summary.episodes, summary.metrics["SR"], length and round(length, 2)


@pytest.mark.parametrize("start", [0, 100])
@pytest.mark.parametrize(
    "lost",
    [{"x": 0, "wxyz": NULL}, {"x": 0}, {"x": math.nan}, {"x": 3, "y": -40}],
    ids=["null", "identity", "nan", "elsewhere"],
)
def test_a_second_of_lost_tracking_is_left_out(tmp_path, caplog, start, lost):
    messages = drive(start=start)
    messages[100:110] = [odometry(n / 10, **lost) for n in range(100, 110)]
    assert result(record(tmp_path, messages), (start + 10, 0)) == (1, 100, 10)
    assert "left out: 10." in caplog.text


def test_a_tracker_that_says_zero_for_long_is_left_out_too(tmp_path):
    messages = drive()
    messages[60:160] = [odometry(n / 10, 0) for n in range(60, 160)]
    assert result(record(tmp_path, messages)) == (1, 100, 10)


def test_a_robot_that_stands_through_a_glitch_has_driven_nowhere(tmp_path):
    assert result(record(tmp_path, [odometry(n / 10, 10 * (n != 7)) for n in range(20)])) == (1, 100, 0)


def test_null_poses_before_the_first_are_not_the_start(tmp_path):
    waiting = [odometry(-n / 10, 0, wxyz=NULL) for n in range(1, 10)]
    summary = score(record(tmp_path, waiting, drive(start=2)), goal=(22, 0))
    assert (summary.episodes, summary.metrics["DR"], summary.metrics["path_length"]) == (1, 50, 10)


def test_where_a_robot_ends_that_stays_lost_is_not_guessed(tmp_path):
    lost = [odometry(n / 10, 0, wxyz=NULL) for n in range(101, 201)]
    summary = score(record(tmp_path, drive()[:101], lost), goal=(5, 0))
    assert (summary.status, summary.metrics["SR"], summary.metrics["path_length"]) == ("incomplete", None, 5)
    assert "lost track" in summary.missing["SR"]
    assert summary.tags == ("lost track",)


def test_positions_count_where_the_orientation_is_always_left_empty(tmp_path):
    assert result(record(tmp_path, drive(start=1, wxyz=NULL)), (11, 0)) == (1, 100, 10)


def test_a_correction_of_the_pose_is_neither_path_nor_an_episode(tmp_path):
    assert result(record(tmp_path, drive()[:100], drive(y=0.8)[100:])) == (1, 100, 9.95)


def test_a_reset_near_the_origin_begins_an_episode(tmp_path):
    assert result(record(tmp_path, drive()[:41], drive(late=4.1))) == (2, 50, (2 + 10) / 2)


def test_a_change_of_frame_begins_an_episode(tmp_path):
    other = drive(start=10, late=21, frames=("odom_2", "base_link"))
    assert result(record(tmp_path, drive(), other)) == (2, 50, 10)


def test_repeated_and_shuffled_messages_change_nothing(tmp_path):
    chance = random.Random(0)
    relayed = [(seconds + chance.uniform(0, 1), *rest) for seconds, *rest in drive() * 2]
    assert result(record(tmp_path, relayed)) == (1, 100, 10)


def test_a_slow_tracker_that_repeats_its_pose_makes_no_jumps(tmp_path):
    assert result(record(tmp_path, [odometry(n / 50, n // 50) for n in range(501)])) == (1, 100, 10)


@pytest.mark.parametrize("creep", [0.002, 0.5], ids=["it waits", "it lags"])
def test_a_filter_that_leaps_to_each_fix_of_a_slow_sensor_keeps_its_path(tmp_path, creep):
    messages = [odometry(n / 50, n // 50 + creep * (n % 50) / 50) for n in range(501)]
    assert result(record(tmp_path, messages)) == (1, 100, 10)


def test_many_corrections_to_and_fro_are_no_path(tmp_path):
    messages = [odometry(n / 10, n / 40, 0.6 * (n // 30 % 2)) for n in range(401)]
    assert result(record(tmp_path, messages)) == (1, 100, pytest.approx(10, abs=0.35))


def test_corrections_that_take_motion_back_are_no_path(tmp_path):
    """Wheels that slip count 1.5 m for each metre. Of every 60 steps, 59 are theirs."""
    messages = [odometry(n / 10, n / 40 - n // 60 / 2) for n in range(601)]
    assert result(record(tmp_path, messages)) == (1, 100, 10 * 59 / 40)


@pytest.mark.parametrize(("rate", "noise"), [(50, 0.005), (100, 0.001)])
def test_a_sensors_tremor_is_no_path(tmp_path, rate, noise):
    """The robot drives for 20 s, and then stands for as long."""
    chance = random.Random(0)
    messages = [
        odometry(n / rate, chance.gauss(min(n / rate / 2, 10), noise), chance.gauss(0, noise))
        for n in range(40 * rate)
    ]
    assert result(record(tmp_path, messages)) == (1, 100, pytest.approx(10, abs=0.1))


@pytest.mark.parametrize(
    "second",
    [
        {"y": 0.3, "late": 0.05},
        {"y": 0.3},
        {"y": 0.3, "rate": 1, "late": 0.05},
        {"y": 0.3, "rate": 50, "late": 0.005},
        {"start": 0.6, "late": 0.05},
        {"start": 70, "late": 0.05},
        {"y": 0.3, "late": 0.05, "clock": -1e9},
    ],
    ids=["beside", "equal stamps", "slower", "faster", "ahead", "far", "another clock"],
)
def test_two_publishers_in_the_same_frames_are_named(tmp_path, second):
    summary = score(record(tmp_path, drive(), drive(**second)), goal=(10, 0))
    assert (summary.status, set(summary.metrics.values())) == ("incomplete", {None})
    assert all("Two nodes publish" in summary.missing[name] for name in ("SR", "path_length"))


def test_two_publishers_that_nearly_agree_give_success_but_no_length(tmp_path):
    assert result(record(tmp_path, drive(), drive(y=0.08, late=0.05))) == (1, 100, None)


def test_of_two_publishers_in_different_frames_the_bases_is_scored(tmp_path, caplog):
    camera = drive(y=3, late=0.05, frames=("map", "camera"))
    assert result(record(tmp_path, drive(), camera)) == (1, 100, 10)
    assert "Those of 'base_link' in 'odom' are scored" in caplog.text


def test_two_robots_on_one_topic_are_named(tmp_path):
    robots = [drive(y=n, late=n / 20, frames=(f"r{n}/odom", f"r{n}/base_link")) for n in (0, 1)]
    summary = score(record(tmp_path, *robots), goal=(10, 0))
    assert summary.metrics["path_length"] is None
    assert "'r0/base_link' in 'r0/odom' and 'r1/base_link' in 'r1/odom'" in summary.missing["SR"]


def test_tf_can_be_chosen_over_odometry_that_is_of_no_use(tmp_path):
    bag = record(tmp_path, drive(), drive(y=0.3), [tf(n / 10, n / 20) for n in range(201)])
    assert result(bag, odom="/tf") == (1, 100, 10)


@pytest.mark.parametrize("turn", [0, 0.15], ids=["straight", "round a bend"])
def test_odometry_in_a_cameras_axes_is_named(tmp_path, turn):
    messages, x, z = [], 0.0, 0.0
    for n in range(201):
        heading = turn * n / 10
        messages.append(odometry(n / 10, x, 0, z, euler2quat(0, heading, 0)))
        x, z = x + 0.05 * math.sin(heading), z + 0.05 * math.cos(heading)
    summary = score(record(tmp_path, messages), goal=(0, 0))
    assert (summary.metrics["SR"], summary.metrics["path_length"]) == (None, None)
    assert "camera's axes" in summary.missing["SR"]


def test_a_ramp_or_a_lift_is_no_cameras_axes(tmp_path):
    ramp = [odometry(n / 10, n / 20, 0, n / 80) for n in range(201)]
    assert result(record(tmp_path / "ramp", ramp)) == (1, 100, 10)
    lift = [odometry(21 + n / 10, 10, 0, n / 10, euler2quat(0, 0, math.pi)) for n in range(100)]
    assert result(record(tmp_path / "lift", drive(), lift)) == (1, 100, 10)


@pytest.mark.parametrize(
    "height",
    [lambda n: min(n / 20, 3), lambda n: n / 50, lambda n: random.Random(n).gauss(0, 0.3)],
    ids=["a climb", "drift", "a satellite's noise"],
)
def test_a_robot_that_stays_upright_and_never_turns_is_scored_whatever_its_height_does(tmp_path, height):
    messages = [odometry(n / 10, max(n - 100, 0) / 20, 0, height(n)) for n in range(301)]
    assert result(record(tmp_path, messages)) == (1, 100, 10)


def test_a_cameras_axes_are_named_where_most_of_the_way_follows_a_turn(tmp_path):
    ahead = [odometry(n / 10, 0, 0, n / 20) for n in range(60)]
    aside = [odometry(6 + n / 10, n / 20, 0, 3, euler2quat(0, math.pi / 2, 0)) for n in range(201)]
    assert "camera's axes" in score(record(tmp_path, ahead, aside), goal=(10, 0)).missing["SR"]


@pytest.mark.parametrize(
    "frames",
    [("odom", "base_link"), ("r1/odom", "r1/base_footprint"), ("world", "base_link"), ("odom", "zed")],
)
def test_without_odometry_the_poses_come_from_tf(tmp_path, frames):
    body = [tf(n / 10, n / 20, frames) for n in range(201)]
    others = [tf(n, n % 2, link) for n in range(20) for link in (("map", frames[0]), (frames[1], "wheel"))]
    assert result(record(tmp_path, body, others)) == (1, 100, 10)


def test_a_goal_on_the_map_is_carried_to_poses_from_tf(tmp_path):
    goal = (-1, "/goal_pose", spatial.goal_message(nanoseconds(-1), Point(120.0, 0.0)))
    bag = record(tmp_path, [goal, tf(-2, 100, ("map", "odom"))], [tf(n / 10, n / 20) for n in range(201)])
    assert score(bag).metrics["DR"] == 50


def test_several_robots_on_tf_are_listed_and_one_can_be_chosen(tmp_path):
    robots = [[tf(n, r * n / 4, (f"r{r}/odom", f"r{r}/base_link")) for n in range(21)] for r in (1, 2)]
    bag = record(tmp_path, *robots)
    with pytest.raises(InputError, match=r"/tf:r1/base_link, /tf:r2/base_link\. Choose one with --odom"):
        score(bag)
    assert [result(bag, odom=f"/tf:r{r}/base_link") for r in (1, 2)] == [(1, 0, 5), (1, 100, 10)]


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ([tf(0, 1, ("base_link", "wheel"))], "no TF from odom to a body"),
        ([odometry(n, 0, wxyz=NULL) for n in range(5)], "no message on /odom holds a pose"),
    ],
    ids=["no poses", "never tracked"],
)
def test_the_command_fails_with_the_cause_where_nothing_can_be_scored(tmp_path, messages, cause):
    done = command("score", record(tmp_path, messages), "--goal", "10,0", "--json")
    assert (done.returncode, json.loads(done.stdout)["episodes"]) == (1, 0)
    assert cause in done.stderr


@pytest.mark.parametrize(("pressed", "expected"), [(True, (0, 1)), (False, (100, 0)), (None, (None, None))])
def test_an_arrival_is_safe_only_if_a_bumper_shows_that_nothing_was_touched(tmp_path, pressed, expected):
    bumper = [] if pressed is None else [(5, "/bumper", message("std_msgs/Bool", pressed))]
    summary = score(record(tmp_path, drive(), bumper), goal=(10, 0))
    assert [summary.metrics[name] for name in ("SR", "safe_SR", "contacts")] == [100, *expected]
    assert ("no bumper" in summary.missing.get("safe_SR", "")) == (pressed is None)


@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.sampled_from([2, 5, 20, 50]), st.sampled_from([0.3, 1.0, 3.0]))
def test_whatever_a_robot_can_drive_keeps_its_whole_length(tmp_path_factory, chance, rate, top_speed):
    """It speeds up, brakes and reverses at 2 m/s², its stamps jitter, and some messages are lost."""
    places, messages = [], []
    x = y = yaw = speed = wanted = turn = 0.0
    for n in range(20 * rate):
        if chance.random() < 1 / rate:
            wanted, turn = chance.choice([-1, 0, 1, 1]) * top_speed, chance.uniform(-0.6, 0.6)
        speed += min(max(wanted - speed, -2 / rate), 2 / rate)
        x, y, yaw = x + speed * math.cos(yaw) / rate, y + speed * math.sin(yaw) / rate, yaw + turn / rate
        if chance.random() > 0.05:
            places.append((x, y))
            messages.append(odometry((n + chance.uniform(-0.2, 0.2)) / rate, x, y, 0, euler2quat(0, 0, yaw)))
    summary = score(record(tmp_path_factory.mktemp("drive"), messages))
    length = sum(math.dist(*pair) for pair in pairwise(places))
    assert (summary.episodes, summary.metrics["path_length"]) == (1, pytest.approx(length, abs=0.01))


@pytest.mark.parametrize(
    ("name", "goal", "expected"),
    [
        ("lost_tracking", (10, 0), (1, 100, 10)),
        ("tf_only", (10, 0), (1, 100, 10)),
        ("two_publishers", (10, 0), (0, None, None)),
        ("z_forward", (0, 0), (0, None, None)),
    ],
)
def test_bags_after_public_bug_reports(test_data, name, goal, expected):
    assert result(test_data / "cases" / "bags" / name, goal) == expected


def test_a_real_turtlebots_tf_gives_the_path_of_its_odometry(test_data):
    summary = score(test_data / "bags" / "evo_nav2_turtlebot", odom="/tf")
    assert (summary.episodes, summary.metrics["path_length"]) == (1, pytest.approx(34.3, abs=0.05))
