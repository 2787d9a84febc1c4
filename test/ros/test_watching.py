"""`rviz`, and the replay of a bag, on real DDS. support/viewer.py stands where rviz2 would."""

import json
import re
import shutil
from itertools import pairwise
from pathlib import Path

import psutil
import pytest
import yaml

from industrynav_ros import score
from industrynav_ros.core.errors import InputError
from industrynav_ros.navigation.bags.playback import find_bag, instants
from support.runs import arguments, needs_ros, quick, started, step_files
from support.viewing import with_viewer

pytestmark = pytest.mark.slow

VIEWERS = Path(__file__).parents[2] / "config" / "viewers"
EPISODE = "episodes/yard-blocked-r1"
PLACES = [2, 4.55, 7.1, 9.65, 9.69]


@pytest.fixture(scope="module")
def plain(yard, tmp_path_factory):
    return quick(yard, tmp_path_factory.mktemp("plain"), tasks="blocked", planner="greedy", max_steps=4).out


@pytest.fixture(scope="module")
def watched(yard, tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    more = ("--tasks=blocked", "--planner=greedy", "--set=max_steps=4", "--namespace=seen")
    words = arguments(yard, folder / "run", *more, "--rviz", "--real-time-factor=4")
    return folder / "run", with_viewer(folder, *words)


@pytest.fixture(scope="module")
def replayed(plain, tmp_path_factory):
    return with_viewer(tmp_path_factory.mktemp("replayed"), "replay", plain, "--rviz", "--real-time-factor=8")


@needs_ros
def test_watching_changes_neither_the_steps_nor_the_bag(plain, watched):
    out, _ = watched
    assert step_files(out) == step_files(plain)
    assert score(out / EPISODE / "bag").metrics == score(plain / EPISODE / "bag").metrics
    assert score(out / EPISODE / "bag").metrics["CR"] == 25
    assert (out / EPISODE / "bag/bag_0.mcap").read_bytes() == (
        plain / EPISODE / "bag/bag_0.mcap"
    ).read_bytes()


@needs_ros
def test_each_step_is_animated_on_tf_alone_and_the_crash_is_marked(watched):
    _, heard = watched
    glide = [links["base_link"] for links in heard["tf"]]
    assert heard["odom"] == PLACES
    assert glide == sorted(glide)
    assert all(any(near < x < far for x in glide) for near, far in pairwise(PLACES[:4]))
    assert heard["clock"] == sorted(set(heard["clock"]))
    assert len({movers["worker"][1] for movers in heard["markers"]}) > len(PLACES)
    assert len(heard["camera/rgb"]) <= len(PLACES)
    assert heard["watch/markers"][-1]["collisions"] == pytest.approx([9.99, 3])


@needs_ros
def test_every_topic_of_both_viewers_arrives_in_a_run_and_all_that_were_recorded_in_a_replay(
    watched, replayed
):
    displays = yaml.safe_load((VIEWERS / "industrynav.rviz").read_text())["Visualization Manager"]["Displays"]
    layout = (VIEWERS / "foxglove.json").read_text()
    wanted = {
        value["Value"] for display in displays for key, value in display.items() if key.endswith("Topic")
    }
    wanted |= {*re.findall(r'"/([\w/]+)', layout), "tf", "tf_static", "clock"}
    assert len(wanted) == 14
    assert (wanted - set(watched[1]), wanted - set(replayed)) == (
        set(),
        {"markers", "scan", "robot_description"},
    )


@needs_ros
def test_a_viewer_gets_the_scan_of_each_frame_and_a_robot_whose_links_are_all_on_tf(watched):
    _, heard = watched
    to_the_crate = [["lidar_link", round(10 - x, 3)] for x in PLACES]
    assert heard["scan"][-1] == to_the_crate[-1]
    assert all(scan in to_the_crate for scan in heard["scan"])
    links = set(re.findall(r'<link name="(\w+)"', heard["robot_description"][-1]))
    assert links == {*heard["tf"][-1], *heard["tf_static"][-1]} - {"odom"}


def test_the_foxglove_layout_places_each_of_its_panels_once():
    layout = json.loads((VIEWERS / "foxglove.json").read_text())
    assert sorted(re.findall(r"\w+!\w+", json.dumps(layout["layout"]))) == sorted(layout["configById"])


@needs_ros
def test_the_window_runs_on_world_time_sends_no_goal_and_closes_with_the_run(watched, replayed):
    for (start,) in (watched[1]["start"], replayed["start"]):
        assert (start["sim_time"], start["goal"].endswith("goal_pose")) == (True, False)
        assert not psutil.pid_exists(start["pid"]) or psutil.Process(start["pid"]).status() == "zombie"


@needs_ros
def test_a_replay_restores_the_live_depth_and_commands_nothing(watched, replayed):
    assert replayed["odom"] == [links["base_link"] for links in replayed["tf"]] == PLACES
    assert (replayed["clock"], replayed["map"]) == ([1, 3, 5, 7, 9], [[240, 120]])
    assert [image[:3] for image in replayed["camera/rgb"]] == [["rgb8", 64, 64]] * 5
    restored, live = ({image[3] for image in heard["camera/depth"]} for heard in (replayed, watched[1]))
    assert restored & live  # Depth comes best-effort.
    assert replayed["camera/depth"][-1][:3] == ["32FC1", 64, 64]
    assert replayed["watch/markers"][-1] == watched[1]["watch/markers"][-1]
    assert watched[1]["step/command"]
    assert not replayed["step/command"]


@needs_ros
def test_without_rviz2_it_says_so_and_goes_on(plain, tmp_path):
    with started("replay", plain / EPISODE, "--rviz", "--paused", env={"PATH": str(tmp_path)}) as run:
        said = [run.stderr.readline() for _ in range(2)]
    assert "ros2 service call /resume" in said[0]
    assert re.search("rviz2 is not installed.*still published, on /watch/image", said[1])


def test_rviz_is_refused_where_it_could_show_nothing(yard, tmp_path):
    with pytest.raises(InputError, match="needs --engine ros"):
        quick(yard, tmp_path, rviz=True)
    with pytest.raises(InputError, match="one episode at a time"):
        quick(yard, tmp_path, rviz=True, parallel=2)


def test_a_bag_that_was_cut_short_plays_as_far_as_it_goes(plain, tmp_path):
    whole = (plain / EPISODE / "bag/bag_0.mcap").read_bytes()
    (tmp_path / "cut.mcap").write_bytes(whole[: len(whole) // 2])
    stamps = [stamp for stamp, _ in instants(find_bag(tmp_path / "cut.mcap"))]
    assert stamps in ([10**9], [10**9, 3 * 10**9], [10**9, 3 * 10**9, 5 * 10**9])


def test_what_cannot_be_replayed_is_refused_with_the_reason(plain, tmp_path):
    for name in ("a", "b"):
        shutil.copytree(plain / EPISODE, tmp_path / "two/episodes" / name)
    (tmp_path / "none").mkdir()
    (tmp_path / "empty.mcap").touch()
    reasons = {"gone": "does not exist", "none": "no bag", "two": "2 episodes", "empty.mcap": "no frame"}
    for name, reason in reasons.items():
        with pytest.raises(InputError, match=reason):
            find_bag(tmp_path / name)
