import fcntl
import os

import psutil
import pytest

from industrynav_ros.ros.shared_memory import remove_dead_segments
from support.planners import named
from support.runs import (
    arguments,
    command,
    is_gone,
    lines,
    needs_ros,
    nodes_of,
    shared_memory_of,
    started,
    wait_until,
)


def segment(folder, name, age=60):
    for file in (folder / name, folder / f"{name}_el"):
        file.touch()
        os.utime(file, (file.stat().st_mtime - age,) * 2)
    return [name, f"{name}_el"]


def test_only_segments_whose_owner_is_dead_are_removed(tmp_path):
    segment(tmp_path, "fastdds_0123456789abcdef")
    segment(tmp_path, "fastrtps_0123456789abcdef")
    alive = segment(tmp_path, "fastdds_aaaaaaaaaaaaaaaa")
    not_yet_locked = segment(tmp_path, "fastdds_bbbbbbbbbbbbbbbb", age=-3600)
    others = [*segment(tmp_path, "fastdds_port7411"), *segment(tmp_path, "fastqc")]
    with (tmp_path / alive[1]).open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        remove_dead_segments(tmp_path)
    assert sorted(file.name for file in tmp_path.iterdir()) == [*alive, *not_yet_locked, *others]


@pytest.mark.slow
@needs_ros
def test_the_next_start_frees_what_a_killed_run_left(yard, tmp_path):
    endless = ("--planner", named("Idle"), "--tasks", "open", "--set", "max_steps=5000", "--no-record")
    with started(*arguments(yard, tmp_path / "killed", *endless)) as process:
        wait_until(lambda: len(lines(tmp_path / "killed", "yard-open-r1")) > 2)
        nodes = nodes_of(process).values()
        left = [file for node in nodes for file in shared_memory_of(node)]
        for file in left:  # A segment that is under a second old is left alone.
            os.utime(file, (0, 0))
        everyone = [psutil.Process(process.pid), *nodes]
        for action in (psutil.Process.suspend, psutil.Process.kill):
            for one in everyone:
                action(one)
        wait_until(lambda: all(map(is_gone, nodes)))
    assert len(left) >= 2 * len(nodes) > 0
    more = ("--planner", "greedy", "--limit", 1, "--set", "max_steps=1")
    assert command(*arguments(yard, tmp_path / "next", *more)).returncode == 0
    assert [file for file in left if file.exists()] == []
