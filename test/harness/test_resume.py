import shlex
import subprocess

import pytest

from support.kills import check_twenty_kills
from support.model_server import ModelServer
from support.runs import COMMAND, PATIENCE, arguments, command, quick, started, step_files, wait_until

pytestmark = pytest.mark.slow


def test_a_run_killed_at_twenty_random_moments_equals_an_undisturbed_one(yard, tmp_path):
    check_twenty_kills(yard, tmp_path, "local")


def can_mount():
    probe = "unshare -rm mount -t tmpfs none /tmp"
    return subprocess.run(probe, shell=True, capture_output=True, check=False).returncode == 0


@pytest.mark.skipif(not can_mount(), reason="needs to mount a small disk in a namespace of its own")
def test_a_full_disk_stops_the_run_with_a_clear_message_and_it_resumes(yard, tmp_path):
    disk, log = tmp_path / "disk", tmp_path / "first.txt"
    disk.mkdir()
    with ModelServer() as server:
        quick(yard, tmp_path / "calm", model="m", base_url=server.url, max_steps=40, image_size=256)
        needed = len(server.requests)
        more = ("--model", "m", "--base-url", server.url, "--engine", "local", "--set", "max_steps=40")
        run = shlex.join(
            map(str, [*COMMAND, *arguments(yard, disk / "run", *more, "--set", "image_size=256")])
        )
        # By default, a remount repeats the owner's id, which the namespace of a plain user does not know.
        script = (
            f'mount -t tmpfs -o size=6100k none "$1" && ! {run} 2> "$2" && '
            f'mount --options-mode ignore -o remount,size=64m "$1" && {run} && cp -r "$1/run" "$3"'
        )
        subprocess.run(
            ["unshare", "-rm", "sh", "-c", script, "sh", disk, log, tmp_path / "kept"],
            check=True,
            timeout=PATIENCE,
        )
    assert "is full" in log.read_text()
    assert "Traceback" not in log.read_text()
    assert step_files(tmp_path / "kept") == step_files(tmp_path / "calm")
    assert len(server.requests) == 2 * needed


def test_two_runs_cannot_write_to_one_folder(yard, tmp_path):
    with ModelServer(delay=PATIENCE) as server:
        words = arguments(yard, tmp_path, "--model", "m", "--base-url", server.url, "--engine", "local")
        with started(*words):
            wait_until(lambda: server.requests)
            second = command(*words)
    assert (second.returncode, len(server.requests)) == (2, 1)
    assert "Another run is writing" in second.stderr
